//! What each tool makes of each mark.

use super::*;

const TOOLS: [&str; 5] = ["kubectl", "helm", "argocd", "flux", "pipecd"];
const HELM_HOOK: &str = "helm.sh/hook";
const ARGO_HOOK: &str = "argocd.argoproj.io/hook";
const SYNC_OPTIONS: &str = "argocd.argoproj.io/sync-options";
const RECONCILE: &str = "kustomize.toolkit.fluxcd.io/reconcile";
const SSA: &str = "kustomize.toolkit.fluxcd.io/ssa";
const LOCAL_CONFIG: &str = "config.kubernetes.io/local-config";

fn under(tool: &str) -> Value {
    json!({"deployer": tool, "allowEmpty": true})
}

fn settings(value: &str) -> Value {
    config_map("settings", json!({"k": value}))
}

#[test]
fn only_the_tool_that_honours_a_keep_mark_orphans() {
    let prune = "kustomize.toolkit.fluxcd.io/prune";
    for (place, key, value, keeper) in [
        ("annotations", "helm.sh/resource-policy", "keep", "helm"),
        ("annotations", "helm.sh/resource-policy", "Keep", ""),
        ("labels", "helm.sh/resource-policy", "keep", ""),
        ("annotations", SYNC_OPTIONS, "Validate=false, Prune=false", "argocd"),
        ("annotations", SYNC_OPTIONS, "Delete=false", ""),
        ("annotations", SYNC_OPTIONS, "Prune=confirm", ""),
        ("annotations", SYNC_OPTIONS, "prune=false", ""),
        ("annotations", prune, "disabled", "flux"),
        ("labels", prune, "Disabled", "flux"),
        ("annotations", prune, "enabled", ""),
    ] {
        let marked = with(claim(), json!({"metadata": {place: {key: value}}}));
        for tool in TOOLS {
            let expected = if tool == keeper { "orphan" } else { "delete DataLoss" };
            assert_eq!(
                gist(&plan(marked.clone(), json!([]), under(tool))),
                expected,
                "{tool} {value}"
            );
        }
        let unnamed = gist(&plan(marked, json!([]), json!({"allowEmpty": true})));
        assert_eq!(unnamed.contains("DeployerUnknown"), !keeper.is_empty(), "{value}");
    }
}

#[test]
fn the_live_objects_mark_decides() {
    let kept = annotated(claim(), "helm.sh/resource-policy", "keep");
    let action = |running: &Value, live: &Value| {
        gist(&plan(running.clone(), json!([]), beside(live.clone(), under("helm"))))
    };
    assert!(action(&claim(), &kept).starts_with("orphan"));
    assert!(action(&kept, &claim()).starts_with("delete"));
    let ignored = beside(annotated(claim(), SSA, "Ignore"), under("flux"));
    assert!(gist(&plan(claim(), json!([]), ignored)).starts_with("orphan"));
    // Flux never applied the mark that stops it applying, so the live object lacks it.
    let skipped = annotated(claim(), RECONCILE, "disabled");
    let pruned = plan(skipped.clone(), json!([]), beside(claim(), under("flux")));
    assert!(gist(&pruned).starts_with("delete"));
    assert_eq!(
        gist(&plan(skipped.clone(), json!([]), beside(skipped, under("flux")))),
        "NotApplied"
    );
}

