//! The walk that holds an object to the rules of its metadata and of every type in it.

use super::at::At;
use super::findings::inspect;
use super::rule::Rule::{Each, Is};
use super::syntax::{DNS_LABEL, DNS_SUBDOMAIN, PATH_SEGMENT, Syntax};
use super::{Assessment, Candidate, kinds, metadata};
use crate::budget;
use crate::data::value::Value;
use crate::diagnostic::Result;
use crate::kube::schema::{Form, Origin, Shape};
use crate::kube::{LAST_APPLIED, Resource, group_of};

pub(super) fn check(candidate: &Candidate, object: &Value) -> Result<Assessment> {
    inspect(candidate, object, |root| {
        check_metadata(root.field("metadata"), candidate);
        if candidate.kind.origin == Origin::BuiltIn {
            walk(root, candidate.kind.shape);
        }
    })
}

fn walk(at: At, shape: Shape) {
    match shape.form() {
        Form::List => at.items().for_each(|item| walk(item, shape.item())),
        Form::Map if at.value().is_object() => {
            budget::make_room(0);
            let rules = kinds::rules_of(shape);
            if let Some(rules) = rules {
                rules.check(at);
            }
            for (name, field) in at.entries() {
                let has_parts = field.value().is_object() || field.value().is_array();
                if has_parts && !rules.is_some_and(|rules| (rules.skips)(at, name)) {
                    walk(field, shape.field(name));
                }
            }
        }
        _ => {}
    }
}

fn check_metadata(metadata: At, candidate: &Candidate) {
    let name_syntax = match candidate.kind.origin {
        Origin::BuiltIn => kinds::rules_of(candidate.kind.shape).and_then(|it| it.object_name),
        Origin::Custom => Some(DNS_SUBDOMAIN),
        // An aggregated API server has rules of its own.
        Origin::Unknown => None,
    };
    check_names(metadata, name_syntax.unwrap_or(PATH_SEGMENT));
    if let Some(namespace) = &candidate.resource.namespace
        && !namespace.is_empty()
        && !DNS_LABEL.accepts(namespace)
    {
        metadata.field("namespace").invalid(DNS_LABEL.demand);
    }
    metadata.field("labels").check(metadata::LABELS);
    let last_applied = match candidate.last_applied.len() {
        0 => 0,
        bytes => LAST_APPLIED.len() + bytes,
    };
    metadata::check_annotations(metadata.field("annotations"), last_applied);
    metadata::owner_references(metadata.field("ownerReferences"));
    metadata::finalizers(metadata.field("finalizers"));
    if candidate.kind.origin == Origin::BuiltIn && !takes_any_finalizer(candidate.resource) {
        metadata.field("finalizers").check(&[Each(&[Is(metadata::KNOWN_FINALIZER)])]);
    }
}

fn takes_any_finalizer(resource: &Resource) -> bool {
    const GROUPS: &[&str] = &[
        "admissionregistration.k8s.io",
        "apiextensions.k8s.io",
        "apiregistration.k8s.io",
        "coordination.k8s.io",
        "node.k8s.io",
        "policy",
    ];
    GROUPS.contains(&group_of(&resource.api_version)) || resource.is("", "Event")
}

fn check_names(metadata: At, syntax: Syntax) {
    metadata.field("name").check(&[Is(syntax)]);
    let prefix = metadata.field("generateName");
    if metadata.is_creation() && !prefix.is_empty() && !syntax.accepts_start(prefix.text()) {
        prefix.invalid(syntax.demand);
    }
}
