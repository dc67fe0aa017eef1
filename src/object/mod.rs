//! Kubernetes objects: how they arrive, and what names them.

pub mod go_json;
mod image;
mod manifests;
mod resource;

use crate::value::{Map, Value};

pub use image::Image;
pub use manifests::{Manifests, Object, read_text};
pub use resource::{Identity, Resource, group_of};

/// The annotation in which kubectl keeps what it applied last.
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

pub const DEFAULT_NAMESPACE: &str = "default";

/// A string's text; empty for anything else.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A list's items; none for anything else.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The map at `key`, made anew if something else or nothing is there.
pub fn map_at<'a>(map: &'a mut Map, key: &str) -> &'a mut Map {
    if !map.get(key).is_some_and(Value::is_object) {
        map.insert(key.into(), Map::new().into());
    }
    map.get_mut(key).and_then(Value::as_object_mut).expect("a map was just put there")
}

pub fn looks_like_pod_template(value: &Value) -> bool {
    value["spec"]["containers"].is_array()
}

/// How many values this one is made of. Long text counts for more.
pub fn size(value: &Value) -> usize {
    const BYTES_PER_VALUE: usize = 64;
    1 + match value {
        Value::Object(map) => {
            map.iter().map(|(key, value)| key.len() / BYTES_PER_VALUE + size(value)).sum()
        }
        Value::Array(list) => list.iter().map(size).sum(),
        other => text(other).len() / BYTES_PER_VALUE,
    }
}
