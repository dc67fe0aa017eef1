//! The HTTP service.

pub mod access;
mod body;
mod capacity;
mod connections;
mod extract;
mod form;
mod metrics;
mod middleware;
mod openapi;
mod problem;
mod routes;

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::{HeaderName, HeaderValue, Method, header};
use governor::{DefaultKeyedRateLimiter, Quota};
use tokio_util::sync::CancellationToken;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::cors::CorsLayer;

pub use connections::serve;

use crate::store::Store;
use access::Tokens;
use capacity::Capacity;
use metrics::Metrics;

pub struct Settings {
    pub max_body_bytes: usize,
    pub max_inflight_bytes: usize,
    pub client_timeout: Duration,
    /// Requests a second, for each tenant.
    pub rate_limit: Option<NonZeroU32>,
    pub cors_origins: Vec<HeaderValue>,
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
}

impl App {
    pub fn new(store: Store, tokens: Option<Tokens>, settings: Settings) -> Arc<Self> {
        Arc::new(Self {
            capacity: Capacity::new(settings.max_inflight_bytes),
            // Its keys are the tenants of the tokens file, so they cannot pile up.
            rates: settings
                .rate_limit
                .map(|rate| DefaultKeyedRateLimiter::keyed(Quota::per_second(rate))),
            metrics: Metrics::new(),
            stop: CancellationToken::new(),
            store,
            tokens,
            settings,
        })
    }
}

fn router(app: &Arc<App>) -> Router {
    let (routes, document) = routes::all().split_for_parts();
    let router = routes
        .merge(openapi::routes(document))
        .fallback(async || problem::no_route())
        .method_not_allowed_fallback(async || problem::wrong_method())
        .layer(CatchPanicLayer::custom(|_| {
            axum::response::IntoResponse::into_response(problem::internal())
        }))
        .layer(axum::middleware::from_fn_with_state(app.clone(), middleware::handle))
        .with_state(app.clone());
    if app.settings.cors_origins.is_empty() {
        return router;
    }
    let own = |names: &[&'static str]| {
        names.iter().map(|name| HeaderName::from_static(name)).collect::<Vec<_>>()
    };
    let cors = CorsLayer::new()
        .allow_origin(app.settings.cors_origins.clone())
        .allow_methods([Method::GET, Method::POST, Method::DELETE])
        .allow_headers(
            [
                vec![header::AUTHORIZATION, header::CONTENT_TYPE, header::CONTENT_ENCODING],
                own(&["idempotency-key", "x-request-id"]),
            ]
            .concat(),
        )
        .expose_headers(own(&[
            "driftgate-changed",
            "driftgate-strategy",
            "retry-after",
            "x-request-id",
        ]));
    router.layer(cors)
}
