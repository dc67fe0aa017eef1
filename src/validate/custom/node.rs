//! A place in a custom resource, with its schema and with what the old object has there.

use foldhash::HashMap;

use super::RATCHETS;
use crate::budget;
use crate::data::value::{Value, items, text};
use crate::validate::UNKNOWN;
use crate::validate::at::At;

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub at: At<'a>,
    pub schema: &'a Value,
    /// None on creation, for what is new, and inside a list whose items have no keys.
    pub old: Option<&'a Value>,
    /// It, or something around it, stays as it was. The server then overlooks most of its faults.
    pub is_ratcheted: bool,
}

impl<'a> Node<'a> {
    pub fn new(at: At<'a>, schema: &'a Value, old: Option<&'a Value>) -> Self {
        let is_ratcheted =
            at.minor() >= RATCHETS && old.is_some_and(|old| is_same(at.value(), old, schema));
        Self { at, schema, old, is_ratcheted }
    }

    fn inner(self, at: At<'a>, schema: &'a Value, old: Option<&'a Value>) -> Self {
        budget::make_room(0);
        match self.is_ratcheted {
            true => Self { at, schema, old, is_ratcheted: true },
            false => Self::new(at, schema, old),
        }
    }

    /// Its fields or items, as far as the schema describes them.
    pub fn for_each_part(self, mut visit: impl FnMut(Self)) {
        for (name, field) in self.at.entries() {
            if let Some(schema) = schema_of_field(self.schema, name).filter(|_| !field.is(UNKNOWN))
            {
                visit(self.inner(field, schema, self.old.and_then(|old| old.get(name))));
            }
        }
        let schema = &self.schema["items"];
        if schema.is_object() && self.at.value().is_array() {
            let old_items = self.old.filter(|_| list_type(self.schema) == "map");
            let by_key = by_key(old_items.map_or(&[], items), self.schema);
            for item in self.at.items() {
                let old =
                    (!by_key.is_empty()).then(|| by_key.get(&key_of(item.value(), self.schema)));
                visit(self.inner(item, schema, old.flatten().copied()));
            }
        }
    }
}

/// As the server compares for ratcheting. A field that no schema describes counts as changed.
fn is_same(new: &Value, old: &Value, schema: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            let is_kept = |name: &str, field| match (old.get(name), schema_of_field(schema, name)) {
                (Some(old), Some(schema)) => is_same(field, old, schema),
                _ => false,
            };
            new.len() == old.len() && new.iter().all(|(name, field)| is_kept(name, field))
        }
        (Value::Array(new), Value::Array(old))
            if list_type(schema) == "map" && new.len() == old.len() =>
        {
            let by_key = by_key(old, schema);
            let partner = |item| by_key.get(&key_of(item, schema));
            new.iter()
                .all(|item| partner(item).is_some_and(|old| is_same(item, old, &schema["items"])))
        }
        _ => new == old,
    }
}

/// Of several items with one key, the first counts.
fn by_key<'a>(items: &'a [Value], list_schema: &Value) -> HashMap<Vec<&'a Value>, &'a Value> {
    items.iter().rev().map(|item| (key_of(item, list_schema), item)).collect()
}

/// What a map's schema says of one field, which may be a bare `true` or `false`.
pub fn declared_field<'a>(schema: &'a Value, name: &str) -> Option<&'a Value> {
    schema["properties"].get(name).or(schema.get("additionalProperties"))
}

pub fn schema_of_field<'a>(schema: &'a Value, name: &str) -> Option<&'a Value> {
    declared_field(schema, name).filter(|field| field.is_object())
}

pub fn list_type(schema: &Value) -> &str {
    text(&schema["x-kubernetes-list-type"])
}

/// What tells an item of a keyed list from the others.
pub fn key_of<'a>(item: &'a Value, list_schema: &Value) -> Vec<&'a Value> {
    budget::make_room(0);
    items(&list_schema["x-kubernetes-list-map-keys"]).iter().map(|name| &item[text(name)]).collect()
}
