//! Schemas that a request brings.

use serde_json::{Value, json};

use super::{merge, told};
use crate::support::each;
use crate::support::engine::post;
use crate::support::objects::*;

fn widget(spec: Value) -> Value {
    object("a.io/v1", "Widget", "w", json!({"spec": spec}))
}

fn definitions(prefix: &str, spec: Value) -> Value {
    let kind = json!([{"group": "a.io", "version": "v1", "kind": "Widget"}]);
    json!({"Widget": {"x-kubernetes-group-version-kind": kind, "properties": {"spec": {"$ref": format!("{prefix}/Spec")}}}, "Spec": spec})
}

#[test]
fn both_versions_of_openapi_give_merge_keys_of_several_fields() {
    let spec = json!({"properties": {"ports": {"type": "array", "items": {}, "x-kubernetes-patch-strategy": "merge", "x-kubernetes-patch-merge-key": "protocol,port"}}});
    let port = |protocol, name| json!({"port": 53, "protocol": protocol, "name": name});
    let sides = [
        json!([port("TCP", "a")]),
        json!([port("TCP", "b")]),
        json!([port("UDP", "u"), port("TCP", "a")]),
    ]
    .map(|ports| widget(json!({"ports": ports})));
    for document in [
        json!({"definitions": definitions("#/definitions", spec.clone())}),
        json!({"components": {"schemas": definitions("#/components/schemas", spec)}}),
    ] {
        let answer = merge(sides.clone(), json!({"openapi": document}));
        assert_eq!(answer["merged"]["spec"]["ports"], json!([port("TCP", "b"), port("UDP", "u")]));
        assert_eq!(answer["warnings"], json!([]));
    }
    let unknown = merge(sides, json!({}));
    assert_eq!(
        (told(&unknown["changes"], "op"), each(&unknown["warnings"], "code")),
        (vec!["replace spec.ports".into()], vec!["NoSchema".into()])
    );
}

#[test]
fn a_crd_defaults_and_prunes() {
    let spec = json!({"type": "object", "properties": {"size": {"type": "integer", "default": 3}, "free": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}});
    let version = json!({"name": "v1", "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}});
    let crd = object(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        "a",
        json!({"spec": {"group": "a.io", "names": {"kind": "Widget"}, "versions": [version]}}),
    );
    let request = json!({"local": widget(json!({"typo": 1, "free": {"any": 1}})), "crds": crd, "serverDefaults": true});
    assert_eq!(
        post("/v1/merge", request).ok()["merged"],
        widget(json!({"size": 3, "free": {"any": 1}}))
    );
}

#[test]
fn a_schema_that_is_broken_or_never_ends_is_refused() {
    let own = json!({"$ref": "#/definitions/Spec", "default": {}});
    for (spec, code) in [
        (json!({"$ref": "#/definitions/Nowhere"}), "InvalidSchema"),
        (own.clone(), "LimitExceeded"),
        (json!({"properties": {"a": own, "b": own}}), "LimitExceeded"),
    ] {
        let request = json!({"local": widget(json!({})), "openapi": {"definitions": definitions("#/definitions", spec)}});
        post("/v1/merge", request).refused(422, code);
    }
    post("/v1/merge", json!({"local": widget(json!({})), "crds": secret("a")}))
        .refused(422, "InvalidSchema");
}
