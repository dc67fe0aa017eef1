//! Lays an applied object over the live one, as the server does before it prunes.

use crate::data::path::FieldPath;
use crate::data::value::{Map, Value, items, or_null, zip_fields};
use crate::kube::schema::{Keyer, KubernetesVersion, Shape};
use crate::redaction::{ListNames, PathBudget, Screened, Trail};

pub fn overlay(live: &Value, local: &Value, shape: Shape) -> Value {
    match (live, local, shape.apply_keyer()) {
        _ if live == local => live.clone(),
        // Null leaves a map or a list as it is, unless that is atomic.
        (Value::Object(live), Value::Object(_) | Value::Null, _)
            if !shape.is_atomic() && !live.is_empty() =>
        {
            let (none, mut merged) = (Map::new(), Map::with_capacity(live.len()));
            for (key, theirs, own) in zip_fields(live, local.as_object().unwrap_or(&none)) {
                let theirs = or_null(theirs);
                let value = match own {
                    Some(own) if theirs.is_object() || theirs.is_array() => {
                        overlay(theirs, own, shape.field(key))
                    }
                    own => own.unwrap_or(theirs).clone(),
                };
                merged.insert(key.into(), value);
            }
            merged.into()
        }
        (Value::Array(live), Value::Array(_) | Value::Null, Some(keyer)) if !live.is_empty() => {
            overlay_items(live, items(local), keyer).into()
        }
        _ => local.clone(),
    }
}

/// Local's items come in local's order. The others stay behind the shared item they followed,
/// unless that one moved.
fn overlay_items(live: &[Value], local: &[Value], keyer: Keyer) -> Vec<Value> {
    let partners = keyer.pair(local, live);
    let mut in_local = vec![None; live.len()];
    for (position, partner) in partners.iter().enumerate() {
        partner.inspect(|&at| in_local[at] = Some(position));
    }
    // An applied item replaces all the live items that repeat its key.
    let mut is_repeated = vec![false; local.len()];
    if in_local.contains(&None) {
        let wanted = keyer.index(local);
        for (item, position) in
            live.iter().zip(&mut in_local).filter(|(_, position)| position.is_none())
        {
            *position =
                wanted.get(&keyer.key(item)).map(|at| at[0]).inspect(|&at| is_repeated[at] = true);
        }
    }
    let mut shared = (0..local.len()).filter(|&position| partners[position].is_some()).peekable();
    let mut merged = Vec::with_capacity(live.len());
    let (mut theirs, mut own) = (0, 0);
    while theirs < live.len() || own < local.len() {
        match in_local.get(theirs) {
            Some(None) => {
                merged.push(live[theirs].clone());
                theirs += 1;
                continue;
            }
            Some(&Some(position)) if position == own => theirs += 1,
            Some(&Some(position))
                if own < local.len() && shared.peek().is_some_and(|&next| next != position) =>
            {
                theirs += 1;
                continue;
            }
            Some(&Some(position)) if position < own => theirs += 1,
            _ => {}
        }
        if own < local.len() {
            let partner = partners[own].filter(|_| !is_repeated[own]).map(|at| &live[at]);
            merged.push(overlay(or_null(partner), &local[own], keyer.item));
            shared.next_if_eq(&own);
            own += 1;
        }
    }
    merged
}

/// The first list item that has no key, or the key of another, which makes the server refuse.
pub fn unkeyable_item(
    here: Screened,
    shape: Shape,
    trail: Trail,
    paths: &PathBudget,
) -> Option<FieldPath> {
    match (here.raw(), shape.apply_keyer()) {
        (Value::Object(_), _) => {
            let mut nested = here
                .fields()
                .filter(|(_, field)| field.raw().is_object() || field.raw().is_array());
            nested.find_map(|(name, field)| {
                unkeyable_item(field, shape.field(name), Trail::Field(&trail, name), paths)
            })
        }
        (Value::Array(list), Some(keyer)) => {
            let names = ListNames::new(keyer, here, &[]);
            list.iter().enumerate().find_map(|(position, item)| {
                let trail = Trail::Item(&trail, &names, position);
                let has_key = keyer.is_set() || (item.is_object() && has_key_field(item, keyer));
                if !has_key || (list.len() > 1 && names.is_repeated(position)) {
                    return Some(paths.path(trail));
                }
                unkeyable_item(here.item(position), keyer.item, trail, paths)
            })
        }
        _ => None,
    }
}

fn has_key_field(item: &Value, keyer: Keyer) -> bool {
    // Its name has an empty default since 1.30, which the table lacks because it is never stored.
    let has_default = keyer.item.type_name() == "core.v1.LocalObjectReference"
        && keyer.item.version() >= KubernetesVersion::V1_30;
    has_default || keyer.key(item).fields().any(|(name, value)| value.is_some() || item[name] == "")
}
