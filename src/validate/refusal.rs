//! One reason for which the API server would turn an object down.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::budget;
use crate::data::path::FieldPath;
use crate::diagnostic::{Code, RefusalCode, WarningCode};
use crate::warning::Warning;

/// Something that the API server would refuse.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct Refusal {
    #[schema(schema_with = RefusalCode::openapi_schema)]
    pub reason: RefusalCode,
    /// What is wrong and what to do about it, for people.
    pub message: String,
    /// The field that it is about, if it is about one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<FieldPath>,
    /// What refuses it: the name of an admission policy or a LimitRange, or a Pod Security level
    /// such as `baseline:latest`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy: Option<String>,
    /// The file that holds the manifest, if it came in one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The line of the field, or of the nearest thing around it that the manifest has, from 1.
    /// Absent unless the manifest came as text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// The fault is in the last key of the path, and not in the value there.
    #[serde(skip)]
    pub is_of_key: bool,
}

impl Refusal {
    pub fn new(reason: RefusalCode, message: impl Into<String>) -> Self {
        budget::make_room(0);
        Self {
            reason,
            message: message.into(),
            path: None,
            policy: None,
            file: None,
            line: None,
            is_of_key: false,
        }
    }

    pub fn at(self, path: FieldPath) -> Self {
        Self { path: Some(path), ..self }
    }

    /// For one of the paths that `apiserver::immutable_fields` gives.
    pub fn immutable(path: FieldPath) -> Self {
        let message = "This field cannot change once the object exists. Undo the change, or delete \
            the object and create it again.";
        Self::new(RefusalCode::Immutable, message).at(path)
    }

    /// For where it is not certain that the server is asked, or that it would say so.
    pub fn into_warning(self, code: WarningCode) -> Warning {
        Warning {
            path: self.path.as_ref().map(FieldPath::to_string),
            ..Warning::new(code, self.message)
        }
    }

    /// The same, with a clause before its message that says why it is only a warning.
    pub fn into_warning_after(self, code: WarningCode, why: &str) -> Warning {
        Self { message: format!("{why}: {}", self.message), ..self }.into_warning(code)
    }

    /// How many values it counts as, against the limit on an answer.
    pub fn size(&self) -> usize {
        let path = self.path.as_ref().map_or(0, FieldPath::bytes);
        1 + (self.message.len() + path + self.file.as_ref().map_or(0, String::len)) / 256
    }
}
