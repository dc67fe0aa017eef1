//! Ignoring a field: giving it back the value it has on the other side.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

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
        _ if !restored.is_empty() => *into = Map::from_iter(restored).into(),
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

/// An item that an ignored path selects, by its position on each side that has it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Selected {
    in_old: Option<usize>,
    in_new: Option<usize>,
}

/// For each item of a keyed list, its partner's position in the other list.
struct Partners {
    of_old: Vec<Option<usize>>,
    of_new: Vec<Option<usize>>,
}

/// Pairs the items that one step selects in each list: by key if there are `partners`, and else in
/// their order.
fn pair_selected(
    in_old: &[usize],
    in_new: &[usize],
    partners: Option<&Partners>,
) -> BTreeSet<Selected> {
    let Some(partners) = partners else {
        let nth =
            |n: usize| Selected { in_old: in_old.get(n).copied(), in_new: in_new.get(n).copied() };
        return (0..in_old.len().max(in_new.len())).map(nth).collect();
    };
    let from_old =
        in_old.iter().map(|&at| Selected { in_old: Some(at), in_new: partners.of_old[at] });
    let from_new =
        in_new.iter().map(|&at| Selected { in_old: partners.of_new[at], in_new: Some(at) });
    from_old.chain(from_new).collect()
}

fn restore_items(ignored: &PathTree, from: &Value, into: &mut Value, shape: Shape) {
    if !(into.is_array() || into.is_null()) {
        return;
    }
    let (old, new) = (items(from), items(into));
    let partners = shape
        .keyer()
        .map(|keyer| Partners { of_old: keyer.pair(old, new), of_new: keyer.pair(new, old) });
    let mut old_selector = Selector::new(old, shape.item());
    let mut new_selector = Selector::new(new, shape.item());
    let (mut on_both_sides, mut missing, mut extra) =
        (Vec::new(), BTreeSet::new(), BTreeSet::new());
    // The new positions of the ignored items that both lists have, by their old ones.
    let mut pinned = BTreeMap::new();
    for (step, inner) in ignored.children() {
        let (mut in_old, in_new) = (old_selector.positions(step), new_selector.positions(step));
        let mut by_key = partners.as_ref();
        if let (Step::Index(_), Some(partners)) = (step, &partners) {
            // A position names the item that the manifest has there, wherever the other side has it.
            in_old.retain(|&at| partners.of_old[at].is_none() || in_new.is_empty());
            by_key.take_if(|_| in_new.iter().any(|&at| partners.of_new[at].is_none()));
        }
        for selected in pair_selected(&in_old, &in_new, by_key) {
            match (selected.in_old, selected.in_new) {
                (Some(in_old), Some(in_new)) => {
                    on_both_sides.push((inner, in_old, in_new));
                    if by_key.is_some() && (inner.whole || inner.presence) {
                        pinned.insert(in_old, in_new);
                    }
                }
                (Some(in_old), None) if inner.whole || inner.presence => {
                    missing.insert(in_old);
                }
                (None, Some(in_new)) if inner.whole => {
                    extra.insert(in_new);
                }
                _ => {}
            }
        }
    }
    if on_both_sides.is_empty() && missing.is_empty() && extra.is_empty() {
        return;
    }
    let mut new = into.as_array_mut().map(std::mem::take).unwrap_or_default();
    for (inner, in_old, in_new) in on_both_sides {
        restore(inner, &old[in_old], &mut new[in_new], shape.item());
    }
    let mut displaced: BTreeMap<usize, Value> =
        missing.into_iter().map(|in_old| (in_old, old[in_old].clone())).collect();
    // Where an ignored item stands is ignored too, so it is taken out and put back.
    if partners.as_ref().is_some_and(|partners| !partners.of_new.iter().flatten().is_sorted()) {
        for (in_old, in_new) in pinned {
            displaced.insert(in_old, new[in_new].take());
            extra.insert(in_new);
        }
    }
    let mut restored = Vec::with_capacity(new.len() + displaced.len());
    let mut returning = places_of(displaced, old.len(), partners.as_ref());
    for (position, item) in new.into_iter().enumerate() {
        restored.extend(returning.remove(&position).unwrap_or_default());
        if !extra.contains(&position) {
            restored.push(item);
        }
    }
    restored.extend(returning.into_values().flatten());
    *into = restored.into();
}

/// Turns items by their old positions into items by the position in the new list that they go before.
/// Each goes back after the item that it followed, so that no order changes.
fn places_of(
    mut displaced: BTreeMap<usize, Value>,
    old_length: usize,
    partners: Option<&Partners>,
) -> BTreeMap<usize, Vec<Value>> {
    let mut places: BTreeMap<usize, Vec<Value>> = BTreeMap::new();
    let mut place = 0;
    for position in 0..old_length {
        if let Some(item) = displaced.remove(&position) {
            places.entry(place).or_default().push(item);
        } else if let Some(partners) = partners {
            place = partners.of_old[position].map_or(place, |partner| partner + 1);
        } else {
            place += 1;
        }
    }
    places
}

/// Adds the fields of `live` that are in `owned`. Owning a map or an item is not owning all in it.
pub(super) fn add_owned(tree: &mut PathTree, owned: &FieldSet, live: &Value, shape: Shape) {
    match (live, shape.apply_keyer()) {
        (Value::Object(map), _) if !shape.is_atomic() => {
            for (key, value) in map {
                if let Some(owned) = owned.get(Element::Field(key)) {
                    add_owned(
                        tree.child(&Step::Field(key.clone())),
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
