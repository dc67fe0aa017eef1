//! The routes. Each is thin: it reads a request, calls an engine or the store, and answers.

mod decide;
mod history;
mod service;

use std::sync::Arc;

use utoipa::OpenApi;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::App;

/// A route added here stays closed to every token until `access::needs` lists it.
pub fn all() -> OpenApiRouter<Arc<App>> {
    OpenApiRouter::with_openapi(super::openapi::Document::openapi())
        .routes(routes!(decide::decide_strategy))
        .routes(routes!(decide::list_versions))
        .routes(routes!(decide::hash_resources))
        .routes(routes!(decide::merge_object))
        .routes(routes!(decide::make_plan))
        .routes(routes!(history::evaluate))
        .routes(routes!(history::acknowledge))
        .routes(routes!(history::list_watches))
        .routes(routes!(history::get_watch, history::delete_watch))
        .routes(routes!(history::list_history))
        .routes(routes!(history::list_changes))
        .routes(routes!(service::healthz))
        .routes(routes!(service::readyz))
        .routes(routes!(service::metrics))
}
