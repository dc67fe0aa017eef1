//! Responses with a media type.

use axum::http::{HeaderValue, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;

use super::problem;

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
