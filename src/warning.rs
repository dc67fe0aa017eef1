//! What an answer cannot vouch for.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::data::value::{Value, text};
use crate::kube::Resource;

/// Something the answer does not cover, or that deserves a person's look.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct Warning {
    /// Stable. Later releases may add codes.
    #[schema(example = "UnusedIgnore")]
    pub code: String,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resource: Option<Resource>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

impl Warning {
    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self {
            code: code.into(),
            message: message.into(),
            target: None,
            resource: None,
            path: None,
        }
    }

    pub fn version_mismatch(old: &Value, new: &Value) -> Option<Self> {
        let (old, new) = (text(&old["apiVersion"]), text(&new["apiVersion"]));
        let message = || {
            format!(
                "{old} is compared with {new} field by field: nothing converts between versions."
            )
        };
        (old != new).then(|| Self::new("VersionMismatch", message()))
    }

    pub fn about(self, resource: Resource) -> Self {
        Self { resource: Some(resource), ..self }
    }

    pub fn at(self, path: impl ToString) -> Self {
        Self { path: Some(path.to_string()), ..self }
    }
}
