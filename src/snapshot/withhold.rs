//! Takes Secrets' values, and those of `redact` rules, out of an object before it leaves its cluster.

use foldhash::HashSet;

use crate::apiserver::kinds::fold_string_data;
use crate::data::value::Value;
use crate::diagnostic::Result;
use crate::filters::{Filtered, Filters};
use crate::kube::Object;
use crate::kube::schema::Schemas;
use crate::merge::has_text;

/// Stands in the place of each value. It says nothing of the value, not even whether that has changed.
/// This is a stored format.
pub const WITHHELD: &str = "driftgate:withheld";

/// What says which object it is, and what the server records of it.
const KEPT_METADATA: [&str; 8] = [
    "creationTimestamp",
    "deletionTimestamp",
    "generation",
    "managedFields",
    "name",
    "namespace",
    "resourceVersion",
    "uid",
];

pub fn is_withheld(text: &str) -> bool {
    text == WITHHELD
}

pub fn has_withheld(value: &Value) -> bool {
    has_text(value, &is_withheld)
}

pub fn withhold(object: &mut Object, filters: &Filters, built_in: &Schemas) -> Result<()> {
    let Object { resource, value, .. } = object;
    let shape = built_in.kind(&resource.api_version, &resource.kind).shape;
    fold_string_data(value, shape);
    let redaction = filters.withholding(Filtered { resource, versions: &[value], shape })?;
    if redaction.hides_nothing() {
        return Ok(());
    }
    let mut taken = HashSet::default();
    let mut rest = redaction.screen(value).root().replace_hidden(&mut |scalar| {
        taken.insert(scalar.clone());
        WITHHELD.into()
    });
    for field in ["apiVersion", "kind"] {
        rest[field] = value[field].take();
    }
    for field in KEPT_METADATA {
        if let Some(kept) = value["metadata"].get_mut(field) {
            rest["metadata"][field] = kept.take();
        }
    }
    if let Some(entries) = rest["metadata"].get_mut("managedFields") {
        disown_items_named_by(&taken, entries);
    }
    *value = rest;
    Ok(())
}

/// managedFields name a list's items by their values, as in `k:{"name":"…"}` and `v:"…"`.
fn disown_items_named_by(taken: &HashSet<Value>, fields: &mut Value) {
    let gives_away = |element: &str| {
        let spelt = element.strip_prefix("k:").or(element.strip_prefix("v:"));
        match spelt.and_then(|json| serde_json::from_str(json).ok()) {
            Some(Value::Object(keys)) => keys.values().any(|key| taken.contains(key)),
            Some(member) => taken.contains(&member),
            None => false,
        }
    };
    match fields {
        Value::Array(list) => list.iter_mut().for_each(|it| disown_items_named_by(taken, it)),
        Value::Object(map) => {
            map.retain(|element, _| !gives_away(element));
            map.values_mut().for_each(|inner| disown_items_named_by(taken, inner));
        }
        _ => {}
    }
}
