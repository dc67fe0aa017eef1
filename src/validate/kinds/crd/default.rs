//! Whether a default fits the schema that it stands in. CEL rules are not tried.

use super::schema::{EMBEDDED, PRESERVES, Place};
use crate::budget;
use crate::data::value::Value;
use crate::validate::at::At;
use crate::validate::custom;

pub fn check(schema: At, place: Place) {
    let default = schema.field("default");
    if let Some(where_barred) = place.bars_defaults {
        default.forbid(where_barred);
    } else if default.is_set() && !place.is_in_map {
        custom::check_default(default, schema.value());
        let reading = Reading { is_root: place.is_root, prunes: !place.is_in_header };
        fields(default, schema.value(), reading);
    }
}

/// How the server reads one value of a default.
#[derive(Clone, Copy)]
struct Reading {
    is_root: bool,
    /// Whether a field has to be in the schema. In metadata, the server knows the fields by itself.
    prunes: bool,
}

/// A default has only the fields that would be kept, and all that a resource in it needs.
fn fields(value: At, schema: &Value, reading: Reading) {
    budget::make_room(0);
    if !schema.is_object() {
        return;
    }
    let prunes = reading.prunes && schema[PRESERVES].is_null();
    for item in value.items() {
        fields(item, &schema["items"], Reading { is_root: false, prunes });
    }
    let is_resource = reading.is_root || !schema[EMBEDDED].is_null();
    if is_resource {
        custom::embedded(value);
    }
    for (name, field) in value.entries() {
        let is_header = is_resource && matches!(name, "apiVersion" | "kind" | "metadata");
        match custom::declared_field(schema, name) {
            Some(inner) => fields(
                field,
                inner,
                Reading { is_root: false, prunes: reading.prunes && !is_header },
            ),
            None if prunes && !is_header => {
                field.invalid_key("is in a default, but not among its schema's `properties`");
            }
            None => {}
        }
    }
}
