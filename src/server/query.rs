//! Query strings. An unknown parameter is refused: a misspelt `dryRun` must not store anything.

use std::ops::RangeInclusive;

use axum::extract::RawQuery;
use jiff::Timestamp;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::api::envelope;
use crate::data::odd_space::OddSpace;
use crate::diagnostic::{Error, ErrorCode, Result};

/// `T` is a struct of [`Parameter`]s that denies unknown fields.
pub fn read<T: DeserializeOwned>(RawQuery(query): RawQuery) -> Result<T> {
    serde_urlencoded::from_str(query.as_deref().unwrap_or_default()).map_err(|error| {
        let message = error.to_string();
        match message.strip_prefix("duplicate field `") {
            Some(name) => repeated(name.trim_end_matches('`')),
            None => envelope::explain(&message),
        }
    })
}

/// For a route that takes none, on which `?dryRun=true` must not pass for a dry run.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoParameters {}

/// A parameter as it was written, if it was.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub struct Parameter(Option<String>);

impl Parameter {
    /// Empty counts as absent, as it is from an unset variable in a script.
    pub fn text(&self) -> Option<&str> {
        self.0.as_deref().filter(|text| !text.is_empty())
    }

    pub fn number(&self, name: &str, range: RangeInclusive<u16>, default: u16) -> Result<u16> {
        let Some(text) = self.text() else { return Ok(default) };
        match text.parse() {
            Ok(number) if range.contains(&number) => Ok(number),
            _ => {
                let what = format!("a whole number from {} to {}", range.start(), range.end());
                Err(invalid_value(name, &what, text))
            }
        }
    }

    pub fn time(&self, name: &str) -> Result<Option<Timestamp>> {
        let what = "a time with its zone, such as 2026-01-31T12:00:00Z, with any + written as %2B";
        self.text()
            .map(|text| text.parse().map_err(|_| invalid_value(name, what, text)))
            .transpose()
    }

    /// Empty is refused, since `?dryRun` with no value must not pass for false.
    pub fn flag(&self, name: &str) -> Result<bool> {
        let Some(text) = &self.0 else { return Ok(false) };
        text.parse().map_err(|_| invalid_value(name, "true or false", text))
    }
}

fn invalid_value(name: &str, what: &str, text: &str) -> Error {
    let mut error = invalid(name, what);
    if let Some(space) = OddSpace::first_in(text) {
        error.detail += &format!(", but its value has {space}");
    } else if text.starts_with(['"', '\'']) {
        error.detail += "; write it without quotes";
    }
    error
}

pub fn repeated(name: &str) -> Error {
    invalid(name, "given once")
}

fn invalid(name: &str, what: &str) -> Error {
    Error::new(ErrorCode::InvalidParameter, format!("the query parameter `{name}` must be {what}"))
}
