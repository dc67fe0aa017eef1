//! Swagger UI's own files, under a page of ours. It loads nothing from any other host.

use axum::body::Body;
use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use utoipa_swagger_ui::Config;

use crate::server::problem::{self, Reply};
use crate::server::respond::typed;

pub async fn index() -> Response {
    typed("text/html; charset=utf-8", include_str!("page/index.html"))
}

pub async fn file(name: Result<Path<String>, PathRejection>) -> Reply {
    let Path(name) = name.map_err(|_| problem::no_route())?;
    Ok(match name.as_str() {
        "index.html" => index().await,
        "index.css" => typed("text/css; charset=utf-8", include_str!("page/index.css")),
        "swagger-initializer.js" => {
            typed("text/javascript; charset=utf-8", include_str!("page/swagger-initializer.js"))
        }
        _ => vendored(&name).ok_or_else(problem::no_route)?,
    })
}

fn vendored(name: &str) -> Option<Response> {
    // The crate only puts its configuration into the initializer, which ours replaces.
    let file = utoipa_swagger_ui::serve(name, Config::default().into()).ok()??;
    let encoding = file.gzpipped.then_some([(header::CONTENT_ENCODING, "gzip")]);
    let content_type = [(header::CONTENT_TYPE, file.content_type)];
    Some((content_type, encoding, Body::from(file.bytes)).into_response())
}
