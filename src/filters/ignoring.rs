//! What the `ignore` rules that select one object cover in it.

use std::borrow::Cow;

use super::restore;
use crate::apiserver::ownership::Owner;
use crate::data::path::FieldPath;
use crate::data::value::Value;
use crate::diagnostic::WarningCode;
use crate::kube::PathTree;
use crate::kube::schema::Shape;
use crate::warning::Warning;

#[derive(Default)]
pub struct Ignoring<'r> {
    pub whole_object: bool,
    pub(super) paths: Vec<Cow<'r, FieldPath>>,
    pub(super) managers: Vec<&'r str>,
}

impl Ignoring<'_> {
    pub fn names_managers(&self) -> bool {
        !self.managers.is_empty()
    }

    pub fn names_manager(&self, name: &str) -> bool {
        self.managers.contains(&name)
    }

    pub fn missing_owners(&self, owners: &[Owner]) -> Option<Warning> {
        let message = "An ignore rule names managers, but the live object has no managedFields. \
            `kubectl get` hides them without --show-managed-fields.";
        (self.names_managers() && owners.is_empty())
            .then(|| Warning::new(WarningCode::NoManagedFields, message))
    }

    /// The fields of the live object that the ignored managers own.
    pub fn owned(&self, owners: &[Owner], live: &Value, shape: Shape) -> PathTree {
        let mut tree = PathTree::default();
        for owner in owners.iter().filter(|owner| self.names_manager(owner.manager())) {
            restore::add_owned(&mut tree, &owner.fields, live, shape);
        }
        tree
    }

    /// All that is ignored: what the rules name outright, and `owned`.
    pub fn with(&self, mut owned: PathTree) -> PathTree {
        owned.whole |= self.whole_object;
        for path in &self.paths {
            owned.add(path);
        }
        owned
    }
}
