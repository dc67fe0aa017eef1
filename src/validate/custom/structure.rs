//! Kubernetes' own keywords: lists whose items are unique, and resources inside a resource.

use foldhash::HashSet;

use super::node::{Node, key_of, list_type};
use crate::data::value::{Value, items};
use crate::diagnostic::RefusalCode;
use crate::validate::at::At;
use crate::validate::metadata;
use crate::validate::rule::Rule::Is;
use crate::validate::syntax::{DNS_LABEL, DNS_LABEL_WITH_LETTER, PATH_SEGMENT, Syntax};

const API_VERSION: Syntax = Syntax {
    test: |text| text.matches('/').count() <= 1,
    demand: "must be a version, after an optional group and `/`",
};

const KIND: Syntax = Syntax {
    test: |text| DNS_LABEL_WITH_LETTER.accepts(&text.to_lowercase()),
    demand: "must be at most 63 letters, digits and `-`, and start with a letter",
};

pub fn embedded_resources(root: Node) {
    walk(root, &mut |node| {
        if node.schema["x-kubernetes-embedded-resource"] == true && node.at.value().is_object() {
            embedded(node.at);
        }
    });
}

pub fn unique_items(root: Node) {
    let mut repeats = Vec::new();
    walk(root, &mut |node| repeats.extend(repeated_items(node)));
    // An object that has a repeat anywhere may have them everywhere from then on.
    if !repeats.is_empty() && !had_repeats(root) {
        for item in repeats {
            item.refuse_field(
                RefusalCode::Duplicate,
                "repeats an earlier one, and has to be unique",
            );
        }
    }
}

fn walk<'a>(node: Node<'a>, visit: &mut impl FnMut(Node<'a>)) {
    visit(node);
    Node { old: None, ..node }.for_each_part(|part| walk(part, visit));
}

fn had_repeats(root: Node) -> bool {
    let Some(old) = root.old else { return false };
    let mut has_one = false;
    let old = Node::new(root.at.inner(old), root.schema, None);
    walk(old, &mut |node| has_one |= !repeated_items(node).is_empty());
    has_one
}

fn repeated_items<'a>(Node { at, schema, .. }: Node<'a>) -> Vec<At<'a>> {
    if items(at.value()).len() < 2 {
        return Vec::new();
    }
    let mut seen: HashSet<Vec<&Value>> = HashSet::default();
    let is_repeat = |item: &At<'a>| match list_type(schema) {
        "set" => !seen.insert(vec![item.value()]),
        "map" => item.value().is_object() && !seen.insert(key_of(item.value(), schema)),
        _ => false,
    };
    at.items().filter(is_repeat).collect()
}

pub fn embedded(resource: At) {
    for (name, syntax) in [("apiVersion", API_VERSION), ("kind", KIND)] {
        let field = resource.field(name);
        if field.is_set() && !field.value().is_string() {
            field.wrong_type("a string");
        }
        field.require("in a resource inside another");
        field.check(&[Is(syntax)]);
    }
    let metadata = resource.field("metadata");
    metadata.field("name").check(&[Is(PATH_SEGMENT)]);
    if !PATH_SEGMENT.accepts(&format!("{}a", metadata.field("generateName").text())) {
        metadata.field("generateName").invalid(PATH_SEGMENT.demand);
    }
    metadata.field("namespace").check(&[Is(DNS_LABEL)]);
    metadata::labels_and_annotations(metadata);
    metadata::owner_references(metadata.field("ownerReferences"));
    metadata::finalizers(metadata.field("finalizers"));
}