#[test]
fn what_each_tool_does_with_a_changed_object_that_has_a_mark() {
    const HOOK: &str = "hook update";
    const LEFT_OUT: &str = "NotApplied";
    const PLAIN: &str = "update";
    for (key, value, [helm, argocd, flux]) in [
        (HELM_HOOK, "pre-install, post-upgrade", [HOOK, HOOK, PLAIN]),
        (HELM_HOOK, "test", [HOOK, LEFT_OUT, PLAIN]),
        (HELM_HOOK, "pre-install,nonsense", [LEFT_OUT, HOOK, PLAIN]),
        (HELM_HOOK, "crd-install", [LEFT_OUT, PLAIN, PLAIN]),
        (ARGO_HOOK, "PostSync", [PLAIN, HOOK, PLAIN]),
        (ARGO_HOOK, "Skip", [PLAIN, LEFT_OUT, PLAIN]),
        (RECONCILE, "disabled", [PLAIN, PLAIN, LEFT_OUT]),
        (SSA, "Ignore", [PLAIN, PLAIN, LEFT_OUT]),
        (SSA, "IfNotPresent", [PLAIN, PLAIN, "unchanged NotApplied"]),
        (LOCAL_CONFIG, "true", [PLAIN, PLAIN, LEFT_OUT]),
        (LOCAL_CONFIG, "false", [PLAIN, PLAIN, PLAIN]),
    ] {
        let side = |content| annotated(settings(content), key, value);
        let found = TOOLS.map(|tool| gist(&plan(side("1"), side("2"), under(tool))));
        assert_eq!(found, [PLAIN, helm, argocd, flux, PLAIN], "{key}: {value}");
    }
}

#[test]
fn an_object_that_gains_or_loses_a_mark() {
    for (tool, key, value, on_gaining, on_losing) in [
        ("helm", HELM_HOOK, "pre-upgrade", "delete MarkChanged", "create MarkChanged"),
        ("argocd", ARGO_HOOK, "PreSync", "delete MarkChanged", "create MarkChanged"),
        ("argocd", ARGO_HOOK, "Skip", "unchanged NotApplied", "create MarkChanged"),
        ("flux", LOCAL_CONFIG, "true", "delete MarkChanged", "create MarkChanged"),
        ("flux", RECONCILE, "disabled", "unchanged NotApplied", "create MarkChanged"),
    ] {
        let marked = annotated(settings("1"), key, value);
        assert_eq!(gist(&plan(settings("1"), marked.clone(), under(tool))), on_gaining, "{value}");
        assert_eq!(gist(&plan(marked, settings("1"), under(tool))), on_losing, "{value}");
    }
    let kept = annotated(claim(), "helm.sh/resource-policy", "keep");
    let becomes =
        |event| gist(&plan(kept.clone(), annotated(kept.clone(), HELM_HOOK, event), under("helm")));
    assert_eq!(becomes("pre-upgrade"), "delete MarkChanged DataLoss");
    assert_eq!(becomes("test"), "orphan MarkChanged");
}

#[test]
fn a_workload_that_loses_a_mark_rolls_out_unless_the_cluster_lacks_it() {
    let strategy = |key, value, options| {
        let marked = annotated(deployment("web:1"), key, value);
        plan(marked, deployment("web:2"), options)["strategy"].take()
    };
    for (tool, key, value) in [
        ("flux", SSA, "IfNotPresent"),
        ("flux", RECONCILE, "disabled"),
        ("argocd", ARGO_HOOK, "Skip"),
    ] {
        assert_eq!(strategy(key, value, under(tool)), "PipelineSync", "{value}");
        assert_eq!(strategy(key, value, beside(deployment("web:1"), under(tool))), "PipelineSync");
    }
    assert_eq!(strategy(ARGO_HOOK, "Skip", beside(json!([]), under("argocd"))), "QuickSync");
    let of_class = |class| with(claim(), json!({"spec": {"storageClassName": class}}));
    let resumed = plan(annotated(of_class("a"), SSA, "IfNotPresent"), of_class("b"), under("flux"));
    assert_eq!(gist(&resumed), "replace MarkChanged DataLoss");
}

#[test]
fn what_is_kept_still_goes_with_its_namespace_or_its_definition() {
    let kept = |object| annotated(object, "helm.sh/resource-policy", "keep");
    let spec = json!({"spec": {"group": "shop.example", "names": {"kind": "Widget"}}});
    for (inside, container) in [
        (claim(), object("v1", "Namespace", "default", json!({}))),
        (
            object("shop.example/v1", "Widget", "a", json!({})),
            object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "w", spec),
        ),
    ] {
        let found = |container| {
            gist(&plan(json!([kept(inside.clone()), container]), json!([]), under("helm")))
        };
        assert_eq!(found(container.clone()), "delete DataLoss DataLoss");
        assert_eq!(found(kept(container)), "orphan");
    }
}

