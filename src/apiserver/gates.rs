//! Fields that the server knows but drops, because their feature gate is off by default.

use std::borrow::Cow;

use foldhash::HashSet;

use super::kinds::drop_mounts_of_lost_volumes;
use crate::budget;
use crate::data::value::{Map, Value, items, text};
use crate::kube::schema::{Gate, Shape};

/// One place in an object that needs a feature gate.
#[derive(Clone, Copy)]
pub struct GatedField<'a> {
    pub gate: Gate,
    pub name: &'a str,
    pub value: &'a Value,
}

/// A map in an object.
#[derive(Clone, Copy)]
struct Place<'a> {
    /// That of the whole object.
    kind: &'a str,
    /// The field that holds the map, or holds the list that it is in.
    holder: &'a str,
    shape: Shape<'a>,
}

impl<'a> Place<'a> {
    fn root(object: &'a Value, shape: Shape<'a>) -> Self {
        Self { kind: text(&object["kind"]), holder: "", shape }
    }

    fn field(self, name: &'a str) -> Self {
        Self { holder: name, shape: self.shape.field(name), ..self }
    }

    fn item(self) -> Self {
        Self { shape: self.shape.item(), ..self }
    }

    /// The gate that this value of one of its fields needs.
    fn gate(self, name: &str, value: &Value) -> Option<Gate> {
        let gate = self.shape.named_field(name)?.storage().gate?;
        let is_always_allowed = match name {
            "procMount" => *value == "Default",
            "restartPolicy" => self.holder == "initContainers" && *value == "Always",
            "namespace" => *value == "",
            _ => false,
        };
        (gate.acts_in(self.kind) && !is_always_allowed).then_some(gate)
    }
}

/// `object` is as stored.
pub fn gated_fields<'a>(object: &'a Value, shape: Shape<'a>) -> Vec<GatedField<'a>> {
    let mut found = Vec::new();
    collect(object, Place::root(object, shape), &mut found);
    found
}

fn collect<'a>(value: &'a Value, place: Place<'a>, found: &mut Vec<GatedField<'a>>) {
    for item in items(value) {
        collect(item, place.item(), found);
    }
    let Some(map) = value.as_object() else { return };
    if place.shape.is_collection() {
        for (name, entry) in map {
            collect(entry, place.field(name), found);
        }
    }
    for (name, shape) in place.shape.fields_towards_gates() {
        let Some(value) = map.get(name) else { continue };
        if let Some(gate) = place.gate(name, value) {
            budget::make_room_in(found, 1);
            found.push(GatedField { gate, name, value });
        } else {
            collect(value, Place { holder: name, shape, ..place }, found);
        }
    }
}

/// What a server with its default gates keeps of an object. Both objects are as stored, and `old` is
/// null on creation. A gate drops nothing from an object that already uses it.
pub fn without_gated_fields<'a>(object: &'a Value, old: &Value, shape: Shape) -> Cow<'a, Value> {
    let mut closed: HashSet<&str> =
        gated_fields(object, shape).iter().map(|field| field.gate.name).collect();
    if !closed.is_empty() {
        for field in gated_fields(old, shape) {
            closed.remove(field.gate.name);
        }
    }
    if closed.is_empty() {
        return Cow::Borrowed(object);
    }
    let mut kept = object.clone();
    Dropper { closed }.keeps(&mut kept, Place::root(object, shape));
    Cow::Owned(kept)
}

struct Dropper {
    closed: HashSet<&'static str>,
}

impl Dropper {
    /// Drops what is gated inside a value, and tells whether the value itself stays.
    fn keeps(&self, value: &mut Value, place: Place) -> bool {
        match value {
            Value::Object(map) => self.keeps_map(map, place),
            Value::Array(list) if !list.is_empty() => {
                list.retain_mut(|item| self.keeps(item, place.item()));
                !list.is_empty()
            }
            _ => true,
        }
    }

    fn keeps_map(&self, map: &mut Map, place: Place) -> bool {
        let type_name = place.shape.type_name();
        let volumes = map.get("volumes").filter(|_| type_name == "core.v1.PodSpec").cloned();
        let mut has_lost = false;
        map.retain(|name, value| {
            let gate = place.gate(name, value);
            if !gate.is_some_and(|gate| self.closed.contains(gate.name)) {
                return self.keeps(value, place.field(name));
            }
            if name == "procMount" {
                *value = "Default".into();
                return true;
            }
            has_lost = true;
            false
        });
        if let Some(volumes) = volumes {
            drop_mounts_of_lost_volumes(map, items(&volumes));
        }
        match type_name {
            // These would mean something else without the field.
            "core.v1.Volume" | "core.v1.TypedObjectReference" => !has_lost,
            "core.v1.Lifecycle" => !(has_lost && map.is_empty()),
            _ => true,
        }
    }
}
