//! Cuts an object down to what is watched. Stored hashes depend on the result.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::HashMode;
use crate::data::path::{FieldPath, Step};
use crate::data::value::{Map, Value};
use crate::kube::schema::Shape;
use crate::kube::{PathTree, Selector};

pub fn project(
    object: &Value,
    shape: Shape,
    mode: HashMode,
    paths: &PathTree,
    copy: &mut impl FnMut(&Value) -> Value,
) -> Value {
    let fields =
        |map: &'_ Value, skipped: &[&str], copy: &mut dyn FnMut(&Value) -> Value| -> Value {
            let kept = map
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(key, _)| !skipped.contains(&key.as_str()));
            kept.map(|(key, value)| (key.clone(), copy(value))).collect()
        };
    match mode {
        HashMode::Whole => copy(object),
        HashMode::WatchFields => cut(&[paths], object, shape, copy).unwrap_or(Map::new().into()),
        HashMode::IgnoreStatus => {
            let mut projected = fields(object, &["metadata", "status"], copy);
            projected["metadata"] =
                fields(&object["metadata"], &["managedFields", "resourceVersion"], copy);
            projected
        }
    }
}

/// None if no path matches. There are several trees where several selectors pick one item.
fn cut(
    trees: &[&PathTree],
    value: &Value,
    shape: Shape,
    copy: &mut impl FnMut(&Value) -> Value,
) -> Option<Value> {
    if trees.iter().any(|tree| tree.whole) {
        return Some(copy(value));
    }
    let children = trees.iter().flat_map(|tree| tree.children());
    let Value::Array(items) = value else {
        let mut by_field: BTreeMap<&str, Vec<&PathTree>> = BTreeMap::new();
        for (step, child) in children {
            if let Step::Field(name) = step {
                by_field.entry(name).or_default().push(child);
            }
        }
        let field = |(name, trees): (&str, Vec<_>)| {
            Some((name.into(), cut(&trees, value.get(name)?, shape.field(name), copy)?))
        };
        let fields: Map = by_field.into_iter().filter_map(field).collect();
        return (!fields.is_empty()).then(|| fields.into());
    };
    let mut selector = Selector::new(items, shape.item());
    let mut by_item: BTreeMap<usize, (Vec<&PathTree>, BTreeSet<&String>)> = BTreeMap::new();
    for (step, child) in children {
        for position in selector.positions(step) {
            let (trees, keys) = by_item.entry(position).or_default();
            trees.push(child);
            match step {
                Step::Keys(selected_by) => keys.extend(selected_by.iter().map(|(name, _)| name)),
                _ => keys.extend(shape.keyer().into_iter().flat_map(|keyer| keyer.names)),
            }
        }
    }
    let item = |(position, (trees, keys)): (usize, (Vec<_>, BTreeSet<&String>))| {
        let mut kept = cut(&trees, &items[position], shape.item(), copy)?;
        if let Value::Object(kept) = &mut kept {
            kept.extend(
                keys.into_iter()
                    .filter_map(|name| Some((name.into(), copy(items[position].get(name)?)))),
            );
        }
        Some(kept)
    };
    let kept: Vec<Value> = by_item.into_iter().filter_map(item).collect();
    (!kept.is_empty()).then(|| kept.into())
}

pub fn missing(paths: &[FieldPath], object: &Value, shape: Shape) -> Vec<FieldPath> {
    let mut seen = HashSet::default();
    paths.iter().filter(|path| !path.is_in(object, shape) && seen.insert(*path)).cloned().collect()
}
