//! A CRD's schema: the part of OpenAPI that Kubernetes takes, and what makes it structural.

use super::{default, list, rules};
use crate::budget;
use crate::diagnostic::RefusalCode;
use crate::validate::at::At;
use crate::validate::pattern;
use crate::validate::rule::Rule::*;

pub const PRESERVES: &str = "x-kubernetes-preserve-unknown-fields";
pub const EMBEDDED: &str = "x-kubernetes-embedded-resource";
pub const INT_OR_STRING: &str = "x-kubernetes-int-or-string";

pub const AT_ROOT_WITH_STATUS: &str = "at the root of a version with the `status` subresource";
pub const UNSUPPORTED: &str = "in a CRD, which takes only a part of JSON Schema";

const TYPES: &[&str] = &["object", "array", "string", "integer", "number", "boolean"];

/// The keywords whose schemas add conditions to a value, and do not describe it.
pub const JUNCTORS: [&str; 3] = ["allOf", "anyOf", "oneOf"];

/// Where a schema stands.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub is_root: bool,
    /// In the `apiVersion`, `kind` or `metadata` of the object, or of one that is embedded in it.
    pub is_in_header: bool,
    /// The end of the sentence "`default` cannot be set …".
    pub bars_defaults: Option<&'static str>,
    /// Under `additionalProperties`, where the server does not look at defaults.
    pub is_in_map: bool,
    /// In a list whose items have no keys, so that they have no old value.
    pub is_in_unkeyed_list: bool,
}

pub fn check(root: At, has_status: bool) {
    if root.has("type") && !root.field("type").is("object") {
        root.field("type").invalid("must be object at the root");
    }
    root.field("nullable").forbid("at the root");
    if has_status {
        for (_, keyword) in root.entries().filter(|(name, _)| !survives_split(name)) {
            keyword.forbid(AT_ROOT_WITH_STATUS);
        }
    }
    own_metadata(root.path("properties.metadata"));
    structure(root, Place { is_root: true, ..Place::default() });
    conditions_name_known_fields(root, root);
}

/// Whether a keyword at the root still makes sense when the status is checked apart from the rest.
fn survives_split(keyword: &str) -> bool {
    let is_about_whole = matches!(
        keyword,
        "allOf"
            | "anyOf"
            | "oneOf"
            | "not"
            | "enum"
            | "default"
            | "minProperties"
            | "maxProperties"
    );
    !is_about_whole && !matches!(keyword, EMBEDDED | INT_OR_STRING | list::MAP_TYPE)
}

fn own_metadata(metadata: At) {
    const WHY: &str =
        "in the schema of `metadata`, which can only restrict `name` and `generateName`";
    for (name, keyword) in metadata.entries() {
        if !matches!(name, "type" | "properties" | "default" | "example" | "externalDocs") {
            keyword.forbid(WHY);
        }
    }
    for (name, field) in metadata.field("properties").entries() {
        if !matches!(name, "name" | "generateName") {
            field.forbid(WHY);
        }
    }
}

/// A schema that says what a value is.
fn structure(schema: At, place: Place) {
    if !schema.value().is_object() {
        return;
    }
    budget::make_room(0);
    keywords(schema);
    declared_type(schema);
    list::check(schema);
    default::check(schema, place);
    rules::check(schema, place);
    conditions(schema, IntOrString::AllowedHereOrInAllOf);

    let is_resource = place.is_root || schema.has(EMBEDDED);
    if is_resource {
        resource(schema, place);
    }
    let inner = Place { is_root: false, ..place };
    for (name, field) in schema.field("properties").entries() {
        let mut inner = inner;
        if is_resource && matches!(name, "apiVersion" | "kind" | "metadata") {
            inner.is_in_header = true;
            if place.is_root {
                inner.bars_defaults =
                    Some("in the object's own `apiVersion`, `kind` or `metadata`");
            }
        }
        structure(field, inner);
    }
    let is_in_unkeyed_list = place.is_in_unkeyed_list || !schema.field(list::LIST_TYPE).is("map");
    structure(schema.field("items"), Place { is_in_unkeyed_list, ..inner });
    let in_metadata = place.is_in_header.then_some("for the values of a map in `metadata`");
    let bars_defaults = place.bars_defaults.or(in_metadata);
    structure(
        schema.field("additionalProperties"),
        Place { is_in_map: true, bars_defaults, ..inner },
    );
}

/// What holds in every schema, wherever it stands.
fn keywords(schema: At) {
    for (name, keyword) in schema.entries() {
        match name {
            "$ref" | "definitions" => keyword.forbid("in a CRD: write the schema out in its place"),
            "$schema" | "id" | "additionalItems" | "patternProperties" | "dependencies" => {
                keyword.forbid(UNSUPPORTED);
            }
            "uniqueItems" => keyword.forbid("in a CRD: use `x-kubernetes-list-type: set`"),
            "items" if keyword.value().is_array() && !keyword.is_empty() => {
                keyword.invalid("must be one schema for all items, and not a list");
            }
            "additionalProperties" if schema.has("properties") && !keyword.is_true() => {
                keyword.forbid("together with `properties`");
            }
            "pattern" => {
                if let Err(fault) = pattern::check(keyword.text()) {
                    keyword
                        .invalid(format!("must be a regular expression as Go has them: {fault}"));
                }
            }
            PRESERVES if keyword.is_false() => keyword.invalid("must be true or left out"),
            _ => {}
        }
    }
}

