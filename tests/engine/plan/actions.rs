use serde_json::{Value, json};

use crate::support::each;
use crate::support::engine::post;
use crate::support::objects::*;

fn plan(running: Value, desired: Value, options: Value) -> Value {
    post("/v1/plan", change(running, desired, options)).ok()
}

fn live(objects: Value) -> Value {
    json!({"live": {"manifests": objects}})
}

fn first(plan: &Value) -> &Value {
    &plan["targets"][0]["resources"][0]
}

#[test]
fn every_action_in_every_mode() {
    let frozen =
        |value| with(config_map("frozen", json!({"k": value})), json!({"immutable": true}));
    let hook =
        json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"generateName": "hook-"}});
    let running = json!([deployment("web:1"), frozen("1"), secret("a"), claim(), hook]);
    let desired =
        json!([deployment("web:2"), frozen("2"), secret("a"), config_map("new", json!({})), hook]);
    for mode in ["three-way", "client-side", "server-side"] {
        let answer = plan(running.clone(), desired.clone(), json!({"mode": mode}));
        assert_eq!(
            each(&answer["targets"][0]["resources"], "action"),
            ["update", "replace", "unchanged", "create", "create", "delete"],
            "{mode}"
        );
        assert_eq!(
            answer["counts"],
            json!({"create": 2, "update": 1, "replace": 1, "delete": 1, "orphan": 0, "unchanged": 1})
        );
        assert_eq!(each(&first(&answer)["changes"], "after"), ["web:2"]);
        assert_eq!(each(&answer["warnings"], "code"), ["DataLoss"]);
    }
    let kept = plan(
        json!([secret("a"), claim()]),
        secret("a"),
        json!({"prune": false, "failOn": ["change", "delete"]}),
    );
    assert_eq!(
        (&kept["changed"], &kept["counts"]["orphan"], &kept["warnings"]),
        (&json!(false), &json!(1), &json!([]))
    );
}

#[test]
fn each_rule_of_fail_on_trips_on_its_own_cause() {
    let (web, edited) = (deployment("web:1"), deployment("hotfix:1"));
    let labelled = with(web.clone(), json!({"metadata": {"labels": {"a": "b"}}}));
    let reselected =
        with(web.clone(), json!({"spec": {"selector": {"matchLabels": {"tier": "a"}}}}));
    let all = json!({"failOn": ["conflict", "drift", "delete", "replace", "pipeline", "change"]});
    for (running, desired, snapshot, rules) in [
        (json!(web), json!(web), json!(edited), "conflict drift change"),
        (json!(web), json!(web), json!(labelled), "drift"),
        (json!(web), json!(edited), json!(edited), "drift pipeline"),
        (json!([web, claim()]), json!(web), json!([web, claim()]), "delete change"),
        (json!(web), json!(reselected), json!(web), "replace change"),
        (json!([web, claim()]), json!([web, claim()]), json!(web), "conflict drift change"),
        (json!(web), json!([web, claim()]), json!([web, claim()]), "conflict"),
    ] {
        let answer = post("/v1/plan", change(running, desired, with(live(snapshot), all.clone())));
        answer.refused(409, "PlanRejected");
        assert_eq!(each(&answer.json["violations"], "rule").join(" "), rules);
        assert!(answer.json["plan"]["counts"].is_object());
    }
    post("/v1/plan", change(web.clone(), web, json!({"failOn": ["drift"]})))
        .refused(422, "NoBaseline");
}

#[test]
fn drift_names_the_hand_and_leaves_out_kubernetes() {
    let revised = with(
        scaled(deployment("web:1"), 7),
        json!({"metadata": {"annotations": {"deployment.kubernetes.io/revision": "3"}}}),
    );
    let drift = |running: Value, manager| {
        let snapshot =
            owned_by(revised.clone(), &[(manager, json!({"f:spec": {"f:replicas": {}}}))]);
        first(&plan(running.clone(), running, live(snapshot)))["drift"].clone()
    };
    assert_eq!(drift(deployment("web:1"), "kube-controller-manager"), json!([]));
    assert_eq!(
        drift(deployment("web:1"), "kubectl"),
        json!([{"path": "spec.replicas", "op": "replace", "before": 1, "after": 7, "manager": "kubectl"}])
    );
    assert_eq!(
        each(&drift(scaled(deployment("web:1"), 2), "kube-controller-manager"), "before"),
        ["2"]
    );
}