#[test]
fn a_hook_displaces_a_live_object_and_argo_cd_prunes_one_that_is_no_hook() {
    let hook = annotated(claim(), HELM_HOOK, "pre-upgrade");
    let found = |running: Value, desired: Value, tool| {
        gist(&plan(running, desired, beside(claim(), under(tool))))
    };
    assert_eq!(found(json!([]), hook.clone(), "helm"), "hook create DataLoss");
    assert_eq!(found(hook.clone(), json!([]), "helm"), "hook unchanged NotApplied");
    assert!(found(hook, json!([]), "argocd").starts_with("delete"));
}

#[test]
fn a_marked_release_still_follows_its_source_and_may_be_named() {
    let spec = json!({"spec": {"chartRef": {"kind": "OCIRepository", "name": "web"}}});
    let release = object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "web", spec);
    for (key, value) in [(SSA, "IfNotPresent"), (RECONCILE, "disabled")] {
        let side = |tag| {
            let spec = json!({"spec": {"ref": {"tag": tag}}});
            let source = object("source.toolkit.fluxcd.io/v1", "OCIRepository", "web", spec);
            json!([annotated(release.clone(), key, value), source])
        };
        for workloads in [json!([]), json!([{"kind": "HelmRelease", "name": "web"}])] {
            let options = json!({"deployer": "flux", "workloads": workloads});
            assert_eq!(plan(side("1"), side("2"), options)["strategy"], "PipelineSync", "{value}");
        }
    }
}

#[test]
fn a_strategy_says_when_a_dropped_object_depends_on_the_deployer() {
    let release = object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "web", json!({}));
    for dropped in [release, annotated(settings("1"), HELM_HOOK, "pre-upgrade")] {
        let answer = post("/v1/strategy", change(json!([claim(), dropped]), claim(), json!({})));
        assert_eq!(each(&answer.ok()["warnings"], "code"), ["DeployerUnknown"]);
    }
}

#[test]
fn a_new_order_is_drift_though_the_controller_owns_every_item() {
    let ordered = |variables| deployment_with(json!({"env": env(variables)}));
    let request = json!({"local": ordered("B=1 A=1"), "mode": "server-side", "fieldManager": "kustomize-controller"});
    let live = post("/v1/merge", request).ok()["merged"].take();
    let found = gist(&plan(ordered("A=1 B=1"), ordered("A=1 B=1"), beside(live, under("flux"))));
    assert_eq!(found, "update drift:spec.template.spec.containers[name=app].env");
}

#[test]
fn a_hook_is_planned_from_its_manifests_alone() {
    let job = |image: &str| {
        let pod =
            json!({"restartPolicy": "Never", "containers": [{"name": "job", "image": image}]});
        let job =
            object("batch/v1", "Job", "migrate", json!({"spec": {"template": {"spec": pod}}}));
        annotated(job, HELM_HOOK, "pre-upgrade")
    };
    let gates = json!({"failOn": ["delete", "replace", "drift", "conflict"]});
    for live in [json!([]), job("migrate:0")] {
        let options = || with(beside(live.clone(), under("helm")), gates.clone());
        assert_eq!(gist(&plan(job("migrate:1"), job("migrate:2"), options())), "hook update");
        assert_eq!(gist(&plan(job("migrate:1"), job("migrate:1"), options())), "hook unchanged");
        assert_eq!(gist(&plan(json!([]), job("migrate:1"), options())), "hook create");
        assert_eq!(
            gist(&plan(job("migrate:1"), json!([]), options())),
            "hook unchanged NotApplied"
        );
    }
    assert_eq!(
        gist(&plan(job("migrate:1"), job("migrate:2"), json!({}))),
        "replace DeployerUnknown"
    );
}

