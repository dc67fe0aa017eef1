//! An object apart from what the server keeps on it, and its two readings: as sent and as stored.

use super::update::prepare_update;
use super::{Fidelity, keep_filled_in, normalise};
use crate::data::value::{Map, Value, items, map_at};
use crate::diagnostic::Result;
use crate::kube::LAST_APPLIED;
use crate::kube::schema::{Kind, Shape};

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

/// A body as sent, which says what is set, and as stored, which is what compares.
#[derive(Clone)]
pub struct Body {
    /// With a Secret's `stringData` folded.
    pub sent: Value,
    pub stored: Value,
    unfolded: Option<Value>,
}

impl Body {
    pub fn new(sent: Value, shape: Shape) -> Result<Self> {
        Self::replacing(sent, &Value::Null, shape)
    }

    /// As an update of `old`, which is as stored.
    pub fn replacing(mut sent: Value, old: &Value, shape: Shape) -> Result<Self> {
        let unfolded = sent.get("stringData").map(|_| sent.clone());
        super::fold_string_data(&mut sent, shape);
        let mut stored = sent.clone();
        if !old.is_null() {
            keep_filled_in(&mut stored, old, shape);
        }
        normalise(&mut stored, shape, Fidelity::AsStored)?;
        prepare_update(&mut stored, old, shape);
        Ok(Self { sent, stored, unfolded })
    }

    /// As kubectl sees it, to which `stringData` is a field like any other.
    pub fn as_written(&self) -> &Value {
        self.unfolded.as_ref().unwrap_or(&self.sent)
    }

    pub fn view(&self) -> View<'_> {
        View { sent: &self.sent, stored: &self.stored }
    }
}

/// One place in a [`Body`]. Null stands for absent.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub sent: &'a Value,
    pub stored: &'a Value,
}

impl<'a> View<'a> {
    pub const ABSENT: View<'static> = View { sent: &Value::Null, stored: &Value::Null };

    pub fn field(self, name: &str) -> Self {
        Self { sent: &self.sent[name], stored: &self.stored[name] }
    }

    pub fn item(self, position: Option<usize>) -> Self {
        position.map_or(View::ABSENT, |at| Self { sent: &self.sent[at], stored: &self.stored[at] })
    }

    pub fn is_set(self) -> bool {
        !self.sent.is_null()
    }

    pub fn items(self) -> &'a [Value] {
        items(self.sent)
    }
}
