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
fn a_policy_that_the_plan_deletes_may_or_may_not_be_gone_in_time() {
    let running = json!([mode("safe"), only_safe(json!({}))]);
    assert_eq!(plan(running.clone(), mode("fast"), json!({})), "NotChecked");
    assert_eq!(
        plan(running.clone(), mode("fast"), json!({"live": {"manifests": running}})),
        "NotChecked"
    );
    assert_eq!(plan(running, mode("fast"), json!({"prune": false})), "PolicyDenied");
}

#[test]
fn a_policy_counts_as_the_deployer_leaves_it() {
    let (strict, lax) = (only_safe(json!({})), only_safe(json!({"validationActions": ["Audit"]})));
    let ignoring = json!({"ignore": [{"kind": "ValidatingAdmissionPolicyBinding"}]});
    assert_eq!(
        plan(json!([mode("safe"), strict]), json!([mode("fast"), lax]), ignoring),
        "PolicyDenied"
    );
    let skip = json!({"metadata": {"annotations": {"argocd.argoproj.io/hook": "Skip"}}});
    let skipped = strict.map(|object| with(object, skip.clone()));
    assert_eq!(
        plan(
            json!([mode("safe"), skipped]),
            json!([mode("fast"), skipped]),
            json!({"deployer": "argocd"})
        ),
        ""
    );
}

#[test]
fn an_edit_that_stores_nothing_is_still_admitted() {
    let edited = with(mode("fast"), json!({"binaryData": {}}));
    let under = |deployer| {
        plan(mode("fast"), json!([edited, only_safe(json!({}))]), json!({"deployer": deployer}))
    };
    assert_eq!((under("kubectl"), under("helm")), ("PolicyDenied".into(), "NotChecked".into()));
}

/// For ConfigMaps named `app`, with the params `caps`.
fn capped() -> [Value; 2] {
    let policy = with(
        demanding("object.data.mode == params.data.mode"),
        json!({"paramKind": {"apiVersion": "v1", "kind": "ConfigMap"}}),
    );
    let mut bound = bound_policy(
        "configmaps",
        policy,
        json!({"paramRef": {"name": "caps", "parameterNotFoundAction": "Deny"}}),
    );
    bound[0]["spec"]["matchConstraints"]["resourceRules"][0]["resourceNames"] = json!(["app"]);
    bound
}

#[test]
fn params_are_what_the_plan_leaves_of_them() {
    let (caps, own) = (
        config_map("caps", json!({"mode": "fast", "a": "1"})),
        config_map("caps", json!({"a": "1"})),
    );
    let live = json!({"live": {"manifests": [mode("safe"), caps, capped()]}});
    assert_eq!(plan(json!([mode("safe"), own]), json!([mode("fast"), own]), live.clone()), "");
    assert_eq!(plan(json!([mode("safe"), own]), mode("fast"), live), "NotChecked");
    let variable = config_map("caps", json!({"mode": "${MODE}"}));
    let options = json!({"context": capped(), "deployer": "flux"});
    assert_eq!(
        plan(json!([mode("safe"), variable]), json!([mode("fast"), variable]), options),
        "NotChecked"
    );
}

#[test]
fn a_label_that_the_deployer_adds_may_meet_a_policy() {
    let under = |label: &str| {
        let context = bound_policy(
            "*",
            demanding(&format!("'{label}' in object.metadata.?labels.orValue({{}})")),
            json!({}),
        );
        plan(mode("safe"), mode("fast"), json!({"context": context, "deployer": "helm"}))
    };
    assert_eq!(
        (under("app.kubernetes.io/managed-by"), under("team")),
        ("NotChecked".into(), "PolicyDenied".into())
    );
}

#[test]
fn a_binding_without_its_policy_warns_once() {
    let [_, binding] = only_safe(json!({}));
    assert_eq!(
        plan(mode("safe"), json!([mode("fast"), deployment("web:1"), binding]), json!({})),
        "NotChecked"
    );
}

