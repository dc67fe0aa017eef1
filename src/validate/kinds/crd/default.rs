//! Whether a default fits the schema that it stands in. Formats and CEL rules are not tried.

use super::schema::{EMBEDDED, PRESERVES, Place};
use crate::budget;
use crate::data::value::{Value, items, text};
use crate::validate::at::At;
use crate::validate::metadata;
use crate::validate::pattern;

/// What compiling one pattern counts as, and then trying it on each byte of a text.
const STEPS_PER_PATTERN: usize = 200;
const STEPS_PER_MATCHED_BYTE: usize = 30;

/// The keywords of which we can also tell that a value meets them.
const DECIDED: &[&str] = &[
    "required",
    "enum",
    "minimum",
    "maximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "minProperties",
    "maxProperties",
];

pub fn check(schema: At, place: Place) {
    let default = schema.field("default");
    if let Some(where_barred) = place.bars_defaults {
        default.forbid(where_barred);
    } else if default.is_set() && !place.is_in_map {
        let reading = Reading { is_root: place.is_root, prunes: !place.is_in_header };
        Fitting { default }.value(default, schema.value(), reading);
    }
}

/// How the server reads one value of a default.
#[derive(Clone, Copy)]
struct Reading {
    is_root: bool,
    /// Whether a field has to be in the schema. In metadata, the server knows the fields by itself.
    prunes: bool,
}

/// What lies beyond the object's allowance of steps is taken to fit.
struct Fitting<'a> {
    default: At<'a>,
}

