//! Admission policies and webhooks: where the context comes from, and what is not certain.

use serde_json::{Value, json};

use super::outcome;
use crate::support::engine::post;
use crate::support::objects::*;
use crate::support::planted::is_leaked_in;

fn plan(running: Value, desired: Value, options: Value) -> String {
    outcome(&post("/v1/plan", change(running, desired, options)).ok())
}

fn merge(local: Value, context: Value) -> Value {
    post("/v1/merge", json!({"local": local, "context": context})).ok()
}

fn mode(mode: &str) -> Value {
    config_map("app", json!({"mode": mode}))
}

fn only_safe(binding: Value) -> [Value; 2] {
    bound_policy("configmaps", demanding("object.data.mode == 'safe'"), binding)
}

#[test]
fn a_denial_names_its_policy_and_carries_its_message() {
    let message = "The policy `house` denies this: ask the platform team";
    let expected = json!([{"reason": "PolicyDenied", "policy": "house", "message": message}]);
    assert_eq!(merge(mode("fast"), json!(only_safe(json!({}))))["refusals"], expected);
}

#[test]
fn a_plan_takes_policies_from_every_side_and_desired_wins() {
    let (strict, lax) = (only_safe(json!({})), only_safe(json!({"validationActions": ["Warn"]})));
    assert_eq!(plan(mode("safe"), json!([mode("fast"), strict]), json!({})), "PolicyDenied");
    assert_eq!(plan(mode("safe"), mode("fast"), json!({"context": strict})), "PolicyDenied");
    let live = json!({"live": {"manifests": [mode("safe"), strict]}});
    assert_eq!(plan(mode("safe"), mode("fast"), live.clone()), "PolicyDenied");
    assert_eq!(
        plan(json!([mode("safe"), strict]), json!([mode("fast"), lax]), live),
        "PolicyWarning"
    );
}

#[test]
fn a_policy_of_one_target_is_not_anothers() {
    let files =
        json!({"eu/all.yaml": [mode("fast"), only_safe(json!({}))], "us/all.yaml": mode("fast")});
    let answer =
        post("/v1/validate", json!({"desired": {"files": files}, "targetsFrom": "*"})).ok();
    assert_eq!(crate::support::each(&answer["refusals"], "target"), ["eu"]);
}

#[test]
fn a_policy_that_the_manifests_drop_may_or_may_not_be_gone_in_time() {
    let running = json!([mode("safe"), only_safe(json!({}))]);
    assert_eq!(plan(running.clone(), mode("fast"), json!({})), "");
    assert_eq!(
        plan(running.clone(), mode("fast"), json!({"live": {"manifests": running}})),
        "NotChecked"
    );
}

#[test]
fn a_new_policy_is_held_against_what_does_not_change() {
    let both = json!([mode("fast"), only_safe(json!({}))]);
    assert_eq!(plan(mode("fast"), both.clone(), json!({})), "NotChecked");
    assert_eq!(plan(both.clone(), both, json!({})), "");
}

#[test]
fn a_policy_can_deny_a_deletion() {
    let mut context = bound_policy("*", demanding("oldObject.metadata.name != 'app'"), json!({}));
    context[0]["spec"]["matchConstraints"]["resourceRules"][0]["operations"] = json!(["DELETE"]);
    let options = json!({"context": context, "allowEmpty": true});
    assert_eq!(plan(mode("safe"), json!([]), options.clone()), "PolicyDenied");
    assert_eq!(plan(mode("safe"), mode("fast"), options.clone()), "");
    assert_eq!(plan(mode("safe"), json!([]), with(options, json!({"prune": false}))), "");
}

#[test]
fn a_namespace_that_the_context_lacks_is_known_only_by_its_name() {
    let under = |local, labels| {
        let binding = json!({"matchResources": {"namespaceSelector": {"matchLabels": labels}}});
        outcome(&merge(local, json!(only_safe(binding))))
    };
    assert_eq!(under(mode("fast"), json!({"env": "prod"})), "NotChecked");
    assert_eq!(under(mode("safe"), json!({"env": "prod"})), "");
    assert_eq!(
        under(mode("fast"), json!({"kubernetes.io/metadata.name": "default"})),
        "PolicyDenied"
    );
    assert_eq!(
        under(mode("fast"), json!({"kubernetes.io/metadata.name": "shop", "env": "prod"})),
        ""
    );
}

