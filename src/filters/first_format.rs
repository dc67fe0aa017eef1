//! What the first stored format hid, which decided whether the hashes stored in it are keyed. Those
//! hashes have to stay comparable, so nothing here may change.

use super::RedactRule;
use super::pointer::RulePath;
use crate::apiserver::kinds::{aliases, is_secret};
use crate::data::path::{FieldPath, Step};
use crate::kube::schema::Shape;
use crate::kube::{LAST_APPLIED, PathTree, Resource};
use crate::redaction::{Hidden, Redaction};

const SECRET_FIELDS: [&[&str]; 3] = [&["data"], &["stringData"], &["metadata", "annotations"]];

pub fn redaction<'r, 's>(
    rules: impl Iterator<Item = &'r RedactRule>,
    resource: &Resource,
    shape: Shape<'s>,
) -> Redaction<'s> {
    let mut paths = PathTree::default();
    if is_secret(resource) {
        for fields in SECRET_FIELDS {
            paths.add(&FieldPath::of_fields(fields));
        }
    }
    for rule in rules.filter(|rule| rule.selects_exactly(resource)) {
        paths.add(&FieldPath::of_fields(&["metadata", "annotations", LAST_APPLIED]));
        for path in &rule.paths {
            match path {
                RulePath::Field(path) => add_path(&mut paths, &path.0, shape),
                // It knew no pointers, so `/a/b` was the name of one field.
                RulePath::Pointer(name) => paths.add(&FieldPath::of_fields(&[name])),
            }
        }
    }
    Redaction::new(Hidden { paths, ..Hidden::default() }, shape)
}

/// A position stood for every item of a keyed list, and for that one item of any other.
fn add_path(tree: &mut PathTree, steps: &[Step], shape: Shape) {
    match (steps, aliases(shape)) {
        ([], _) => tree.whole = true,
        ([Step::Field(name), ..], Some(aliases)) if aliases.contains(&name.as_str()) => {
            aliases.iter().for_each(|alias| tree.add(&FieldPath::of_fields(&[alias])));
        }
        ([step @ Step::Field(name), rest @ ..], _) => {
            add_path(tree.child(step), rest, shape.field(name));
        }
        ([Step::Index(_), rest @ ..], _) if shape.keyer().is_some() => {
            add_path(tree.child(&Step::Every), rest, shape.item());
        }
        ([step, rest @ ..], _) => add_path(tree.child(step), rest, shape.item()),
    }
}
