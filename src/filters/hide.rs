//! What is hidden in one object: its Secrets, the paths of `redact` rules, and copies of their values.

use std::borrow::Cow;

use foldhash::HashSet;

use super::secrets;
use crate::apiserver::kinds::{SECRET_FIELDS, aliases, is_secret};
use crate::data::path::{FieldPath, Step};
use crate::data::value::Value;
use crate::data::yaml;
use crate::kube::schema::Shape;
use crate::kube::{LAST_APPLIED, PathTree, Resource, quantity};
use crate::redaction::{Hidden, Redaction};

/// The object, and the paths of the rules that select it.
pub(super) struct Hiding<'a> {
    pub resource: &'a Resource,
    pub paths: &'a [Cow<'a, FieldPath>],
    pub find_secrets: fn(object: &Value) -> PathTree,
}

impl Hiding<'_> {
    pub fn redaction<'s>(&self, versions: &[&Value], shape: Shape<'s>) -> Redaction<'s> {
        let holds_secret = versions.iter().any(|object| !(self.find_secrets)(object).is_empty());
        let hidden = Hidden {
            paths: self.tree(holds_secret, shape),
            values: self.values(versions, shape),
            find_more: holds_secret.then_some(self.find_secrets),
        };
        Redaction::new(hidden, shape)
    }

    fn tree(&self, holds_secret: bool, shape: Shape) -> PathTree {
        let mut tree = PathTree::default();
        if is_secret(self.resource) {
            for fields in SECRET_FIELDS {
                tree.add(&FieldPath::of_fields(fields));
            }
        }
        for path in self.paths {
            add_path(&mut tree, &path.0, shape);
        }
        if holds_secret || !self.paths.is_empty() {
            // kubectl's annotation repeats the whole manifest.
            tree.add(&FieldPath::of_fields(&["metadata", "annotations", LAST_APPLIED]));
        }
        tree
    }

    /// The values at the rules' paths. Authors move them, and the server copies them into defaults,
    /// such as a limit into its request.
    fn values(&self, versions: &[&Value], shape: Shape) -> HashSet<Value> {
        let mut values = HashSet::default();
        if self.paths.is_empty() {
            return values;
        }
        let paths = self.paths.iter().map(Cow::as_ref).collect();
        let at_paths = Redaction::new(Hidden { paths, ..Hidden::default() }, shape);
        let recorded: Vec<Value> = versions.iter().copied().filter_map(last_applied).collect();
        for object in versions.iter().copied().chain(&recorded) {
            at_paths.screen_excerpt(object).root().replace_hidden(&mut |value| {
                values.insert(value.clone());
                values.extend(quantity::respelt(value, true));
                Value::Null
            });
        }
        // Hiding a word that every answer shows would only give away what the value is.
        let Resource { api_version, kind, name, .. } = self.resource;
        for public in [api_version, kind, name, ""] {
            values.remove(&Value::from(public));
        }
        values.retain(|value| !matches!(value, Value::Bool(_)));
        values
    }
}

/// Hides the Secrets that a part of an object gives away by their look.
pub fn secrets_only(shape: Shape) -> Redaction {
    Redaction::new(Hidden { find_more: Some(secrets::places), ..Hidden::default() }, shape)
}

/// The version of an object that kubectl's annotation on it holds.
fn last_applied(object: &Value) -> Option<Value> {
    let text = object["metadata"]["annotations"][LAST_APPLIED].as_str()?;
    yaml::json::check_size(text).ok()?;
    serde_json::from_str(text).ok()
}

/// Adds a path, and the other places where the same value may stand.
fn add_path(tree: &mut PathTree, steps: &[Step], shape: Shape) {
    let Some((step, rest)) = steps.split_first() else {
        tree.whole = true;
        return;
    };
    match (step, aliases(shape)) {
        (Step::Field(name), Some(aliases)) if aliases.contains(&name.as_str()) => {
            for alias in aliases {
                tree.add(&FieldPath::of_fields(&[alias]));
            }
        }
        (Step::Field(name), _) => add_path(tree.child(step), rest, shape.field(name)),
        // In another version, the value may be at another position.
        (Step::Index(_), _) => add_path(tree.child(&Step::Every), rest, shape.item()),
        _ => add_path(tree.child(step), rest, shape.item()),
    }
}
