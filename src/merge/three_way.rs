//! The three-way merge: local wins, what it dropped goes, and what only remote has stays.

use foldhash::HashSet;

use super::conflict::{Conflicts, Positions, Sides};
use crate::apiserver::View;
use crate::apiserver::kinds::aliases;
use crate::data::value::{Map, Value, zip_fields};
use crate::diff::same;
use crate::kube::schema::{Keyer, Shape};
use crate::redaction::{ListNames, Trail};

pub fn merge(recorded: View, local: &Value, remote: View, shape: Shape) -> Value {
    if let Some(merged) = without_merging(local, remote.sent, shape) {
        return merged;
    }
    match (local, shape.keyer()) {
        (Value::Object(_), _) if shape.merging().patch_replaces && remote.is_set() => {
            merge(View::ABSENT, local, View::ABSENT, shape)
        }
        (Value::Object(local), _) => {
            merge_maps(recorded, local, remote, shape, shape.merging().retains_keys)
        }
        (Value::Array(local), Some(keyer)) if !shape.merging().patch_replaces => {
            merge_lists(recorded, local, remote, keyer, shape.merging().retains_keys).into()
        }
        (Value::Array(local), _) => {
            local.iter().map(|item| merge(View::ABSENT, item, View::ABSENT, shape.item())).collect()
        }
        _ => local.clone(),
    }
}

fn merge_maps(
    recorded: View,
    local: &Map,
    remote: View,
    shape: Shape,
    retains_keys: bool,
) -> Value {
    let none = Map::new();
    let theirs = remote.sent.as_object().unwrap_or(&none);
    // A field's other name would bring back the value that local changes or drops.
    let is_stale_alias = |key: &str| {
        let moves = |name: &&str| match local.get(name) {
            Some(own) => *own != remote.sent[key],
            None => recorded.field(name).is_set(),
        };
        aliases(shape).is_some_and(|names| names.contains(&key) && names.iter().any(moves))
    };
    let mut merged = Map::with_capacity(local.len().max(theirs.len()));
    for (key, own, theirs) in zip_fields(local, theirs) {
        let value = match (own, theirs) {
            (Some(Value::Null), _) | (None, None | Some(Value::Null)) => None,
            (Some(own @ (Value::Object(_) | Value::Array(_))), _) => {
                Some(merge(recorded.field(key), own, remote.field(key), shape.field(key)))
            }
            (Some(scalar), _) => Some(scalar.clone()),
            (None, _) if retains_keys && !local.is_empty() => None,
            (None, _) if recorded.field(key).is_set() => {
                left_after_drop(recorded.field(key), remote.field(key), shape.field(key))
            }
            (None, _) if is_stale_alias(key) => None,
            (None, theirs) => theirs.cloned(),
        };
        if let Some(value) = value {
            merged.insert(key.into(), value);
        }
    }
    merged.into()
}

/// What merging gives where remote has nothing, or just what local has. That holds for most of an
/// object, which then needs no copy.
fn without_merging(local: &Value, remote: &Value, shape: Shape) -> Option<Value> {
    let is_alike = !remote.is_null() && remote == local;
    let stays = (is_alike || remote.is_null()) && merges_into_itself(local, shape);
    stays.then(|| if is_alike { remote } else { local }.clone())
}

/// Merging drops nulls, and the repeats in a list that is a set.
fn merges_into_itself(value: &Value, shape: Shape) -> bool {
    match value {
        Value::Null => false,
        Value::Object(map) => map.iter().all(|(name, field)| match field {
            Value::Object(_) | Value::Array(_) => merges_into_itself(field, shape.field(name)),
            scalar => !scalar.is_null(),
        }),
        Value::Array(list) if list.len() > 1 && shape.keyer().is_some_and(Keyer::is_set) => false,
        Value::Array(list) => list.iter().all(|item| merges_into_itself(item, shape.item())),
        _ => true,
    }
}