fn declared_type(schema: At) {
    let declared = schema.field("type");
    declared.check(&[OneOf(TYPES)]);
    if schema.has(INT_OR_STRING) {
        schema.at_most_one_of(&[INT_OR_STRING, PRESERVES]);
        schema.at_most_one_of(&[INT_OR_STRING, EMBEDDED]);
    } else if !declared.is_set() && !schema.has(PRESERVES) {
        declared.require(&format!("unless `{PRESERVES}` or `{INT_OR_STRING}` is true"));
    }
    if declared.is("array") && !schema.field("items").value().is_object() {
        schema
            .field("items")
            .refuse_field(RefusalCode::Required, "must be a schema when `type` is array");
    }
}

/// The schema of a whole Kubernetes object: the root, or one that is embedded.
fn resource(schema: At, place: Place) {
    schema.field("additionalProperties").forbid("at the root, or in an embedded resource");
    for (name, wanted) in [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")] {
        let field = schema.field("properties").field(name);
        if field.is_set() {
            require_type(field, wanted, &format!("for `{name}`"));
        }
    }
    if schema.has(EMBEDDED) {
        require_type(schema, "object", "for an embedded resource");
        if !schema.has(PRESERVES) {
            schema
                .field("properties")
                .require(&format!("in an embedded resource without `{PRESERVES}`"));
        }
        if place.is_in_header {
            schema.field(EMBEDDED).forbid("inside `apiVersion`, `kind` or `metadata`");
        }
    }
}

pub fn require_type(schema: At, wanted: &str, occasion: &str) {
    if !schema.field("type").is(wanted) {
        schema.field("type").invalid(format!("must be {wanted} {occasion}"));
    }
}

/// Where `anyOf: [{type: integer}, {type: string}]` may stand. No other condition can have a type.
#[derive(Clone, Copy, PartialEq)]
enum IntOrString {
    AllowedHereOrInAllOf,
    AllowedHere,
    Refused,
}

fn conditions(schema: At, int_or_string: IntOrString) {
    for junctor in JUNCTORS {
        let list = schema.field(junctor);
        if junctor == "anyOf" && int_or_string != IntOrString::Refused && is_int_or_string(list) {
            continue;
        }
        let passes_on = junctor == "allOf" && int_or_string == IntOrString::AllowedHereOrInAllOf;
        for (position, item) in list.items().enumerate() {
            let is_allowed = passes_on && position == 0;
            condition(
                item,
                if is_allowed { IntOrString::AllowedHere } else { IntOrString::Refused },
            );
        }
    }
    condition(schema.field("not"), IntOrString::Refused);
}

fn is_int_or_string(choices: At) -> bool {
    let is_bare =
        |it: At| it.entries().all(|(name, _)| matches!(name, "type" | "example" | "externalDocs"));
    let mut pairs = choices.items().zip(["integer", "string"]);
    choices.len() == 2 && pairs.all(|(it, wanted)| is_bare(it) && it.field("type").is(wanted))
}

/// A schema that only restricts a value which another describes.
fn condition(schema: At, int_or_string: IntOrString) {
    const INSIDE: &str = "inside `allOf`, `anyOf`, `oneOf` or `not`";
    if !schema.value().is_object() {
        return;
    }
    budget::make_room(0);
    keywords(schema);
    for (name, keyword) in schema.entries() {
        let describes = matches!(name, "type" | "title" | "description" | "default" | "nullable");
        let opens_map = name == "additionalProperties" && !keyword.is_false();
        if describes || opens_map || name.starts_with("x-kubernetes-") {
            keyword.forbid(INSIDE);
        }
    }
    schema.path("properties.metadata").forbid(INSIDE);
    conditions(schema, int_or_string);
    condition(schema.field("items"), IntOrString::Refused);
    for (_, field) in schema.field("properties").entries() {
        condition(field, IntOrString::Refused);
    }
}

/// The server asks this only of the conditions at the root.
fn conditions_name_known_fields(schema: At, described: At) {
    let listed = JUNCTORS.into_iter().flat_map(|junctor| schema.field(junctor).items());
    for condition in listed.chain(Some(schema.field("not")).filter(|not| not.is_set())) {
        names_known_fields(condition, described);
    }
}

fn names_known_fields(condition: At, described: At) {
    if !described.is_set() {
        let predicate = "must also be described outside `allOf`, `anyOf`, `oneOf` and `not`";
        return condition.refuse_field(RefusalCode::Invalid, predicate);
    }
    conditions_name_known_fields(condition, described);
    if condition.has("items") {
        names_known_fields(condition.field("items"), described.field("items"));
    }
    for (name, field) in condition.field("properties").entries() {
        let named = described.field("properties").field(name);
        let any = described.field("additionalProperties");
        names_known_fields(field, if named.is_set() { named } else { any });
    }
}
