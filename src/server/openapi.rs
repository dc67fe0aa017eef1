//! The OpenAPI document: what the routes declare, plus what they all share, and Swagger UI.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use axum::Router;
use axum::response::Redirect;
use axum::routing::get;
use serde_json::{Value, json};
use utoipa::OpenApi;
use utoipa_swagger_ui::{Config, SwaggerUi};

use super::App;
use super::auth::Access;
use super::respond::typed;
use super::routes::{RouteTable, Terms};
use crate::api::{Problem, ProblemDetails, envelope};
use crate::diagnostic::{Code, ErrorCode};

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
struct Head;

/// The document without its routes.
pub fn head() -> utoipa::openapi::OpenApi {
    Head::openapi()
}

/// A request from `examples/requests`.
struct Example {
    route: &'static str,
    name: &'static str,
    /// Its first line is a comment that sums it up.
    text: &'static str,
}

macro_rules! example {
    ($route:literal, $name:literal) => {
        Example {
            route: $route,
            name: $name,
            text: include_str!(concat!("../../examples/requests/", $name, ".yaml")),
        }
    };
}

const EXAMPLES: &[Example] = &[
    example!("/v1/strategy", "strategy-image-in-one-cluster"),
    example!("/v1/strategy", "strategy-scaled"),
    example!("/v1/versions", "versions"),
    example!("/v1/hash", "hash-ready-replicas"),
    example!("/v1/hash", "hash-sveltos-profile"),
    example!("/v1/merge", "merge-three-way"),
    example!("/v1/merge", "merge-client-side"),
    example!("/v1/merge", "merge-server-side"),
    example!("/v1/plan", "plan-with-hand-edit"),
    example!("/v1/watches/{name}/evaluations", "evaluation"),
    example!("/v1/watches/{name}/evaluations", "evaluation-with-lease"),
    example!("/v1/watches/{name}/acknowledgements", "acknowledgement"),
];

const ERRORS_BEHIND_TOKEN: &[ErrorCode] =
    &[ErrorCode::Unauthorized, ErrorCode::RateLimited, ErrorCode::Overloaded];
const ERRORS_OF_BODY: &[ErrorCode] = &[
    ErrorCode::UnreadableBody,
    ErrorCode::BodySyntaxError,
    ErrorCode::BodyBadEncoding,
    ErrorCode::BadGzip,
    ErrorCode::RequestTimeout,
    ErrorCode::BodyTooLarge,
];

fn add_problem(operation: &mut Value, status: u16, description: &str) {
    let response = &mut operation["responses"][status.to_string()];
    response["description"] = description.into();
    response["content"][Problem::MEDIA_TYPE] =
        json!({"schema": {"$ref": "#/components/schemas/Problem"}});
}

/// One response for each status, which the codes with that status describe.
fn add_errors(operation: &mut Value, codes: &[ErrorCode]) {
    let mut by_status: BTreeMap<u16, Vec<String>> = BTreeMap::new();
    for code in codes {
        let described = format!("`{}`: {}", code.name(), code.meaning());
        by_status.entry(code.http_status()).or_default().push(described);
    }
    for (status, described) in by_status {
        add_problem(operation, status, &described.join("\n\n"));
    }
}

fn add_request_id(operation: &mut Value) {
    let mut parameters = operation["parameters"].as_array().cloned().unwrap_or_default();
    parameters.push(json!({
        "name": "X-Request-Id",
        "in": "header",
        "description": "Names the request in the log.",
        "schema": {"type": "string"},
    }));
    operation["parameters"] = parameters.into();
}

fn add_examples(operation: &mut Value, route: &str) {
    for example in EXAMPLES.iter().filter(|example| example.route == route) {
        let summary = example.text.lines().next().unwrap_or_default().trim_start_matches("# ");
        let value = envelope::to_value(example.text.as_bytes()).unwrap_or_default();
        let examples = &mut operation["requestBody"]["content"]["application/json"]["examples"];
        examples[example.name] = json!({"summary": summary, "value": value});
    }
}

/// Adds what follows from the route's terms.
fn complete(operation: &mut Value, route: &str, terms: &Terms) {
    let mut errors = terms.errors.clone();
    if terms.takes_body {
        errors.extend(ERRORS_OF_BODY);
        add_examples(operation, route);
    }
    let Access::Scope(scope) = terms.access else { return add_errors(operation, &errors) };
    errors.extend(ERRORS_BEHIND_TOKEN);
    add_errors(operation, &errors);
    add_request_id(operation);
    operation["security"] = json!([{"token": []}, {}]);
    let forbidden = ErrorCode::Forbidden;
    let needs_scope =
        format!("`{}`: The token lacks the scope `{}`.", forbidden.name(), scope.name());
    add_problem(operation, forbidden.http_status(), &needs_scope);
    // Too many codes have this status to list them on every route.
    add_problem(
        operation,
        ErrorCode::InvalidRequest.http_status(),
        "The request can be read, but is invalid or over a limit.",
    );
}

fn render(document: &utoipa::openapi::OpenApi, table: &RouteTable) -> String {
    let mut document = json!(document);
    if let Some(info) = document["info"].as_object_mut() {
        info.remove("contact");
    }
    document["components"]["securitySchemes"]["token"] =
        json!({"type": "http", "scheme": "bearer"});
    for (route, methods) in document["paths"].as_object_mut().into_iter().flatten() {
        for (method, operation) in methods.as_object_mut().into_iter().flatten() {
            let method = method.to_uppercase().parse().unwrap_or_default();
            if let Some(terms) = table.terms(&method, Some(route)) {
                complete(operation, route, terms);
            }
        }
    }
    format!("{document:#}\n")
}

/// The paths that [`pages`] serves.
pub const PAGES: [&str; 5] = ["/", "/openapi.json", "/docs", "/docs/", "/docs/{*rest}"];

pub fn pages(document: utoipa::openapi::OpenApi, table: Arc<RouteTable>) -> Router<Arc<App>> {
    let text = Arc::new(LazyLock::new(move || axum::body::Bytes::from(render(&document, &table))));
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
