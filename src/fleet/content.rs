//! The content of one file, and the objects in it.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer};

use super::blob::{Blob, Fingerprint, fingerprint_of};
use crate::data::value::{Value, size};
use crate::data::yaml::{self, Repeats};
use crate::diagnostic::{Error, ErrorCode, Place, Result};
use crate::kube::{Manifests, Object, read_text};
use crate::snapshot::{Envelope, Snapshot};

#[derive(Clone)]
pub enum Content {
    /// As a request's field has it.
    Inline(Value),
    /// As an upload or a disk has it.
    Bytes(Arc<Blob>),
}

/// What a file holds, by which equal files are found.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Held<'a> {
    Inline(&'a Value),
    Bytes(&'a [u8]),
}

impl<'a> Held<'a> {
    /// None unless it is text in UTF-8.
    pub fn as_str(&self) -> Option<&'a str> {
        match self {
            Self::Inline(value) => value.as_str(),
            Self::Bytes(bytes) => str::from_utf8(bytes).ok(),
        }
    }
}

impl fmt::Debug for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Content(..)")
    }
}

impl From<Blob> for Content {
    fn from(blob: Blob) -> Self {
        Self::Bytes(blob.into())
    }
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
            Self::Bytes(blob) => blob.length(),
        }
    }

    pub(super) fn held(&self) -> Result<Held<'_>> {
        match self {
            Self::Inline(value) => Ok(Held::Inline(value)),
            Self::Bytes(blob) => blob.bytes().map(Held::Bytes).map_err(unreadable),
        }
    }

    /// Empty for what a request's field holds.
    pub fn bytes(&self) -> Result<&[u8]> {
        Ok(if let Held::Bytes(bytes) = self.held()? { bytes } else { &[] })
    }

    pub fn text(&self, origin: &Place) -> Result<Cow<'_, str>> {
        match self.held().map_err(|error| error.at(origin.clone()))? {
            Held::Inline(Value::String(text)) => Ok(text.into()),
            Held::Inline(value) => Ok(value.as_json().to_string().into()),
            Held::Bytes(bytes) => yaml::decode(bytes).map_err(|error| error.within(origin)),
        }
    }

    pub fn objects(&self, origin: &Place, repeats: &Repeats) -> Result<Vec<Object>> {
        if let Self::Inline(value @ (Value::Array(_) | Value::Object(_))) = self {
            return Manifests(value.clone()).into_objects_at(origin.clone());
        }
        let text = self.text(origin)?;
        read_text(&text, origin, repeats).map_err(|mut error| {
            if is_from_template(&error, &text) {
                error.code = ErrorCode::NotRendered;
                error.detail += ". The file holds {{ }} templates: render it first";
            }
            error
        })
    }

    /// None unless it is a snapshot's envelope.
    pub(super) fn snapshot(&self, origin: &Place) -> Result<Option<Snapshot>> {
        let document = match self {
            Self::Inline(value @ Value::Object(_)) => value.clone(),
            _ => match yaml::documents(&self.text(origin)?).as_deref_mut() {
                Ok([only]) => only.value.take(),
                _ => return Ok(None),
            },
        };
        Envelope::is_in(&document).then(|| Envelope::read(document, origin)).transpose()
    }

    /// None unless it is one text.
    pub fn lines(&self) -> Option<yaml::Lines<'_>> {
        if let Self::Inline(Value::Array(_) | Value::Object(_)) = self {
            return None;
        }
        yaml::Lines::of(self.text(&Place::default()).ok()?)
    }

    /// Equal for contents that differ only in their encoding and their line endings.
    pub(super) fn fingerprint(&self) -> Result<Fingerprint> {
        match self {
            Self::Inline(_) => Ok(fingerprint_of(&self.text(&Place::default())?)),
            Self::Bytes(blob) => blob.fingerprint().copied().map_err(unreadable),
        }
    }
}

fn unreadable(cause: &std::io::Error) -> Error {
    Error::new(ErrorCode::UnreadableFile, format!("the file cannot be read: {cause}"))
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
