//! What the server cannot read. Each verdict here is that of kubectl and a real 1.34 server.

use serde_json::{Value, json};

use crate::support::each;
use crate::support::engine::post;
use crate::support::objects::*;

const MODES: [&str; 2] = ["client-side", "server-side"];
const NONE: [&str; 0] = [];

fn create(local: &Value, mode: &str) -> Value {
    post("/v1/merge", json!({"local": local, "mode": mode})).ok()
}

fn reasons(local: &Value, mode: &str) -> Vec<String> {
    each(&create(local, mode)["refusals"], "reason")
}

/// The one refusal that both modes give.
fn refusal(local: &Value) -> Value {
    let [client, server] = MODES.map(|mode| create(local, mode)["refusals"].take());
    assert_eq!(client, server);
    assert_eq!(client.as_array().unwrap().len(), 1, "{client}");
    client[0].clone()
}

fn message(local: &Value) -> String {
    refusal(local)["message"].as_str().unwrap().into()
}

fn web(more: Value) -> Value {
    with(deployment("web:1"), more)
}

/// Both arguments are arrays of values for `make`.
fn check_values(make: impl Fn(&Value) -> Value, readable: Value, unreadable: Value) {
    for value in readable.as_array().unwrap() {
        for mode in MODES {
            assert_eq!(reasons(&make(value), mode), NONE, "{value} {mode}");
        }
    }
    for value in unreadable.as_array().unwrap() {
        assert_eq!(refusal(&make(value))["reason"], "WrongType", "{value}");
    }
}

#[test]
fn numbers_strings_and_booleans_do_not_stand_in_for_each_other() {
    let spec = |name: &'static str| move |value: &Value| web(json!({"spec": {name: value}}));
    check_values(spec("replicas"), json!([1, 1.0, null]), json!(["1", "", 1.5, true, [], {}]));
    check_values(spec("paused"), json!([true, null]), json!(["true", 1, ""]));
    check_values(
        |value| web(json!({"spec": {"strategy": {"rollingUpdate": {"maxSurge": value}}}})),
        json!([1, "10%"]),
        json!([1.5, true, {}, 4_294_967_297_i64]),
    );
    check_values(
        |value| web(json!({"metadata": {"annotations": {"a": value}}})),
        json!(["1", null]),
        json!([1, true, {}]),
    );
    check_values(
        |value| deployment_with(json!({"args": value})),
        json!([["a", null]]),
        json!(["a", {}, [1], [["a"]]]),
    );
}

#[test]
fn quantities_are_read_as_the_server_reads_them() {
    check_values(
        |value| deployment_with(json!({"resources": {"limits": {"cpu": value}}})),
        json!([1, 0.5, "1 ", ".5", "1.", "1E", "1e+3", "Mi", "1e400"]),
        json!(["", "1 m", "1K", "1mi", "1e", "1e1.5", "1.5.5", "0x10", "1\n", true, {}]),
    );
}

#[test]
fn base64_needs_its_padding() {
    check_values(
        |value| object("v1", "Secret", "db", json!({"data": {"a": value}})),
        json!(["", "YQ==", "YR==", "YQ\n==", null]),
        json!(["YQ", "YQ=", "Y Q==", "-_-_", "YQ==YQ==", 1, [300]]),
    );
}

#[test]
fn times_are_read_as_go_reads_them() {
    check_values(
        |value| web(json!({"metadata": {"creationTimestamp": value}})),
        json!([null, "2020-01-01T00:00:00+01:00", "2020-01-01T1:00:00,1Z"]),
        json!(["", 1, "2020-01-01", "2020-01-01t00:00:00z", "2020-02-30T00:00:00Z"]),
    );
    check_values(
        |value| {
            object("coordination.k8s.io/v1", "Lease", "a", json!({"spec": {"renewTime": value}}))
        },
        json!(["2020-01-01T00:00:00.123456Z"]),
        json!(["2020-01-01T00:00:00Z", "2020-01-01T00:00:00.123456789Z"]),
    );
}

#[test]
fn server_side_apply_wraps_an_integer_that_client_side_apply_refuses() {
    let replicas = |count: i64| web(json!({"spec": {"replicas": count}}));
    assert_eq!(reasons(&replicas((1 << 32) + 1), "client-side"), ["WrongType"]);
    let wrapped = create(&replicas((1 << 32) + 1), "server-side");
    assert_eq!(wrapped["refusals"], json!([]));
    assert_eq!(each(&wrapped["warnings"], "code"), ["ServerWarning"]);
    assert_eq!(reasons(&replicas(1 << 31), "server-side"), ["Invalid"]);
}

#[test]
fn an_unknown_field_is_refused_with_a_hint() {
    let misspelt = deployment_with(json!({"imagePulPolicy": "Always"}));
    assert_eq!(
        refusal(&misspelt)["path"],
        "spec.template.spec.containers[name=app].imagePulPolicy"
    );
    assert_eq!(
        message(&misspelt),
        "`imagePulPolicy` is not a known field. The nearest is `imagePullPolicy`."
    );
    assert!(message(&deployment_with(json!({"volumes": []}))).contains("One level up"));
    assert!(message(&deployment_with(json!({"limits": {}}))).contains("under `resources`"));
    for place in ["metadata", "spec", "status"] {
        assert_eq!(refusal(&web(json!({place: {"$patch": "replace"}})))["reason"], "UnknownField");
    }
}

