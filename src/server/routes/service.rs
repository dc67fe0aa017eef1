//! Probes and metrics.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use tokio::time::timeout;
use utoipa_axum::routes;

use super::Route;
use crate::diagnostic::ErrorCode;
use crate::server::App;
use crate::server::auth::Access;
use crate::server::problem::{self, Reply};
use crate::server::respond::typed;

/// A scrape is needed most when the database is in trouble.
const SCRAPE_PATIENCE: Duration = Duration::from_millis(500);
const NAMED_CLUSTERS: u16 = 5_000;

pub fn routes() -> Vec<Route> {
    vec![
        Route::new(Access::Open, routes!(healthz)),
        Route::new(Access::Open, routes!(readyz)).failing_with(&[ErrorCode::StoreUnavailable]),
        Route::new(Access::Open, routes!(metrics)),
    ]
}

/// Whether the process is alive
#[utoipa::path(get, path = "/healthz", tag = "service", responses((status = 200, description = "It is.", body = String)))]
async fn healthz() -> &'static str {
    "ok\n"
}

/// Whether the database answers
///
/// The stateless routes work even if it does not.
#[utoipa::path(get, path = "/readyz", tag = "service", responses(
    (status = 200, description = "It does.", body = String),
))]
async fn readyz(State(app): State<Arc<App>>) -> Reply<&'static str> {
    app.store.ping().await?;
    Ok("ok\n")
}

/// Metrics for Prometheus
#[utoipa::path(get, path = "/metrics", tag = "service", responses(
    (status = 200, description = "The metrics.", body = String, content_type = "application/openmetrics-text"),
))]
async fn metrics(State(app): State<Arc<App>>) -> Reply {
    let count = if app.settings.metrics_name_clusters { NAMED_CLUSTERS } else { 1 };
    if let Ok(Ok(times)) = timeout(SCRAPE_PATIENCE, app.store.snapshot_times(count)).await {
        app.metrics.note_snapshots(times);
    }
    let text = app.metrics.encode(&app).map_err(|_| problem::internal())?;
    Ok(typed("application/openmetrics-text; version=1.0.0; charset=utf-8", text))
}
