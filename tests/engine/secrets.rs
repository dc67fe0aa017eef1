//! What is hidden stays hidden in every answer, and no more is hidden than has to be.

use proptest::prop_assert;
use serde_json::{Value, json};

use crate::support::each;
use crate::support::engine::{comment, page, post};
use crate::support::objects::*;
use crate::support::planted::{self, Planted, is_leaked_in};

#[test]
fn a_planted_value_reaches_no_answer() {
    planted::for_each(300, |Planted { versions: [running, desired, live], redact }| {
        let last_applied =
            json!({"kubectl.kubernetes.io/last-applied-configuration": running.to_string()});
        let live = with(live, json!({"metadata": {"annotations": last_applied}}));
        let rules = json!({"redact": redact});
        let mut answers = vec![
            post("/v1/strategy", change(running.clone(), desired.clone(), rules.clone())).text,
        ];
        for mode in ["three-way", "client-side", "server-side"] {
            let options = with(rules.clone(), json!({"mode": mode}));
            let alone = with(json!({"desired": {"manifests": desired}}), options.clone());
            let validation = post("/v1/validate", alone);
            prop_assert!(validation.status == 200, "{}", validation.text);
            answers.push(validation.text);
            let gated =
                json!({"live": {"manifests": live}, "failOn": ["drift", "change", "refusal"]});
            for request in [
                change(running.clone(), desired.clone(), options.clone()),
                change(json!([]), desired.clone(), options.clone()),
                change(running.clone(), desired.clone(), with(gated, options.clone())),
            ] {
                let plan = post("/v1/plan", &request);
                prop_assert!(matches!(plan.status, 200 | 409), "{}", plan.text);
                answers.extend([plan.text, comment(request.clone()).text, page(request).text]);
            }
            let mut merge =
                post("/v1/merge", with(json!({"local": desired, "remote": live}), options)).json;
            merge["merged"].take();
            answers.push(merge.to_string());
        }
        for answer in answers {
            prop_assert!(!is_leaked_in(&answer), "{answer}");
        }
        Ok(())
    });
}

fn shown(desired: Value, redact: Value) -> String {
    post("/v1/plan", change(json!([]), desired, json!({"redact": redact}))).ok().to_string()
}

#[test]
fn a_copy_is_hidden_in_the_servers_spelling_too() {
    let container = json!({"name": "a", "resources": {"limits": {"cpu": "73000m"}}});
    let pod = object("v1", "Pod", "a", json!({"spec": {"containers": [container]}}));
    assert!(
        !shown(pod, json!([{"paths": ["spec.containers[*].resources.limits"]}])).contains("73")
    );
    let service = object("v1", "Service", "a", json!({"spec": {"ports": [{"port": 7311}]}}));
    assert!(!shown(service, json!([{"paths": ["spec.ports[*].port"]}])).contains("7311"));
}

#[test]
fn what_identifies_a_secret_or_only_refers_to_one_is_shown() {
    let typed = |name: &str| with(secret("a"), json!({"type": name}));
    let answer =
        post("/v1/strategy", change(typed("Opaque"), typed("kubernetes.io/tls"), json!({}))).ok();
    assert_eq!(each(&answer["targets"][0]["reasons"], "after"), ["kubernetes.io/tls"]);
    let reference = json!({"apiVersion": "v1", "kind": "Secret", "name": "db", "key": "walnut"});
    for harmless in [
        object("shop.example/v1", "Widget", "a", json!({"spec": {"from": reference}})),
        object("vault.example/v1", "Secret", "a", json!({"spec": {"region": "walnut"}})),
        config_map("a", json!({"k": "kind: SecretStore\ndata: walnut"})),
        config_map("a", json!({"k": "metadata: {name: walnut}\nrefs: [{kind: Secret, name: db}]"})),
    ] {
        assert!(shown(harmless.clone(), json!([])).contains("walnut"), "{harmless}");
    }
}

#[test]
fn a_secrets_data_is_hidden_where_it_has_no_kind_of_its_own() {
    let data = json!({"password": "walnut"});
    for spec in [
        json!({"template": {"stringData": data, "data": data}}),
        json!({"extra": {"Kind": "Secret", "data": data}}),
        json!({"extra": {"kind": "SecretList", "items": [{"data": data}]}}),
        json!({"extra": {"apiVersion": "core.k8s.io/v1", "kind": "Secret", "strngData": data}}),
        json!({"patches": [{"target": {"kind": "Secret"}, "patch": "- {op: add, value: walnut}"}]}),
    ] {
        let holder = object("shop.example/v1", "Widget", "a", json!({"spec": spec}));
        assert!(!shown(holder, json!([])).contains("walnut"), "{spec}");
    }
}
