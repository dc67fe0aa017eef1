//! The OpenAPI document: what the routes declare, plus what they all share, and Swagger UI.

use std::sync::{Arc, LazyLock};

use axum::Router;
use axum::http::Method;
use axum::response::Redirect;
use axum::routing::get;
use serde_json::{Value, json};
use utoipa::OpenApi;
use utoipa_swagger_ui::{Config, SwaggerUi};

use super::App;
use super::access::{Needs, needs};
use super::extract::typed;
use crate::api::{Problem, ProblemDetails, envelope};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Driftgate",
        description = "Tells CI what a Kubernetes change will do, without cluster credentials.\n\n\
            Bodies are JSON or YAML, gzipped or not. Responses may gain fields, and their enumerations values.",
        license(name = "Apache-2.0", identifier = "Apache-2.0"),
    ),
    tags(
        (name = "decide", description = "Stateless: the same request gives the same bytes."),
        (name = "history", description = "Hashes over time, for each tenant."),
        (name = "service", description = "Probes and metrics. They need no token."),
    ),
    components(schemas(ProblemDetails)),
)]
pub struct Document;

/// A route, the name of an example, and its text, whose first line is a comment that sums it up.
macro_rules! examples {
    ($($route:literal: [$($name:literal),+]),+ $(,)?) => {
        [$($(($route, $name, include_str!(concat!("../../examples/requests/", $name, ".yaml")))),+),+]
    };
}

const EXAMPLES: &[(&str, &str, &str)] = &examples![
    "/v1/strategy": ["strategy-image-in-one-cluster", "strategy-scaled"],
    "/v1/versions": ["versions"],
    "/v1/hash": ["hash-ready-replicas"],
    "/v1/merge": ["merge-three-way", "merge-client-side", "merge-server-side"],
    "/v1/plan": ["plan-with-hand-edit"],
    "/v1/watches/{name}/evaluations": ["evaluation", "evaluation-with-lease"],
    "/v1/watches/{name}/acknowledgements": ["acknowledgement"],
];

fn add_problem(operation: &mut Value, status: u16, description: &str) {
    let response = &mut operation["responses"][status.to_string()];
    if response.is_null() {
        response["description"] = description.into();
    }
    response["content"][Problem::MEDIA_TYPE] =
        json!({"schema": {"$ref": "#/components/schemas/Problem"}});
}

fn complete(operation: &mut Value, method: &Method, route: &str) {
    let declared: Vec<u16> = operation["responses"]
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(|(status, _)| status.parse().ok())
        .collect();
    declared
        .into_iter()
        .filter(|status| *status >= 400)
        .for_each(|status| add_problem(operation, status, ""));
    let Needs::Scope(scope) = needs(method, Some(route)) else { return };
    let request_id = json!({
        "name": "X-Request-Id",
        "in": "header",
        "description": "Names the request in the log.",
        "schema": {"type": "string"},
    });
    let own = operation["parameters"].as_array().cloned().unwrap_or_default();
    operation["parameters"] = own.into_iter().chain([request_id]).collect();
    operation["security"] = json!([{"token": []}, {}]);
    add_problem(
        operation,
        401,
        "The service has a tokens file, and the token is missing or unknown.",
    );
    add_problem(operation, 403, &format!("The token lacks the scope {}.", json!(scope)));
    add_problem(operation, 422, "The request can be read, but is invalid or over a limit.");
    add_problem(operation, 429, "The tenant is over its rate. See Retry-After.");
    add_problem(
        operation,
        503,
        "The service is overloaded or its database is down. See Retry-After.",
    );
    if method != Method::POST {
        return;
    }
    add_problem(operation, 400, "The body cannot be read.");
    add_problem(operation, 408, "The body arrived too slowly.");
    add_problem(operation, 413, "The body is too large.");
    for (_, name, text) in EXAMPLES.iter().filter(|(of, ..)| *of == route) {
        let summary = text.lines().next().unwrap_or_default().trim_start_matches("# ");
        let value = envelope::to_value(text.as_bytes()).unwrap_or_default();
        operation["requestBody"]["content"]["application/json"]["examples"][name] =
            json!({"summary": summary, "value": value});
    }
}

fn render(document: &utoipa::openapi::OpenApi) -> String {
    let mut document = json!(document);
    document["info"].as_object_mut().map(|info| info.remove("contact"));
    document["components"]["securitySchemes"]["token"] =
        json!({"type": "http", "scheme": "bearer"});
    for (route, methods) in document["paths"].as_object_mut().into_iter().flatten() {
        for (method, operation) in methods.as_object_mut().into_iter().flatten() {
            complete(operation, &method.to_uppercase().parse().unwrap_or_default(), route);
        }
    }
    format!("{document:#}\n")
}

pub fn routes(document: utoipa::openapi::OpenApi) -> Router<Arc<App>> {
    let text = Arc::new(LazyLock::new(move || axum::body::Bytes::from(render(&document))));
    // Without a validator, the page loads nothing from anywhere else.
    let config = Config::new(["/openapi.json"]).use_base_layout().validator_url("none");
    Router::new()
        .route("/", get(async || Redirect::to("/docs/")))
        .route(
            "/openapi.json",
            get(async move || typed("application/json", LazyLock::force(&text).clone())),
        )
        .merge(SwaggerUi::new("/docs").config(config))
}
