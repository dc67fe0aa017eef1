//! How a CRD says that its lists and maps are merged.

use foldhash::HashSet;

use super::schema::require_type;
use crate::validate::at::At;
use crate::validate::rule::Rule::*;

pub const LIST_TYPE: &str = "x-kubernetes-list-type";
pub const MAP_TYPE: &str = "x-kubernetes-map-type";
const KEYS: &str = "x-kubernetes-list-map-keys";

pub fn check(schema: At) {
    if schema.has(MAP_TYPE) {
        schema.field(MAP_TYPE).check(&[OneOf(&["granular", "atomic"])]);
        require_type(schema, "object", &format!("with `{MAP_TYPE}`"));
    }
    if !schema.has(LIST_TYPE) && !schema.has(KEYS) {
        return;
    }
    let (list_type, item) = (schema.field(LIST_TYPE), schema.field("items"));
    list_type.check(&[OneOf(&["atomic", "set", "map"])]);
    require_type(schema, "array", &format!("with `{LIST_TYPE}`"));
    schema.field(KEYS).set_exactly_when(list_type.is("map"), &format!("`{LIST_TYPE}` is map"));
    match list_type.text() {
        "set" => set_item(item),
        "map" if item.is_set() => keyed_item(item, schema.field(KEYS)),
        _ => return,
    }
    item.field("nullable").forbid("for the items of a set or a keyed list");
}

fn set_item(item: At) {
    let merging = match item.field("type").text() {
        "object" => item.field(MAP_TYPE),
        "array" if item.has(LIST_TYPE) => item.field(LIST_TYPE),
        _ => return,
    };
    if !merging.is("atomic") {
        merging.invalid("must be atomic for the items of a set");
    }
}

fn keyed_item(item: At, keys: At) {
    require_type(item, "object", "for the items of a keyed list");
    keys.check(&[Unique]);
    let required: HashSet<&str> = item.field("required").items().map(At::text).collect();
    for key in keys.items() {
        let field = item.field("properties").field(key.text());
        if !field.is_set() {
            key.invalid("must be one of the `properties` of `items`");
            continue;
        }
        if matches!(field.field("type").text(), "object" | "array") {
            field.field("type").invalid("must be a scalar type for a list's key");
        }
        field.field("nullable").forbid("for a list's key");
        if !required.contains(key.text()) {
            field.field("default").require("for a list's key that is not in `required`");
        }
    }
}
