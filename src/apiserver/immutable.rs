//! The changes that the API server refuses, so that the object has to be replaced.

use std::borrow::Cow;

use super::kinds::KnownKind;
use super::without_gated_fields;
use crate::data::path::FieldPath;
use crate::data::value::Value;
use crate::diff::{self, Change};
use crate::kube::schema::{Kind, KubernetesVersion, Origin, Shape};
use crate::redaction::Redaction;

/// An object before and after an update, both as stored.
#[derive(Clone, Copy)]
pub struct Update<'a> {
    pub old: &'a Value,
    /// The old object's. Null where it is not known.
    pub status: &'a Value,
    pub new: &'a Value,
}

/// One changed field of an update, as a kind's rule sees it.
pub(super) struct Edit<'a> {
    update: Update<'a>,
    /// The names on the way to the field, without the list items between them.
    fields: Vec<&'a str>,
    pub version: KubernetesVersion,
}

impl<'a> Edit<'a> {
    /// Whether the field is one of these, or inside one. List items are left out, so
    /// `spec.containers.image` means any container's.
    pub fn is_under(&self, paths: &[&str]) -> bool {
        paths.iter().any(|path| {
            let mut fields = self.fields.iter();
            path.split('.').all(|name| fields.next() == Some(&name))
        })
    }

    /// Whether the old object had the field of `spec` that this edit is in.
    pub fn was_set(&self) -> bool {
        matches!(self.fields[..], ["spec", field, ..] if !self.old_spec()[field].is_null())
    }

    /// Whether this edit adds, changes or removes an annotation whose key starts so.
    pub fn is_of_annotation(&self, start: &str) -> bool {
        const ANNOTATIONS: &[&str] = &["metadata", "annotations"];
        let has_one = |object: &Value| {
            let mut annotations = object.at(ANNOTATIONS).as_object().into_iter().flatten();
            annotations.any(|(key, _)| key.starts_with(start))
        };
        match self.fields[..] {
            ["metadata", "annotations", key] => key.starts_with(start),
            // All of them come or go at once.
            ["metadata", "annotations"] => has_one(self.update.old) || has_one(self.update.new),
            _ => false,
        }
    }

    /// Whether this edit is only to the node affinity of the pod spec at this path.
    pub fn is_of_node_affinity(&self, pod_spec: &[&str]) -> bool {
        let is_only_of_nodes = |object: &Value| {
            let mut sorts = object.at(pod_spec)["affinity"].as_object().into_iter().flatten();
            sorts.all(|(name, _)| name == "nodeAffinity")
        };
        match self.fields.strip_prefix(pod_spec) {
            Some(["affinity", "nodeAffinity", ..]) => true,
            Some(["affinity"]) => {
                is_only_of_nodes(self.update.old) && is_only_of_nodes(self.update.new)
            }
            _ => false,
        }
    }

    pub fn new_object(&self) -> &'a Value {
        self.update.new
    }

    pub fn old(&self) -> &'a Value {
        self.update.old
    }

    pub fn old_spec(&self) -> &'a Value {
        &self.update.old["spec"]
    }

    pub fn new_spec(&self) -> &'a Value {
        &self.update.new["spec"]
    }

    pub fn status(&self) -> &'a Value {
        self.update.status
    }
}

/// The fields at which the server refuses an update that makes these changes. Those of a custom kind
/// are up to its rules: see `validate::frozen_changes`.
pub fn immutable_fields(
    update: Update,
    changes: &[Change],
    kind: Kind,
    redaction: &Redaction,
) -> Vec<FieldPath> {
    if kind.origin != Origin::BuiltIn {
        return Vec::new();
    }
    let (known, version) = (KnownKind::of(kind.shape), kind.shape.version());
    let formerly = known.immutable_until.iter();
    let still_immutable: Vec<&str> =
        formerly.filter(|(_, last)| version <= *last).map(|(path, _)| *path).collect();
    let ungated = ungated_changes(update, kind.shape, redaction);
    let mut found = Vec::new();
    for change in ungated.as_deref().unwrap_or(changes) {
        let edit = Edit { update, fields: change.path.fields().collect(), version };
        if edit.is_under(known.immutable)
            || edit.is_under(&still_immutable)
            || (known.refuses)(&edit)
        {
            found.push(change.path.clone());
        }
    }
    found
}

/// The changes that are left once the server has dropped gated fields. None if it drops none.
fn ungated_changes(update: Update, shape: Shape, redaction: &Redaction) -> Option<Vec<Change>> {
    match without_gated_fields(update.new, update.old, shape) {
        Cow::Borrowed(_) => None,
        Cow::Owned(kept) => diff::changes(update.old, &kept, shape, redaction).ok(),
    }
}
