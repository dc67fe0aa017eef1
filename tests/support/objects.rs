//! Small manifests to build requests from.

use serde_json::{Value, json};

/// `base` with `more` laid over it, map by map.
pub fn with(mut base: Value, more: Value) -> Value {
    match more {
        Value::Object(fields) if base.is_object() => {
            for (key, value) in fields {
                base[&key] = with(base[&key].take(), value);
            }
            base
        }
        other => other,
    }
}

pub fn object(api_version: &str, kind: &str, name: &str, rest: Value) -> Value {
    with(json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}}), rest)
}

pub fn config_map(name: &str, data: Value) -> Value {
    object("v1", "ConfigMap", name, json!({"data": data}))
}

pub fn secret(password: &str) -> Value {
    object("v1", "Secret", "db", json!({"stringData": {"user": "shop", "password": password}}))
}

pub fn claim() -> Value {
    let spec =
        json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    object("v1", "PersistentVolumeClaim", "uploads", json!({"spec": spec}))
}

/// A Deployment `web` with this pod spec.
pub fn deployment_of(pod: Value) -> Value {
    let template = json!({"metadata": {"labels": {"app": "web"}}, "spec": pod});
    object(
        "apps/v1",
        "Deployment",
        "web",
        json!({"spec": {"selector": {"matchLabels": {"app": "web"}}, "template": template}}),
    )
}

/// The same, with one container `app` that has these fields.
pub fn deployment_with(container: Value) -> Value {
    deployment_of(
        json!({"containers": [with(json!({"name": "app", "image": "web:1"}), container)]}),
    )
}

pub fn deployment(image: &str) -> Value {
    deployment_with(json!({"image": image}))
}

pub fn scaled(workload: Value, replicas: u32) -> Value {
    with(workload, json!({"spec": {"replicas": replicas}}))
}

/// `a=1 b=2` as a list of environment variables.
pub fn env(pairs: &str) -> Value {
    pairs
        .split_whitespace()
        .map(|pair| pair.split_once('=').unwrap())
        .map(|(name, value)| json!({"name": name, "value": value}))
        .collect()
}

pub fn owned_by(object: Value, owners: &[(&str, Value)]) -> Value {
    let entry = |(manager, fields): &(&str, Value)| json!({"manager": manager, "operation": "Update", "apiVersion": object["apiVersion"], "fieldsType": "FieldsV1", "fieldsV1": fields});
    let entries: Value = owners.iter().map(entry).collect();
    with(object, json!({"metadata": {"managedFields": entries}}))
}

/// A strategy or plan request for one target.
pub fn change(running: Value, desired: Value, options: Value) -> Value {
    with(json!({"running": {"manifests": running}, "desired": {"manifests": desired}}), options)
}