#[test]
fn only_server_side_apply_refuses_a_null_unknown_field_and_managed_fields() {
    let null = web(json!({"spec": {"bogus": null}}));
    let managed = web(json!({"metadata": {"managedFields": []}}));
    for (local, reason) in [(null, "UnknownField"), (managed, "Forbidden")] {
        assert_eq!(reasons(&local, "client-side"), NONE);
        assert_eq!(reasons(&local, "server-side"), [reason]);
    }
}

#[test]
fn a_crds_nested_schemas_are_read_without_looking_for_unknown_fields() {
    let crd = |property: &Value| {
        let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"a": property}}});
        let spec = json!({
            "group": "example.com",
            "scope": "Cluster",
            "names": {"kind": "Widget", "plural": "widgets"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        });
        let (api_version, kind) = ("apiextensions.k8s.io/v1", "CustomResourceDefinition");
        object(api_version, kind, "widgets.example.com", json!({"spec": spec}))
    };
    let odd = json!({"type": "string", "bogus": 1});
    assert_eq!(refusal(&crd(&odd))["reason"], "UnknownField");
    check_values(
        crd,
        json!([
            {"type": "array", "items": odd},
            {"type": "object", "additionalProperties": odd},
            {"type": "object", "additionalProperties": true},
        ]),
        json!([
            {"type": "array", "items": {"type": "string", "maxLength": "1"}},
            {"type": "object", "additionalProperties": "x"},
        ]),
    );
}

#[test]
fn an_unknown_kind_is_refused_with_what_to_use() {
    for (api_version, kind, advice) in [
        ("policy/v1beta1", "PodDisruptionBudget", "Use `policy/v1`."),
        ("extensions/v1beta1", "Ingress", "Use `networking.k8s.io/v1`."),
        ("autoscaling/v2beta2", "HorizontalPodAutoscaler", "Use `autoscaling/v2`."),
        ("core/v1", "ConfigMap", "Use `v1`."),
        ("apps", "Deployment", "Use `apps/v1`."),
        ("apps/v1", "deployment", "`Deployment`, in `apps/v1`."),
        ("v1", "Servcie", "`Service`, in `v1`."),
        ("policy/v1beta1", "PodSecurityPolicy", "removed in 1.25"),
        ("certificates.k8s.io/v1beta1", "ClusterTrustBundle", "off by default"),
    ] {
        let local = object(api_version, kind, "a", json!({}));
        assert_eq!(refusal(&local)["reason"], "UnknownKind");
        assert!(message(&local).contains(advice), "{}", message(&local));
    }
}

#[test]
fn of_another_groups_kind_only_the_metadata_is_read() {
    for (api_version, kind) in
        [("gateway.networking.k8s.io/v1", "Gateway"), ("serving.knative.dev/v1", "Service")]
    {
        let local = object(api_version, kind, "a", json!({"spec": {"bogus": 1}}));
        assert_eq!(reasons(&local, "client-side"), NONE);
        let labelled = with(local, json!({"metadata": {"labels": {"a": 1}}}));
        assert_eq!(refusal(&labelled)["path"], "metadata.labels.a");
    }
}

#[test]
fn an_unreadable_secret_value_is_not_quoted() {
    for (field, value) in [("data", json!("hunter-2!")), ("stringData", json!(20_240_607))] {
        let local = object("v1", "Secret", "db", json!({field: {"password": value}}));
        let refusal = refusal(&local).to_string();
        assert!(!refusal.contains("hunter") && !refusal.contains("20240607"), "{refusal}");
    }
}

#[test]
fn what_sops_encrypted_is_not_read() {
    let encrypted = json!({"data": {"a": "ENC[AES256_GCM,data:x]"}, "sops": {"mac": "x"}});
    assert_eq!(reasons(&object("v1", "Secret", "db", encrypted), "client-side"), NONE);
}

#[test]
fn a_value_where_a_list_or_map_belongs_is_not_quoted() {
    let local = deployment_with(json!({"args": "--password hunter2"}));
    assert_eq!(message(&local), "`args` is a string, but must be a list.");
}

#[test]
fn a_hint_names_only_a_field_that_is_like_the_wrong_one() {
    let spec = json!({"spec": {"backend": {}, "rules": [{}]}});
    let ingress = object("networking.k8s.io/v1", "Ingress", "web", spec);
    assert!(message(&ingress).contains("The nearest is `defaultBackend`"));
    let binary = with(secret("a"), json!({"binaryData": {}}));
    assert!(message(&binary).contains("`data`"));
    assert_eq!(message(&with(secret("a"), json!({"spec": {}}))), "`spec` is not a known field.");
}
