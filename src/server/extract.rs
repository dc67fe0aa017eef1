//! A watch's name from the path, and typed responses.

use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use axum::http::{HeaderValue, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;

use super::problem::{self, Reply};
use crate::api::Problem;
use crate::history::WatchName;

pub fn json(value: &impl Serialize) -> Response {
    json_as("application/json", value)
}

pub fn json_as(content_type: &'static str, value: &impl Serialize) -> Response {
    let mut bytes = Vec::with_capacity(16 << 10);
    match serde_json::to_writer(&mut bytes, value) {
        Ok(()) => typed(content_type, bytes),
        Err(_) => problem::internal().into_response(),
    }
}

pub fn typed(content_type: &'static str, body: impl Into<axum::body::Body>) -> Response {
    ([(header::CONTENT_TYPE, HeaderValue::from_static(content_type))], body.into()).into_response()
}

impl<S: Send + Sync> FromRequestParts<S> for WatchName {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Reply<Self> {
        let name = Path::<String>::from_request_parts(parts, state).await.map(|Path(name)| name);
        Ok(Self::new(name.unwrap_or_default())?)
    }
}
