//! The rules of metadata and of label selectors, which every family of kinds uses.

use foldhash::HashSet;

use super::at::At;
use super::rule::Rule::{self, *};
use super::syntax::*;
use crate::data::value::{Value, items, text};
use crate::diagnostic::RefusalCode;

/// The keys and values of one object's annotations, together.
pub const MAX_ANNOTATION_BYTES: usize = 256 << 10;

pub const LABELS: &[Rule] = &[Keys(QUALIFIED_NAME), Each(&[Is(LABEL_VALUE)])];
pub const ANNOTATIONS: &[Rule] = &[With(|annotations| check_annotations(annotations, 0))];
pub const SELECTOR: Rule = With(selector);

/// Most built-in kinds ask this of a finalizer.
pub const KNOWN_FINALIZER: Syntax = Syntax {
    test: |text| {
        text.contains('/') || matches!(text, "kubernetes" | "orphan" | "foregroundDeletion")
    },
    demand: "must have a domain, as in `example.com/cleanup`",
};

/// `added_bytes` is the size of the last-applied annotation, which the object lacks here.
pub fn check_annotations(annotations: At, added_bytes: usize) {
    annotations.check(&[Keys(QUALIFIED_NAME_IN_ANY_CASE)]);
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
    // The server drops exact repeats.
    let mut seen = HashSet::default();
    for reference in references.items().filter(|reference| seen.insert(reference.value())) {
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

/// No selector at all selects everything.
pub fn selects(selector: &Value, labels: &Value) -> bool {
    let mut wanted = selector["matchLabels"].as_object().into_iter().flatten();
    wanted.all(|(key, value)| labels[key] == *value)
        && items(&selector["matchExpressions"]).iter().all(|expression| meets(expression, labels))
}

/// True for an operator that there is not, which is refused by itself.
fn meets(expression: &Value, labels: &Value) -> bool {
    let label = &labels[text(&expression["key"])];
    let is_listed = || items(&expression["values"]).contains(label);
    match text(&expression["operator"]) {
        "In" => is_listed(),
        "NotIn" => !is_listed(),
        "Exists" => !label.is_null(),
        "DoesNotExist" => label.is_null(),
        _ => true,
    }
}

/// A workload's selector has to select its pod template's labels.
pub fn is_selected(labels: At, selector: At) {
    has_labels(labels, selector.field("matchLabels"));
    if !selector.field("matchExpressions").items().all(|it| meets(it.value(), labels.value())) {
        labels.invalid("of the pod template must meet the `matchExpressions` of `selector`");
    }
}

pub fn has_labels(labels: At, wanted: At) {
    for (key, value) in wanted.entries() {
        let label = labels.field(key);
        if !label.is_set() {
            label.require("among the pod template's labels, since `selector` asks for it");
        } else if label.value() != value.value() {
            label.invalid("must have the value that `selector` asks for");
        }
    }
}
