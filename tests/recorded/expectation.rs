//! Holds an answer against what a case expects.
//!
//! In `expect`, `status` is the HTTP status, and any but 200 needs its `/code` in `equals`.
//! `equals` maps JSON Pointers to values, compared without the pointers in `ignore`; `sets` and
//! `includes` map pointers to all or some of the values found there; `matches` maps them to a
//! pattern that some value fits; and no string of `lacks` may occur.
//! `*` in a pointer is every key or item. managedFields compare in any order, without times.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::Answer;

fn steps(pointer: &str) -> Vec<String> {
    pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~")).collect()
}

fn children<'a>(value: &'a mut Value, step: &str) -> Vec<&'a mut Value> {
    let is_meant = |key: &str| step == "*" || step == key;
    match value {
        Value::Object(map) => {
            map.iter_mut().filter(|(key, _)| is_meant(key)).map(|(_, child)| child).collect()
        }
        Value::Array(list) => list
            .iter_mut()
            .enumerate()
            .filter(|(at, _)| is_meant(&at.to_string()))
            .map(|(_, child)| child)
            .collect(),
        _ => Vec::new(),
    }
}

fn select<'a>(value: &'a mut Value, path: &[String]) -> Vec<&'a mut Value> {
    path.iter().fold(vec![value], |found, step| {
        found.into_iter().flat_map(|value| children(value, step)).collect()
    })
}

fn comparable(mut value: Value, at: &str, ignored: &[Value]) -> Value {
    let pointers = ignored.iter().filter_map(|pointer| pointer.as_str()?.strip_prefix(at));
    for mut path in pointers.chain(["/metadata/managedFields/*/time"]).map(steps) {
        let Some(last) = path.pop() else { continue };
        for map in select(&mut value, &path).into_iter().filter_map(Value::as_object_mut) {
            map.retain(|key, _| last != "*" && *key != last);
        }
    }
    if let Some(Value::Array(entries)) = value.pointer_mut("/metadata/managedFields") {
        entries.sort_by_key(Value::to_string);
    }
    value
}

/// The error says what is wrong with the answer.
pub fn check(expect: &Value, mut answer: Answer) -> Result<(), String> {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let entries = |key: &str| expect[key].as_object().into_iter().flatten();
    if expect["status"] != answer.status {
        return Err(format!("status {}: {}", answer.status, answer.text));
    }
    if answer.status != 200 && expect["equals"]["/code"].is_null() {
        return Err("the case expects a refusal without saying which".into());
    }
    for word in list(&expect["lacks"]) {
        if answer.text.contains(word.as_str().unwrap()) {
            return Err(format!("holds {word}"));
        }
    }
    for (pointer, real) in entries("equals") {
        let settle = |value: &Value| comparable(value.clone(), pointer, &list(&expect["ignore"]));
        let (real, ours) = (settle(real), answer.json.pointer(pointer).map(settle));
        if ours.as_ref() != Some(&real) {
            return Err(format!("{pointer}:\n  real {real}\n  ours {}", ours.unwrap_or_default()));
        }
    }
    for key in ["sets", "includes"] {
        for (pointer, real) in entries(key) {
            let real: BTreeSet<_> = list(real).iter().map(Value::to_string).collect();
            let found = select(&mut answer.json, &steps(pointer));
            let ours: BTreeSet<_> = found.iter().map(|value| value.to_string()).collect();
            let holds = if key == "sets" { real == ours } else { real.is_subset(&ours) };
            if !holds {
                return Err(format!("{pointer}: real {real:?}, ours {ours:?}"));
            }
        }
    }
    for (pointer, pattern) in entries("matches") {
        let regex = regex_lite::Regex::new(pattern.as_str().unwrap()).unwrap();
        let found = select(&mut answer.json, &steps(pointer));
        let as_text =
            |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        if !found.iter().any(|value| regex.is_match(&as_text(value))) {
            return Err(format!("{pointer}: nothing in {found:?} matches {pattern}"));
        }
    }
    Ok(())
}
