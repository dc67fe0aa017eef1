//! The rules, variables and output that several commands have in common.

use serde::Serialize;
use serde_json::Value;

use crate::api::envelope;
use crate::report;

pub type Read<T> = Result<T, Box<dyn std::error::Error>>;

pub fn read_rules(flag: &str, texts: &[String]) -> Read<Vec<Value>> {
    let rules: Result<_, _> =
        texts.iter().map(|text| envelope::to_value(text.as_bytes())).collect();
    let example = "{kind: Deployment, paths: [spec.replicas]}";
    Ok(rules.map_err(|_| format!("--{flag} takes a YAML mapping, such as '{example}'"))?)
}

pub fn json_line(value: &impl Serialize) -> serde_json::Result<String> {
    Ok(safe_to_print(&serde_json::to_string_pretty(value)?) + "\n")
}

/// With escapes for DEL, which would be stripped along with the colours, and for what a CI runner
/// would obey. Both can only stand inside strings.
pub fn safe_to_print(json: &str) -> String {
    report::without_runner_commands(json.replace('\x7f', "\\u007f"), "\\u005b")
}

/// None if it is unset or blank. A value that was read from a file often ends in a line break.
pub fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}
