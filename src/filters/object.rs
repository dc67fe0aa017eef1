//! What the rules that select one object ignore and hide in it.

use std::borrow::Cow;
use std::sync::LazyLock;

use super::{IgnoreRule, RedactRule, restore};
use crate::apiserver::kinds::{SECRET_FIELDS, aliases, is_secret};
use crate::apiserver::ownership::Owner;
use crate::data::path::{FieldPath, Step};
use crate::data::value::Value;
use crate::diagnostic::WarningCode;
use crate::kube::schema::Shape;
use crate::kube::{LAST_APPLIED, PathTree, Resource};
use crate::redaction::Redaction;
use crate::warning::Warning;

#[derive(Default)]
pub struct ObjectFilters<'r> {
    pub ignores_object: bool,
    ignored: Vec<&'r FieldPath>,
    managers: Vec<&'r String>,
    redacted: Vec<&'r FieldPath>,
    is_secret: bool,
}

impl<'r> ObjectFilters<'r> {
    pub(super) fn new(resource: &Resource) -> Self {
        Self { is_secret: is_secret(resource), ..Self::default() }
    }

    pub(super) fn add_ignore(&mut self, rule: &'r IgnoreRule) {
        self.ignores_object |= rule.paths.is_none() && rule.managers.is_none();
        self.ignored.extend(rule.paths.iter().flatten());
        self.managers.extend(rule.managers.iter().flatten());
    }

    pub(super) fn add_redact(&mut self, rule: &'r RedactRule) {
        self.redacted.extend(&rule.paths);
    }

    /// How many paths have to be held against the object.
    pub(super) fn paths(&self) -> usize {
        self.ignored.len() + self.redacted.len()
    }

    pub fn names_managers(&self) -> bool {
        !self.managers.is_empty()
    }

    pub fn missing_owners(&self, owners: &[Owner]) -> Option<Warning> {
        let message = "An ignore rule names managers, but the live object has no managedFields. \
            `kubectl get` hides them without --show-managed-fields.";
        (self.names_managers() && owners.is_empty())
            .then(|| Warning::new(WarningCode::NoManagedFields, message))
    }

    /// The ignored fields, given the live object and who owns what in it.
    pub fn ignored(&self, owners: &[Owner], live: &Value, shape: Shape) -> PathTree {
        let mut tree: PathTree = self.ignored.iter().copied().collect();
        tree.whole = self.ignores_object;
        if self.is_secret {
            // By the time it is compared, a Secret's stringData is in its data.
            for inside in self.ignored.iter().filter_map(|path| path.after(&["stringData"])) {
                let mut folded = FieldPath::of_fields(&["data"]);
                folded.0.extend_from_slice(inside);
                tree.add(&folded);
            }
        }
        for owner in owners {
            if self.managers.iter().any(|name| *name == owner.manager()) {
                restore::add_owned(&mut tree, &owner.fields, live, shape);
            }
        }
        tree
    }

    pub fn redaction<'s>(&self, shape: Shape<'s>) -> Redaction<'s> {
        static IN_SECRETS: LazyLock<PathTree> =
            LazyLock::new(|| SECRET_FIELDS.map(FieldPath::of_fields).iter().collect());
        let mut tree = if self.is_secret { Cow::Borrowed(&*IN_SECRETS) } else { Cow::default() };
        for path in &self.redacted {
            add_redacted(tree.to_mut(), &path.0, shape);
        }
        if !self.redacted.is_empty() {
            // kubectl's annotation repeats the whole manifest.
            tree.to_mut().add(&FieldPath::of_fields(&["metadata", "annotations", LAST_APPLIED]));
        }
        Redaction::new(tree, shape)
    }
}

/// Adds a path, and the other places where the same value may stand.
fn add_redacted(tree: &mut PathTree, steps: &[Step], shape: Shape) {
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
        (Step::Field(name), _) => add_redacted(tree.child(step), rest, shape.field(name)),
        // Items pair by key, so on another side this one may be at any position.
        (Step::Index(_), _) if shape.keyer().is_some() => {
            add_redacted(tree.child(&Step::Every), rest, shape.item())
        }
        _ => add_redacted(tree.child(step), rest, shape.item()),
    }
}
