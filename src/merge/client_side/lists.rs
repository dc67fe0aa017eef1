//! Lists under a strategic merge patch, which knows an item by one key field only.

use foldhash::{HashMap, HashSet};

use super::Patcher;
use crate::data::value::{Value, items};
use crate::kube::schema::{Keyer, Repeats, Shape};
use crate::redaction::{ListNames, Screened, Trail};

/// An item of the result.
struct Slot<'a> {
    /// The item it is known by.
    like: &'a Value,
    value: Value,
    /// Its place in the list that the server orders by, if it has one there.
    rank: Option<usize>,
}

/// Like `Keyer::pair`, but kubectl sorts both lists first, and its sort reverses repeats.
fn pair_from_end(keyer: Keyer, left: &[Value], right: &[Value]) -> Vec<Option<usize>> {
    let mut index = keyer.index(right);
    index.values_mut().for_each(|positions| positions.reverse());
    let mut partners: Vec<_> =
        left.iter().rev().map(|item| index.get_mut(&keyer.key(item))?.pop()).collect();
    partners.reverse();
    partners
}

/// A set of scalars. kubectl sorts the live members before it compares their order with local's,
/// so it overlooks a move into alphabetical order.
pub(super) fn set(recorded: &[Value], local: &[Value], remote: &[Value]) -> Vec<Value> {
    let mut sorted: Vec<&Value> = remote.iter().collect();
    sorted.sort_by_cached_key(|member| {
        member.as_str().map_or_else(|| member.as_json().to_string(), String::from)
    });
    let places: HashMap<&Value, usize> =
        local.iter().enumerate().map(|(place, member)| (member, place)).collect();
    let mut seen: HashSet<&Value> =
        recorded.iter().filter(|member| !places.contains_key(member)).collect();
    if seen.is_empty() && local.iter().eq(sorted) {
        return remote.to_vec();
    }
    let ranked = remote.iter().enumerate().map(|(rank, member)| (member, Some(rank)));
    let members = ranked
        .chain(local.iter().map(|member| (member, None)))
        .filter(|(member, _)| seen.insert(member));
    let slots = members.map(|(like, rank)| Slot { like, value: like.clone(), rank });
    in_kubectl_order(slots.collect(), |member| places.get(member).copied())
}

