//! Cuts an object down to what is watched. Stored hashes depend on the result.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::HashMode;
use crate::data::path::{FieldPath, Step};
use crate::data::value::{Map, Value, items};
use crate::kube::schema::Shape;
use crate::kube::{PathTree, Selector};
use crate::redaction::Screened;

/// `copy` takes over each value that is kept.
pub fn project(
    object: Screened,
    shape: Shape,
    mode: HashMode,
    paths: &PathTree,
    copy: &mut impl FnMut(Screened) -> Value,
) -> Value {
    match mode {
        HashMode::Whole => copy(object),
        HashMode::WatchFields => cut(&[paths], object, shape, copy).unwrap_or(Map::new().into()),
        HashMode::IgnoreStatus => {
            let mut projected = without(object, &["metadata", "status"], copy);
            projected["metadata"] =
                without(object.field("metadata"), &["managedFields", "resourceVersion"], copy);
            projected
        }
    }
}

fn without(map: Screened, skipped: &[&str], copy: &mut impl FnMut(Screened) -> Value) -> Value {
    let kept = map.fields().filter(|(name, _)| !skipped.contains(&name.as_str()));
    kept.map(|(name, field)| (name.clone(), copy(field))).collect()
}

/// None if no path matches. There are several trees where several selectors pick one item.
fn cut(
    trees: &[&PathTree],
    here: Screened,
    shape: Shape,
    copy: &mut impl FnMut(Screened) -> Value,
) -> Option<Value> {
    if trees.iter().any(|tree| tree.whole) {
        Some(copy(here))
    } else if here.raw().is_array() {
        cut_list(trees, here, shape, copy)
    } else {
        cut_map(trees, here, shape, copy)
    }
}

fn cut_map(
    trees: &[&PathTree],
    map: Screened,
    shape: Shape,
    copy: &mut impl FnMut(Screened) -> Value,
) -> Option<Value> {
    let mut by_field: BTreeMap<&str, Vec<&PathTree>> = BTreeMap::new();
    for (step, child) in trees.iter().flat_map(|tree| tree.children()) {
        if let Step::Field(name) = step {
            by_field.entry(name).or_default().push(child);
        }
    }
    let mut kept = Map::new();
    for (name, trees) in by_field {
        if let Some(field) = map.get(name)
            && let Some(field) = cut(&trees, field, shape.field(name), copy)
        {
            kept.insert(name.into(), field);
        }
    }
    (!kept.is_empty()).then(|| kept.into())
}

/// What the paths want of one list item.
#[derive(Default)]
struct Wanted<'a> {
    trees: Vec<&'a PathTree>,
    /// The fields that say which item it is.
    keys: BTreeSet<&'a str>,
}

fn cut_list(
    trees: &[&PathTree],
    list: Screened,
    shape: Shape,
    copy: &mut impl FnMut(Screened) -> Value,
) -> Option<Value> {
    let mut selector = Selector::new(items(list.raw()), shape.item());
    let mut by_position: BTreeMap<usize, Wanted> = BTreeMap::new();
    for (step, child) in trees.iter().flat_map(|tree| tree.children()) {
        for position in selector.positions(step) {
            let wanted = by_position.entry(position).or_default();
            wanted.trees.push(child);
            if let Step::Keys(selected_by) = step {
                wanted.keys.extend(selected_by.iter().map(|(name, _)| name.as_str()));
            } else if let Some(keyer) = shape.keyer() {
                wanted.keys.extend(keyer.names.iter().map(String::as_str));
            }
        }
    }
    let mut kept = Vec::new();
    for (position, wanted) in by_position {
        let item = list.item(position);
        let Some(mut part) = cut(&wanted.trees, item, shape.item(), copy) else { continue };
        if let Value::Object(fields) = &mut part {
            let keys = wanted.keys.into_iter();
            fields.extend(keys.filter_map(|name| Some((name.into(), copy(item.get(name)?)))));
        }
        kept.push(part);
    }
    (!kept.is_empty()).then(|| kept.into())
}

pub fn missing(paths: &[FieldPath], object: &Value, shape: Shape) -> Vec<FieldPath> {
    let mut seen = HashSet::default();
    paths.iter().filter(|path| !path.is_in(object, shape) && seen.insert(*path)).cloned().collect()
}
