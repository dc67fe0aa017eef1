//! The labels and annotations that tools put on objects to keep track of them.

use super::{TOOLS, Tool, annotation};
use crate::data::value::{Value, items};

const LABELS: &[&str] = &["metadata", "labels"];
const ANNOTATIONS: &[&str] = &["metadata", "annotations"];

#[derive(Clone, Copy)]
pub(super) struct Mark {
    /// The maps or sets in which it may be.
    holders: &'static [&'static [&'static str]],
    key: &'static str,
    /// With any other value it is somebody else's.
    value: Option<&'static str>,
    /// On an object with this annotation, the tool writes the mark over the manifest's own value.
    forced_with: Option<&'static str>,
}

impl Mark {
    pub const fn inside(holders: &'static [&'static [&'static str]], key: &'static str) -> Self {
        Self { holders, key, value: None, forced_with: None }
    }

    pub const fn label(key: &'static str) -> Self {
        Self::inside(&[LABELS], key)
    }

    pub const fn annotation(key: &'static str) -> Self {
        Self::inside(&[ANNOTATIONS], key)
    }

    pub const fn label_or_annotation(key: &'static str) -> Self {
        Self::inside(&[LABELS, ANNOTATIONS], key)
    }

    pub const fn finalizer(name: &'static str) -> Self {
        Self::inside(&[&["metadata", "finalizers"]], name)
    }

    pub const fn of_value(self, value: &'static str) -> Self {
        Self { value: Some(value), ..self }
    }

    pub const fn forced_with(self, annotation: &'static str) -> Self {
        Self { forced_with: Some(annotation), ..self }
    }

    fn remove(&self, holder: &[&str], object: &mut Value, manifest: &Value) {
        let written = manifest.at(holder);
        match object.at(holder) {
            Value::Array(members) if members.iter().any(|member| member == self.key) => {
                if !items(written).iter().any(|member| member == self.key)
                    && let Some(Value::Array(members)) = object.at_mut(holder)
                {
                    members.retain(|member| member != self.key);
                }
            }
            Value::Object(map) => {
                let Some(found) = map.get(self.key) else { return };
                if self.value.is_some_and(|value| found != value) {
                    return;
                }
                let is_forced =
                    self.forced_with.is_some_and(|key| annotation(object, key).is_some());
                let Some(Value::Object(map)) = object.at_mut(holder) else { return };
                match &written[self.key] {
                    Value::Null => drop(map.remove(self.key)),
                    own if is_forced => map.insert(self.key.into(), own.clone()),
                    _ => {}
                }
            }
            _ => {}
        }
    }
}

/// Takes every tool's marks off an object from a cluster, apart from those that its manifest sets.
/// A map that they leave empty stays, because a field manager may own it.
pub fn remove_tracking(object: &mut Value, manifest: &Value) {
    for mark in TOOLS.iter().flat_map(|tool| tool.tracking) {
        for holder in mark.holders {
            mark.remove(holder, object, manifest);
        }
    }
}

/// Whether some tool has marked this object from a cluster as its own.
pub fn is_tracked(object: &Value) -> bool {
    // Manifests set this label themselves too, and managedFields tell better.
    let has_owners = !items(&object["metadata"]["managedFields"]).is_empty();
    let is_telling = |mark: &&Mark| mark.key != "app.kubernetes.io/instance" || !has_owners;
    let is_there = |mark: &Mark| {
        let mut values = mark.holders.iter().filter_map(|holder| object.at(holder).get(mark.key));
        values.any(|found| mark.value.is_none_or(|value| found == value))
    };
    TOOLS.iter().flat_map(|tool| tool.tracking).filter(is_telling).any(is_there)
}

impl Tool {
    /// Adds each label and annotation that the tool may put on an object. `unknown` is for a value
    /// that only the tool knows.
    pub fn add_tracking(&self, object: &mut Value, unknown: &str) {
        for mark in self.tracking {
            for holder in
                mark.holders.iter().filter(|holder| [LABELS, ANNOTATIONS].contains(holder))
            {
                let map = holder.iter().fold(&mut *object, |value, name| &mut value[name]);
                if map.get(mark.key).is_none() {
                    map[mark.key] = mark.value.unwrap_or(unknown).into();
                }
            }
        }
    }
}
