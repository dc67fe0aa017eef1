//! The one error type of the engines. HTTP turns it into a problem, the command line into exit 2.

use std::fmt;

use serde::Serialize;
use utoipa::ToSchema;

use super::{ErrorCode, Place};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A refusal of the input. Its text never quotes a manifest's values, which may be a Secret's.
#[derive(Clone, Debug)]
pub struct Error {
    pub code: ErrorCode,
    pub detail: String,
    pub errors: Vec<InputError>,
}

/// One fault in the input, and where it is.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct InputError {
    /// What is wrong, for people.
    pub message: String,
    #[serde(flatten)]
    pub place: Place,
}

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, detail: message.into(), errors: Vec::new() }
    }

    /// Says where the fault is, in `errors` and at the start of `detail`. Call it once.
    pub fn at(mut self, place: Place) -> Self {
        let (message, prefix) = (self.detail.clone(), place.to_string());
        if !prefix.is_empty() {
            self.detail = format!("{prefix}: {message}");
        }
        self.errors.push(InputError { message, place });
        self
    }

    pub fn at_pointer(self, pointer: impl Into<String>) -> Self {
        self.at(Place::pointer(pointer))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.detail)
    }
}

impl std::error::Error for Error {}