impl Patcher<'_> {
    pub(super) fn list(
        &mut self,
        recorded: &Value,
        screened: Screened,
        remote: &[Value],
        shape: Shape,
        keyer: Keyer,
        trail: Trail,
    ) -> Vec<Value> {
        let (recorded, local) = (items(recorded), items(screened.raw()));
        let full = shape.keyer().unwrap_or(keyer);
        let names = ListNames::new(full, screened, remote);
        let is_aligned = |other: &[Value]| {
            other.len() == local.len()
                && local.iter().zip(other).all(|(a, b)| keyer.key(a) == keyer.key(b))
        };
        // The usual list: no item comes, goes, moves or shares its key, so each only merges in place.
        let own = Repeats::new(keyer, local, &[]);
        if is_aligned(recorded)
            && is_aligned(remote)
            && !(0..local.len()).any(|at| own.is_repeated(at))
        {
            let merge = |(at, item): (usize, &Value)| match (item, &remote[at]) {
                (Value::Object(_), Value::Object(theirs)) => self.map(
                    &recorded[at],
                    screened.item(at),
                    theirs,
                    keyer.item,
                    shape.merging().retains_keys,
                    Trail::Item(&trail, &names, at),
                ),
                _ => item.clone(),
            };
            return local.iter().enumerate().map(merge).collect();
        }
        let (wanted, present) = (keyer.index(local), keyer.index(remote));
        let in_recorded = pair_from_end(keyer, local, recorded);
        let in_remote = pair_from_end(keyer, local, remote);
        // Deleting an item deletes every item with its key.
        let mut deleted = keyer.index(&[]);
        deleted.extend(
            Keyer::unpaired(&in_recorded, recorded.len())
                .map(|at| (keyer.key(&recorded[at]), Vec::new())),
        );
        let mut loses = deleted
            .keys()
            .any(|key| wanted.contains_key(key) || present.get(key).is_some_and(|at| at.len() > 1));

        let mut first = HashMap::default();
        let mut slots: Vec<Slot> = Vec::with_capacity(remote.len());
        for item in remote.iter().filter(|item| !deleted.contains_key(&keyer.key(item))) {
            let rank = *first.entry(keyer.key(item)).or_insert(slots.len());
            slots.push(Slot { like: item, value: Value::Null, rank: Some(rank) });
        }
        let mut is_patched = slots.len() != remote.len() || local.len() != remote.len();
        let mut order: Vec<usize> = (0..local.len()).collect();
        order.sort_by_key(|&position| {
            (wanted[&keyer.key(&local[position])].last(), std::cmp::Reverse(position))
        });
        for position in order {
            let (item, key) = (&local[position], keyer.key(&local[position]));
            let (was, is) = (
                in_recorded[position].map(|at| &recorded[at]),
                in_remote[position].map(|at| &remote[at]),
            );
            is_patched |= remote.get(position).is_none_or(|theirs| keyer.key(theirs) != key);
            // The server appends into the room that deleting left, which gives the item a rank.
            let rank = Some(slots.len()).filter(|&rank| rank < remote.len());
            if deleted.contains_key(&key) {
                // A patch that drops a field from it outlives the deletion, and becomes the item.
                if was
                    .and_then(Value::as_object)
                    .is_some_and(|was| was.keys().any(|name| item.get(name).is_none()))
                {
                    let value = keyer.names.iter().map(|name| (name, item[name].clone())).collect();
                    let mut slot = Slot { like: item, value, rank };
                    patch_first_of_repeats(&mut slot, was, item, is);
                    slots.push(slot);
                }
                continue;
            }
            let Some(&target) = first.get(&key) else {
                first.insert(key, slots.len());
                slots.push(Slot { like: item, value: item.clone(), rank });
                continue;
            };
            let (slot, Value::Object(_)) = (&mut slots[target], item) else { continue };
            if wanted[&key].len() == 1 && present.get(&key).is_some_and(|at| at.len() == 1) {
                let Value::Object(theirs) = slot.like else { continue };
                loses |= was.is_none() && full.key(item) != full.key(slot.like);
                let trail = Trail::Item(&trail, &names, position);
                slot.value = self.map(
                    was.unwrap_or(&Value::Null),
                    screened.item(position),
                    theirs,
                    keyer.item,
                    shape.merging().retains_keys,
                    trail,
                );
                is_patched |= slot.value != *slot.like;
            } else if patch_first_of_repeats(slot, was, item, is) {
                (is_patched, loses) = (true, true);
            }
        }
        if loses {
            let key = keyer.names.join(", ");
            self.warn(format!("kubectl knows these items by {key} alone, and mixes up or drops those that share it. Server-side apply does not."), trail);
        }
        for slot in slots.iter_mut().filter(|slot| slot.value.is_null()) {
            slot.value = slot.like.clone();
        }
        if !is_patched {
            return slots.into_iter().map(|slot| slot.value).collect();
        }
        in_kubectl_order(slots, |item| wanted.get(&keyer.key(item))?.last().copied())
    }
}

/// kubectl works out the patch against `paired`, and the server applies it to the first item with
/// that key. Tells whether there was anything to patch.
fn patch_first_of_repeats(
    first: &mut Slot,
    recorded: Option<&Value>,
    local: &Value,
    paired: Option<&Value>,
) -> bool {
    let fields =
        |item: Option<&Value>| item.and_then(Value::as_object).cloned().unwrap_or_default();
    let (mut set, mut dropped) = (fields(Some(local)), fields(recorded));
    dropped.retain(|key, _| !set.contains_key(key));
    set.retain(|key, value| paired.and_then(|paired| paired.get(key)) != Some(value));
    let is_patched = !set.is_empty() || !dropped.is_empty();
    let mut merged = fields(Some(if first.value.is_null() { first.like } else { &first.value }));
    merged.extend(set);
    merged.retain(|key, value| !dropped.contains_key(key) && !value.is_null());
    first.value = merged.into();
    is_patched
}

/// Local's items in local's order, woven into the others: one of those goes first only if it stood
/// before the next of local's on the server.
fn in_kubectl_order(
    slots: Vec<Slot>,
    place_in_local: impl Fn(&Value) -> Option<usize>,
) -> Vec<Value> {
    let (mut own, mut others): (Vec<_>, Vec<_>) =
        slots.into_iter().partition(|slot| place_in_local(slot.like).is_some());
    own.sort_by_cached_key(|slot| place_in_local(slot.like));
    others.sort_by_key(|slot| slot.rank);
    let mut others = others.into_iter().peekable();
    let mut ordered = Vec::new();
    for slot in own {
        while let Some(other) = others.next_if(|other| other.rank < slot.rank) {
            ordered.push(other.value);
        }
        ordered.push(slot.value);
    }
    ordered.extend(others.map(|other| other.value));
    ordered
}
