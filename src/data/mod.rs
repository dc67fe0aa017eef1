//! JSON and YAML data, and paths into it. Nothing here knows what a Kubernetes object is.

pub mod go_json;
pub mod mismatch;
pub mod odd_space;
pub mod packed;
pub mod path;
pub mod value;
pub mod yaml;

use serde::{Deserialize, Deserializer};

use crate::budget;

/// For a list or map that may be left out. Go writes an empty one as null, and YAML reads it so.
/// Not for a field that switches a gate on, where null is more likely an unset variable.
pub fn null_as_empty<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// Before serde reads `value` into a type, since its error may quote any one string of it.
pub fn make_room_to_refuse(value: &serde_json::Value) {
    match value {
        serde_json::Value::String(text) => budget::make_room_to_quote(text),
        serde_json::Value::Array(items) => items.iter().for_each(make_room_to_refuse),
        serde_json::Value::Object(fields) => {
            for (name, value) in fields {
                budget::make_room_to_quote(name);
                make_room_to_refuse(value);
            }
        }
        _ => {}
    }
}
