//! What the API server refuses only of an object that exists.

use serde_json::{Value, json};

use super::refused_in;
use crate::support::engine::post;
use crate::support::objects::*;

/// `kept` is what the cluster has added to the manifest that was applied.
fn update(applied: &Value, kept: Value, edit: Value) -> Value {
    let remote = with(with(applied.clone(), json!({"metadata": {"uid": "1"}})), kept);
    json!({"recorded": applied, "remote": remote, "local": with(applied.clone(), edit)})
}

fn refused(applied: &Value, kept: Value, edit: Value) -> String {
    refused_in(update(applied, kept, edit))
}

#[test]
fn a_switch_to_recreate_fails_only_server_side() {
    let rolling = json!({"maxSurge": "25%", "maxUnavailable": "25%"});
    let kept = json!({"spec": {"strategy": {"type": "RollingUpdate", "rollingUpdate": rolling}}});
    let edit = json!({"spec": {"strategy": {"type": "Recreate"}}});
    let request = update(&deployment("web:1"), kept, edit);
    for (mode, expected) in [("client-side", ""), ("server-side", "rollingUpdate")] {
        assert_eq!(refused_in(with(request.clone(), json!({"mode": mode}))), expected);
    }
}

#[test]
fn a_manifest_cannot_bring_another_objects_metadata() {
    let settings = config_map("settings", json!({}));
    for (metadata, expected) in [
        (json!({"uid": "1", "resourceVersion": "7"}), ""),
        (json!({"uid": "2"}), "uid"),
        (json!({"resourceVersion": "latest"}), "resourceVersion"),
        (json!({"deletionTimestamp": "2030-01-01T00:00:00Z"}), "deletionTimestamp"),
    ] {
        assert_eq!(refused(&settings, json!({}), json!({"metadata": metadata})), expected);
    }
}

#[test]
fn a_claim_falls_back_only_to_above_its_real_size() {
    let sized = |size: &str| json!({"spec": {"resources": {"requests": {"storage": size}}}});
    let applied = with(claim(), sized("9Gi"));
    let kept = json!({"status": {"phase": "Bound", "capacity": {"storage": "1Gi"}}});
    for (version, size, expected) in
        [("1.32", "2Gi", ""), ("1.32", "1Gi", "storage"), ("1.31", "2Gi", "storage")]
    {
        let request = update(&applied, kept.clone(), sized(size));
        assert_eq!(refused_in(with(request, json!({"kubernetesVersion": version}))), expected);
    }
}

#[test]
fn a_claim_keeps_its_volume() {
    let bound = json!({"spec": {"volumeName": "pv-1"}});
    assert_eq!(refused(&claim(), bound, json!({"spec": {"volumeName": ""}})), "volumeName");
}

#[test]
fn a_claims_class_moves_from_the_annotation_but_does_not_change() {
    let key = "volume.beta.kubernetes.io/storage-class";
    let annotated = |class: &str| json!({"metadata": {"annotations": {key: class}}});
    let named = |class: &str| json!({"spec": {"storageClassName": class}});
    let running = with(claim(), annotated("fast"));
    for (desired, expected) in [
        (with(claim(), named("fast")), "update"),
        (with(claim(), named("slow")), "replace"),
        (with(claim(), annotated("slow")), "replace"),
        (claim(), "replace"),
    ] {
        let plan = post("/v1/plan", change(json!([running]), json!([desired]), json!({}))).ok();
        assert_eq!(plan["targets"][0]["resources"][0]["action"], expected, "{desired}");
    }
}

#[test]
fn a_suspended_job_may_gain_an_affinity_for_nodes_only() {
    let pod = json!({"restartPolicy": "Never", "containers": [{"name": "a", "image": "a:1"}]});
    let spec = json!({"suspend": true, "template": {"spec": pod}});
    let job = object("batch/v1", "Job", "a", json!({"spec": spec}));
    for (sort, expected) in [("nodeAffinity", ""), ("podAffinity", "affinity")] {
        let edit = json!({"spec": {"template": {"spec": {"affinity": {sort: {}}}}}});
        assert_eq!(refused(&job, json!({}), edit), expected);
    }
}

#[test]
fn a_services_addresses_keep_starting_with_its_first() {
    let spec = json!({"clusterIP": "10.96.0.5", "ports": [{"port": 80}]});
    let service = object("v1", "Service", "web", json!({"spec": spec}));
    let edit = json!({"spec": {"clusterIPs": ["10.96.0.6"]}});
    assert_eq!(refused(&service, json!({}), edit), "clusterIPs");
}
