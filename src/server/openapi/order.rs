//! The order of keys in the document, which is the order in which Swagger UI shows things.
//!
//! serde_json sorts keys. Its `preserve_order` would change every map in the program, so an object
//! of the document notes its own order instead, under a key that is never written.

use serde::{Serialize, Serializer};
use serde_json::Value;

const NOTE: &str = "\0order";

/// Has these keys written first. The others follow them, sorted.
pub fn set<'a>(object: &mut Value, keys: impl IntoIterator<Item = &'a str>) {
    object[NOTE] = keys.into_iter().collect();
}

pub fn write(document: &Value) -> String {
    serde_json::to_string_pretty(&InOrder(document)).expect("JSON values serialise") + "\n"
}

struct InOrder<'a>(&'a Value);

impl Serialize for InOrder<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Array(items) => serializer.collect_seq(items.iter().map(InOrder)),
            Value::Object(object) => {
                let first = self.0[NOTE].as_array().map(Vec::as_slice).unwrap_or_default();
                let rank = |key: &str| first.iter().position(|noted| noted == key);
                let mut keys: Vec<&String> = object.keys().filter(|key| *key != NOTE).collect();
                keys.sort_by_key(|key| rank(key).unwrap_or(first.len()));
                serializer.collect_map(keys.into_iter().map(|key| (key, InOrder(&object[key]))))
            }
            scalar => scalar.serialize(serializer),
        }
    }
}
