//! Ignore rules and redaction.

use serde_json::json;

use super::{MODES, merge, pod, request, told};
use crate::support::each;
use crate::support::engine::post;
use crate::support::objects::*;

#[test]
fn an_ignored_path_keeps_its_remote_value_in_every_mode() {
    let sides = [(2, "web:1"), (3, "web:2"), (9, "web:1")]
        .map(|(replicas, image)| scaled(deployment(image), replicas));
    for mode in MODES {
        let answer = merge(
            sides.clone(),
            json!({"mode": mode, "ignore": [{"kind": "Deployment", "paths": ["spec.replicas"]}]}),
        );
        assert_eq!(answer["merged"]["spec"]["replicas"], 9, "{mode}");
        assert_eq!(told(&answer["changes"], "op"), ["replace image"], "{mode}");
        assert!(!each(&answer["conflicts"], "path").contains(&"spec.replicas".into()), "{mode}");
        let whole = merge(
            sides.clone(),
            json!({"mode": mode, "ignore": [{"name": "web"}], "failOnConflict": true}),
        );
        assert_eq!(whole["merged"], sides[2], "{mode}");
    }
    let created =
        post("/v1/merge", json!({"local": sides[1], "ignore": [{"paths": ["spec.replicas"]}]}))
            .ok();
    assert_eq!(created["merged"]["spec"]["replicas"], 3);
}

#[test]
fn an_ignored_item_stays_in_its_place_or_stays_away() {
    let sides = ["a=1 b=1 c=1", "a=2 c=1 d=1", "a=1 b=7 c=1"]
        .map(|pairs| deployment_with(json!({"env": env(pairs)})));
    let paths = ["b", "d"].map(|name| format!("spec.template.spec.containers[*].env[name={name}]"));
    let answer = merge(sides, json!({"ignore": [{"paths": paths}], "failOnConflict": true}));
    assert_eq!(pod(&answer)["containers"][0]["env"], env("a=2 b=7 c=1"));
}

#[test]
fn ignoring_a_manager_covers_its_fields_and_no_others() {
    let container = json!({"k:{\"name\":\"app\"}": {".": {}, "f:resources": {}}});
    let fields = json!({"f:spec": {"f:replicas": {}, "f:template": {"f:spec": {"f:containers": container}}}});
    let remote =
        owned_by(scaled(deployment_with(json!({"resources": {}})), 9), &[("autoscaler", fields)]);
    let local = scaled(
        deployment_with(json!({"image": "web:2", "resources": {"limits": {"cpu": "1"}}})),
        2,
    );
    for mode in MODES {
        let options =
            json!({"mode": mode, "ignore": [{"managers": ["autoscaler"]}], "failOnConflict": true});
        let answer =
            merge([scaled(deployment("web:1"), 2), local.clone(), remote.clone()], options);
        assert_eq!(each(&answer["changes"], "after"), ["web:2", "1"], "{mode}");
    }
}

#[test]
fn rules_that_say_or_find_nothing_are_pointed_out() {
    let sides = || [(); 3].map(|()| deployment("web:1"));
    for rules in [
        json!({"ignore": [{}]}),
        json!({"ignore": [{"paths": []}]}),
        json!({"redact": [{"paths": []}]}),
    ] {
        post("/v1/merge", request(sides(), rules)).refused(422, "InvalidRule");
    }
    let answer = merge(
        sides(),
        json!({"ignore": [{"kind": "Job"}, {"managers": ["a"]}], "redact": [{"paths": ["spec.tokn"]}]}),
    );
    assert_eq!(
        each(&answer["warnings"], "code"),
        ["NoManagedFields", "UnusedIgnore", "UnusedRedact"]
    );
}

#[test]
fn secret_values_are_in_merged_and_nowhere_else() {
    let sides = ["walnut-1", "walnut-2", "walnut-3"]
        .map(|value| with(secret(value), json!({"metadata": {"annotations": {"copy": value}}})));
    for mode in MODES {
        let mut answer = merge(sides.clone(), json!({"mode": mode}));
        assert_eq!(answer["merged"].take()["data"]["password"], "d2FsbnV0LTI=");
        assert_eq!(
            answer["changes"][0],
            json!({"path": "data.password", "op": "replace", "before": "(redacted)", "after": "(redacted)"})
        );
        let refusal = post(
            "/v1/merge",
            request(sides.clone(), json!({"mode": mode, "failOnConflict": true})),
        );
        for text in [&answer.to_string(), refusal.refused(409, "MergeConflict"), &refusal.text] {
            assert!(!text.contains("walnut") && !text.contains("d2FsbnV0"), "{text}");
        }
    }
}

#[test]
fn a_redacted_value_is_hidden_inside_larger_ones_and_in_paths() {
    for (sides, path, changes) in [
        (["a=walnut b=1", "b=1 a=walnut"], "env[name=a].value", ["replace env"]),
        (["b=1", "b=1 walnut=1"], "env[*].name", ["add env[1]"]),
    ] {
        let [old, new] = sides.map(|pairs| deployment_with(json!({"env": env(pairs)})));
        let answer = merge(
            [old.clone(), new, old],
            json!({"redact": [{"paths": [format!("spec.template.spec.containers[0].{path}")]}]}),
        );
        assert_eq!(told(&answer["changes"], "op"), changes);
        assert!(!answer["changes"].to_string().contains("walnut"), "{answer}");
    }
}

#[test]
fn a_redacted_value_is_hidden_wherever_else_it_stands() {
    let side = |(pairs, account)| {
        with(
            deployment_with(json!({"env": env(pairs)})),
            json!({"spec": {"template": {"spec": {"serviceAccountName": account}}}}),
        )
    };
    let sides =
        [("a=walnut-1", "walnut-4"), ("a=walnut-2", "walnut-5"), ("x=1 a=walnut-3", "walnut-4")]
            .map(side);
    let paths = ["containers[0].env[0].value", "serviceAccountName", "misspelt"]
        .map(|path| format!("spec.template.spec.{path}"));
    let mut answer = merge(sides, json!({"redact": [{"paths": paths}]}));
    answer["merged"].take();
    assert!(!answer.to_string().contains("walnut"), "{answer}");
    assert_eq!(told(&answer["warnings"], "code"), ["UnusedRedact misspelt"]);
}

#[test]
fn a_secrets_key_can_be_ignored_as_it_was_written() {
    let answer =
        merge(["a", "b", "a"].map(secret), json!({"ignore": [{"paths": ["stringData.password"]}]}));
    assert_eq!(answer["changed"], false);
}
