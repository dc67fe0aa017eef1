//! What a cluster does to an object is no drift and no change, and an edit beside it still is.

use super::*;

const MODES: [&str; 3] = ["three-way", "client-side", "server-side"];

/// The plan for an untouched manifest, which is the same in every mode. The live object has kubectl's
/// annotation, and its managedFields are hidden.
#[track_caller]
fn untouched(manifests: Value, live: Value, options: Value) -> String {
    let first = if manifests.is_array() { &manifests[0] } else { &manifests };
    let live = annotated(live, LAST_APPLIED, &first.to_string());
    let others = manifests.as_array().into_iter().flatten().skip(1);
    let others = others.map(|other| annotated(other.clone(), LAST_APPLIED, &other.to_string()));
    let live: Value = std::iter::once(live).chain(others).collect();
    let gists = MODES.map(|mode| {
        let options = beside(live.clone(), with(json!({"mode": mode}), options.clone()));
        let gist = gist(&plan(manifests.clone(), manifests.clone(), options));
        let is_of_mode = |word: &&str| {
            word.starts_with("conflict:")
                || ["NoManagedFields", "ConflictsNotChecked"].contains(word)
        };
        let words: Vec<&str> = gist.split(' ').filter(|word| !is_of_mode(word)).collect();
        assert!(
            words.iter().any(|word| word.starts_with("drift:")) || !gist.contains("conflict:"),
            "{gist}"
        );
        words.join(" ")
    });
    assert!(gists[0] != "unchanged" || gists.iter().all(|gist| *gist == gists[0]), "{gists:?}");
    gists[0].clone()
}

fn widget(version: &str, spec: Value) -> Value {
    object(&format!("shop.example/{version}"), "Widget", "a", json!({"spec": spec}))
}

#[test]
fn tracking_marks_are_no_drift_unless_the_manifest_sets_them() {
    let marks = json!({"metadata": {
        "labels": {
            "app.kubernetes.io/managed-by": "Helm",
            "app.kubernetes.io/instance": "shop",
            "kustomize.toolkit.fluxcd.io/name": "apps",
            "helm.toolkit.fluxcd.io/namespace": "shop",
        },
        "annotations": {"meta.helm.sh/release-name": "shop", "projectsveltos.io/hash": "sha256:0"},
        "finalizers": ["finalizers.fluxcd.io"],
    }, "spec": {"template": {"metadata": {"annotations": {"pipecd.dev/config-hash": "0"}}}}});
    let (manifest, live) = (deployment("web:1"), with(deployment("web:1"), marks));
    assert_eq!(untouched(manifest.clone(), live.clone(), json!({})), "unchanged");

    let labelled =
        |key: &str, value| with(manifest.clone(), json!({"metadata": {"labels": {key: value}}}));
    let own = labelled("app.kubernetes.io/instance", "mine");
    assert!(untouched(own, live.clone(), json!({})).starts_with("update drift:"));
    // Helm writes this label over the chart's own.
    assert_eq!(
        untouched(labelled("app.kubernetes.io/managed-by", "me"), live, json!({})),
        "unchanged"
    );
    let other_value = labelled("app.kubernetes.io/managed-by", "terraform");
    assert!(untouched(manifest, other_value, json!({})).starts_with("unchanged drift:"));
}

#[test]
fn replicas_are_an_autoscalers_only_within_its_range_and_if_the_manifest_leaves_them_out() {
    let target = json!({"kind": "Deployment", "name": "web"});
    let spec = json!({"spec": {"scaleTargetRef": target, "minReplicas": 2, "maxReplicas": 5}});
    let horizontal = object("autoscaling/v2", "HorizontalPodAutoscaler", "web", spec);
    let keda = object(
        "keda.sh/v1alpha1",
        "ScaledObject",
        "web",
        json!({"spec": {"scaleTargetRef": {"name": "web"}}}),
    );
    let found = |manifest: Value, autoscaler: &Value, replicas| {
        untouched(json!([manifest, autoscaler]), scaled(deployment("web:1"), replicas), json!({}))
    };
    assert_eq!(found(deployment("web:1"), &horizontal, 4), "unchanged");
    assert_eq!(found(deployment("web:1"), &keda, 0), "unchanged");
    assert_eq!(found(deployment("web:1"), &horizontal, 9), "unchanged drift:spec.replicas");
    assert!(
        found(scaled(deployment("web:1"), 2), &horizontal, 4)
            .starts_with("update drift:spec.replicas")
    );
    assert_eq!(found(deployment("web:1"), &claim(), 4), "unchanged drift:spec.replicas");
}