impl Fitting<'_> {
    fn spend(&self, steps: usize) -> bool {
        budget::make_room(0);
        self.default.spend(steps)
    }

    fn value(&self, value: At, schema: &Value, reading: Reading) {
        if !schema.is_object() {
            return;
        }
        if let Some(demand) = self.unmet_demand(value.value(), schema) {
            return value.invalid(demand);
        }
        let prunes = reading.prunes && schema[PRESERVES].is_null();
        for item in value.items() {
            self.value(item, &schema["items"], Reading { is_root: false, prunes });
        }
        let is_resource = reading.is_root || !schema[EMBEDDED].is_null();
        if is_resource {
            embedded(value);
        }
        for (name, field) in value.entries() {
            let is_header = is_resource && matches!(name, "apiVersion" | "kind" | "metadata");
            match schema["properties"].get(name).or(schema.get("additionalProperties")) {
                Some(Value::Bool(false)) => {
                    field.invalid_key("is in a default whose schema allows no fields")
                }
                Some(inner) => self.value(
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

    fn unmet_demand(&self, value: &Value, schema: &Value) -> Option<String> {
        let listed = items(&schema["enum"]).len() + items(&schema["required"]).len();
        if !self.spend(1 + listed + value.as_str().map_or(0, str::len) / 64) {
            return None;
        }
        if let Some(wanted) = other_type(value, schema) {
            return Some(format!("must be {wanted}, as its schema says"));
        }
        let keyword =
            self.broken_keyword(value, schema).or_else(|| self.broken_junctor(value, schema))?;
        Some(format!("must meet the `{keyword}` of its schema"))
    }

    /// False where we cannot tell.
    fn surely_fits(&self, value: &Value, schema: &Value) -> bool {
        let is_simple = schema
            .as_object()
            .is_some_and(|it| it.keys().all(|name| DECIDED.contains(&name.as_str())));
        is_simple && !value.is_null() && self.unmet_demand(value, schema).is_none() && self.spend(0)
    }

    fn broken_junctor(&self, value: &Value, schema: &Value) -> Option<&'static str> {
        for junctor in ["anyOf", "oneOf"] {
            let choices = items(&schema[junctor]);
            if !choices.is_empty()
                && choices.iter().all(|it| self.unmet_demand(value, it).is_some())
            {
                return Some(junctor);
            }
        }
        if self.surely_fits(value, &schema["not"]) {
            return Some("not");
        }
        let choices = items(&schema["oneOf"]);
        if self.spend(choices.len())
            && choices.iter().filter(|it| self.surely_fits(value, it)).count() > 1
        {
            return Some("oneOf");
        }
        let all = items(&schema["allOf"]);
        let is_broken =
            self.spend(all.len()) && all.iter().any(|it| self.unmet_demand(value, it).is_some());
        is_broken.then_some("allOf")
    }

    fn broken_keyword(&self, value: &Value, schema: &Value) -> Option<&'static str> {
        let choices = items(&schema["enum"]);
        let is_equal =
            |it: &Value| it == value || number(it).is_some() && number(it) == number(value);
        if !value.is_null() && !choices.is_empty() && !choices.iter().any(is_equal) {
            return Some("enum");
        }
        match value {
            Value::Number(_) => broken_by_number(number(value)?, schema),
            Value::String(content) => {
                let pattern = text(&schema["pattern"]);
                let is_tried = !pattern.is_empty()
                    && self.spend(STEPS_PER_PATTERN + STEPS_PER_MATCHED_BYTE * content.len());
                if is_tried && pattern::matches(pattern, content) == Some(false) {
                    return Some("pattern");
                }
                broken_by_size(content.chars().count(), schema, "minLength", "maxLength")
            }
            Value::Array(list) => broken_by_size(list.len(), schema, "minItems", "maxItems"),
            Value::Object(map) => {
                if !items(&schema["required"]).iter().all(|name| map.contains_key(text(name))) {
                    return Some("required");
                }
                broken_by_size(map.len(), schema, "minProperties", "maxProperties")
            }
            Value::Null | Value::Bool(_) => None,
        }
    }
}

fn embedded(resource: At) {
    resource.field("apiVersion").require("in the default of a whole resource");
    resource.field("kind").require("in the default of a whole resource");
    metadata::labels_and_annotations(resource.field("metadata"));
}

fn number(value: &Value) -> Option<f64> {
    if let Value::Number(number) = value { number.as_f64() } else { None }
}

/// The type that the schema asks for, if the value does not have it.
fn other_type(value: &Value, schema: &Value) -> Option<&'static str> {
    let is_integer = number(value).is_some_and(|number| number.fract() == 0.0);
    let (wanted, has_it) = match text(&schema["type"]) {
        _ if value.is_null() && !schema["nullable"].is_null() => return None,
        // The server leaves these to the format.
        "object" | "array" | "string" | "boolean"
            if !schema["format"].is_null() && (value.is_string() || value.is_array()) =>
        {
            return None;
        }
        "object" => ("a map", value.is_object()),
        "array" => ("a list", value.is_array()),
        "string" => ("a string", value.is_string()),
        "integer" => ("an integer", is_integer),
        "number" => ("a number", number(value).is_some()),
        "boolean" => ("true or false", matches!(value, Value::Bool(_))),
        _ => return None,
    };
    (!has_it).then_some(wanted)
}

fn broken_by_number(value: f64, schema: &Value) -> Option<&'static str> {
    let limit = |keyword: &str| number(&schema[keyword]);
    let is_excluded = |limit: f64, keyword: &str| value == limit && !schema[keyword].is_null();
    // With fractions, the server allows for rounding in a way of its own.
    let is_whole = |factor: f64| factor.fract() == 0.0 && value.fract() == 0.0;
    if limit("minimum").is_some_and(|it| value < it || is_excluded(it, "exclusiveMinimum")) {
        Some("minimum")
    } else if limit("maximum").is_some_and(|it| value > it || is_excluded(it, "exclusiveMaximum")) {
        Some("maximum")
    } else if limit("multipleOf").is_some_and(|it| it <= 0.0 || is_whole(it) && value % it != 0.0) {
        Some("multipleOf")
    } else {
        None
    }
}

fn broken_by_size(
    size: usize,
    schema: &Value,
    least: &'static str,
    most: &'static str,
) -> Option<&'static str> {
    let size = i64::try_from(size).ok()?;
    if schema[least].as_i64().is_some_and(|least| size < least) {
        Some(least)
    } else {
        schema[most].as_i64().is_some_and(|most| size > most).then_some(most)
    }
}
