//! Reading a custom resource. It is plain JSON to the server, whose values are judged once it is
//! merged. Only a server-side apply, which merges by the schema, needs their forms to be right first.

use super::Decoder;
use super::field::Surroundings;
use crate::budget;
use crate::data::value::{Value, text};
use crate::diagnostic::RefusalCode;
use crate::kube::schema::Shape;
use crate::validate::at::At;
use crate::validate::custom::declared_field;

/// What is known of one place.
#[derive(Clone, Copy)]
pub struct Described<'a> {
    pub shape: Shape<'a>,
    /// The map that has this value, or its list, as a field.
    pub parent: Option<Shape<'a>>,
    pub schema: &'a Value,
    /// Something around it preserves unknown fields, and that reaches down to here.
    pub keeps_unknown: bool,
}

impl Decoder<'_> {
    pub(super) fn custom(self, at: At, place: Described) {
        budget::make_room(0);
        let Described { shape, parent, schema, .. } = place;
        if self.is_server_side && !can_merge(at, schema) {
            return;
        }
        let keeps_unknown =
            place.keeps_unknown || schema["x-kubernetes-preserve-unknown-fields"] == true;
        if schema["items"].is_object() {
            let item =
                Described { shape: shape.item(), parent, schema: &schema["items"], keeps_unknown };
            at.items().for_each(|it| self.custom(it, item));
        }
        // A server-side apply reads on without a word where the server later drops the fields: in a
        // map that names none, and anywhere below one that preserves them.
        let is_open = keeps_unknown || self.is_server_side && schema["properties"].is_null();
        let is_open_below = keeps_unknown && self.is_server_side;
        let is_map =
            schema["type"] == "object" || schema["properties"].is_object() || *schema == true;
        for (name, field) in at.entries().filter(|_| is_map) {
            match (shape.named_field(name), declared_field(schema, name)) {
                (Some(known), _) if known.type_name() == METADATA => {
                    self.value(field, known, Some(shape))
                }
                (_, Some(schema)) => {
                    let (shape, parent) = (shape.field(name), Some(shape));
                    self.custom(
                        field,
                        Described { shape, parent, schema, keeps_unknown: is_open_below },
                    );
                }
                (None, None) if !is_open => {
                    self.unknown(field, name, Surroundings { shape, parent })
                }
                _ => {}
            }
        }
    }
}

const METADATA: &str = "meta.v1.ObjectMeta";

/// Reports why not.
fn can_merge(at: At, schema: &Value) -> bool {
    let value = at.value();
    let (has_form, wanted) = match text(&schema["type"]) {
        "array" => (value.is_array(), "a list"),
        "boolean" => (matches!(value, Value::Bool(_)), "true or false"),
        "integer" => (matches!(value, Value::Number(_)), "a whole number"),
        "number" => (matches!(value, Value::Number(_)), "a number"),
        "object" => (value.is_object(), "a map"),
        "string" => (value.is_string(), "a string"),
        _ => return true,
    };
    if !has_form && at.is_set() {
        at.wrong_type(wanted);
        return false;
    }
    let has_parts = |item: At| item.value().is_object() || item.value().is_array();
    if schema["x-kubernetes-list-type"] == "set" && at.items().any(has_parts) {
        let predicate =
            "is a set with a list or a map in it, which a server-side apply cannot merge";
        at.refuse_field(RefusalCode::Invalid, predicate);
    }
    true
}
