//! What an answer cannot vouch for.

use serde::Serialize;
use utoipa::ToSchema;

use crate::data::value::{Value, text};
use crate::diagnostic::{Code, WarningCode};
use crate::kube::Resource;

/// Something the answer does not cover, or that deserves a person's look.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, ToSchema)]
pub struct Warning {
    #[schema(schema_with = WarningCode::openapi_schema)]
    pub code: WarningCode,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource: Option<Resource>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

impl Warning {
    pub fn new(code: WarningCode, message: impl Into<String>) -> Self {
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

    pub fn about(self, resource: Resource) -> Self {
        Self { resource: Some(resource), ..self }
    }

    pub fn in_target(self, name: &str) -> Self {
        Self { target: Some(name.into()), ..self }
    }

    pub fn at(self, path: impl ToString) -> Self {
        Self { path: Some(path.to_string()), ..self }
    }
}
