//! kubectl's last-applied annotation: reading it, and writing it byte for byte.

use std::collections::BTreeMap;

use super::{FieldManager, Mode};
use crate::apiserver::{Body, Parts};
use crate::data::value::{Value, map_at};
use crate::data::{go_json, yaml};
use crate::diagnostic::Result;
use crate::kube::schema::{Kind, Shape};
use crate::kube::{LAST_APPLIED, Resource};

/// The body that the annotation says was applied last. An unreadable one says nothing.
pub fn read(annotation: Option<&Value>, kind: Kind) -> Result<Option<Value>> {
    let text = annotation.and_then(Value::as_str).unwrap_or_default();
    yaml::json::check_size(text)?;
    let Some(mut recorded) = serde_json::from_str::<Value>(text).ok().filter(Value::is_object)
    else {
        return Ok(None);
    };
    yaml::json::settle(&mut recorded)?;
    Ok(Some(Parts::of(recorded, kind).body))
}

/// Whoever writes the annotation reads the others as strings, so a null one becomes empty.
fn coerce_annotations(metadata: &mut Value) {
    let annotations = metadata.get_mut("annotations").and_then(Value::as_object_mut);
    for value in
        annotations.into_iter().flat_map(|map| map.values_mut()).filter(|value| value.is_null())
    {
        *value = "".into();
    }
}

/// A copy of `local` with its annotations coerced, if that makes a difference in this mode.
pub fn as_kubectl_sends(local: &Body, mode: Mode, shape: Shape) -> Result<Option<Body>> {
    let annotations = local.sent["metadata"]["annotations"].as_object();
    if mode != Mode::ClientSide || !annotations.is_some_and(|map| map.values().any(Value::is_null))
    {
        return Ok(None);
    }
    let mut sent = local.as_written().clone();
    coerce_annotations(&mut sent["metadata"]);
    Body::new(sent, shape).map(Some)
}

impl Mode {
    pub fn writes_last_applied(self, manager: &FieldManager, remote_has_one: bool) -> bool {
        match self {
            Self::ThreeWay => remote_has_one,
            Self::ClientSide => true,
            Self::ServerSide => remote_has_one && manager.is_kubectl(),
        }
    }
}

/// The manifest with the namespace that it is sent to, which the annotation records too.
pub fn in_namespace(mut manifest: Value, resource: &Resource) -> Value {
    if let Value::Object(metadata) = &mut manifest["metadata"] {
        metadata.remove("namespace");
        if let Some(namespace) = &resource.namespace {
            metadata.insert("namespace".into(), namespace.as_str().into());
        }
    }
    manifest
}

/// The annotation for this manifest. Only client-side apply always writes `"annotations"` in it.
pub fn write(local: &Value, mode: Mode) -> String {
    let mut metadata = local["metadata"].as_object().cloned().unwrap_or_default();
    if mode != Mode::ServerSide || metadata.get("annotations").is_some_and(Value::is_object) {
        map_at(&mut metadata, "annotations").remove(LAST_APPLIED);
    } else {
        metadata.remove("annotations");
    }
    let mut metadata = Value::Object(metadata);
    coerce_annotations(&mut metadata);
    let fields = local.as_object().into_iter().flatten();
    let fields: BTreeMap<_, _> = fields
        .map(|(key, value)| (key, if key == "metadata" { &metadata } else { value }.as_json()))
        .collect();
    go_json::to_string(&fields) + "\n"
}