#[test]
fn missing_params_refuse_only_if_the_binding_comes_from_the_cluster() {
    let policy =
        with(demanding("true"), json!({"paramKind": {"apiVersion": "v1", "kind": "ConfigMap"}}));
    let binding = json!({"paramRef": {"name": "caps", "parameterNotFoundAction": "Deny"}});
    let bound = bound_policy("configmaps", policy, binding);
    assert_eq!(plan(mode("safe"), mode("fast"), json!({"context": bound})), "PolicyDenied");
    assert_eq!(
        plan(json!([mode("safe"), bound]), json!([mode("fast"), bound]), json!({})),
        "NotChecked"
    );
}

#[test]
fn no_message_is_made_from_a_secret_as_the_object_or_the_params() {
    let quoting = |variable: &str| {
        let computed = format!("'it is ' + {variable}.data.password");
        json!({"validations": [{"expression": "false", "message": "fixed", "messageExpression": computed}]})
    };
    let of_params =
        with(quoting("params"), json!({"paramKind": {"apiVersion": "v1", "kind": "Secret"}}));
    let binding = json!({"paramRef": {"name": "db", "parameterNotFoundAction": "Deny"}});
    for answer in [
        merge(secret("hazelnuts-1"), json!(bound_policy("*", quoting("object"), json!({})))),
        merge(mode("fast"), json!([secret("hazelnuts-1"), bound_policy("*", of_params, binding)])),
    ] {
        assert_eq!(answer["refusals"][0]["message"], "The policy `house` denies this: fixed");
    }
}

#[test]
fn a_policy_for_pods_is_a_doubt_about_a_workload_and_hides_what_that_hides() {
    let validation = json!({"expression": "false", "message": "fixed", "messageExpression": "object.spec.containers[0].image"});
    let context = bound_policy("pods", json!({"validations": [validation]}), json!({}));
    let request = json!({"desired": {"manifests": deployment("hazelnuts-1")}, "context": context});
    let shown = post("/v1/validate", &request);
    assert_eq!((outcome(&shown.json), is_leaked_in(&shown.text)), ("NotChecked".into(), true));
    let redact = json!({"redact": [{"paths": ["spec.template.spec.containers[*].image"]}]});
    let hidden = post("/v1/validate", with(request, redact));
    assert_eq!((outcome(&hidden.json), is_leaked_in(&hidden.text)), ("NotChecked".into(), false));
}

#[test]
fn a_webhook_that_matches_is_not_checked() {
    let under = |more: Value| {
        let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["*"], "resources": ["configmaps"]});
        let webhooks = json!({"webhooks": [with(json!({"name": "check.example.com", "rules": [rule]}), more)]});
        let configuration = object(
            "admissionregistration.k8s.io/v1",
            "ValidatingWebhookConfiguration",
            "a",
            webhooks,
        );
        outcome(&merge(mode("fast"), configuration))
    };
    assert_eq!(under(json!({})), "NotChecked");
    assert_eq!(under(json!({"objectSelector": {"matchLabels": {"a": "b"}}})), "");
    assert_eq!(
        under(json!({"matchConditions": [{"expression": "object.data.mode == 'safe'"}]})),
        ""
    );
}

#[test]
fn a_deployers_variable_may_yet_meet_a_policy() {
    let options = json!({"context": only_safe(json!({})), "deployer": "flux"});
    assert_eq!(plan(mode("safe"), mode("${MODE}"), options), "NotChecked");
}

#[test]
fn a_fault_in_the_context_names_its_place() {
    let answer = post(
        "/v1/merge",
        json!({"local": mode("a"), "context": [mode("b"), {"kind": "Namespace"}]}),
    );
    assert_eq!((answer.status, &answer.json["errors"][0]["pointer"]), (422, &json!("/context/1")));
}
