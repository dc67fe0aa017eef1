//! A custom resource and its predecessor, as the server has them when it judges.

use std::borrow::Cow;

use super::node::schema_of_field;
use crate::budget;
use crate::data::value::{Value, items};
use crate::validate::{Candidate, UNKNOWN};

pub fn new_object<'a>(candidate: &Candidate<'a>, schema: &Value) -> Cow<'a, Value> {
    let mut object = with_old_status(candidate.stored, candidate, schema);
    if let Some(name) = candidate.generated_name() {
        object.to_mut()["metadata"]["name"] = name.into();
    }
    // Only kubectl, which leaves its annotation, takes the nulls out of what it creates.
    let is_posted = candidate.old.is_none() && candidate.last_applied.is_empty();
    if candidate.is_server_side && has_null(candidate.sent) {
        restore_nulls(object.to_mut(), candidate.sent, schema, Nulls::All);
    } else if is_posted && has_null(candidate.manifest) {
        restore_nulls(object.to_mut(), candidate.manifest, schema, Nulls::Nullable);
    }
    object
}

/// None on creation.
pub fn old_object<'a>(
    candidate: &Candidate<'a>,
    schema: &Value,
    new: &Value,
) -> Option<Cow<'a, Value>> {
    let old = candidate.old?;
    let mut object = with_old_status(old.stored, candidate, schema);
    // A manifest stands in for it, whose nulls met the same fate when it was applied.
    if !old.is_from_cluster && has_null(&object) {
        drop_lost_nulls(object.to_mut(), new);
    }
    Some(object)
}

/// A status that is a subresource outlasts an update, and a rule at the root can read it.
fn with_old_status<'a>(body: &'a Value, candidate: &Candidate, schema: &Value) -> Cow<'a, Value> {
    let mut object = Cow::Borrowed(body);
    match candidate.old.filter(|_| candidate.kind.has_status) {
        Some(old) if !old.status.is_null() => object.to_mut()["status"] = old.status.clone(),
        Some(old) if !old.is_from_cluster && !schema["x-kubernetes-validations"].is_null() => {
            object.to_mut()["status"] = UNKNOWN.into();
        }
        _ => {}
    }
    object
}

fn has_null(value: &Value) -> bool {
    match value {
        Value::Object(map) => map.values().any(has_null),
        Value::Array(list) => list.iter().any(has_null),
        other => other.is_null(),
    }
}

/// The nulls that reach the server's checks, unless a default has taken their place.
#[derive(Clone, Copy, PartialEq)]
enum Nulls {
    /// The others are dropped as a request is read.
    Nullable,
    /// What a server-side apply merges is not read again.
    All,
}

fn restore_nulls(stored: &mut Value, sent: &Value, schema: &Value, nulls: Nulls) {
    budget::make_room(0);
    match (stored, sent) {
        (Value::Object(stored), Value::Object(sent)) => {
            for (name, field) in sent {
                let Some(schema) = schema_of_field(schema, name) else { continue };
                let is_kept =
                    field.is_null() && (nulls == Nulls::All || schema["nullable"] == true);
                match stored.get_mut(name) {
                    Some(kept) => restore_nulls(kept, field, schema, nulls),
                    None if is_kept => stored.insert(name.clone(), Value::Null),
                    None => {}
                }
            }
        }
        (Value::Array(stored), sent) => {
            for (kept, item) in stored.iter_mut().zip(items(sent)) {
                restore_nulls(kept, item, &schema["items"], nulls);
            }
        }
        _ => {}
    }
}

fn drop_lost_nulls(old: &mut Value, new: &Value) {
    match old {
        Value::Object(map) => map.retain(|name, field| {
            drop_lost_nulls(field, &new[name]);
            !field.is_null() || new.get(name).is_some()
        }),
        Value::Array(list) => {
            list.iter_mut().zip(items(new)).for_each(|(old, new)| drop_lost_nulls(old, new))
        }
        _ => {}
    }
}
