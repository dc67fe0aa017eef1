//! A request for a fleet, whose sides may arrive beside it as uploads or as folders.
//!
//! The request structs hold their sides as required fields. Where a side is uploaded instead, an
//! empty one stands in for it while the other fields are read, and the upload takes its place when
//! the request is converted.

use bytes::Bytes;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::envelope;
use crate::diagnostic::{Error, ErrorCode, Result};
use crate::fleet::{BySide, Side, Source};

pub type Uploads = BySide<Option<Source>>;

pub enum Submission {
    /// One JSON or YAML body.
    Whole(Bytes),
    /// A mapping of the request's other fields, and some of its sides.
    Parts { options: Value, uploads: Box<Uploads> },
}

impl Submission {
    pub fn has_upload(&self, side: Side) -> bool {
        matches!(self, Self::Parts { uploads, .. } if uploads[side].is_some())
    }

    /// `required` are the sides that `T` cannot do without.
    pub fn read<T: DeserializeOwned>(self, required: &[Side]) -> Result<(T, Uploads)> {
        match self {
            Self::Whole(bytes) => {
                let explain = |fields| read_beside_uploads(fields, required, |_| false);
                Ok((envelope::from_bytes_or(&bytes, explain)?, Uploads::default()))
            }
            Self::Parts { options, uploads } => {
                let request =
                    read_beside_uploads(options, required, |side| uploads[side].is_some())?;
                Ok((request, *uploads))
            }
        }
    }
}

/// Whether the request's fields hold this side themselves.
pub fn has_side(fields: &Value, side: Side) -> bool {
    !fields[side.name()].is_null()
}

/// Reads a request from a mapping of its fields. A required side that is uploaded instead is empty
/// in the request, and its upload wins when the request is converted.
pub fn read_beside_uploads<T: DeserializeOwned>(
    mut fields: Value,
    required: &[Side],
    is_uploaded: impl Fn(Side) -> bool,
) -> Result<T> {
    let left_out: Vec<Side> =
        required.iter().copied().filter(|&side| !has_side(&fields, side)).collect();
    for side in &left_out {
        fields[side.name()] = Value::Object(Map::new());
    }
    // A misspelt side is better told as an unknown field than as a missing one, so this comes first.
    let request = envelope::from_value(fields)?;
    if let Some(missing) = left_out.into_iter().find(|&side| !is_uploaded(side)) {
        let message = format!("missing field `{}`", missing.name());
        return Err(Error::new(ErrorCode::InvalidRequest, message)
            .at_pointer(format!("/{}", missing.name())));
    }
    Ok(request)
}
