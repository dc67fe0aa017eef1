//! Ignoring a field: giving it back the value it has on the other side.

use std::borrow::Cow;
use std::collections::BTreeSet;

use foldhash::HashSet;

use crate::apiserver::Body;
use crate::apiserver::ownership::{Element, FieldSet, item_element};
use crate::data::path::Step;
use crate::data::value::{Map, Value, items};
use crate::diagnostic::Result;
use crate::kube::schema::Shape;
use crate::kube::{PathTree, Selector};

/// Makes `into` equal `from` at the ignored paths. Null stands for absent. Inside an item that only
/// one side has there is nothing to keep, so that item stays as `into` has it.
pub fn restore(ignored: &PathTree, from: &Value, into: &mut Value, shape: Shape) {
    if ignored.whole {
        return into.clone_from(from);
    }
    if ignored.is_empty() || from == into {
        return;
    }
    if from.is_array() || into.is_array() {
        return restore_items(ignored, from, into, shape);
    }
    if !(into.is_object() || into.is_null()) {
        return;
    }
    let (mut restored, mut gone) = (Vec::new(), HashSet::default());
    for (step, inner) in ignored.children() {
        let Step::Field(name) = step else { continue };
        if from[name] == into[name] {
            continue;
        }
        let mut field = into.get_mut(name).map(Value::take).unwrap_or_default();
        let was_filled = !is_hollow(&field);
        restore(inner, &from[name], &mut field, shape.field(name));
        let only_held_ignored = was_filled && is_hollow(&field) && from[name].is_null();
        if field.is_null() || only_held_ignored {
            gone.insert(name.as_str());
        } else {
            restored.push((name.as_str().into(), field));
        }
    }
    match into {
        Value::Object(map) => {
            map.retain(|key, _| !gone.contains(key.as_str()));
            map.extend(restored);
        }
        _ if !restored.is_empty() => *into = Map::from(restored).into(),
        _ => {}
    }
}

/// `body` with the ignored fields as in `from`, so that nothing differs there.
pub fn with_ignored_from<'a>(
    from: &Value,
    body: &'a Body,
    ignored: &PathTree,
    shape: Shape,
) -> Result<Cow<'a, Body>> {
    if ignored.is_empty() {
        return Ok(Cow::Borrowed(body));
    }
    let mut sent = body.sent.clone();
    restore(ignored, from, &mut sent, shape);
    Body::new(sent, shape).map(Cow::Owned)
}

fn is_hollow(value: &Value) -> bool {
    value.as_object().is_some_and(Map::is_empty) || value.as_array().is_some_and(Vec::is_empty)
}

fn restore_items(ignored: &PathTree, from: &Value, into: &mut Value, shape: Shape) {
    if !(into.is_array() || into.is_null()) {
        return;
    }
    let (old, new) = (items(from), items(into));
    let by_key = shape.keyer().map(|keyer| (keyer.pair(old, new), keyer.pair(new, old)));
    let (mut old_selector, mut new_selector) =
        (Selector::new(old, shape.item()), Selector::new(new, shape.item()));
    let (mut pairs, mut missing, mut extra) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for (step, inner) in ignored.children() {
        let (in_old, in_new) = (old_selector.positions(step), new_selector.positions(step));
        let selected: BTreeSet<(Option<usize>, Option<usize>)> = match &by_key {
            Some((forth, back)) if !matches!(step, Step::Index(_)) => {
                (in_old.iter().map(|&at| (Some(at), forth[at])))
                    .chain(in_new.iter().map(|&at| (back[at], Some(at))))
                    .collect()
            }
            _ => (0..in_old.len().max(in_new.len()))
                .map(|n| (in_old.get(n).copied(), in_new.get(n).copied()))
                .collect(),
        };
        for pair in selected {
            match pair {
                (Some(from), Some(into)) => pairs.push((inner, from, into)),
                (Some(from), None) if inner.whole || inner.presence => drop(missing.insert(from)),
                (None, Some(into)) if inner.whole => drop(extra.insert(into)),
                _ => {}
            }
        }
    }
    if pairs.is_empty() && missing.is_empty() && extra.is_empty() {
        return;
    }
    let mut new = into.as_array_mut().map(std::mem::take).unwrap_or_default();
    for (inner, from, into) in pairs {
        restore(inner, &old[from], &mut new[into], shape.item());
    }
    // A missing item goes back after the item that it followed, so that no order changes.
    let mut placed = Vec::new();
    let mut slot = 0;
    for (position, item) in old.iter().enumerate() {
        if missing.contains(&position) {
            placed.push(((slot, false), item.clone()));
        } else {
            slot = by_key
                .as_ref()
                .map_or(slot + 1, |(forth, _)| forth[position].map_or(slot, |at| at + 1));
        }
    }
    let kept = new.into_iter().enumerate().filter(|(position, _)| !extra.contains(position));
    placed.extend(kept.map(|(position, item)| ((position, true), item)));
    placed.sort_by_key(|(place, _)| *place);
    *into = placed.into_iter().map(|(_, item)| item).collect();
}

/// Adds the fields of `live` that are in `owned`. Owning a map or an item is not owning all in it.
pub(super) fn add_owned(tree: &mut PathTree, owned: &FieldSet, live: &Value, shape: Shape) {
    match (live, shape.apply_keyer()) {
        (Value::Object(map), _) if !shape.is_atomic() => {
            for (key, value) in map {
                if let Some(owned) = owned.get(Element::Field(key)) {
                    add_owned(
                        tree.child(&Step::Field(key.to_string())),
                        owned,
                        value,
                        shape.field(key),
                    );
                }
            }
        }
        (Value::Array(list), Some(keyer)) => {
            for item in list {
                let Some(owned) = owned.get(Element::Spelt(&item_element(keyer, item))) else {
                    continue;
                };
                let keys = keyer
                    .key(item)
                    .fields()
                    .filter_map(|(name, value)| Some((name.into(), value?.clone())));
                let step = if keyer.is_set() {
                    Step::Member(item.clone())
                } else {
                    Step::Keys(keys.collect())
                };
                let inner = tree.child(&step);
                inner.presence |= owned.member;
                add_owned(inner, owned, item, keyer.item);
            }
        }
        _ => tree.whole |= owned.member,
    }
}
