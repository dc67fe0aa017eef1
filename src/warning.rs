//! What an answer cannot vouch for.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::budget;
use crate::data::value::{Value, text};
use crate::diagnostic::{Code, WarningCode};
use crate::kube::Resource;
use crate::kube::schema::ClusterVersion;

/// Something the answer does not cover, or that deserves a person's look.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct Warning {
    #[schema(schema_with = WarningCode::openapi_schema)]
    pub code: WarningCode,
    /// The warning, for people.
    pub message: String,
    /// The name of the target that it is about, if it is about one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// The object that it is about, if it is about one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource: Option<Resource>,
    /// The field that it is about, if it is about one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

impl Warning {
    pub fn new(code: WarningCode, message: impl Into<String>) -> Self {
        budget::make_room(0);
        Self { code, message: message.into(), target: None, resource: None, path: None }
    }

    pub fn version_mismatch(old: &Value, new: &Value) -> Option<Self> {
        let (old, new) = (text(&old["apiVersion"]), text(&new["apiVersion"]));
        if old == new {
            return None;
        }
        let message = format!(
            "{old} is compared with {new} field by field: nothing converts between versions."
        );
        Some(Self::new(WarningCode::VersionMismatch, message))
    }

    pub fn unknown_kubernetes(version: ClusterVersion) -> Option<Self> {
        Some(Self::new(WarningCode::UnknownKubernetes, version.unknown_message()?))
    }

    /// How many values it counts as, against the limit on an answer. One of ordinary length is none.
    pub fn size(&self) -> usize {
        (self.message.len() + self.path.as_ref().map_or(0, String::len)) / 256
    }

    pub fn about(self, resource: Resource) -> Self {
        Self { resource: Some(resource), ..self }
    }

    pub fn in_target(self, name: &str) -> Self {
        budget::make_room(0);
        Self { target: Some(name.into()), ..self }
    }

    pub fn at(self, path: impl ToString) -> Self {
        Self { path: Some(path.to_string()), ..self }
    }
}
