//! Replays `tests/cases`: answers recorded from kubectl, the API server, PipeCD and Sveltos.
//!
//! A case is one line, `{id, route, request, expect}`. In `expect`, `status` is the HTTP status;
//! `equals` maps JSON Pointers to values, compared without the pointers in `ignore`; `sets` and
//! `includes` map pointers to all or some of the values found there; and no string of `lacks` may
//! occur. `*` in a pointer is every key or item. managedFields compare in any order, without times.

use std::collections::BTreeSet;
use std::io::Read;

use serde_json::Value;

use crate::harness::{Answer, Service, project};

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

fn fault(expect: &Value, mut answer: Answer) -> Option<String> {
    if expect["status"] != answer.status {
        return Some(format!("status {}: {}", answer.status, answer.text));
    }
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let entries = |key: &str| expect[key].as_object().into_iter().flatten();
    if let Some(leak) =
        list(&expect["lacks"]).iter().find(|word| answer.text.contains(word.as_str().unwrap()))
    {
        return Some(format!("holds {leak}"));
    }
    for (pointer, real) in entries("equals") {
        let settle = |value: &Value| comparable(value.clone(), pointer, &list(&expect["ignore"]));
        let (real, ours) = (settle(real), answer.json.pointer(pointer).map(settle));
        if ours.as_ref() != Some(&real) {
            return Some(format!("{pointer}:\n  real {real}\n  ours {}", ours.unwrap_or_default()));
        }
    }
    for (is_exact, (pointer, real)) in entries("sets")
        .map(|entry| (true, entry))
        .chain(entries("includes").map(|entry| (false, entry)))
    {
        let real: BTreeSet<_> = list(real).iter().map(Value::to_string).collect();
        let ours: BTreeSet<_> = select(&mut answer.json, &steps(pointer))
            .iter()
            .map(|value| value.to_string())
            .collect();
        if !real.is_subset(&ours) || (is_exact && real != ours) {
            return Some(format!("{pointer}: real {real:?}, ours {ours:?}"));
        }
    }
    None
}

#[test]
fn every_recorded_case_holds() {
    let service = Service::start();
    let (mut count, mut faults) = (0, Vec::new());
    for file in std::fs::read_dir(project("tests/cases")).unwrap() {
        let path = file.unwrap().path();
        let (bytes, mut lines) = (std::fs::read(&path).unwrap(), String::new());
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("gz") => flate2::read::GzDecoder::new(&*bytes).read_to_string(&mut lines),
            _ => bytes.as_slice().read_to_string(&mut lines),
        }
        .unwrap();
        for line in lines.lines() {
            let case: Value = serde_json::from_str(line).unwrap();
            let answer = service.post(case["route"].as_str().unwrap(), &case["request"]);
            faults.extend(
                fault(&case["expect"], answer).map(|fault| format!("{}: {fault}", case["id"])),
            );
            count += 1;
        }
    }
    assert!(count > 1_000, "only {count} cases were found");
    assert!(faults.is_empty(), "{} of {count} fail:\n{}", faults.len(), faults.join("\n"));
}
