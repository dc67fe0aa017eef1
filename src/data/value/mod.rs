//! A JSON value, shaped for manifests: many small maps of short strings.
//!
//! It reads like `serde_json::Value`, whose B-tree for every map and allocation for every string
//! took most of a merge's time. Here a map is one sorted vector, and short strings are inline.
//! Copies of a map share it, so the versions of an object hold, and compare, only what differs.

mod access;
mod convert;
mod map;
mod serde;

use std::fmt;
use std::ops::{Index, IndexMut};

use serde_json::Number;

pub use access::{deep_copy, has_map_twice, items, map_at, or_null, size, text, zip_fields};
pub use map::{Edit, Entries, Map, compare};

use crate::budget;

pub type Text = compact_str::CompactString;

#[derive(Default, PartialEq, Eq, Hash)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Number(Number),
    String(Text),
    Array(Vec<Value>),
    Object(Map),
}

/// Most steps copy values, so this is where most of them can be stopped.
impl Clone for Value {
    fn clone(&self) -> Self {
        match self {
            Self::Null => Self::Null,
            Self::Bool(flag) => Self::Bool(*flag),
            Self::Number(number) => Self::Number(number.clone()),
            Self::String(text) => {
                if text.is_heap_allocated() {
                    budget::make_room(text.len());
                }
                Self::String(text.clone())
            }
            Self::Array(list) => {
                budget::make_room(size_of_val(list.as_slice()));
                Self::Array(list.clone())
            }
            Self::Object(map) => {
                budget::make_room(0);
                Self::Object(map.clone())
            }
        }
    }
}

/// Says nothing outside tests, so that `{:?}` cannot put a secret into a message or the log.
impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if cfg!(test) { write!(f, "{}", self.as_json()) } else { f.write_str("Value(..)") }
    }
}

/// A literal, written as for `serde_json::json!`.
macro_rules! json {
    ($($literal:tt)+) => {
        $crate::data::value::Value::from(serde_json::json!($($literal)+))
    };
}
pub(crate) use json;

impl Value {
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn is_string(&self) -> bool {
        matches!(self, Self::String(_))
    }

    pub fn is_array(&self) -> bool {
        matches!(self, Self::Array(_))
    }

    pub fn is_object(&self) -> bool {
        matches!(self, Self::Object(_))
    }

    pub fn as_i64(&self) -> Option<i64> {
        if let Self::Number(number) = self { number.as_i64() } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    pub fn as_array(&self) -> Option<&Vec<Self>> {
        if let Self::Array(list) = self { Some(list) } else { None }
    }

    pub fn as_array_mut(&mut self) -> Option<&mut Vec<Self>> {
        if let Self::Array(list) = self { Some(list) } else { None }
    }

    pub fn as_object(&self) -> Option<&Map> {
        if let Self::Object(map) = self { Some(map) } else { None }
    }

    pub fn as_object_mut(&mut self) -> Option<&mut Map> {
        if let Self::Object(map) = self { Some(map) } else { None }
    }

    #[inline]
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.as_object()?.get(key)
    }

    /// The value inside these nested fields. Null if one is missing.
    pub fn at(&self, fields: &[&str]) -> &Self {
        fields.iter().fold(self, |value, name| &value[name])
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        self.as_object_mut()?.get_mut(key)
    }

    pub fn at_mut(&mut self, fields: &[&str]) -> Option<&mut Self> {
        fields.iter().try_fold(self, |value, name| value.get_mut(name))
    }

    pub fn take(&mut self) -> Self {
        std::mem::take(self)
    }
}

/// Null if there is no such field.
impl<K: AsRef<str> + ?Sized> Index<&K> for Value {
    type Output = Self;

    #[inline]
    fn index(&self, key: &K) -> &Self {
        self.get(key.as_ref()).unwrap_or(&Self::Null)
    }
}

/// Makes the field if it is missing, and a map of whatever else this is.
impl<K: AsRef<str> + ?Sized> IndexMut<&K> for Value {
    fn index_mut(&mut self, key: &K) -> &mut Self {
        match self {
            Self::Object(map) => map.get_or_insert_with(key.as_ref(), Self::default),
            other => {
                *other = Map::new().into();
                &mut other[key]
            }
        }
    }
}

/// Null if there is no such item.
impl Index<usize> for Value {
    type Output = Self;

    fn index(&self, position: usize) -> &Self {
        self.as_array().and_then(|list| list.get(position)).unwrap_or(&Self::Null)
    }
}