#[test]
fn dropping_a_hook_calls_for_no_rollout() {
    let hook = annotated(settings("1"), HELM_HOOK, "pre-upgrade");
    let answer = plan(json!([hook, deployment("web:1")]), deployment("web:1"), under("helm"));
    assert_eq!(answer["strategy"], "QuickSync");
    assert_eq!(each(&answer["warnings"], "code"), ["NotApplied"]);
}

#[test]
fn a_hook_that_holds_data_warns_where_it_is_made_anew() {
    let warns = |tool, event, policy: Option<&str>| {
        let mut hook = annotated(claim(), HELM_HOOK, event);
        if let Some(policy) = policy {
            hook = annotated(hook, "helm.sh/hook-delete-policy", policy);
        }
        gist(&plan(hook.clone(), hook, under(tool))).contains("DataLoss")
    };
    assert!(warns("helm", "pre-install,pre-upgrade", None));
    assert!(!warns("helm", "pre-upgrade", Some("hook-failed")));
    assert!(!warns("helm", "pre-install", None));
    assert!(warns("argocd", "pre-install", None));
    assert!(!warns("argocd", "post-delete", None));
}

#[test]
fn a_target_may_name_its_own_deployer() {
    let kept = annotated(claim(), "helm.sh/resource-policy", "keep");
    let targets = json!([{"name": "a", "deployer": "helm"}, {"name": "b"}]);
    let request = json!({
        "running": {"files": {"all.yaml": [kept, settings("1")]}},
        "desired": {"files": {"all.yaml": settings("1")}},
        "targets": targets,
        "deployer": "flux",
    });
    let answer = post("/v1/plan", request).ok();
    let orphans = |position: usize| &answer["targets"][position]["counts"]["orphan"];
    assert_eq!([orphans(0), orphans(1)], [1, 0]);
}

#[test]
fn the_mode_is_the_tools_unless_it_is_given() {
    // Only server-side apply refuses a repeated key.
    let repeating = deployment_with(json!({"env": env("A=1 A=2")}));
    let is_server_side = |desired: &Value, options: Value| {
        post("/v1/plan", change(deployment("web:1"), desired.clone(), options)).status == 422
    };
    assert_eq!(
        TOOLS.map(|tool| is_server_side(&repeating, under(tool))),
        [false, false, false, true, false]
    );
    assert!(!is_server_side(&repeating, json!({"deployer": "flux", "mode": "three-way"})));
    assert!(is_server_side(
        &annotated(repeating.clone(), SYNC_OPTIONS, "ServerSideApply=true"),
        under("argocd")
    ));
    assert!(is_server_side(
        &annotated(repeating.clone(), "pipecd.dev/server-side-apply", "true"),
        under("pipecd")
    ));
    for (tool, manager) in
        [("kubectl", "kubectl"), ("helm", "helm-controller"), ("argocd", "argocd-controller")]
    {
        let owners = [(manager, json!({"f:spec": {"f:selector": {}}}))];
        assert!(is_server_side(
            &repeating,
            beside(applied_by(deployment("web:1"), &owners), under(tool))
        ));
        assert!(!is_server_side(
            &repeating,
            beside(owned_by(deployment("web:1"), &owners), under(tool))
        ));
    }
}

