//! Reads a request's envelope, from JSON or YAML, and explains what is wrong with it.

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::Segment;

use crate::budget;
use crate::data::make_room_to_refuse;
use crate::data::mismatch::in_plain_words;
use crate::data::yaml::{self, ReadError, Stray};
use crate::diagnostic::limits::MAX_FILE_NAME_BYTES;
use crate::diagnostic::{Error, ErrorCode, Place, Result, pointer_step};

pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    from_bytes_or(bytes, from_value)
}

/// `from_mapping` takes over where the body is not JSON that makes a valid request.
pub fn from_bytes_or<T: DeserializeOwned>(
    bytes: &[u8],
    from_mapping: impl FnOnce(Value) -> Result<T>,
) -> Result<T> {
    let text = yaml::decode(bytes).map_err(unreadable)?;
    if text.trim_start().starts_with('{') {
        yaml::json::check_size(&text)?;
        budget::make_room_to_quote(&text);
        // Straight into the request is fastest. The long way round is for YAML, and for errors.
        if let Ok(request) = serde_json::from_str(&text) {
            return Ok(request);
        }
    }
    from_mapping(read(&text)?)
}

/// The envelope as a mapping, for callers that add to it.
pub fn to_value(bytes: &[u8]) -> Result<Value> {
    read(&yaml::decode(bytes).map_err(unreadable)?)
}

/// The body's own faults have another status than those of a manifest inside it.
fn unreadable(error: ReadError) -> Error {
    let error = error.within(&Place::default());
    let code = match error.code {
        ErrorCode::SyntaxError => ErrorCode::BodySyntaxError,
        ErrorCode::BadEncoding => ErrorCode::BodyBadEncoding,
        other => other,
    };
    Error { code, ..error }
}

fn read(text: &str) -> Result<Value> {
    let line = text.trim();
    let flattened =
        !line.contains(['\n', '\r']) && !line.starts_with('{') && line.matches(':').count() > 1;
    let hint = |mut error: Error| {
        if flattened {
            error.detail +=
                ". The body is one line: curl's -d drops line breaks, so use --data-binary";
        }
        error
    };
    let refuse = |message: &str| Err(hint(Error::new(ErrorCode::UnreadableBody, message)));
    let mut documents = yaml::documents(text).map_err(|error| hint(unreadable(error)))?;
    let is_manifest = |value: &crate::data::value::Value| {
        value["apiVersion"].is_string() && value["kind"].is_string()
    };
    match documents.as_mut_slice() {
        [first, ..] if is_manifest(&first.value) => Err(Error::new(
            ErrorCode::MissingEnvelope,
            "this is a Kubernetes manifest, not a request: put it under `local` to merge it, \
             `resources` to hash it, `objects` in a snapshot, or `desired.manifests` for a strategy or a plan",
        )),
        [only] if only.value.is_object() => Ok(only.value.take().into()),
        [] if !flattened => refuse("the body is empty"),
        [only] if let Some(found) = yaml::find_stray(text, only.line) => {
            refuse(&format!("expected a JSON or YAML mapping. {found}"))
        }
        [_] if line.starts_with(['.', '/']) || !line.contains([' ', '\n']) => refuse(
            "expected a JSON or YAML mapping; to send a file with curl, put @ before its name",
        ),
        [] | [_] => refuse("expected a JSON or YAML mapping"),
        _ => refuse("expected one document, found several; manifests go inside it, as a string"),
    }
}

pub fn from_value<T: DeserializeOwned>(value: Value) -> Result<T> {
    make_room_to_refuse(&value);
    serde_path_to_error::deserialize(value).map_err(|error| {
        let segment = |segment: &Segment| match segment {
            Segment::Seq { index } => format!("/{index}"),
            // No key that a request may have is longer than a file's name.
            Segment::Map { key } => {
                format!("/{}", pointer_step(&key[..key.floor_char_boundary(MAX_FILE_NAME_BYTES)]))
            }
            Segment::Enum { .. } | Segment::Unknown => String::new(),
        };
        let pointer: String = error.path().iter().map(segment).collect();
        explain(&error.inner().to_string()).at_pointer(pointer)
    })
}

/// Lays `more` over the fields of a request. A list adds to the list that is there, a null changes
/// nothing, and any other value replaces.
pub fn overlay(fields: &mut Value, more: Value) {
    let Value::Object(more) = more else { return };
    for (name, value) in more {
        match value {
            Value::Null => {}
            Value::Array(added) if added.is_empty() => {}
            Value::Array(added) => {
                let mut items = match fields[&name].take() {
                    Value::Null => Vec::new(),
                    Value::Array(items) => items,
                    single => vec![single],
                };
                items.extend(added);
                fields[&name] = items.into();
            }
            value => fields[&name] = value,
        }
    }
}

pub fn unknown_field<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Error {
    let name: String = name.chars().take(100).collect();
    let distance =
        |known: &&str| strsim::damerau_levenshtein(&known.to_lowercase(), &name.to_lowercase());
    let nearest =
        known.min_by_key(distance).map(|known| format!("; the nearest known one is `{known}`"));
    let mut message = format!("unknown field `{name}`{}", nearest.unwrap_or_default());
    if let Some(stray) = Stray::in_word(&name) {
        message += &format!(". The name has {stray}");
    }
    Error::new(ErrorCode::UnknownField, message)
}

/// serde's message as an error, without any value that it quotes: that may be a Secret's.
pub fn explain(message: &str) -> Error {
    let (found, expected) = match message.strip_suffix(", there are no fields") {
        Some(found) => (found, ""),
        None => message.rsplit_once(", expected ").unwrap_or((message, "")),
    };
    if let Some(name) = found.strip_prefix("unknown field `") {
        // The known names stand between backticks.
        let known = expected.split('`').skip(1).step_by(2);
        unknown_field(name.strip_suffix('`').unwrap_or(name), known)
    } else {
        Error::new(ErrorCode::InvalidRequest, in_plain_words(message))
    }
}
