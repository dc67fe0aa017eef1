//! What must hold for any input, beyond not panicking.

use arbitrary::Unstructured;
use driftgate::unstable::quantity::{amount, respelt};
use driftgate::unstable::{
    self, Code, ErrorCode, FieldPath, FieldSet, KubernetesVersion, Schemas, Value, go_json, yaml,
};
use serde_json::json;

use crate::generate;

/// What is read, written as JSON, reads as the same.
pub fn yaml(bytes: &[u8]) {
    let Ok(documents) = yaml::decode(bytes).and_then(|text| yaml::documents(&text)) else { return };
    for document in documents.into_iter().filter(|document| document.value.is_object()) {
        let again = yaml::documents(&go_json::to_string(&document.value.as_json()));
        assert_eq!(again.expect("JSON is readable")[0].value, document.value);
    }
}

/// A path that is written can be pasted back.
pub fn field_path(bytes: &[u8]) {
    if let Ok(path) = String::from_utf8_lossy(bytes).parse::<FieldPath>() {
        assert_eq!(path.to_string().parse(), Ok(path));
    }
}

/// Respelling keeps the value, and doing it again changes nothing.
pub fn quantity(bytes: &[u8]) {
    let written = Value::from(String::from_utf8_lossy(bytes));
    let stored = respelt(&written, false).unwrap_or_else(|| written.clone());
    assert_eq!(amount(&stored), amount(&written));
    assert_eq!(respelt(&stored, false), None);
    respelt(&stored, true);
}

/// A set survives its own format, and its operations agree.
pub fn managed_fields(bytes: &[u8]) {
    let Ok(Ok(set)) = serde_json::from_slice(bytes).map(FieldSet::from_fields_v1) else { return };
    assert_eq!(FieldSet::from_fields_v1(set.clone().into_fields_v1()).as_ref(), Ok(&set));
    assert_eq!(set.intersection(&set), set);
    let mut doubled = set.clone();
    doubled.add(set.clone());
    doubled.subtract(&set);
    assert!(doubled.is_empty());
}

/// Applies three objects in turn, each to what the last left. Every merge succeeds, unless the server
/// would refuse it too, and no object conflicts with itself.
pub fn merge(bytes: &[u8]) {
    // This only fails when the fuzzer's bytes run out.
    apply_in_turn(&mut Unstructured::new(bytes)).ok();
}

fn apply_in_turn(bytes: &mut Unstructured) -> arbitrary::Result<()> {
    let kind = generate::kind(bytes)?;
    let schemas = Schemas::new(KubernetesVersion::LATEST.built_in());
    let shape = schemas.kind(kind.api_version, kind.name).shape;
    let paths =
        ["spec.template.spec.containers[*].env[name=a]", "spec.ports[0]", "data.a", "spec.a[=a].a"];
    let redact_rules = [json!([]), json!([{"paths": paths}])];
    let ignore_rules = [json!([]), json!([{"paths": paths}]), json!([{"managers": ["other"]}])];
    let mut remote = json!(null);
    for _ in 0..3 {
        let request = json!({
            "local": generate::object(bytes, kind, shape)?,
            "remote": remote,
            "mode": bytes.choose(&["three-way", "client-side", "server-side"])?,
            "serverDefaults": bytes.arbitrary::<bool>()?,
            "fieldManager": bytes.choose(&["kubectl", "other"])?,
            "ignore": bytes.choose(&ignore_rules)?,
            "redact": bytes.choose(&redact_rules)?,
        });
        let mut answer = post_merge(&request);
        if request["mode"] == "server-side" && answer["code"] == ErrorCode::ApplyRefused.name() {
            continue;
        }
        assert!(answer["merged"].is_object(), "{request} gave {answer}");
        remote = answer["merged"].take();
        let onto_itself =
            post_merge(&json!({"local": remote, "remote": remote, "recorded": remote}));
        assert_eq!(onto_itself["conflicts"], json!([]), "{remote} gave {onto_itself}");
    }
    Ok(())
}

fn post_merge(request: &serde_json::Value) -> serde_json::Value {
    let answer = unstable::post("/v1/merge", request.to_string().as_bytes());
    serde_json::from_str(&answer.text).expect("every answer is JSON")
}
