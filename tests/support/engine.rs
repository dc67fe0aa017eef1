//! Calls the engines in this process.

use driftgate::unstable;
use serde_json::{Value, json};

use super::Answer;

impl From<unstable::Answer> for Answer {
    fn from(answer: unstable::Answer) -> Self {
        Self::new(answer.status, answer.text)
    }
}

/// Takes JSON values and YAML text alike.
pub fn post(route: &str, body: impl ToString) -> Answer {
    unstable::post(route, body.to_string().as_bytes()).into()
}

pub fn comment(request: Value) -> Answer {
    unstable::comment(request.to_string().as_bytes()).into()
}

pub fn page(request: Value) -> Answer {
    unstable::page(request.to_string().as_bytes()).into()
}

/// What a YAML text means, by way of a merge that changes nothing.
pub fn read_yaml(yaml: &str) -> Value {
    let indented = yaml.replace('\n', "\n  ");
    let local = format!("apiVersion: a/v1\nkind: A\nmetadata: {{name: a}}\nspec:\n  {indented}");
    post("/v1/merge", json!({"local": local})).ok()["merged"]["spec"].take()
}
