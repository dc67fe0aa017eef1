//! An object apart from what the server keeps on it.

use crate::data::value::{Map, Value, map_at};
use crate::kube::LAST_APPLIED;
use crate::kube::schema::Kind;

/// Metadata that names where an object is, or that only the server sets.
const NOT_CONTENT: [&str; 8] = [
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "generation",
    "namespace",
    "resourceVersion",
    "selfLink",
    "uid",
];

#[derive(Clone, Default)]
pub struct Parts {
    /// What applying can change.
    pub body: Value,
    pub metadata: Map,
    pub managed_fields: Option<Value>,
    pub last_applied: Option<Value>,
    pub status: Option<Value>,
}

impl Parts {
    pub fn of(mut body: Value, kind: Kind) -> Self {
        let mut parts = Self::default();
        if let Some(object) = body.as_object_mut() {
            parts.status = kind.has_status.then(|| object.remove("status")).flatten();
            let metadata = map_at(object, "metadata");
            parts.metadata =
                NOT_CONTENT.iter().filter_map(|&key| metadata.remove_entry(key)).collect();
            parts.managed_fields = metadata.remove("managedFields");
            if let Some(Value::Object(annotations)) = metadata.get_mut("annotations") {
                parts.last_applied = annotations.remove(LAST_APPLIED);
                if annotations.is_empty() && parts.last_applied.is_some() {
                    metadata.remove("annotations");
                }
            }
        }
        Self { body, ..parts }
    }

    pub fn assemble(mut self) -> Value {
        if let Some(object) = self.body.as_object_mut() {
            object.extend(self.status.map(|status| ("status".into(), status)));
            let metadata = map_at(object, "metadata");
            metadata.extend(self.metadata);
            metadata.extend(self.managed_fields.map(|entries| ("managedFields".into(), entries)));
            if let Some(text) = self.last_applied {
                map_at(metadata, "annotations").insert(LAST_APPLIED.into(), text);
            }
        }
        self.body
    }
}