#[test]
fn live_snapshots_are_divided_like_the_other_sides() {
    let side = |eu: &str| json!({"files": {"eu/a.yaml": config_map("a", json!({"k": eu})), "us/a.yaml": config_map("a", json!({"k": "1"}))}});
    let answer = post(
        "/v1/plan",
        json!({"running": side("1"), "desired": side("1"), "live": side("2"), "targetsFrom": "*"}),
    )
    .ok();
    assert_eq!(each(&answer["targets"], "changed"), ["true", "false"]);
    assert_eq!(
        (&answer["strategy"], &first(&answer)["conflicts"][0]["path"]),
        (&json!("QuickSync"), &json!("data.k"))
    );
}

#[test]
fn a_crd_among_the_manifests_gives_its_immutable_fields() {
    let zone = json!({"type": "string", "x-kubernetes-validations": [{"rule": "self == oldSelf"}]});
    let schema = json!({"type": "object", "properties": {"spec": {"type": "object", "properties": {"zone": zone}}}});
    let spec = json!({"group": "a.io", "names": {"kind": "Disk"}, "versions": [{"name": "v1", "schema": {"openAPIV3Schema": schema}}]});
    let crd = object(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        "disks.a.io",
        json!({"spec": spec}),
    );
    let side = |spec| json!([object("a.io/v1", "Disk", "d", json!({"spec": spec})), crd]);
    let moved = plan(side(json!({"zone": "a"})), side(json!({"zone": "b"})), json!({}));
    assert_eq!(
        (&first(&moved)["action"], &first(&moved)["immutableFields"]),
        (&json!("replace"), &json!(["spec.zone"]))
    );
    assert_eq!(
        first(&plan(side(json!({})), side(json!({"zone": "b"})), json!({})))["action"],
        "update"
    );
}

#[test]
fn a_claim_may_grow_but_not_shrink() {
    let sized =
        |size| with(claim(), json!({"spec": {"resources": {"requests": {"storage": size}}}}));
    let action = |size| first(&plan(claim(), sized(size), json!({})))["action"].clone();
    assert_eq!(
        [action("2Gi"), action("1024Mi"), action("500Mi")],
        ["update", "unchanged", "replace"]
    );
}

#[test]
fn replicas_under_an_autoscaler_are_a_warning() {
    let scaler = object(
        "autoscaling/v2",
        "HorizontalPodAutoscaler",
        "a",
        json!({"spec": {"scaleTargetRef": {"kind": "Deployment", "name": "web"}}}),
    );
    let (free, fixed) = (deployment("web:1"), scaled(deployment("web:1"), 3));
    let warnings = |running: &Value, desired: &Value, options| {
        each(&plan(json!([running, scaler]), json!([desired, scaler]), options)["warnings"], "code")
            .join(" ")
    };
    assert_eq!(
        [warnings(&free, &fixed, json!({})), warnings(&fixed, &free, json!({}))],
        ["AutoscaledReplicas"; 2]
    );
    assert_eq!(
        [
            warnings(&free, &free, json!({})),
            warnings(&free, &fixed, json!({"ignore": [{"paths": ["spec.replicas"]}]}))
        ],
        [""; 2]
    );
}

#[test]
fn a_sops_secret_is_not_compared_with_its_decrypted_self() {
    let encrypted = with(secret("ENC[AES256_GCM,data:abc]"), json!({"sops": {"version": "3.9.0"}}));
    let answer = plan(
        encrypted.clone(),
        encrypted,
        with(live(secret("walnut")), json!({"failOn": ["drift", "change"]})),
    );
    assert_eq!(each(&answer["warnings"], "code"), ["EncryptedSecret"]);
}

