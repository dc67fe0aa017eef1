//! Keywords that the server refuses even when they are empty. The object as stored has lost them, so
//! they are looked for in the manifest. Its `versions` always replace the former ones whole.

use super::schema::{AT_ROOT_WITH_STATUS, JUNCTORS, UNSUPPORTED};
use crate::data::value::{Value, items};
use crate::diagnostic::RefusalCode;
use crate::validate::at::At;

pub fn check(versions: At) {
    for (version, written) in versions.items().zip(items(&versions.manifest()["spec"]["versions"]))
    {
        let root = version.path("schema.openAPIV3Schema");
        let written_root = &written["schema"]["openAPIV3Schema"];
        if version.path("subresources.status").is_set() {
            for keyword in ["enum", "patternProperties", "definitions"].into_iter().chain(JUNCTORS)
            {
                forbid(root, written_root, keyword, AT_ROOT_WITH_STATUS);
            }
        }
        walk(root, written_root);
    }
}

fn forbid(schema: At, written: &Value, keyword: &'static str, condition: &str) {
    if !schema.has(keyword) && !written[keyword].is_null() {
        let predicate = format!("cannot be set {condition}");
        schema.field(keyword).refuse_field(RefusalCode::Forbidden, predicate);
    }
}

fn walk(schema: At, written: &Value) {
    if !schema.value().is_object() {
        return;
    }
    forbid(schema, written, "dependencies", UNSUPPORTED);
    for keyword in ["items", "additionalProperties", "not"] {
        walk(schema.field(keyword), &written[keyword]);
    }
    for (name, field) in schema.field("properties").entries() {
        walk(field, &written["properties"][name]);
    }
    for junctor in JUNCTORS {
        for (condition, written) in schema.field(junctor).items().zip(items(&written[junctor])) {
            walk(condition, written);
        }
    }
}
