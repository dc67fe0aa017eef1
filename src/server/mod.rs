//! The HTTP service.

mod accept;
pub mod auth;
mod body;
mod capacity;
mod connections;
mod form;
mod metrics;
mod middleware;
mod openapi;
mod problem;
mod query;
mod respond;
mod routes;
mod snapshots;
mod upload;

use std::num::NonZeroU32;
use std::sync::Arc;

use axum::Router;
use axum::http::{HeaderName, HeaderValue, header};
use axum::response::IntoResponse;
use governor::{DefaultKeyedRateLimiter, Quota};
use tokio_util::sync::CancellationToken;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::cors::CorsLayer;

pub use capacity::{Limits, MEMORY_PER_TEXT_BYTE};
pub use connections::serve;

use crate::store::Store;
use auth::Tokens;
use capacity::Capacity;
use metrics::Metrics;
use routes::RouteTable;

pub struct Settings {
    pub max_body_bytes: usize,
    pub capacity: Limits,
    /// Requests a second, for each tenant.
    pub rate_limit: Option<NonZeroU32>,
    pub cors_origins: Vec<HeaderValue>,
    /// The metrics, which anyone can read, may name tenants and clusters.
    pub metrics_name_clusters: bool,
}

/// What every request shares.
pub struct App {
    pub store: Store,
    /// Without them, everyone is the tenant `default`.
    pub tokens: Option<Tokens>,
    pub stop: CancellationToken,
    settings: Settings,
    capacity: Capacity,
    rates: Option<DefaultKeyedRateLimiter<Arc<str>>>,
    metrics: Metrics,
    outages: snapshots::Outages,
}

impl App {
    pub fn new(store: Store, tokens: Option<Tokens>, settings: Settings) -> Arc<Self> {
        Arc::new(Self {
            capacity: Capacity::new(settings.capacity),
            // Its keys are the tenants of the tokens file, so they cannot pile up.
            rates: settings
                .rate_limit
                .map(|rate| DefaultKeyedRateLimiter::keyed(Quota::per_second(rate))),
            metrics: Metrics::new(),
            outages: Default::default(),
            stop: CancellationToken::new(),
            store,
            tokens,
            settings,
        })
    }
}

fn router(app: &Arc<App>) -> Router {
    let (api, document, mut table) = RouteTable::build(openapi::head(), routes::all());
    for page in openapi::PAGES {
        table.open_page(page);
    }
    let table = Arc::new(table);
    let context = Arc::new(middleware::Context { app: app.clone(), routes: table.clone() });
    let router = api
        .merge(openapi::pages(document, table.clone()))
        .fallback(async || problem::no_route())
        .method_not_allowed_fallback(async || problem::wrong_method())
        .layer(CatchPanicLayer::custom(|_| problem::internal().into_response()))
        .layer(axum::middleware::from_fn_with_state(context, middleware::handle))
        .with_state(app.clone());
    match app.settings.cors_origins.as_slice() {
        [] => router,
        origins => router.layer(cors(origins, &table)),
    }
}

fn cors(origins: &[HeaderValue], routes: &RouteTable) -> CorsLayer {
    let named = HeaderName::from_static;
    CorsLayer::new()
        .allow_origin(origins.to_vec())
        .allow_methods(routes.methods())
        .allow_headers([
            header::AUTHORIZATION,
            header::CONTENT_TYPE,
            header::CONTENT_ENCODING,
            named("idempotency-key"),
            named("x-request-id"),
        ])
        .expose_headers([
            named("driftgate-changed"),
            named("driftgate-strategy"),
            named("driftgate-violation"),
            header::RETRY_AFTER,
            named("x-request-id"),
        ])
}
