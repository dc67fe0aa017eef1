use serde_json::{Value, json};

use super::{LAST_APPLIED, merge, pod, request, told};
use crate::support::each;
use crate::support::engine::post;
use crate::support::objects::*;

#[test]
fn keyed_lists_take_locals_order_and_then_what_only_remote_has() {
    for (sides, merged, conflicts) in [
        (["a=1 b=1", "b=2 c=1", "x=1 a=1 b=1"], "b=2 c=1 x=1", &[][..]),
        (["a=1", "a=1", "a=2"], "a=1", &["Modified env[name=a].value"]),
        (["a=1 b=1", "a=1 b=1", "b=1"], "a=1 b=1", &["Deleted env[name=a].value"]),
        (["a=1 b=1", "b=1", "a=2 b=1"], "b=1", &["Modified env[name=a].value"]),
        (["a=1 b=1", "b=1", "b=1"], "b=1", &[]),
        (["a=1 a=2", "a=1", "a=1 a=3"], "a=1", &["Modified env[1].value"]),
        (["a=1", "a=1 b=1", "a=1 b=2"], "a=1 b=1", &[]),
    ] {
        let answer =
            merge(sides.map(|pairs| deployment_with(json!({"env": env(pairs)}))), json!({}));
        assert_eq!(pod(&answer)["containers"][0]["env"], env(merged), "{sides:?}");
        assert_eq!(told(&answer["conflicts"], "reason"), conflicts, "{sides:?}");
    }
}

#[test]
fn changes_name_each_field_and_a_new_order_is_one_replace() {
    let changes = |old: &str, new: &str| {
        told(
            &merge(
                [old, new, old].map(|pairs| deployment_with(json!({"env": env(pairs)}))),
                json!({}),
            )["changes"],
            "op",
        )
    };
    assert_eq!(
        changes("a=1 b=1", "app.mode=1 b=2 53=1"),
        [
            "remove env[name=a]",
            r#"add env[name="app.mode"]"#,
            "replace env[name=b].value",
            r#"add env[name="53"]"#
        ]
    );
    assert_eq!(changes("a=1 b=1", "b=1 a=1"), ["replace env"]);
    assert_eq!(changes("", "a=1"), ["add env[name=a]"]);
}

