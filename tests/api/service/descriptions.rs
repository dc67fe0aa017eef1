//! Everything in the OpenAPI document that a client sends or reads has a description.

use serde_json::{Value, json};

use crate::harness::Service;

/// What a walk through a document has found.
#[derive(Default)]
struct Survey {
    described: usize,
    lacking: Vec<String>,
}

impl Survey {
    fn of(document: &Value) -> Self {
        let mut survey = Self::default();
        for (name, schema) in members(&document["components"]["schemas"]) {
            survey.note(has_description(schema), name);
        }
        survey.walk(document, "", document);
        survey
    }

    fn note(&mut self, is_described: bool, place: &str) {
        if is_described {
            self.described += 1;
        } else {
            self.lacking.push(place.into());
        }
    }

    /// It visits every node, so no way of nesting a schema escapes it.
    fn walk(&mut self, node: &Value, place: &str, document: &Value) {
        for (name, field) in members(&node["properties"]) {
            let place = format!("{place}/{name}");
            self.note(has_description(field), &place);
            // Swagger UI shows the field's description in place of the enumeration's.
            for value in values_of(field, document) {
                self.note(explains(field, value), &format!("{place}={value}"));
            }
        }
        for value in items(&node["enum"]) {
            self.note(explains(node, value), &format!("{place}={value}"));
        }
        for parameter in items(&node["parameters"]) {
            self.note(has_description(parameter), &format!("{place}?{}", parameter["name"]));
        }
        for (name, part) in members(&node["headers"]).chain(members(&node["responses"])) {
            self.note(has_description(part), &format!("{place}/{name}"));
        }
        for (key, child) in members(node).filter(|(key, _)| !key.starts_with("example")) {
            self.walk(child, &format!("{place}/{key}"), document);
        }
        for child in items(node) {
            self.walk(child, place, document);
        }
    }
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

fn has_description(node: &Value) -> bool {
    node["description"].as_str().is_some_and(|text| text.contains('.'))
}

fn explains(node: &Value, value: &Value) -> bool {
    let start = format!("- `{}`: ", value.as_str().unwrap());
    let mut lines = node["description"].as_str().unwrap_or_default().lines();
    lines.any(|line| line.starts_with(&start) && line.ends_with('.'))
}

/// The values of the enumerations to which a field refers.
fn values_of<'a>(field: &'a Value, document: &'a Value) -> Vec<&'a Value> {
    let alternatives = ["oneOf", "allOf", "anyOf"].into_iter().flat_map(|key| items(&field[key]));
    let mut values = Vec::new();
    for part in alternatives.chain([field, &field["items"]]) {
        if let Some(reference) = part["$ref"].as_str() {
            values.extend(items(&document.pointer(&reference[1..]).unwrap()["enum"]));
        }
    }
    values
}

#[test]
fn every_schema_field_parameter_header_and_enumeration_value_has_a_description() {
    let survey = Survey::of(&Service::start().get("/openapi.json").ok());
    assert_eq!(survey.lacking, [""; 0], "give each a doc comment, and an enum `with_meanings`");
    assert!(survey.described > 400, "{}", survey.described);
}

#[test]
fn the_survey_finds_what_lacks_a_description() {
    let mode = json!({"description": "A mode.", "oneOf": [{"$ref": "#/components/schemas/Mode"}]});
    let document = json!({
        "components": {"schemas": {
            "Mode": {"enum": ["a", "b"], "description": "How.\n\n- `a`: This way.\n- `b`: "},
            "Request": {"allOf": [{"properties": {"bare": {}, "mode": mode}}]},
        }},
        "paths": {"get": {"parameters": [{"name": "wait"}], "headers": {"Changed": {}}}},
    });
    let lacking = [
        "Request",
        r#"/components/schemas/Mode="b""#,
        "/components/schemas/Request/allOf/bare",
        r#"/components/schemas/Request/allOf/mode="a""#,
        r#"/components/schemas/Request/allOf/mode="b""#,
        r#"/paths/get?"wait""#,
        "/paths/get/Changed",
    ];
    assert_eq!(Survey::of(&document).lacking, lacking);
}
