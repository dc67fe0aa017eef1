//! The OpenAPI document: what the routes declare, plus what they all share, and Swagger UI.

mod answers;
mod descriptions;
mod errors;
mod order;
mod page;
mod requests;

use std::sync::{Arc, LazyLock};

use axum::Router;
use axum::body::Bytes;
use axum::response::Redirect;
use axum::routing::get;
use serde_json::{Value, json};
use utoipa::OpenApi;

use super::App;
use super::auth::Access;
use super::respond::typed;
use super::routes::{RouteTable, Terms};
use crate::api::ProblemDetails;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Driftgate",
        description = include_str!("introduction.md"),
        license(name = "Apache-2.0", identifier = "Apache-2.0"),
    ),
    tags(
        (name = "decide", description = "Ask about manifests. Nothing is stored, and the same request gives the same bytes unless it names a stored snapshot."),
        (name = "snapshots", description = "What each cluster holds, as it has pushed it. Plans and watches can go by that, so CI needs no cluster credentials."),
        (name = "history", description = "Act once on each change: evaluate a watch, act under its lease, and acknowledge."),
        (name = "service", description = "Probes and metrics. They need no token."),
    ),
    components(schemas(ProblemDetails)),
)]
struct Head;

/// The document without its routes.
pub fn head() -> utoipa::openapi::OpenApi {
    Head::openapi()
}

const WHERE_TOKENS_COME_FROM: &str = "\
Only a service that was started with `--tokens-file` needs a token. Whoever runs it makes one:

```
driftgate token --name me \\
  --scopes decide,read,write \\
  >> tokens.yaml
```

That shows the token, which starts with `dg_`, and adds its hash to the tokens file. Paste the token \
here, without `Bearer`. Snapshots need the scopes `push` and `live`, and deleting needs `delete`.";

const FORMS: [&str; 2] = ["StrategyUpload", "Upload"];
const FORM_FIELDS: [&str; 4] = ["running", "desired", "live", "options"];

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

/// Adds what follows from the route's terms, and the examples.
fn complete(operation: &mut Value, route: &str, terms: &Terms) {
    if terms.takes_body {
        requests::add_examples(operation, route);
    }
    answers::add_examples(operation, route);
    errors::add_responses(operation, route, terms);
    if let Access::Scope(_) = terms.access {
        add_request_id(operation);
        operation["security"] = json!([{"token": []}, {}]);
    }
}

fn render(document: &utoipa::openapi::OpenApi, table: &RouteTable) -> String {
    let mut document = json!(document);
    if let Some(info) = document["info"].as_object_mut() {
        info.remove("contact");
    }
    document["components"]["securitySchemes"]["token"] =
        json!({"type": "http", "scheme": "bearer", "description": WHERE_TOKENS_COME_FROM});

    let schemas = &mut document["components"]["schemas"];
    descriptions::bring_to_fields(schemas);
    for form in FORMS {
        order::set(&mut schemas[form]["properties"], FORM_FIELDS);
    }

    for (route, methods) in document["paths"].as_object_mut().into_iter().flatten() {
        for (method, operation) in methods.as_object_mut().into_iter().flatten() {
            let method = method.to_uppercase().parse().unwrap_or_default();
            if let Some(terms) = table.terms(&method, Some(route)) {
                complete(operation, route, terms);
            }
        }
        order::set(methods, ["post", "put", "get"]);
    }
    order::set(&mut document["paths"], table.paths_as_listed());
    order::write(&document)
}

/// The paths that [`pages`] serves.
pub const PAGES: [&str; 5] = ["/", "/openapi.json", "/docs", "/docs/", "/docs/{*rest}"];

pub fn pages(document: utoipa::openapi::OpenApi, table: Arc<RouteTable>) -> Router<Arc<App>> {
    let text = Arc::new(LazyLock::new(move || Bytes::from(render(&document, &table))));
    let to_page = get(async || Redirect::to("/docs/"));
    Router::new()
        .route("/", to_page.clone())
        .route(
            "/openapi.json",
            get(async move || typed("application/json", LazyLock::force(&text).clone())),
        )
        .route("/docs", to_page)
        .route("/docs/", get(page::index))
        .route("/docs/{*rest}", get(page::file))
}
