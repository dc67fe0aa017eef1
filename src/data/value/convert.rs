//! Values from, and compared with, plain Rust ones.

use std::borrow::Cow;

use serde_json::Number;

use super::{Map, Text, Value};

macro_rules! from {
    ($($source:ty => $make:expr),+ $(,)?) => {
        $(impl From<$source> for Value {
            fn from(source: $source) -> Self {
                $make(source)
            }
        })+
    };
}

from! {
    bool => Value::Bool,
    i32 => |number: i32| Value::Number(number.into()),
    i64 => |number: i64| Value::Number(number.into()),
    f64 => |number| Number::from_f64(number).map_or(Value::Null, Value::Number),
    Text => Value::String,
    &str => |text: &str| Value::String(text.into()),
    String => |text: String| Value::String(text.into()),
    Cow<'_, str> => |text: Cow<str>| Value::String(text.into()),
    Vec<Value> => Value::Array,
    Map => Value::Object,
    serde_json::Value => |json| serde_json::from_value(json).unwrap_or_default(),
}

/// For request envelopes, which serde reads out of its own kind of value.
impl From<Value> for serde_json::Value {
    fn from(value: Value) -> Self {
        serde_json::to_value(value.as_json()).unwrap_or_default()
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Self {
        Self::Array(items.into_iter().collect())
    }
}

impl<K: Into<Text>> FromIterator<(K, Value)> for Value {
    fn from_iter<I: IntoIterator<Item = (K, Value)>>(entries: I) -> Self {
        Self::Object(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }
}

impl PartialEq<str> for Value {
    fn eq(&self, other: &str) -> bool {
        self.as_str() == Some(other)
    }
}

impl PartialEq<&str> for Value {
    fn eq(&self, other: &&str) -> bool {
        self == *other
    }
}

impl PartialEq<bool> for Value {
    fn eq(&self, other: &bool) -> bool {
        *self == Self::Bool(*other)
    }
}

impl PartialEq<bool> for &Value {
    fn eq(&self, other: &bool) -> bool {
        **self == *other
    }
}
