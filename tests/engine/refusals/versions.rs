//! What differs between versions of Kubernetes: kinds, fields, gates and immutable fields.

use serde_json::{Value, json};

use crate::support::each;
use crate::support::engine::post;
use crate::support::objects::*;

fn apply(version: &str, local: &Value, remote: &Value) -> Value {
    let request = json!({
        "kubernetesVersion": version,
        "serverDefaults": true,
        "local": local,
        "recorded": remote,
        "remote": remote,
    });
    post("/v1/merge", request).ok()
}

fn create(version: &str, local: &Value) -> Value {
    apply(version, local, &Value::Null)
}

/// The reasons of the refusals, and then the codes of the warnings.
fn codes(answer: &Value) -> String {
    [each(&answer["refusals"], "reason"), each(&answer["warnings"], "code")].concat().join(" ")
}

fn pod(answer: &Value) -> &Value {
    &answer["merged"]["spec"]["template"]["spec"]
}

fn with_pod(more: Value) -> Value {
    with(deployment("web:1"), json!({"spec": {"template": {"spec": more}}}))
}

fn job_spec(more: Value) -> Value {
    let pod = json!({"restartPolicy": "Never", "containers": [{"name": "a", "image": "a:1"}]});
    json!({"spec": with(json!({"template": {"spec": pod}}), more)})
}

#[test]
fn a_field_of_another_version_says_which() {
    let claim = |claim: Value| with_pod(json!({"resourceClaims": [claim]}));
    let new = claim(json!({"name": "gpu", "resourceClaimName": "a"}));
    let old = claim(json!({"name": "gpu", "source": {"resourceClaimName": "a"}}));
    assert_eq!(
        each(&create("1.29", &new)["refusals"], "message"),
        ["`resourceClaimName` is not a field in Kubernetes 1.29. It needs 1.31 or later."]
    );
    assert_eq!(
        each(&create("1.33", &old)["refusals"], "message"),
        ["`source` is not a field in Kubernetes 1.33. It was removed after 1.30."]
    );
    assert_eq!(codes(&create("1.34", &new)), "");
}

#[test]
fn a_kind_is_first_deprecated_and_then_unknown() {
    let spec = json!({"spec": {"priorityLevelConfiguration": {"name": "a"}}});
    let beta = object("flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema", "a", spec);
    let served = create("1.31", &beta);
    assert_eq!(codes(&served), "ServerWarning");
    assert!(each(&served["warnings"], "message")[0].contains("Kubernetes 1.32 removes it"));
    assert_eq!(each(&create("1.32", &beta)["refusals"], "reason"), ["UnknownKind"]);

    let endpoints = object("v1", "Endpoints", "a", json!({}));
    assert_eq!(codes(&create("1.32", &endpoints)), "");
    assert_eq!(codes(&create("1.33", &endpoints)), "ServerWarning");
}

#[test]
fn a_kind_of_a_later_version_says_which() {
    let range = json!({"spec": {"cidrs": ["198.51.100.0/24"]}});
    let answer = create("1.29", &object("networking.k8s.io/v1", "ServiceCIDR", "a", range));
    assert!(each(&answer["refusals"], "message")[0].ends_with("It needs 1.33 or later."));
}

#[test]
fn without_a_table_unknown_fields_and_kinds_are_only_warnings() {
    let field = with_pod(json!({"novelty": true}));
    let kind = object("apps/v2", "Deployment", "web", json!({}));
    for (local, path) in [(field, "spec.template.spec.novelty"), (kind, "apiVersion")] {
        let answer = create("1.40", &local);
        assert_eq!(answer["refusals"], json!([]));
        let is_about_it = |it: &Value| it["code"] == "UnknownKubernetes" && it["path"] == path;
        assert!(answer["warnings"].as_array().unwrap().iter().any(is_about_it), "{answer}");
    }
    let mistyped = create("1.40", &with_pod(json!({"hostPID": "yes"})));
    assert_eq!(each(&mistyped["refusals"], "reason"), ["WrongType"]);
}

