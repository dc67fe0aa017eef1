//! The rules of metadata and of label selectors, which every family of kinds uses.

use super::at::At;
use super::rule::Rule::{self, *};
use super::syntax::*;
use crate::diagnostic::RefusalCode;

/// The keys and values of one object's annotations, together.
const MAX_ANNOTATION_BYTES: usize = 256 << 10;

pub const LABELS: &[Rule] = &[Keys(QUALIFIED_NAME), Each(&[Is(LABEL_VALUE)])];
pub const ANNOTATIONS: &[Rule] = &[With(|annotations| check_annotations(annotations, 0))];
pub const SELECTOR: Rule = With(selector);

/// Unlike a label's, its domain may have capitals.
const ANNOTATION_KEY: Syntax = Syntax {
    test: |key| is_qualified_name(key) || is_qualified_name(&key.to_lowercase()),
    demand: QUALIFIED_NAME.demand,
};

/// `added_bytes` is the size of the last-applied annotation, which the object lacks here.
pub fn check_annotations(annotations: At, added_bytes: usize) {
    annotations.check(&[Keys(ANNOTATION_KEY)]);
    let own_bytes: usize = annotations.entries().map(|(key, value)| key.len() + value.len()).sum();
    if own_bytes > MAX_ANNOTATION_BYTES {
        let message = format!("The annotations take {own_bytes} bytes, and 256 KiB is the most.");
        annotations.refuse(RefusalCode::Invalid, message);
    } else if own_bytes + added_bytes > MAX_ANNOTATION_BYTES {
        let message = "With the last-applied annotation, in which kubectl keeps a copy of the \
            manifest, the annotations take more than 256 KiB. Apply this object server-side.";
        annotations.refuse(RefusalCode::Invalid, message);
    }
}

/// The metadata of a template, of which the server checks only these two.
pub fn labels_and_annotations(metadata: At) {
    metadata.field("labels").check(LABELS);
    metadata.field("annotations").check(ANNOTATIONS);
}

pub fn owner_references(references: At) {
    let mut has_controller = false;
    for reference in references.items() {
        for name in ["apiVersion", "kind", "name", "uid"] {
            reference.field(name).check(&[Required]);
        }
        let api_version = reference.field("apiVersion");
        if api_version.text().ends_with('/') || api_version.text().matches('/').count() > 1 {
            api_version.invalid("must be a version, after an optional group and `/`");
        }
        if matches!(api_version.text(), "v1" | "/v1") && reference.field("kind").is("Event") {
            reference.field("kind").invalid("must be a kind that can own objects");
        }
        let controller = reference.field("controller");
        if controller.is_true() && std::mem::replace(&mut has_controller, true) {
            controller.invalid("can be true for only one owner");
        }
    }
}

pub fn finalizers(finalizers: At) {
    finalizers.check(&[Each(&[Is(QUALIFIED_NAME)])]);
    let has = |name| finalizers.items().any(|finalizer| finalizer.is(name));
    if has("orphan") && has("foregroundDeletion") {
        finalizers.invalid("cannot have both orphan and foregroundDeletion");
    }
}

pub fn selector(selector: At) {
    selector_with_any_values(selector);
    for expression in selector.field("matchExpressions").items() {
        expression.field("values").check(&[Each(&[Is(LABEL_VALUE)])]);
    }
}

/// For the places where the values of an expression need not be those of a label.
pub fn selector_with_any_values(selector: At) {
    selector.field("matchLabels").check(LABELS);
    for expression in selector.field("matchExpressions").items() {
        expression.field("key").check(&[Required, Is(QUALIFIED_NAME)]);
        let operator = expression.field("operator");
        if operator.check(&[Required, OneOf(&["In", "NotIn", "Exists", "DoesNotExist"])]) {
            let takes_values = operator.is("In") || operator.is("NotIn");
            expression.field("values").set_exactly_when(takes_values, "`operator` is In or NotIn");
        }
    }
}
