//! The flags and the output that `plan` and `validate` have in common.

use std::convert::Infallible;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Map, Value};

use super::folder::{read_file, read_side};
use crate::api::envelope;
use crate::diagnostic::Place;
use crate::fleet::{Files, TargetInput};
use crate::report;

pub type Read<T> = Result<T, Box<dyn std::error::Error>>;

pub fn target(text: &str) -> Result<TargetInput, Infallible> {
    let (name, paths) = match text.split_once('=') {
        Some((name, paths)) => (name, paths.split(',').map(String::from).collect()),
        None => (text, Vec::new()),
    };
    Ok(TargetInput::new(name.into(), paths))
}

/// The fields of a request: those that the flags set, laid over the options file.
pub fn read_fields(options_file: Option<&Path>, flags: impl Serialize) -> Read<Value> {
    let mut fields = match options_file {
        Some(path) => read_mapping(path)?,
        None => Value::Object(Map::new()),
    };
    envelope::overlay(&mut fields, serde_json::to_value(flags)?);
    Ok(fields)
}

pub fn read_mapping(path: &Path) -> Read<Value> {
    let mapping = envelope::to_value(&read_file(path)?);
    Ok(mapping.map_err(|error| format!("{}: {error}", path.display()))?)
}

/// The objects in the files and folders that a flag names.
pub fn read_objects(flag: &'static str, paths: &[PathBuf]) -> Read<Vec<Value>> {
    let mut all = Vec::new();
    for path in paths {
        let files = Files::new(flag, read_side(flag, path)?)?;
        for id in files.manifests_at("") {
            let origin = Place { pointer: None, ..files.origin(id) };
            let objects = files[id].content.objects(&origin)?;
            all.extend(objects.into_iter().map(|object| Value::from(object.value)));
        }
    }
    Ok(all)
}

pub fn read_context(paths: &[PathBuf]) -> Read<Vec<Value>> {
    let objects = read_objects("context", paths)?;
    // A failed export leaves an empty file, under which everything would pass.
    if objects.is_empty() && !paths.is_empty() {
        super::note(
            "warning: --context has no object, so nothing is held to the cluster's policies",
        );
    }
    Ok(objects)
}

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