#[test]
fn an_autoscaler_is_converted_between_its_versions() {
    let autoscaler = |version: &str, spec: Value| {
        let shared =
            json!({"scaleTargetRef": {"kind": "Deployment", "name": "web"}, "maxReplicas": 4});
        let spec = json!({"spec": with(shared, spec)});
        object(&format!("autoscaling/{version}"), "HorizontalPodAutoscaler", "web", spec)
    };
    let v1 = |cpu: u32| autoscaler("v1", json!({"targetCPUUtilizationPercentage": cpu}));
    let v2 = |name: &str, percentage: u32| {
        let resource = json!({"name": name, "target": {"type": "Utilization", "averageUtilization": percentage}});
        autoscaler("v2", json!({"metrics": [{"type": "Resource", "resource": resource}]}))
    };
    let with_status = annotated(v1(70), "autoscaling.alpha.kubernetes.io/conditions", "[]");
    assert_eq!(untouched(v1(70), v2("cpu", 70), json!({})), "unchanged");
    assert_eq!(untouched(autoscaler("v1", json!({})), v2("cpu", 80), json!({})), "unchanged");
    assert_eq!(untouched(v2("cpu", 70), with_status.clone(), json!({})), "unchanged");
    assert_eq!(untouched(v1(70), with_status, json!({})), "unchanged");
    assert_eq!(
        untouched(v1(70), v2("cpu", 50), json!({})),
        "update drift:spec.targetCPUUtilizationPercentage"
    );
    assert!(untouched(v1(70), v2("memory", 70), json!({})).contains("drift:spec.metrics"));
    let moving = plan(
        v1(70),
        v2("cpu", 60),
        beside(v2("cpu", 70), json!({"failOn": ["drift", "conflict"]})),
    );
    assert_eq!(each(&moving["targets"][0]["resources"][0]["changes"], "path"), ["spec.metrics"]);
}

#[test]
fn a_custom_kinds_versions_are_equal_unless_a_webhook_converts_them() {
    let crds = |conversion: Value| {
        let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
        let versions = ["v1", "v2"].map(|name| json!({"name": name, "schema": schema}));
        let spec = json!({"group": "shop.example", "names": {"kind": "Widget"}, "versions": versions, "conversion": conversion});
        json!({"crds": object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "w", json!({"spec": spec}))})
    };
    let found = |options| {
        untouched(widget("v1", json!({"size": 1})), widget("v2", json!({"size": 1})), options)
    };
    assert_eq!(found(crds(Value::Null)), "unchanged");
    assert_eq!(found(crds(json!({"strategy": "Webhook"}))), "unchanged VersionMismatch");
    assert_eq!(found(json!({})), "unchanged VersionMismatch");
}

#[test]
fn a_duration_may_be_spelt_anew_but_not_changed() {
    let every = |interval: &str| widget("v1", json!({"checks": [{"interval": interval}]}));
    assert_eq!(untouched(every("90m"), every("1h30m0s"), json!({})), "unchanged");
    assert_eq!(untouched(every("1.5s"), every("1500ms"), json!({})), "unchanged");
    assert_eq!(untouched(every("90m"), every("1h0m0s"), json!({})), "update drift:spec.checks");
    assert_eq!(untouched(every("0"), every("0s"), json!({})), "unchanged");
    for running in ["1h", "1h0m0s"] {
        let respelt = plan(every(running), every("60m"), beside(every("1h0m0s"), json!({})));
        assert_eq!(gist(&respelt), "update");
    }
    let text = |value: &str| config_map("a", json!({"timeout": value}));
    assert_eq!(untouched(text("1m"), text("1m0s"), json!({})), "update drift:data.timeout");
    assert_eq!(
        gist(&plan(every("90m"), every("2h"), beside(every("1h30m0s"), json!({})))),
        "update"
    );
}

#[test]
fn a_kind_is_cluster_scoped_if_the_cluster_gives_it_no_namespace() {
    let in_tools = with(widget("v1", json!({})), json!({"metadata": {"namespace": "tools"}}));
    let dumped = with(widget("v1", json!({})), json!({"metadata": {"uid": "u"}}));
    let exported = with(widget("v1", json!({})), json!({"metadata": {"resourceVersion": "1"}}));
    assert_eq!(gist(&plan(exported, in_tools.clone(), json!({}))), "create");
    assert_eq!(untouched(in_tools.clone(), dumped, json!({})), "unchanged");
    assert_eq!(untouched(in_tools, widget("v1", json!({})), json!({})), "create NotInSnapshot");
}

