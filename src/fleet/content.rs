//! The content of one file, and the objects in it.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Deserializer};

use crate::data::value::{Value, size};
use crate::data::yaml;
use crate::diagnostic::{Error, ErrorCode, Place, Result};
use crate::kube::{Manifests, Object, read_text};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Content {
    /// As a request's field has it.
    Inline(Value),
    /// As an upload or a disk has it. Links share their bytes.
    Bytes(Arc<[u8]>),
}

impl<'de> Deserialize<'de> for Content {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer).map(Self::Inline)
    }
}

impl Content {
    /// About its length in bytes.
    pub fn weight(&self) -> usize {
        const BYTES_PER_VALUE: usize = 16;
        match self {
            Self::Inline(Value::String(text)) => text.len(),
            Self::Inline(value) => BYTES_PER_VALUE * size(value),
            Self::Bytes(bytes) => bytes.len(),
        }
    }

    pub fn text(&self, origin: &Place) -> Result<Cow<'_, str>> {
        match self {
            Self::Inline(Value::String(text)) => Ok(text.into()),
            Self::Inline(value) => Ok(value.as_json().to_string().into()),
            Self::Bytes(bytes) => yaml::decode(bytes).map_err(|error| error.within(origin)),
        }
    }

    pub fn objects(&self, origin: &Place) -> Result<Vec<Object>> {
        if let Self::Inline(value @ (Value::Array(_) | Value::Object(_))) = self {
            return Manifests(value.clone()).into_objects_at(origin.clone());
        }
        let text = self.text(origin)?;
        read_text(&text, origin).map_err(|mut error| {
            if is_from_template(&error, &text) {
                error.code = ErrorCode::NotRendered;
                error.detail += ". The file holds {{ }} templates: render it first";
            }
            error
        })
    }

    /// Whether they differ by more than encoding and line endings.
    pub fn differs_from(&self, other: &Self) -> bool {
        if self == other {
            return false;
        }
        match (self.plain_text(), other.plain_text()) {
            (Some(own), Some(theirs)) => own != theirs,
            _ => true,
        }
    }

    /// None if it is not text.
    fn plain_text(&self) -> Option<String> {
        let text = self.text(&Place::default()).ok()?;
        Some(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
    }
}

/// Whether a text failed to parse because it is a template. The parser often fails on a later line
/// than the one with the braces, so every line counts.
fn is_from_template(error: &Error, text: &str) -> bool {
    if error.code != ErrorCode::SyntaxError {
        return false;
    }
    let line_number = error.errors.first().and_then(|fault| fault.place.line);
    let failed_line = line_number.and_then(|number| text.lines().nth(number.checked_sub(1)?));
    failed_line.is_some_and(|line| line.contains("{{")) || text.lines().any(has_template_action)
}

/// Inside quotes or a comment, braces are only text.
fn has_template_action(line: &str) -> bool {
    let Some((before, after)) = line.split_once("{{") else { return false };
    after.contains("}}") && !before.contains(['"', '\'', '#'])
}
