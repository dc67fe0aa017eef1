//! Between objects and field sets: what an object sets, what differs, and what is no longer wanted.

use std::cell::LazyCell;

use super::{Element, FieldSet};
use crate::data::go_json;
use crate::data::value::{Map, Text, Value, items, zip_fields};
use crate::kube::schema::{Keyer, Shape};

/// How `FieldsV1` names a list item.
pub fn item_element(keyer: Keyer, item: &Value) -> Text {
    if keyer.is_set() {
        return go_json::with_prefix("v:", &item.as_json()).into();
    }
    go_json::with_prefix("k:", &keyer.key(item)).into()
}

fn field_element(name: &str) -> Text {
    let mut element = Text::with_capacity(2 + name.len());
    element.push_str("f:");
    element.push_str(name);
    element
}

impl FieldSet {
    /// The fields that applying this value claims.
    pub fn of(value: &Value, shape: Shape) -> Self {
        match (value, shape.apply_keyer()) {
            (Value::Object(map), _) if !shape.is_atomic() && !map.is_empty() => {
                let field = |(key, value): (&Text, &Value)| {
                    let mut set = Self::MEMBER;
                    if value.is_object() || value.is_array() {
                        set = Self::of(value, shape.field(key));
                        set.member |= !shape.names(key);
                    }
                    (field_element(key), set)
                };
                Self::new(false, map.iter().map(field).collect())
            }
            (Value::Array(list), Some(keyer)) => {
                let item = |item| {
                    let mut set =
                        if keyer.is_set() { Self::MEMBER } else { Self::of(item, keyer.item) };
                    set.member = true;
                    (item_element(keyer, item), set)
                };
                Self::new(false, list.iter().map(item).collect())
            }
            _ => Self::MEMBER,
        }
    }
}

/// The difference between two values as the server's field manager sees it: to the byte.
#[derive(Default)]
pub struct Comparison {
    /// Added or modified.
    pub changed: FieldSet,
    pub removed: FieldSet,
}

impl Comparison {
    pub fn of(old: Option<&Value>, new: Option<&Value>, shape: Shape) -> Self {
        if old == new {
            return Self::default();
        }
        let (mut changed, mut removed) = (Vec::new(), Vec::new());
        let mut record = |element: Text, inner: Self| {
            removed.extend((!inner.removed.is_empty()).then(|| (element.clone(), inner.removed)));
            changed.push((element, inner.changed));
        };
        let none = Map::new();
        let maps = [old, new].map(|side| side.and_then(Value::as_object).unwrap_or(&none));
        let lists = [old, new].map(|side| side.map_or(&[][..], items));
        let is_scalar = |side: &Value| !(side.is_object() || side.is_array() || side.is_null());
        let changes_form = old.zip(new).is_some_and(|(old, new)| {
            old.is_array() && new.is_object() || old.is_object() && new.is_array()
        });
        let mut is_leaf = changes_form || old.into_iter().chain(new).any(is_scalar);
        if !shape.is_atomic() && maps.iter().any(|map| !map.is_empty()) {
            for (key, old, new) in zip_fields(maps[0], maps[1]).filter(|(_, old, new)| old != new) {
                record(field_element(key), Self::of(old, new, shape.field(key)));
            }
        } else if let Some(keyer) =
            shape.apply_keyer().filter(|_| lists.iter().any(|list| !list.is_empty()))
        {
            let [old, new] = lists;
            let partners = keyer.pair(new, old);
            for (item, partner) in new.iter().zip(&partners) {
                let old = partner.map(|at| &old[at]);
                if old != Some(item) {
                    record(item_element(keyer, item), Self::of(old, Some(item), keyer.item));
                }
            }
            let kept = LazyCell::new(|| keyer.index(new));
            for item in Keyer::unpaired(&partners, old.len()).map(|position| &old[position]) {
                // Items that repeat a key are owned as one, so losing one of them changes that.
                let loss = match kept.contains_key(&keyer.key(item)) {
                    true => Self { changed: FieldSet::MEMBER, ..Self::default() },
                    false => Self::of(Some(item), None, keyer.item),
                };
                record(item_element(keyer, item), loss);
            }
        } else {
            is_leaf = true;
        }
        Self {
            changed: FieldSet::new(old.is_none() || (is_leaf && new.is_some()), changed),
            removed: FieldSet::new(new.is_none(), removed),
        }
    }
}

/// Removes what was in `last`, the applier's previous set, and is in none of `owners` now.
pub fn prune(value: &mut Value, shape: Shape, last: &FieldSet, owners: &[&FieldSet]) {
    prune_within(value, shape, last, owners, false);
}

/// Inside an item that nobody owns, the server spares nothing that the applier had.
fn prune_within(
    value: &mut Value,
    shape: Shape,
    last: &FieldSet,
    owners: &[&FieldSet],
    is_orphan: bool,
) {
    if last.children().is_empty() || (!is_orphan && owners.contains(&last)) {
        return;
    }
    // Owning anything in a named field counts as owning that field.
    let keeps = |element: Element, is_named: bool, child: &mut Value, shape: Shape| {
        let Some(last) = last.get(element) else { return true };
        let owners: Vec<&FieldSet> = owners.iter().filter_map(|owner| owner.get(element)).collect();
        let is_owned = !is_orphan && owners.iter().any(|owner| owner.member || is_named);
        let goes = !is_owned && (last.member || is_named);
        if !goes {
            prune_within(child, shape, last, &owners, !is_owned);
        }
        !goes
    };
    let is_empty = match (&mut *value, shape.apply_keyer()) {
        (Value::Object(map), _) if !shape.is_atomic() => {
            map.retain(|key, child| {
                keeps(Element::Field(key), shape.names(key), child, shape.field(key))
            });
            map.is_empty()
        }
        (Value::Array(list), Some(keyer)) => {
            list.retain_mut(|item| {
                keeps(Element::Spelt(&item_element(keyer, item)), false, item, keyer.item)
            });
            list.is_empty()
        }
        _ => false,
    };
    if is_empty {
        *value = Value::Null;
    }
}