#[test]
fn a_gated_field_is_a_change_that_the_server_drops() {
    let (local, remote) = (with_pod(json!({"hostUsers": false})), deployment("web:1"));
    let gated = apply("1.32", &local, &remote);
    assert_eq!(each(&gated["changes"], "path"), ["spec.template.spec.hostUsers"]);
    assert_eq!(each(&gated["warnings"], "path"), ["spec.template.spec.hostUsers"]);
    assert_eq!(codes(&gated), "GatedField");
    assert_eq!(pod(&gated).get("hostUsers"), None);

    let open = apply("1.33", &local, &remote);
    assert_eq!(codes(&open), "");
    assert_eq!(pod(&open)["hostUsers"], false);
}

#[test]
fn rules_see_what_a_gate_leaves_unless_the_old_object_uses_it() {
    let sleep = |seconds: u32| {
        deployment_with(json!({"lifecycle": {"preStop": {"sleep": {"seconds": seconds}}}}))
    };
    assert_eq!(codes(&create("1.29", &sleep(5))), "Required GatedField");
    assert_eq!(codes(&create("1.30", &sleep(5))), "");
    assert_eq!(codes(&apply("1.29", &sleep(6), &sleep(5))), "GatedField");
    assert_eq!(codes(&apply("1.29", &scaled(sleep(5), 2), &sleep(5))), "");
}

#[test]
fn some_gates_drop_more_or_less_than_their_field() {
    let unmasked = deployment_with(json!({"securityContext": {"procMount": "Unmasked"}}));
    let reset = create("1.31", &unmasked);
    assert_eq!(pod(&reset)["containers"][0]["securityContext"]["procMount"], "Default");

    let mounted = with(
        deployment_with(json!({"volumeMounts": [{"name": "model", "mountPath": "/model"}]})),
        json!({"spec": {"template": {"spec": {"volumes": [{"name": "model", "image": {"reference": "a"}}]}}}}),
    );
    let unmounted = create("1.34", &mounted);
    assert_eq!(codes(&unmounted), "GatedField");
    assert_eq!(pod(&unmounted).get("volumes"), None);
    assert_eq!(pod(&unmounted)["containers"][0].get("volumeMounts"), None);

    let always = json!([{"name": "proxy", "image": "proxy:1", "restartPolicy": "Always"}]);
    assert_eq!(codes(&create("1.34", &with_pod(json!({"initContainers": always})))), "");
    assert_eq!(
        codes(&create("1.34", &deployment_with(json!({"restartPolicy": "Always"})))),
        "GatedField"
    );
}

#[test]
fn a_gate_may_act_in_one_kind_and_not_in_another() {
    let managed = job_spec(json!({"managedBy": "example.com/a"}));
    let cron = json!({"spec": {"schedule": "0 0 * * *", "jobTemplate": managed}});
    assert_eq!(codes(&create("1.31", &object("batch/v1", "Job", "a", managed))), "GatedField");
    assert_eq!(codes(&create("1.31", &object("batch/v1", "CronJob", "a", cron))), "");
}

#[test]
fn a_dropped_field_is_not_refused_as_immutable() {
    let job = |more| object("batch/v1", "Job", "a", job_spec(more));
    let (local, remote) = (job(json!({"managedBy": "example.com/a"})), job(json!({})));
    assert_eq!(codes(&apply("1.31", &local, &remote)), "GatedField");
    assert_eq!(codes(&apply("1.32", &local, &remote)), "Immutable");
}

#[test]
fn a_field_may_be_immutable_only_in_older_versions() {
    let [local, remote] = [1, 2].map(|limit| {
        let more = json!({"kind": "StatefulSet", "spec": {"revisionHistoryLimit": limit}});
        with(deployment("web:1"), more)
    });
    assert_eq!(codes(&apply("1.32", &local, &remote)), "Immutable");
    assert_eq!(codes(&apply("1.33", &local, &remote)), "");
}

#[test]
fn a_jobs_condition_pattern_gets_its_status_in_every_version() {
    let rules = json!([{"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget"}]}]);
    let job =
        object("batch/v1", "Job", "a", job_spec(json!({"podFailurePolicy": {"rules": rules}})));
    for version in ["1.29", "1.34"] {
        let rule = &create(version, &job)["merged"]["spec"]["podFailurePolicy"]["rules"][0];
        assert_eq!(rule["onPodConditions"][0]["status"], "True");
    }
}
