//! Small steps that the families' rules are written in.

use crate::data::value::{Map, Value, map_at, or_null};

/// Null if the map lacks the field.
pub fn get<'a>(map: &'a Map, name: &str) -> &'a Value {
    or_null(map.get(name))
}

/// Sets a field that is absent.
pub fn fill(map: &mut Map, name: &str, value: impl Into<Value>) {
    if !map.contains_key(name) {
        map.insert(name.into(), value.into());
    }
}

/// Gives the map at `to` the entries it lacks from the map at `from`.
pub fn fill_entries(map: &mut Map, to: &str, from: &str) {
    if let Some(mut entries) = get(map, from).as_object().cloned() {
        entries.extend(std::mem::take(map_at(map, to)));
        map.insert(to.into(), entries.into());
    }
}

/// The maps in the list at this field.
pub fn maps_in<'a>(map: &'a mut Map, list: &str) -> impl Iterator<Item = &'a mut Map> + use<'a> {
    let items = map.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten();
    items.filter_map(Value::as_object_mut)
}

/// Gives an object without labels those of its pod template, and returns the template's.
pub fn inherit_template_labels(object: &mut Map) -> Option<Value> {
    let labels = get(object, "spec")["template"]["metadata"].get("labels")?.clone();
    fill(map_at(object, "metadata"), "labels", labels.clone());
    Some(labels)
}

/// For a kind whose `spec` the server leaves as it was, whatever an update says.
pub fn keep_old_spec(new: &mut Value, old: &Value) {
    if new.is_object() && old["spec"].is_object() {
        new["spec"] = old["spec"].clone();
    }
}