#[test]
fn what_a_controller_applied_is_not_synced_and_what_a_person_did_is_drift() {
    let owns = json!({"f:data": {"f:k": {}}});
    let found = |tool, manager| {
        let live = applied_by(settings("0"), &[(manager, owns.clone())]);
        gist(&plan(settings("1"), settings("1"), beside(live, json!({"deployer": tool}))))
    };
    assert_eq!(found(Some("argocd"), "argocd-controller"), "update NotSynced");
    assert_eq!(found(Some("flux"), "kustomize-controller"), "update NotSynced");
    assert_eq!(found(Some("flux"), "argocd-controller"), "update drift:data.k conflict:data.k");
    assert_eq!(found(Some("helm"), "helm"), "update drift:data.k");
    assert_eq!(
        found(None, "kustomize-controller"),
        "update drift:data.k conflict:data.k DeployerUnknown"
    );

    let empty = config_map("settings", json!({}));
    let wrote_annotation =
        json!({"f:metadata": {"f:annotations": {format!("f:{LAST_APPLIED}"): {}}}});
    let lacking = |applied: &Value| {
        let live = annotated(empty.clone(), LAST_APPLIED, &applied.to_string());
        let live = owned_by(live, &[("argocd-controller", wrote_annotation.clone())]);
        gist(&plan(settings("1"), settings("1"), beside(live, under("argocd"))))
    };
    assert_eq!(lacking(&empty), "update NotSynced");
    assert!(lacking(&settings("1")).starts_with("update drift:data.k"));
}

#[test]
fn flux_removes_what_kubectl_added_unless_it_is_told_to_merge() {
    let found = |manifest: Value, editor| {
        let owners = [
            ("kustomize-controller", json!({"f:data": {"f:k": {}}})),
            (editor, json!({"f:data": {"f:extra": {}}})),
        ];
        let live = applied_by(with(manifest.clone(), json!({"data": {"extra": "x"}})), &owners);
        gist(&plan(manifest.clone(), manifest, beside(live, under("flux"))))
    };
    assert_eq!(found(settings("1"), "kubectl-edit"), "update drift:data.extra conflict:data.extra");
    assert!(found(settings("1"), "before-first-apply").starts_with("update"));
    assert_eq!(found(settings("1"), "an-operator"), "unchanged drift:data.extra");
    assert_eq!(
        found(annotated(settings("1"), SSA, "Merge"), "kubectl-edit"),
        "unchanged drift:data.extra"
    );
}

#[test]
fn an_object_that_is_replaced_by_force_warns_of_its_data() {
    let forced = |size: &str| {
        let sized = with(claim(), json!({"spec": {"resources": {"requests": {"storage": size}}}}));
        annotated(sized, SYNC_OPTIONS, "Force=true,Replace=true")
    };
    assert_eq!(gist(&plan(forced("1Gi"), forced("2Gi"), under("argocd"))), "replace DataLoss");
    assert_eq!(gist(&plan(forced("1Gi"), forced("2Gi"), json!({}))), "update DeployerUnknown");
    let gated = with(under("argocd"), json!({"failOn": ["replace"]}));
    assert_eq!(post("/v1/plan", change(forced("1Gi"), forced("2Gi"), gated)).status, 409);
    assert_eq!(gist(&plan(forced("1Gi"), forced("2Gi"), under("flux"))), "update");
}

#[test]
fn deleting_what_manages_other_objects_warns() {
    let application = |finalizers: Value| {
        object(
            "argoproj.io/v1alpha1",
            "Application",
            "a",
            json!({"metadata": {"finalizers": finalizers}}),
        )
    };
    let kustomization = |spec: Value| {
        object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "a", json!({"spec": spec}))
    };
    for (manifest, cascades) in [
        (application(json!(["resources-finalizer.argocd.argoproj.io/background"])), true),
        (application(json!([])), false),
        (kustomization(json!({"prune": true})), true),
        (kustomization(json!({"prune": false})), false),
        (kustomization(json!({"prune": true, "deletionPolicy": "Orphan"})), false),
        (kustomization(json!({"prune": false, "deletionPolicy": "Delete"})), true),
        (kustomization(json!({"prune": true, "suspend": true})), false),
        (object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "a", json!({})), true),
    ] {
        let found = gist(&plan(manifest.clone(), json!([]), json!({"allowEmpty": true})));
        assert_eq!(found.ends_with("DataLoss"), cascades, "{manifest}");
    }
    let live = application(json!(["resources-finalizer.argocd.argoproj.io"]));
    let options = beside(live, json!({"allowEmpty": true}));
    assert!(gist(&plan(application(json!([])), json!([]), options)).ends_with("DataLoss"));
}
