//! What must hold for any input, beyond not panicking.

use arbitrary::Unstructured;

use crate::object::go_json;
use crate::ownership::FieldSet;
use crate::path::FieldPath;
use crate::schema::Schemas;
use crate::stored::quantity::{amount, canonicalise};
use crate::value::{Value, json};
use crate::{generate, yaml};

/// What is read, written as JSON, reads as the same.
pub fn yaml(bytes: &[u8]) {
    let Ok(documents) = yaml::decode(bytes).and_then(|text| yaml::documents(&text)) else { return };
    for document in documents.into_iter().filter(|document| document.value.is_object()) {
        let again = yaml::documents(&go_json::to_string(&document.value));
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
    let mut stored = written.clone();
    canonicalise(&mut stored, false);
    assert_eq!(amount(&stored), amount(&written));
    let mut again = stored.clone();
    canonicalise(&mut again, false);
    assert_eq!(again, stored);
    canonicalise(&mut again, true);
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

/// Applies three objects in turn, each to what the last left. No object conflicts with itself.
pub fn merge(bytes: &[u8]) {
    let run = |request: Value| {
        serde_json::from_value(request.into())
            .ok()
            .and_then(|request| crate::merge::merge(request).ok())
    };
    let play = |bytes: &mut Unstructured| -> arbitrary::Result<()> {
        let (kind, schemas, mut remote) = (generate::kind(bytes)?, Schemas::default(), Value::Null);
        for _ in 0..3 {
            let local = generate::object(bytes, kind, schemas.kind(kind.0, kind.1).shape)?;
            let mode = *bytes.choose(&["three-way", "client-side", "server-side"])?;
            let paths = [
                "spec.template.spec.containers[*].env[name=a]",
                "spec.ports[0]",
                "data.a",
                "spec.a[=a].a",
            ];
            let rules = [json!([]), json!([{"paths": paths}]), json!([{"managers": ["other"]}])];
            let request = json!({
                "local": local, "remote": remote, "mode": mode, "serverDefaults": bytes.arbitrary::<bool>()?,
                "fieldManager": bytes.choose(&["kubectl", "other"])?, "ignore": bytes.choose(&rules)?,
                "redact": bytes.choose(&rules[..2])?,
            });
            if let Some(answer) = run(request) {
                remote = answer.merged;
                let same = run(json!({"local": remote, "remote": remote, "recorded": remote}));
                assert!(same.is_none_or(|same| same.conflicts.is_empty()), "{remote}");
            }
        }
        Ok(())
    };
    play(&mut Unstructured::new(bytes)).ok();
}
