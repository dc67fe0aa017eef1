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

/// The CRD of `Disk` in `a.io/v1`, whose `spec` has this schema.
pub fn disk_crd(spec: Value) -> Value {
    let schema = json!({"type": "object", "properties": {"spec": spec}});
    let version = json!({"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}});
    let names = json!({"kind": "Disk", "plural": "disks"});
    let spec =
        json!({"group": "a.io", "scope": "Namespaced", "names": names, "versions": [version]});
    object(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        "disks.a.io",
        json!({"spec": spec}),
    )
}

pub fn disk(spec: Value) -> Value {
    object("a.io/v1", "Disk", "d", json!({"spec": spec}))
}

pub fn namespace(name: &str, labels: Value) -> Value {
    object("v1", "Namespace", name, json!({"metadata": {"labels": labels}}))
}

/// The policy `house` for all creations and updates of these resources, and a binding that denies.
/// `policy` and `binding` are laid over their specs.
pub fn bound_policy(resources: &str, policy: Value, binding: Value) -> [Value; 2] {
    const API: &str = "admissionregistration.k8s.io/v1";
    let rule = json!({"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["CREATE", "UPDATE"], "resources": [resources]});
    let policy = with(json!({"matchConstraints": {"resourceRules": [rule]}}), policy);
    let binding = with(json!({"policyName": "house", "validationActions": ["Deny"]}), binding);
    [
        object(API, "ValidatingAdmissionPolicy", "house", json!({"spec": policy})),
        object(API, "ValidatingAdmissionPolicyBinding", "house", json!({"spec": binding})),
    ]
}

/// The spec of a policy with one validation.
pub fn demanding(expression: &str) -> Value {
    json!({"validations": [{"expression": expression, "message": "ask the platform team"}]})
}
