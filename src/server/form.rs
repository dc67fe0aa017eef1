//! A `multipart/form-data` body: the sides as uploads, and the rest of the request as `options`.

use std::convert::Infallible;

use axum::body::Bytes;
use futures_util::FutureExt;
use serde_json::{Map, Value};

use super::body::Inflation;
use crate::api::archive::{is_gzip, read_side};
use crate::api::{Submission, Uploads, envelope, has_side};
use crate::diagnostic::{Error, ErrorCode, Result, pointer_step};
use crate::fleet::{BySide, Side};

const OPTIONS: &str = "options";

#[derive(Default)]
struct FormParts {
    sides: BySide<Option<Part>>,
    options: Option<Part>,
}

struct Part {
    file_name: Option<String>,
    bytes: Bytes,
}

pub fn read(body: Bytes, boundary: String, mut inflation: Inflation) -> Result<Submission> {
    let mut form = split(body, boundary)?;
    let options = match form.options {
        Some(part) if !part.bytes.trim_ascii().is_empty() => envelope::to_value(&part.bytes)
            .map_err(|error| Error { detail: format!("{OPTIONS}: {}", error.detail), ..error })?,
        _ => Value::Object(Map::new()),
    };
    let mut uploads = Uploads::default();
    for side in Side::ALL {
        let Some(part) = form.sides[side].take() else { continue };
        if has_side(&options, side) {
            return Err(invalid(side.name(), "this is both a part and a field of options"));
        }
        if is_gzip(&part.bytes) {
            inflation.forget(part.bytes.len());
        }
        let mut grant = |bytes| inflation.add(bytes);
        uploads[side] =
            Some(read_side(side.name(), part.file_name.as_deref(), &part.bytes, &mut grant)?);
    }
    Ok(Submission::Parts { options, uploads: uploads.into() })
}

fn split(body: Bytes, boundary: String) -> Result<FormParts> {
    let whole = futures_util::stream::iter([Ok::<_, Infallible>(body)]);
    let mut multipart = multer::Multipart::new(whole, boundary);
    let mut form = FormParts::default();
    while let Some(field) = at_once(multipart.next_field())? {
        let name = field.name().unwrap_or_default().to_owned();
        let slot = match name.parse::<Side>() {
            Ok(side) => &mut form.sides[side],
            Err(_) if name == OPTIONS => &mut form.options,
            Err(_) => return Err(unknown_part(&name)),
        };
        let file_name = field.file_name().filter(|name| !name.is_empty()).map(String::from);
        let bytes = at_once(field.bytes())?;
        // This is how Swagger UI and browsers send a field that nobody filled in.
        if file_name.is_none() && bytes.is_empty() {
            continue;
        }
        if slot.replace(Part { file_name, bytes }).is_some() {
            return Err(invalid(&name, "this part is here twice; send one archive"));
        }
    }
    Ok(form)
}

/// The body is all here, so a parser that wants to wait has found it cut short.
fn at_once<T>(step: impl Future<Output = multer::Result<T>>) -> Result<T> {
    match step.now_or_never() {
        Some(Ok(parsed)) => Ok(parsed),
        _ => Err(Error::new(
            ErrorCode::UnreadableBody,
            "the multipart body is malformed or cut short",
        )),
    }
}

fn unknown_part(name: &str) -> Error {
    let known = Side::ALL.into_iter().map(Side::name).chain([OPTIONS]);
    let mut error = envelope::unknown_field(name, known);
    error.detail += ". The request's other fields go in the part `options`";
    error.at_pointer(format!("/{}", pointer_step(name)))
}

fn invalid(part: &str, message: &str) -> Error {
    Error::new(ErrorCode::InvalidRequest, message).at_pointer(format!("/{part}"))
}
