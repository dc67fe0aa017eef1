//! Where a refusal depends on the deployer, and what is said when that leaves it in doubt.

use serde_json::{Value, json};

use crate::support::each;
use crate::support::engine::post;
use crate::support::objects::*;

/// The reasons of the first object's refusals, and then a `?` for each `NotChecked`.
fn verdict(running: Value, desired: Value, options: Value) -> String {
    let plan = post("/v1/plan", change(running, desired, options)).ok();
    let reasons = each(&plan["targets"][0]["resources"][0]["refusals"], "reason");
    let doubts = each(&plan["warnings"], "code").iter().filter(|it| *it == "NotChecked").count();
    reasons.join(" ") + &"?".repeat(doubts)
}

fn replaced(object: Value) -> Value {
    let mark = json!({"argocd.argoproj.io/sync-options": "Replace=true"});
    with(object, json!({"metadata": {"annotations": mark}}))
}

#[test]
fn replacing_an_object_whole_drops_what_the_cluster_added() {
    let argo_with = |live: Value| json!({"deployer": "argocd", "live": {"manifests": live}});
    let running = replaced(claim());
    let bound = with(running.clone(), json!({"spec": {"volumeName": "pv-1"}}));
    let labelled = with(running.clone(), json!({"metadata": {"labels": {"team": "shop"}}}));
    assert_eq!(verdict(running, labelled, argo_with(bound)), "Immutable");

    let probed = |image: &str, probe: &str| {
        replaced(deployment_with(json!({"image": image, "livenessProbe": {probe: {"port": 80}}})))
    };
    let edited = argo_with(probed("web:1", "tcpSocket"));
    assert_eq!(verdict(probed("web:1", "httpGet"), probed("web:2", "httpGet"), edited), "");
}

#[test]
fn a_fault_in_an_ignored_field_is_a_warning() {
    let ignore = json!({"ignore": [{"paths": ["spec.replicas"]}]});
    let worded = with(deployment("web:1"), json!({"spec": {"replicas": "three"}}));
    assert_eq!(verdict(scaled(deployment("web:1"), 2), worded, ignore), "?");
}

#[test]
fn an_edit_that_stores_nothing_can_still_be_refused() {
    let settings = config_map("settings", json!({"a": "1"}));
    let with_uid = |uid: &str| with(settings.clone(), json!({"metadata": {"uid": uid}}));
    let live = json!({"live": {"manifests": with_uid("1")}});
    assert_eq!(verdict(settings.clone(), with_uid("2"), live), "Invalid");
}

#[test]
fn an_untouched_manifest_whose_api_is_gone_is_a_warning() {
    let budget = object("policy/v1beta1", "PodDisruptionBudget", "web", json!({}));
    assert_eq!(verdict(budget.clone(), budget, json!({})), "?");
}

#[test]
fn with_no_deployer_an_object_too_large_for_kubectl_is_a_warning() {
    let large = config_map("settings", json!({"a": "a".repeat(300_000)}));
    for (options, expected) in [
        (json!({}), "?"),
        (json!({"deployer": "kubectl"}), "Invalid"),
        (json!({"deployer": "helm"}), ""),
    ] {
        assert_eq!(verdict(json!([]), large.clone(), options), expected);
    }
}

#[test]
fn sops_spares_only_its_record_and_its_ciphertext() {
    let encrypted = |more: Value| {
        with(secret("ENC[AES256_GCM,data:x]"), with(json!({"sops": {"mac": "x"}}), more))
    };
    for (more, expected) in [
        (json!({}), ""),
        (json!({"typ": "Opaque"}), "UnknownField"),
        (json!({"immutable": "yes"}), "WrongType"),
        (json!({"stringData": {"a b": "ENC[AES256_GCM,data:x]"}}), "Invalid"),
    ] {
        assert_eq!(verdict(json!([]), encrypted(more), json!({})), expected);
    }
}

#[test]
fn a_variable_leaves_in_doubt_only_what_it_can_mend() {
    let spec =
        json!({"type": "${TYPE}", "externalTrafficPolicy": "Local", "ports": [{"port": 80}]});
    let keyed = json!({"metadata": {"annotations": {"${DOMAIN}/a": "b"}}});
    let counted = json!({"spec": {"replicas": "${COUNT}"}});
    for (desired, expected) in [
        (object("v1", "Service", "web", json!({"spec": spec})), "??"),
        (with(deployment("web:1"), keyed), "?"),
        (deployment_with(json!({"env": {"A": "${HOME}"}})), "WrongType"),
        (with(deployment(""), counted), "Required?"),
    ] {
        assert_eq!(verdict(json!([]), desired, json!({"deployer": "flux"})), expected);
    }
}

#[test]
fn a_validation_names_a_manifest_that_no_target_reads() {
    let files = json!({"eu/a.yaml": claim().to_string(), "stray.yaml": "", "README.md": ""});
    let answer = post("/v1/validate", json!({"desired": {"files": files}, "paths": ["eu"]})).ok();
    assert_eq!(
        each(&answer["warnings"], "message"),
        ["stray.yaml is skipped or in no target, so it is not checked."]
    );
}