fn merge_lists(
    recorded: View,
    local: &[Value],
    remote: View,
    keyer: Keyer,
    retains_keys: bool,
) -> Vec<Value> {
    let in_recorded = keyer.pair(local, recorded.items());
    let in_remote = keyer.pair(local, remote.items());
    let mut merged = Vec::with_capacity(local.len());
    for ((item, &was), &is) in local.iter().zip(&in_recorded).zip(&in_remote) {
        merged.push(match item {
            _ if let Some(merged) = without_merging(item, remote.item(is).sent, keyer.item) => {
                merged
            }
            Value::Object(item) if !keyer.is_set() => {
                merge_maps(recorded.item(was), item, remote.item(is), keyer.item, retains_keys)
            }
            other => other.clone(),
        });
    }
    let mut unclaimed = Keyer::unpaired(&in_remote, remote.items().len()).peekable();
    if unclaimed.peek().is_some() {
        let recorded_partners = keyer.pair(remote.items(), recorded.items());
        let remote_only = unclaimed.filter(|&position| recorded_partners[position].is_none());
        merged.extend(remote_only.map(|position| remote.items()[position].clone()));
    }
    if keyer.is_set() {
        let kept: HashSet<&Value> = local.iter().collect();
        let mut seen: HashSet<Value> =
            recorded.items().iter().filter(|member| !kept.contains(member)).cloned().collect();
        merged.retain(|member| seen.insert(member.clone()));
    }
    merged
}

/// What stays of a field that local dropped: whatever someone else added inside it.
fn left_after_drop(recorded: View, remote: View, shape: Shape) -> Option<Value> {
    match (remote.sent, shape.keyer()) {
        _ if shape.merging().patch_replaces
            || shape.merging().retains_keys && remote.sent.is_object() =>
        {
            None
        }
        (Value::Object(map), _) if recorded.sent.is_object() => {
            let left = |key: &str| {
                let (recorded, remote, shape) =
                    (recorded.field(key), remote.field(key), shape.field(key));
                if recorded.is_set() {
                    return left_after_drop(recorded, remote, shape);
                }
                // The server's defaults go with what they were the defaults of.
                (!same(recorded.stored, remote.stored, shape)).then(|| remote.sent.clone())
            };
            let left: Map = map.keys().filter_map(|key| Some((key.clone(), left(key)?))).collect();
            (!left.is_empty()).then(|| left.into())
        }
        (Value::Array(_), Some(keyer)) => Some(merge_lists(recorded, &[], remote, keyer, false))
            .filter(|left| !left.is_empty())
            .map(Value::from),
        _ => None,
    }
}

pub fn find_conflicts(sides: Sides, found: &mut Conflicts) {
    walk_fields(sides, &[], Trail::Root, found);
}

/// `is_enclosed` says whether local still has what encloses this place.
fn walk(sides: Sides, is_enclosed: bool, trail: Trail, found: &mut Conflicts) {
    let Sides { recorded, local, remote, shape } = sides;
    if !recorded.is_set() || !(remote.is_set() || is_enclosed) || !sides.may_be_edited() {
        return;
    }
    match (recorded.sent(), remote.sent(), shape.keyer()) {
        (Value::Object(_), Value::Object(_), _) => walk_fields(sides, &[], trail, found),
        (Value::Object(map), Value::Null, _) if !map.is_empty() => {
            walk_fields(sides, &[], trail, found)
        }
        (Value::Array(list), Value::Array(_) | Value::Null, Some(keyer)) => {
            let names = ListNames::new(keyer, recorded.screened, remote.items());
            let (in_local, in_remote) =
                (keyer.pair(list, local.items()), keyer.pair(list, remote.items()));
            for position in 0..list.len() {
                let item = sides.item(Positions {
                    recorded: Some(position),
                    local: in_local[position],
                    remote: in_remote[position],
                });
                let trail = Trail::Item(&trail, &names, position);
                if !keyer.is_set()
                    && item.recorded.keys().any(|key| !keyer.names.iter().any(|name| name == key))
                {
                    walk_fields(item, keyer.names, trail, found);
                } else if !item.remote.is_set() && local.is_set() {
                    found.edited(item, trail);
                }
            }
        }
        _ => found.edited(sides, trail),
    }
}

fn walk_fields(sides: Sides, skipped: &[String], trail: Trail, found: &mut Conflicts) {
    for key in sides.recorded.keys().filter(|key| !skipped.iter().any(|name| name == *key)) {
        // The version that a snapshot was taken in is nobody's edit.
        if !(matches!(trail, Trail::Root) && key == "apiVersion") {
            walk(sides.field(key), sides.local.is_set(), Trail::Field(&trail, key), found);
        }
    }
}
