//! The variables that admission gives to an expression.

use crate::budget::Table;
use crate::data::value::{Value, json};
use crate::validate::expression::{Sort, Variable};

static REQUEST: Table<Value> = Table::new(|| {
    let text = serde_json::json!({"type": "string"});
    json!({"type": "object", "properties": {
        "name": text, "namespace": text, "operation": text,
        "subResource": text, "requestSubResource": text,
        "kind": null, "requestKind": null, "resource": null, "requestResource": null,
        "dryRun": {"type": "boolean"}, "options": null,
        "userInfo": {"type": "object", "properties": {
            "username": text, "uid": text, "groups": {"type": "array", "items": text}, "extra": null,
        }},
    }})
});

pub fn of_request<'a>() -> Vec<Variable<'a>> {
    vec![
        Variable { name: "object", sort: Sort::Dynamic },
        Variable { name: "oldObject", sort: Sort::Dynamic },
        Variable { name: "request", sort: Sort::of(&REQUEST) },
        Variable { name: "namespaceObject", sort: Sort::Unknown },
    ]
}

pub fn with_authorizer(mut variables: Vec<Variable>) -> Vec<Variable> {
    variables.push(Variable { name: "authorizer", sort: Sort::Unknown });
    variables
}
