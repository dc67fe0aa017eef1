//! Path and query parameters whose faults are problems, and JSON responses.

use std::ops::RangeInclusive;

use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use axum::http::{HeaderValue, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;

use super::problem::{self, Reply};
use crate::api::Problem;
use crate::api::envelope::unknown_field;
use crate::diagnostic::{Error, ErrorCode, Result};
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

/// A query string. An unknown parameter is refused: a misspelt `dryRun` must not store anything.
pub struct Query(Vec<(String, String)>);

impl Query {
    pub fn parse(query: Option<&str>, known: &[&str]) -> Result<Self> {
        let mut pairs: Vec<(String, String)> = Vec::new();
        for (name, value) in
            url::form_urlencoded::parse(query.unwrap_or_default().as_bytes()).into_owned()
        {
            if !known.contains(&&*name) {
                return Err(unknown_field(&name, known.iter().copied()));
            }
            if pairs.iter().any(|(earlier, _)| *earlier == name) {
                return Err(invalid(&name, "given once"));
            }
            pairs.push((name, value));
        }
        Ok(Self(pairs))
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(known, _)| known == name).map(|(_, value)| &**value)
    }

    /// Empty counts as absent, as it is from an unset variable in a script.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name).filter(|value| !value.is_empty())
    }

    pub fn number(&self, name: &str, range: RangeInclusive<u16>, default: u16) -> Result<u16> {
        let number = self.text(name).map_or(Some(default), |text| {
            text.parse().ok().filter(|number| range.contains(number))
        });
        number.ok_or_else(|| {
            invalid(name, &format!("a whole number from {} to {}", range.start(), range.end()))
        })
    }

    pub fn flag(&self, name: &str) -> Result<bool> {
        self.get(name).map_or(Ok(false), str::parse).map_err(|_| invalid(name, "true or false"))
    }
}

fn invalid(name: &str, what: &str) -> Error {
    Error::new(ErrorCode::InvalidParameter, format!("the query parameter `{name}` must be {what}"))
}