#[test]
fn the_same_request_gives_the_same_bytes_however_it_is_spread_over_threads() {
    let padding = "x".repeat(8_000);
    let side = |version: u8| -> Value {
        let file = |n| {
            json!([
                deployment(&format!("web:{n}.{version}")),
                config_map("a", json!({"k": format!("{n}{padding}")}))
            ])
            .to_string()
        };
        json!({"files": (0..100).map(|n| (format!("c{n}/all.json"), format!(r#"{{"kind":"List","items":{}}}"#, file(n)))).collect::<Value>()})
    };
    let request = json!({"running": side(1), "desired": side(2), "targetsFrom": "*"});
    let [one, two] = [(); 2].map(|()| post("/v1/plan", &request));
    assert_eq!(one.text, two.text);
    assert_eq!(one.ok()["counts"]["update"], 100);
}

#[test]
fn a_hand_edit_is_drift_even_where_kubernetes_could_have_made_it() {
    let spec = |kind, spec| {
        object(
            if kind == "Ingress" { "networking.k8s.io/v1" } else { "v1" },
            kind,
            "a",
            json!({"spec": spec}),
        )
    };
    let tolerating = |seconds| {
        spec(
            "Pod",
            json!({"tolerations": [{"key": "node.kubernetes.io/unreachable", "tolerationSeconds": seconds}]}),
        )
    };
    let classed = owned_by(
        spec("Ingress", json!({"ingressClassName": "a"})),
        &[("kubectl-edit", json!({"f:spec": {"f:ingressClassName": {}}}))],
    );
    let encrypted = with(secret("ENC[a]"), json!({"sops": {}}));
    for (running, snapshot, paths) in [
        (tolerating(30), tolerating(9000), "spec.tolerations"),
        (spec("Pod", json!({})), tolerating(300), ""),
        (spec("Ingress", json!({})), classed, "spec.ingressClassName"),
        (
            spec("Service", json!({})),
            spec("Service", json!({"clusterIP": "None"})),
            "spec.clusterIP",
        ),
        (
            encrypted,
            with(secret("walnut"), json!({"metadata": {"labels": {"a": "b"}}})),
            "metadata.labels.a",
        ),
    ] {
        assert_eq!(
            each(&first(&plan(running.clone(), running, live(snapshot)))["drift"], "path")
                .join(" "),
            paths
        );
    }
}

#[test]
fn new_ciphertext_is_an_update() {
    let encrypted = |text| with(secret(text), json!({"sops": {"mac": text}}));
    let answer = plan(encrypted("ENC[a]"), encrypted("ENC[b]"), live(secret("walnut")));
    assert_eq!(
        (&first(&answer)["action"], each(&first(&answer)["changes"], "path")),
        (&json!("update"), vec!["data.password".into()])
    );
}

#[test]
fn an_object_that_only_live_has_a_past_for_trips_conflict_in_every_mode() {
    for mode in ["three-way", "client-side", "server-side"] {
        let answer = post(
            "/v1/plan",
            change(
                json!([]),
                claim(),
                with(live(claim()), json!({"mode": mode, "failOn": ["conflict"]})),
            ),
        );
        answer.refused(409, "PlanRejected");
        assert!(
            each(&answer.json["plan"]["warnings"], "code").contains(&"NoBaseline".into()),
            "{mode}"
        );
    }
}

#[test]
fn a_hand_edit_under_an_empty_key_is_drift() {
    let widget = |value| object("a.io/v1", "Widget", "a", json!({"spec": {"": value}}));
    let answer = plan(widget(1), widget(1), live(widget(2)));
    assert_eq!(each(&first(&answer)["drift"], "path"), [r#"spec[""]"#]);
    assert_eq!(each(&first(&answer)["conflicts"], "reason"), ["Modified"]);
}

#[test]
fn a_bundle_of_nothing_but_line_breaks_is_no_bundle() {
    let with_bundle = |bundle: Value| {
        let client = json!({"url": "https://hook.example/", "caBundle": bundle});
        let webhook = json!({"name": "a.hook.example", "admissionReviewVersions": ["v1"], "sideEffects": "None", "clientConfig": client});
        let kind = "ValidatingWebhookConfiguration";
        json!({"manifests": object("admissionregistration.k8s.io/v1", kind, "a", json!({"webhooks": [webhook]}))})
    };
    for (running, desired) in
        [(json!("\n"), json!("")), (json!(""), json!("\n")), (json!(null), json!("\r\n"))]
    {
        let request = json!({"running": with_bundle(running), "desired": with_bundle(desired)});
        assert_eq!(post("/v1/plan", request).ok()["changed"], false);
    }
}
