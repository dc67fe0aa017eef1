//! What the kubectl modes add to the recorded answers: their warnings and refusals.

use serde_json::json;

use super::{merge, request, told};
use crate::support::each;
use crate::support::engine::post;
use crate::support::objects::*;

#[test]
fn copying_a_fault_of_kubectl_is_a_warning() {
    let warnings = |sides, mode| told(&merge(sides, json!({"mode": mode}))["warnings"], "code");
    let repeated =
        ["a=1 a=2", "a=1", "a=1 a=2"].map(|pairs| deployment_with(json!({"env": env(pairs)})));
    assert_eq!(warnings(repeated, "client-side"), ["ApplyLosesData env"]);
    let account = [
        json!({"serviceAccountName": "a"}),
        json!({}),
        json!({"serviceAccountName": "a", "serviceAccount": "a"}),
    ];
    assert_eq!(
        warnings(account.map(deployment_of), "client-side"),
        ["ApplyLosesData serviceAccountName"]
    );

    let fewer = object("v1", "Secret", "db", json!({"stringData": {"user": "shop"}}));
    for mode in ["client-side", "server-side"] {
        let live =
            post("/v1/merge", json!({"local": secret("a"), "mode": mode, "serverDefaults": true}))
                .ok()["merged"]
                .take();
        assert_eq!(
            warnings([secret("a"), fewer.clone(), live], mode),
            ["ApplyLosesData data.password"]
        );
    }
}

#[test]
fn client_side_says_that_it_finds_no_conflicts_in_custom_kinds() {
    let sides =
        [1, 1, 2].map(|size| object("a.io/v1", "Widget", "w", json!({"spec": {"size": size}})));
    let answer = merge(sides, json!({"mode": "client-side", "failOnConflict": true}));
    assert_eq!(each(&answer["warnings"], "code"), ["NoSchema", "ConflictsNotChecked"]);
}

/// kubectl 1.34 refuses this with `--overwrite=false`.
#[test]
fn a_finalizer_that_both_removed_does_not_hide_a_deleted_key() {
    let side = |(finalizers, data)| {
        with(config_map("a", data), json!({"metadata": {"finalizers": finalizers}}))
    };
    let sides = [
        (json!(["x/a", "x/b"]), json!({"k": "1", "l": "1"})),
        (json!(["x/b"]), json!({"k": "1", "l": "1"})),
        (json!(["x/b"]), json!({"l": "1"})),
    ];
    let answer = merge(sides.map(side), json!({"mode": "client-side"}));
    assert_eq!(told(&answer["conflicts"], "reason"), ["Deleted data.k"]);
}

#[test]
fn server_side_says_when_only_a_spelling_needs_force() {
    let sides = ["0.5", "0.5", "500m"]
        .map(|cpu| deployment_with(json!({"resources": {"limits": {"cpu": cpu}}})));
    let answer = merge(sides, json!({"mode": "server-side", "failOnConflict": true}));
    assert_eq!(
        told(&answer["warnings"], "code"),
        ["NoManagedFields null", "NeedsForce resources.limits.cpu"]
    );
}

#[test]
fn server_side_refuses_what_the_server_does() {
    let repeated =
        json!({"mode": "server-side", "local": deployment_with(json!({"env": env("a=1 a=2")}))});
    assert!(post("/v1/merge", repeated).refused(422, "ApplyRefused").contains("env[0]"));
    let sides = [
        deployment("a"),
        deployment("a"),
        owned_by(deployment("a"), &[("a", json!({"spec": {}}))]),
    ];
    post("/v1/merge", request(sides, json!({"mode": "server-side"})))
        .refused(422, "InvalidManagedFields");
}

#[test]
fn a_pod_keeps_the_tolerations_that_admission_gave_it() {
    let pod = |tolerations| object("v1", "Pod", "a", json!({"spec": {"tolerations": tolerations}}));
    let own = pod(json!([{"key": "a"}]));
    let live = pod(
        json!([{"key": "a"}, {"key": "node.kubernetes.io/not-ready", "tolerationSeconds": 300}]),
    );
    for mode in super::MODES {
        let answer = merge(
            [own.clone(), own.clone(), live.clone()],
            json!({"mode": mode, "failOnConflict": true}),
        );
        assert_eq!(answer["changes"], json!([]), "{mode}");
    }
}