#[test]
fn the_result_is_ready_for_put() {
    let recorded = config_map("a", json!({"kept": "1", "dropped": "1", "nulled": "1"}));
    let annotations = json!({LAST_APPLIED: recorded.to_string()});
    let metadata = json!({"namespace": "shop", "resourceVersion": "7", "uid": "u", "annotations": annotations});
    let remote = with(recorded, json!({"metadata": metadata, "data": {"theirs": "1"}}));
    let local = with(
        config_map("a", json!({"kept": "2", "nulled": null})),
        json!({"metadata": {"resourceVersion": "1"}}),
    );
    let merged = post("/v1/merge", json!({"local": local, "remote": remote})).ok()["merged"].take();
    assert_eq!(merged["data"], json!({"kept": "2", "theirs": "1"}));
    assert_eq!(
        [
            &merged["metadata"]["namespace"],
            &merged["metadata"]["resourceVersion"],
            &merged["metadata"]["uid"]
        ],
        ["shop", "7", "u"]
    );
    assert!(
        merged["metadata"]["annotations"][LAST_APPLIED].as_str().unwrap().contains(r#""kept":"2""#)
    );
}

#[test]
fn status_is_always_remotes() {
    let with_status =
        |ready| with(deployment("web:1"), json!({"status": {"readyReplicas": ready}}));
    let answer = merge([0, 1, 3].map(with_status), json!({}));
    assert_eq!(
        (&answer["merged"]["status"], &answer["changed"], &answer["conflicts"]),
        (&json!({"readyReplicas": 3}), &json!(false), &json!([]))
    );
}

#[test]
fn sets_merge_without_duplicates_and_conflict_by_member() {
    let side = |members: &str| {
        object(
            "v1",
            "ConfigMap",
            "a",
            json!({"metadata": {"finalizers": members.split(' ').collect::<Vec<_>>()}}),
        )
    };
    let answer = merge(["a b c", "d a d b", "x b c x"].map(side), json!({}));
    assert_eq!(answer["merged"]["metadata"]["finalizers"], json!(["d", "a", "b", "x"]));
    assert_eq!(told(&answer["conflicts"], "reason"), ["Deleted metadata.finalizers[=a]"]);
}

#[test]
fn other_lists_are_replaced_whole() {
    let sides = [json!(["a"]), json!(["b"]), json!(["a", "x"])]
        .map(|args| deployment_with(json!({"args": args})));
    let answer = merge(sides, json!({}));
    assert_eq!(pod(&answer)["containers"][0]["args"], json!(["b"]));
    assert_eq!(told(&answer["conflicts"], "reason"), ["Modified args"]);
}

#[test]
fn retain_keys_and_replace_come_from_the_schema() {
    let volume =
        |source: Value| deployment_of(json!({"volumes": [with(json!({"name": "v"}), source)]}));
    let answer = merge(
        [json!({}), json!({"secret": {"secretName": "s"}}), json!({"emptyDir": {}})].map(volume),
        json!({}),
    );
    assert_eq!(pod(&answer)["volumes"], json!([{"name": "v", "secret": {"secretName": "s"}}]));
    let budget = |labels: Value| {
        object(
            "policy/v1",
            "PodDisruptionBudget",
            "a",
            json!({"spec": {"selector": {"matchLabels": labels}}}),
        )
    };
    let answer = merge(
        [json!({"a": "1"}), json!({"a": "1"}), json!({"a": "1", "b": "1"})].map(budget),
        json!({}),
    );
    assert_eq!(answer["merged"]["spec"]["selector"]["matchLabels"], json!({"a": "1"}));
}

#[test]
fn a_dropped_field_takes_its_defaults_and_leaves_what_others_added() {
    let recorded = deployment_with(
        json!({"livenessProbe": {"tcpSocket": {"port": 80}}, "resources": {"limits": {"cpu": "1"}}}),
    );
    let probe = json!({"tcpSocket": {"port": 80}, "periodSeconds": 10, "timeoutSeconds": 1});
    let remote = deployment_with(
        json!({"livenessProbe": probe, "resources": {"limits": {"cpu": "1", "memory": "1Gi"}}}),
    );
    let answer = merge([recorded, deployment("web:1"), remote], json!({}));
    assert_eq!(
        pod(&answer)["containers"][0],
        json!({"name": "app", "image": "web:1", "resources": {"limits": {"memory": "1Gi"}}})
    );
}

#[test]
fn a_dropped_service_account_does_not_come_back_by_its_old_name() {
    let sides = [
        json!({"serviceAccountName": "a"}),
        json!({}),
        json!({"serviceAccountName": "a", "serviceAccount": "a"}),
    ];
    assert_eq!(*pod(&merge(sides.map(deployment_of), json!({}))), json!({}));
}

#[test]
fn what_is_set_is_read_as_sent_and_compared_as_stored() {
    let sides = [false, false, true].map(|flag| deployment_of(json!({"hostNetwork": flag})));
    let answer = merge(sides, json!({}));
    assert_eq!(pod(&answer)["hostNetwork"], false);
    assert_eq!(told(&answer["conflicts"], "reason"), ["Modified hostNetwork"]);
    let limits = |(cpu, memory): (Value, &str)| {
        deployment_with(json!({"resources": {"limits": {"cpu": cpu, "memory": memory}}}))
    };
    let answer = merge(
        [(json!(0.5), "1024Mi"), (json!("0.5"), "1073741824"), (json!("500m"), "1Gi")].map(limits),
        json!({}),
    );
    assert_eq!((&answer["changes"], &answer["conflicts"]), (&json!([]), &json!([])));
}

#[test]
fn an_empty_value_does_not_unset_what_kubernetes_filled_in() {
    let web = |address, port| {
        object(
            "v1",
            "Service",
            "a",
            json!({"spec": {"type": "NodePort", "clusterIP": address, "ports": [{"port": 80, "nodePort": port}]}}),
        )
    };
    let role = |rules| {
        object(
            "rbac.authorization.k8s.io/v1",
            "ClusterRole",
            "a",
            json!({"aggregationRule": {}, "rules": rules}),
        )
    };
    for (sent, live) in
        [(web("", 0), web("10.0.0.9", 30080)), (role(json!([])), role(json!([{"verbs": ["get"]}])))]
    {
        for mode in super::MODES {
            let answer = merge(
                [sent.clone(), sent.clone(), live.clone()],
                json!({"mode": mode, "failOnConflict": true}),
            );
            assert_eq!(answer["changes"], json!([]), "{mode}");
        }
    }
}

#[test]
fn fail_on_conflict_lists_every_conflict() {
    let sides = [
        json!({"a": "1", "b": "1", "c": "1"}),
        json!({"a": "1", "b": "2", "c": "1"}),
        json!({"a": "9", "b": "2"}),
    ]
    .map(|data| config_map("a", data));
    let answer = post("/v1/merge", request(sides.clone(), json!({"failOnConflict": true})));
    answer.refused(409, "MergeConflict");
    assert_eq!(
        answer.json["conflicts"][0],
        json!({"path": "data.a", "reason": "Modified", "recorded": "1", "remote": "9", "local": "1", "converged": false})
    );
    assert_eq!(
        told(&answer.json["conflicts"], "converged"),
        ["false data.a", "true data.b", "false data.c"]
    );
    assert_eq!(
        each(&merge(sides, json!({"ignoreConverged": true}))["conflicts"], "path"),
        ["data.a", "data.c"]
    );
}

#[test]
fn without_a_baseline_it_warns_or_refuses_to_gate() {
    let request =
        json!({"local": config_map("a", json!({})), "remote": config_map("a", json!({"k": "1"}))});
    assert_eq!(each(&post("/v1/merge", &request).ok()["warnings"], "code"), ["NoBaseline"]);
    post("/v1/merge", with(request, json!({"failOnConflict": true}))).refused(422, "NoBaseline");
}

#[test]
fn the_sides_must_be_one_and_the_same_object() {
    let [a, b] = ["a", "b"].map(|name| config_map(name, json!({})));
    post("/v1/merge", json!({"local": a, "remote": b})).refused(422, "IdentityMismatch");
    post("/v1/merge", json!({"local": [a, b]})).refused(422, "NotOneObject");
    let scaler = |version| object(version, "HorizontalPodAutoscaler", "a", json!({}));
    let answer =
        merge(["autoscaling/v2", "autoscaling/v2", "autoscaling/v1"].map(scaler), json!({}));
    assert_eq!(each(&answer["warnings"], "code"), ["VersionMismatch"]);
}
