//! The one error type of the engines. HTTP turns it into a problem, the command line into exit 2.

use std::fmt;

use serde::Serialize;
use utoipa::ToSchema;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What is wrong with the input, which decides the HTTP status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The request as a whole cannot be read.
    Unreadable,
    /// It is over a size limit.
    TooLarge,
    /// It can be read and makes no sense.
    Invalid,
    /// There is no room for it just now.
    Busy,
}

/// A refusal of the input. Its text never quotes a manifest's values, which may be a Secret's.
#[derive(Clone, Debug)]
pub struct Error {
    pub fault: Fault,
    /// Stable: clients match on it.
    pub code: &'static str,
    pub detail: String,
    pub errors: Vec<InputError>,
}

/// One fault in the input, and where it is.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct InputError {
    pub message: String,
    #[serde(flatten)]
    pub place: Place,
}

/// A place in the input.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct Place {
    /// A JSON Pointer into the request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pointer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Which document of the text, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub document: Option<usize>,
    /// From 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// From 1, in characters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<usize>,
}

impl Place {
    pub fn pointer(pointer: impl Into<String>) -> Self {
        Self { pointer: Some(pointer.into()), ..Self::default() }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numbers = [("document", self.document), ("line", self.line), ("column", self.column)];
        // Two sides usually have files of the same name.
        let side = self.pointer.as_deref().and_then(|pointer| pointer.split('/').nth(1));
        let file = self
            .file
            .as_ref()
            .map(|file| side.map_or(file.clone(), |side| format!("{file} ({side})")));
        let parts: Vec<String> = (file.or_else(|| self.pointer.clone()).into_iter())
            .chain(numbers.iter().filter_map(|(name, n)| n.map(|n| format!("{name} {n}"))))
            .filter(|part| !part.is_empty())
            .collect();
        f.write_str(&parts.join(", "))
    }
}

impl Error {
    pub fn new(fault: Fault, code: &'static str, message: impl Into<String>) -> Self {
        Self { fault, code, detail: message.into(), errors: Vec::new() }
    }

    pub fn invalid(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Fault::Invalid, code, message)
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
