//! The two types in which an answer can hold part of a manifest.

use serde::{Serialize, Serializer};

use crate::data::value::Value;
use crate::kube::Resource;

pub const REDACTED: &str = "(redacted)";

/// A value that has been through redaction.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shown(Value);

impl Shown {
    pub(super) fn new(redacted: Value) -> Self {
        Self(redacted)
    }

    /// What identifies an object is never hidden: every answer names its resources.
    pub fn name_of(resource: &Resource) -> Self {
        Self(resource.name.as_str().into())
    }

    pub fn value(&self) -> &Value {
        &self.0
    }
}

impl Serialize for Shown {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.as_json().serialize(serializer)
    }
}

/// The one exception: a merge gives its caller the whole object, secrets and all, to apply.
#[derive(Debug)]
pub struct Unredacted(pub Value);

impl Serialize for Unredacted {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.as_json().serialize(serializer)
    }
}
