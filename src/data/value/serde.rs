//! Values to and from JSON.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde::ser::{Serialize, Serializer};

use super::{Entries, Map, Value};
use crate::budget;

/// A value as JSON, secrets and all: for hashing, for storing, and for writing what has been
/// redacted. [`Value`] itself has neither trait, so that no answer can hold one by accident.
#[derive(Clone, Copy)]
pub struct Json<'a>(&'a Value);

impl Value {
    pub fn as_json(&self) -> Json<'_> {
        Json(self)
    }
}

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Null => serializer.serialize_unit(),
            Value::Bool(flag) => serializer.serialize_bool(*flag),
            Value::Number(number) => number.serialize(serializer),
            Value::String(text) => serializer.serialize_str(text),
            Value::Array(list) => {
                budget::make_room(0);
                serializer.collect_seq(list.iter().map(Json))
            }
            Value::Object(map) => {
                budget::make_room(0);
                serializer.collect_map(map.iter().map(|(key, value)| (key, Json(value))))
            }
        }
    }
}

impl fmt::Display for Json<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut json = budget::CountedBytes(Vec::with_capacity(64));
        serde_json::to_writer(&mut json, self).or(Err(fmt::Error))?;
        budget::make_room(json.0.len());
        f.write_str(str::from_utf8(&json.0).or(Err(fmt::Error))?)
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Builder)
    }
}

struct Builder;

impl<'de> Visitor<'de> for Builder {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any JSON value")
    }

    fn visit_unit<E: Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E: Error>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Value, E> {
        Ok(Value::Number(number.into()))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_string<E: Error>(self, text: String) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = access.next_element::<Value>()? {
            budget::make_room_in(&items, 1);
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        const USUAL_ENTRIES: usize = 4;
        let Some((key, value)) = access.next_entry()? else { return Ok(Map::new().into()) };
        let mut entries = Entries::with_capacity(USUAL_ENTRIES);
        entries.push(key, value);
        while let Some((key, value)) = access.next_entry()? {
            entries.push(key, value);
        }
        Ok(Map::from(entries).into())
    }
}