#[test]
fn a_policy_sees_what_the_server_adds_and_no_more() {
    let verdict = |local: &Value, expression, others: Value| {
        outcome(&merge(
            local.clone(),
            json!([bound_policy("*", demanding(expression), json!({})), others]),
        ))
    };
    let pod = json!({"restartPolicy": "Never", "containers": [{"name": "a", "image": "a"}]});
    let job = object("batch/v1", "Job", "once", json!({"spec": {"template": {"spec": pod}}}));
    assert_eq!(verdict(&job, "has(object.metadata.labels)", json!([])), "PolicyDenied");

    let class = object("storage.k8s.io/v1", "StorageClass", "fast", json!({"provisioner": "a"}));
    let mark = json!({"metadata": {"annotations": {"storageclass.kubernetes.io/is-default-class": "true"}}});
    let has_class = |others| verdict(&claim(), "has(object.spec.storageClassName)", others);
    assert_eq!(
        [json!([]), class.clone(), with(class, mark)].map(has_class),
        ["NotChecked", "PolicyDenied", ""]
    );
}

#[test]
fn a_redacted_policy_or_limit_is_not_quoted() {
    let policy = bound_policy(
        "*",
        json!({"validations": [{"expression": "object.kind == 'hazelnuts-1'"}]}),
        json!({}),
    );
    let limit = json!({"type": "PersistentVolumeClaim", "max": {"storage": "777Mi"}});
    let context =
        json!([policy, object("v1", "LimitRange", "a", json!({"spec": {"limits": [limit]}}))]);
    let redact = json!([{"kind": "ValidatingAdmissionPolicy", "paths": ["spec"]}, {"kind": "LimitRange", "paths": ["spec"]}]);
    let answer = post("/v1/merge", json!({"local": claim(), "context": context, "redact": redact}));
    assert_eq!(outcome(&answer.json), "PolicyDenied OutOfLimitRange");
    assert!(!is_leaked_in(&answer.text) && !answer.text.contains("777"), "{}", answer.text);
}

#[test]
fn two_versions_of_an_object_in_the_context_are_an_error() {
    let context = [namespace("shop", json!({})), namespace("shop", json!({"a": "b"}))];
    post("/v1/merge", json!({"local": mode("a"), "context": context}))
        .refused(422, "DuplicateResource");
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

#[test]
fn a_policy_may_select_by_a_label_that_the_deployer_adds() {
    let selector = json!({"matchLabels": {"app.kubernetes.io/managed-by": "Helm"}});
    let context = only_safe(json!({"matchResources": {"objectSelector": selector}}));
    assert_eq!(
        plan(mode("safe"), mode("fast"), json!({"context": context, "deployer": "helm"})),
        "NotChecked"
    );
}

#[test]
fn a_policy_with_a_variable_refuses_nothing_for_certain() {
    let bound = bound_policy("configmaps", demanding("object.data.mode == '${MODE}'"), json!({}));
    assert_eq!(
        plan(
            json!([mode("safe"), bound]),
            json!([mode("fast"), bound]),
            json!({"deployer": "flux"})
        ),
        "NotChecked"
    );
}

#[test]
fn no_message_is_made_from_a_redacted_default() {
    let validation = json!({"expression": "false", "message": "fixed", "messageExpression": "object.spec.containers[0].resources.limits.memory"});
    let limits =
        json!({"spec": {"limits": [{"type": "Container", "default": {"memory": "777Mi"}}]}});
    let context = json!([
        bound_policy("pods", json!({"validations": [validation]}), json!({})),
        object("v1", "LimitRange", "a", limits)
    ]);
    let request = json!({"desired": {"manifests": deployment("web:1")}, "context": context});
    assert!(post("/v1/validate", &request).text.contains("777Mi"));
    let hidden = post(
        "/v1/validate",
        with(request, json!({"redact": [{"kind": "LimitRange", "paths": ["spec"]}]})),
    )
    .text;
    assert!(hidden.contains(": fixed") && !hidden.contains("777"), "{hidden}");
}
