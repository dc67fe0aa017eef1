//! What makes `kubectl apply --overwrite=false` refuse: its patch touches a field that was edited,
//! and would not leave it as edited.

use crate::data::value::{Value, items};
use crate::kube::schema::Keyer;
use crate::merge::conflict::{Conflicts, Positions, Sides, Spot};
use crate::redaction::{ListNames, Trail};

pub fn find_conflicts(sides: Sides, found: &mut Conflicts) {
    walk_fields(sides, Trail::Root, found);
}

fn walk_fields(sides: Sides, trail: Trail, found: &mut Conflicts) {
    let dropped = sides.recorded.keys().filter(|key| sides.local.sent().get(key).is_none());
    for key in sides.local.keys().chain(dropped) {
        let (field, inner) = (sides.field(key), Trail::Field(&trail, key));
        match (trail, key.as_str()) {
            (Trail::Root, "apiVersion") => {}
            // kubectl's own annotation keeps the map alive on every side.
            (Trail::Field(Trail::Root, "metadata"), "annotations") => {
                walk_fields(field, inner, found)
            }
            _ => walk(field, inner, found),
        }
    }
}

fn walk(sides: Sides, trail: Trail, found: &mut Conflicts) {
    let Sides { recorded, local, remote, shape } = sides;
    if !sides.may_be_edited() {
        return;
    }
    match (local.sent(), remote.sent(), shape.patch_keyer()) {
        (Value::Null, Value::Null, _) => {}
        (Value::Object(_), Value::Object(_), _) if shape.merging().patch_replaces => {}
        (Value::Object(_), Value::Object(_), _) => walk_fields(sides, trail, found),
        (Value::Array(_), Value::Array(_), Some(keyer)) if keyer.is_set() => {}
        (Value::Array(_), Value::Array(_), Some(keyer)) => walk_items(sides, keyer, trail, found),
        (_, Value::Null, _) if !recorded.is_set() => {}
        _ if sides.is_converged() && local.is_set() => {}
        (Value::Array(_), Value::Array(_), None)
            if !clashes(local.sent(), remote.sent()) || !clashes(local.stored, remote.stored) => {}
        _ => found.edited(sides, trail),
    }
}

fn walk_items(sides: Sides, keyer: Keyer, trail: Trail, found: &mut Conflicts) {
    let [recorded, local, remote] = [sides.recorded, sides.local, sides.remote].map(Spot::items);
    let full = sides.shape.keyer().unwrap_or(keyer);
    // Where the patch key repeats, only the whole key tells what was edited.
    let repeats = keyer.names != full.names
        && [recorded, local, remote].iter().any(|list| keyer.index(list).len() < list.len());
    let keyer = if repeats { full } else { keyer };
    let (in_recorded, in_remote) = (keyer.pair(local, recorded), keyer.pair(local, remote));
    let names = ListNames::new(full, sides.local.screened, remote);
    for position in 0..local.len() {
        let item = sides.item(Positions {
            recorded: in_recorded[position],
            local: Some(position),
            remote: in_remote[position],
        });
        walk(item, Trail::Item(&trail, &names, position), found);
    }
    let (names, in_remote) =
        (ListNames::new(full, sides.recorded.screened, remote), keyer.pair(recorded, remote));
    for position in Keyer::unpaired(&in_recorded, recorded.len()) {
        let item = sides.item(Positions {
            recorded: Some(position),
            local: None,
            remote: in_remote[position],
        });
        walk(item, Trail::Item(&trail, &names, position), found);
    }
}

/// How kubectl compares lists that are replaced whole: scalars in any order, and mappings only by
/// the keys that both have.
fn clashes(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Object(left), Value::Object(right)) => left
            .iter()
            .any(|(key, value)| right.get(key).is_some_and(|other| clashes(value, other))),
        (Value::Array(list), Value::Array(other)) if list.len() != other.len() => true,
        (Value::Array(list), Value::Array(other)) if list.iter().any(Value::is_object) => {
            list.iter().zip(other).any(|(left, right)| clashes(left, right))
        }
        (Value::Array(_), Value::Array(_)) => {
            let members = |list| items(list).iter().collect::<foldhash::HashSet<_>>();
            members(left) != members(right)
        }
        _ => left != right,
    }
}