#[test]
fn only_a_job_that_expires_may_be_missing() {
    let found = |spec: Value| {
        let job = object("batch/v1", "Job", "a", json!({"spec": spec}));
        post(
            "/v1/plan",
            change(job.clone(), job, beside(json!([]), json!({"failOn": ["drift", "conflict"]}))),
        )
        .status
    };
    assert_eq!([found(json!({"ttlSecondsAfterFinished": 0})), found(json!({}))], [200, 409]);
}

#[test]
fn an_object_that_is_being_deleted_warns() {
    let going = json!({"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z", "finalizers": ["kubernetes.io/pvc-protection"]}});
    let live = with(claim(), going);
    assert_eq!(
        gist(&plan(claim(), claim(), beside(live.clone(), json!({})))),
        "unchanged BeingDeleted"
    );
    let dump = with(live, json!({"metadata": {"uid": "u"}}));
    assert_eq!(gist(&plan(dump, claim(), json!({}))), "unchanged BeingDeleted");
}

#[test]
fn what_kubernetes_filled_in_stays_when_managed_fields_are_hidden() {
    let bound = json!({
        "metadata": {"annotations": {"pv.kubernetes.io/bind-completed": "yes"}, "finalizers": ["kubernetes.io/pvc-protection"]},
        "spec": {"volumeName": "pv-1", "storageClassName": "standard"},
    });
    assert_eq!(untouched(claim(), with(claim(), bound), json!({})), "unchanged");
    let account =
        |secrets: Value| object("v1", "ServiceAccount", "app", json!({"secrets": secrets}));
    assert_eq!(
        untouched(account(json!([])), account(json!([{"name": "app-token-x7k2p"}])), json!({})),
        "unchanged"
    );
    assert!(
        untouched(account(json!([])), account(json!([{"name": "admin"}])), json!({}))
            .contains("drift:")
    );
}

#[test]
fn a_dump_as_the_running_side_differs_only_by_what_people_wrote() {
    let dumped = |manifest: Value, added: Value| {
        with(with(manifest, added), json!({"metadata": {"uid": "u", "namespace": "default"}}))
    };
    let service = object("v1", "Service", "web", json!({"spec": {"ports": [{"port": 80}]}}));
    let revision = json!({"metadata": {"annotations": {"deployment.kubernetes.io/revision": "3", "meta.helm.sh/release-name": "a"}}});
    let owned = json!({"metadata": {"ownerReferences": [{"kind": "Deployment", "name": "web", "controller": true}]}});
    let dump = json!([
        dumped(deployment("web:1"), revision),
        dumped(service.clone(), json!({"spec": {"clusterIP": "10.0.0.1", "ipFamilies": ["IPv4"]}})),
        dumped(claim(), json!({"spec": {"volumeName": "pv-1", "storageClassName": "standard"}})),
        dumped(object("apps/v1", "ReplicaSet", "web-1", json!({})), owned),
        dumped(config_map("kube-root-ca.crt", json!({})), json!({})),
    ]);
    for mode in MODES {
        let to = |image| {
            plan(dump.clone(), json!([deployment(image), service, claim()]), json!({"mode": mode}))
        };
        assert_eq!(to("web:1")["summary"], "Nothing changes.", "{mode}");
        assert_eq!(each(&to("web:2")["targets"][0]["reasons"], "code"), ["ImageChanged"]);
    }
    let restarted = json!({"spec": {"replicas": 1, "template": {"metadata": {"annotations": {"kubectl.kubernetes.io/restartedAt": "now"}}}}});
    let restarted = annotated(
        dumped(deployment("web:1"), restarted),
        LAST_APPLIED,
        &deployment("web:1").to_string(),
    );
    assert_eq!(
        plan(restarted, deployment("web:1"), json!({"rules": "pipecd"}))["summary"],
        "Nothing changes."
    );
    let with_class = with(claim(), json!({"spec": {"storageClassName": "fast"}}));
    let authored =
        annotated(dumped(with_class.clone(), json!({})), LAST_APPLIED, &with_class.to_string());
    assert_eq!(gist(&plan(authored, claim(), json!({}))), "replace DataLoss");
}
