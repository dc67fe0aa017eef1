//! Takes Secrets' values, and those of `redact` rules, out of an object before it leaves its cluster.

use foldhash::HashSet;

use crate::apiserver::kinds::fold_string_data;
use crate::budget;
use crate::data::value::{Value, items, or_null};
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
    if let Some(mut entries) = rest["metadata"].get_mut("managedFields").map(Value::take) {
        let entries_in = entries.as_array_mut().into_iter().flatten();
        for fields in entries_in.filter_map(|entry| entry.get_mut("fieldsV1")) {
            disown_withheld_items(fields, &rest, &taken);
        }
        rest["metadata"]["managedFields"] = entries;
    }
    *value = rest;
    Ok(())
}

/// managedFields name a list's items by their values, as in `k:{"name":"…"}` and `v:"…"`. `shown` is what
/// the snapshot has at the place of `fields`.
fn disown_withheld_items(fields: &mut Value, shown: &Value, taken: &HashSet<Value>) {
    /// An item further down counts as withheld, which keeps the search from taking quadratic time.
    const SEARCHED: usize = 500;
    let Value::Object(elements) = fields else { return };
    elements.retain(|element, inner| {
        budget::check();
        let (sort, spelt) = element.split_once(':').unwrap_or_default();
        if !matches!(sort, "k" | "v") {
            disown_withheld_items(inner, &shown[spelt], taken);
            return true;
        }
        let name: Value = serde_json::from_str(spelt).unwrap_or_default();
        let mut list = items(shown).iter().take(SEARCHED);
        let (item, holds_taken) = match &name {
            Value::Object(keys) => (
                list.find(|item| keys.iter().all(|(key, value)| item[key] == *value)),
                keys.values().any(|value| taken.contains(value)),
            ),
            member => (list.find(|item| *item == member), taken.contains(member)),
        };
        disown_withheld_items(inner, or_null(item), taken);
        item.is_some() || !holds_taken
    });
}
