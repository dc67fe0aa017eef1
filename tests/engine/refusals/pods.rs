//! Workloads that the server accepts, and whose Pods it refuses.

use serde_json::{Value, json};

use super::outcome;
use crate::support::each;
use crate::support::engine::{comment, post};
use crate::support::objects::*;

fn enforcing(level: &str) -> Value {
    namespace("default", json!({"pod-security.kubernetes.io/enforce": level}))
}

fn on_host(image: &str) -> Value {
    with(deployment(image), json!({"spec": {"template": {"spec": {"hostPID": true}}}}))
}

fn limit_range(name: &str, item: Value) -> Value {
    object("v1", "LimitRange", name, json!({"spec": {"limits": [item]}}))
}

fn plan(running: Value, desired: Value, options: Value) -> String {
    outcome(&post("/v1/plan", change(running, desired, options)).ok())
}

fn merge(local: Value, context: Value) -> String {
    outcome(&post("/v1/merge", json!({"local": local, "context": context})).ok())
}

#[test]
fn a_new_label_is_held_against_workloads_whether_or_not_they_change() {
    let running = json!([enforcing("privileged"), on_host("web:1")]);
    for image in ["web:1", "web:2"] {
        assert_eq!(
            plan(running.clone(), json!([enforcing("baseline"), on_host(image)]), json!({})),
            "PodsRefused"
        );
    }
    let settled = json!([enforcing("baseline"), on_host("web:1")]);
    assert_eq!(plan(settled.clone(), settled, json!({})), "");
}

#[test]
fn a_label_stays_unless_the_manifests_drop_it() {
    let (bare, context) =
        (namespace("default", json!({})), json!({"context": enforcing("baseline")}));
    let desired = json!([bare, on_host("web:2")]);
    assert_eq!(
        plan(json!([bare, on_host("web:1")]), desired.clone(), context.clone()),
        "PodsRefused"
    );
    assert_eq!(plan(json!([enforcing("baseline"), on_host("web:1")]), desired, context), "");
}

#[test]
fn it_trips_the_gate_once_and_heads_the_comment() {
    let options = json!({"context": enforcing("restricted"), "failOn": ["refusal"]});
    let request = change(deployment("web:1"), deployment("web:2"), options);
    let answer = post("/v1/plan", &request);
    answer.refused(409, "PlanRejected");
    assert_eq!(each(&answer.json["violations"], "rule"), ["refusal"]);
    assert_eq!(answer.json["plan"]["refused"], 0);
    let comment = comment(request).text;
    assert!(comment.contains("1 workload would get no Pods"), "{comment}");
}

#[test]
fn a_statefulsets_claims_are_held_to_the_limits_too() {
    let set = with(
        deployment("web:1"),
        json!({"kind": "StatefulSet", "spec": {"volumeClaimTemplates": [claim()]}}),
    );
    let most = |size| {
        limit_range("claims", json!({"type": "PersistentVolumeClaim", "max": {"storage": size}}))
    };
    assert_eq!(
        (merge(set.clone(), most("1Gi")), merge(set, most("1G"))),
        ("".into(), "PodsRefused".into())
    );
}

#[test]
fn defaults_that_disagree_leave_it_open() {
    let default =
        |name, cpu| limit_range(name, json!({"type": "Container", "default": {"cpu": cpu}}));
    let asking = deployment_with(json!({"resources": {"requests": {"cpu": "2"}}}));
    assert_eq!(merge(asking.clone(), default("a", "1")), "PodsRefused");
    assert_eq!(merge(asking, json!([default("a", "1"), default("b", "3")])), "NotChecked");
}

#[test]
fn a_level_that_there_is_not_refuses_the_namespace() {
    assert_eq!(merge(enforcing("strict"), json!([])), "PodSecurity");
}

#[test]
fn a_custom_kind_with_a_template_is_a_doubt() {
    let rollout =
        with(on_host("web:1"), json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout"}));
    assert_eq!(merge(rollout, enforcing("baseline")), "NoSchema NotChecked");
}

#[test]
fn an_unchanged_workload_is_told_only_what_is_new() {
    let labelled = with(enforcing("baseline"), json!({"metadata": {"labels": {"team": "shop"}}}));
    assert_eq!(
        plan(
            json!([enforcing("baseline"), on_host("web:1")]),
            json!([labelled, on_host("web:1")]),
            json!({})
        ),
        ""
    );

    let total = limit_range("total", json!({"type": "Pod", "max": {"cpu": "2"}}));
    let default = limit_range("default", json!({"type": "Container", "default": {"cpu": "1"}}));
    assert_eq!(
        plan(
            json!([total, default, deployment("web:1")]),
            json!([total, deployment("web:1")]),
            json!({})
        ),
        "PodsRefused"
    );
}

#[test]
fn an_unchanged_hook_still_needs_its_pods() {
    let hook = with(
        on_host("web:1"),
        json!({"metadata": {"annotations": {"helm.sh/hook": "pre-upgrade"}}}),
    );
    let (running, desired) =
        (json!([enforcing("privileged"), hook]), json!([enforcing("baseline"), hook]));
    assert_eq!(plan(running, desired, json!({"deployer": "helm"})), "PodsRefused");
}

#[test]
fn a_level_that_is_a_variable_is_not_guessed() {
    let side = |image| json!([enforcing("${LEVEL}"), on_host(image)]);
    assert_eq!(plan(side("web:1"), side("web:2"), json!({"deployer": "flux"})), "NotChecked");
}

#[test]
fn a_namespace_that_is_a_hook_or_a_variable_in_the_template_is_a_doubt() {
    let hook = with(
        enforcing("baseline"),
        json!({"metadata": {"annotations": {"helm.sh/hook": "pre-install"}}}),
    );
    let side = |image| json!([hook, on_host(image)]);
    assert_eq!(plan(side("web:1"), side("web:2"), json!({"deployer": "helm"})), "NotChecked");

    let adding = |image| {
        deployment_with(
            json!({"image": image, "securityContext": {"capabilities": {"add": ["${MORE}"]}}}),
        )
    };
    let options = json!({"deployer": "flux", "context": enforcing("baseline")});
    assert_eq!(plan(adding("web:1"), adding("web:2"), options), "NotChecked");
}

#[test]
fn undoing_a_hand_edit_of_a_limit_is_news_and_loosening_one_is_not() {
    let large = deployment_with(json!({"resources": {"limits": {"memory": "2Gi"}}}));
    let capped = |most| {
        json!([limit_range("a", json!({"type": "Container", "max": {"memory": most}})), large])
    };
    assert_eq!(
        plan(capped("1Gi"), capped("1Gi"), json!({"live": {"manifests": capped("4Gi")}})),
        "PodsRefused"
    );
    assert_eq!(plan(capped("1Gi"), capped("1500Mi"), json!({})), "");
}
