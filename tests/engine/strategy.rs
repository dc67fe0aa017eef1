use serde_json::{Value, json};

use crate::support::each;
use crate::support::engine::post;
use crate::support::objects::*;

/// The strategy, then the codes of the first target's reasons, then those of the warnings.
fn verdict(request: Value) -> String {
    let answer = post("/v1/strategy", request).ok();
    let codes = |list: &Value| each(list, "code").join(" ");
    format!(
        "{}: {}; {}",
        answer["strategy"].as_str().unwrap(),
        codes(&answer["targets"][0]["reasons"]),
        codes(&answer["warnings"])
    )
}

fn files(running: Value, desired: Value, options: Value) -> Value {
    with(json!({"running": {"files": running}, "desired": {"files": desired}}), options)
}

#[test]
fn a_change_in_one_cluster_names_the_cluster_and_the_image() {
    let (old, new) = (deployment("web:1"), deployment("web:2"));
    let running = json!({"./cluster-us/deployment.yaml": old, "./cluster-eu/deployment.yaml": old});
    let desired = json!({"cluster-us/deployment.yaml": old, "cluster-eu/deployment.yaml": new});
    let answer =
        post("/v1/strategy", files(running, desired, json!({"targetsFrom": "cluster-*"}))).ok();
    assert_eq!(
        answer["summary"],
        "PipelineSync for 1 of 2 targets: in cluster-eu, Deployment default/web changes image from web:1 to web:2."
    );
    assert_eq!(each(&answer["targets"], "strategy"), ["PipelineSync", "QuickSync"]);
    assert_eq!(
        each(&answer["targets"][0]["reasons"], "path"),
        ["spec.template.spec.containers[name=app].image"]
    );
}

#[test]
fn the_two_rule_sets_differ_as_documented() {
    let (web, config) = (deployment("web:1"), config_map("a", json!({"k": "1"})));
    let spelled = deployment_with(json!({"terminationMessagePolicy": "File"}));
    let labelled = with(config.clone(), json!({"metadata": {"labels": {"a": "b"}}}));
    let second = with(web.clone(), json!({"metadata": {"name": "api"}}));
    let daemon = |image| with(deployment(image), json!({"kind": "DaemonSet"}));
    for (running, desired, standard, pipecd) in [
        (json!([web]), json!([spelled]), "QuickSync: ; ", "PipelineSync: PodTemplateChanged; "),
        (
            json!([web, config]),
            json!([web, labelled]),
            "QuickSync: ResourceChanged; ",
            "PipelineSync: ConfigChanged; ",
        ),
        (
            json!([web]),
            json!([web, second]),
            "PipelineSync: WorkloadAdded; ",
            "QuickSync: WorkloadAdded; ",
        ),
        (
            json!([config]),
            config_map("a", json!({"k": "2"})),
            "PipelineSync: ConfigChanged; ",
            "QuickSync: ConfigChanged; ",
        ),
        (
            daemon("a:1"),
            daemon("a:2"),
            "PipelineSync: ImageChanged; ",
            "QuickSync: ResourceChanged; NotGated",
        ),
    ] {
        assert_eq!(verdict(change(running.clone(), desired.clone(), json!({}))), standard);
        assert_eq!(verdict(change(running, desired, json!({"rules": "pipecd"}))), pipecd);
    }
}

#[test]
fn custom_kinds_are_gated_by_their_pod_templates_or_by_name() {
    let template = |image| json!({"spec": {"containers": [{"name": "a", "image": image}]}});
    let nested = |image| {
        object(
            "ray.io/v1",
            "RayCluster",
            "a",
            json!({"spec": {"workers": [{"template": template(image)}]}}),
        )
    };
    assert_eq!(
        verdict(change(nested("a:1"), nested("a:2"), json!({}))),
        "PipelineSync: PodTemplateChanged; "
    );
    let release = |values| {
        object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "a", json!({"spec": {"values": values}}))
    };
    let (old, new) = (release(json!({"a": 1})), release(json!({"a": 1, "probe": null})));
    assert_eq!(
        verdict(change(old.clone(), new.clone(), json!({}))),
        "QuickSync: ResourceChanged; DeployerUnknown NotGated"
    );
    assert_eq!(
        verdict(change(old, new, json!({"workloads": [{"kind": "HelmRelease"}]}))),
        "PipelineSync: SpecChanged; "
    );
}

#[test]
fn a_new_image_is_named_even_when_containers_move_or_the_pull_policy_follows() {
    let pod = |first: Value, second: Value| deployment_of(json!({"containers": [first, second]}));
    let container = |name, image| json!({"name": name, "image": image});
    let (old, new) = (
        pod(container("a", "a:1"), container("b", "b:1")),
        pod(container("b", "b:2"), container("a", "a:1")),
    );
    assert_eq!(
        verdict(change(old, new, json!({}))),
        "PipelineSync: PodTemplateChanged ImageChanged; "
    );
    assert_eq!(
        verdict(change(deployment("a:1"), deployment("a:latest"), json!({}))),
        "PipelineSync: ImageChanged; "
    );
}

#[test]
fn the_gate_does_not_pass_what_it_cannot_see() {
    let web = deployment("web:1");
    let config =
        |input: &str| format!("spec: {{plugins: {{kubernetes_multicluster: {{input: {input}}}}}}}");
    for (desired, options, code, named) in [
        (json!({"a/web.yaml": web}), json!({"paths": ["b"]}), "PathNotFound", "\"b\""),
        (
            json!({"a/web.yaml": web}),
            json!({"targetsFrom": "clusters/*"}),
            "PathNotFound",
            "clusters/*",
        ),
        (json!({"a/web.yaml": "# nothing\n"}), json!({}), "EmptyTarget", "default"),
        (json!({"b/web.yaml": web}), json!({"targetsFrom": "*"}), "EmptyTarget", "target a"),
        (
            json!({"a/web.yaml": web}),
            json!({"workloads": [{"name": "wbe"}]}),
            "WorkloadNotFound",
            "wbe",
        ),
        (
            json!({"a/web.yaml": web, "b.yaml": deployment("web:2")}),
            json!({}),
            "DuplicateResource",
            "b.yaml (desired): Deployment default/web is also in a/web.yaml",
        ),
        (
            json!({"a/web.yaml": web, "a/kustomization.yaml": "resources: []"}),
            json!({}),
            "NotRendered",
            "a/kustomization.yaml",
        ),
        (
            json!({"a/web.yaml": "{{- if .Values.on }}\nkind: Pod\n{{- end }}"}),
            json!({}),
            "NotRendered",
            "a/web.yaml",
        ),
        (
            json!({"a/web.yaml": "kind: Pod\nname: {{ .Values.name }}"}),
            json!({}),
            "NotRendered",
            "line 2",
        ),
        (json!({"a/web.yaml": "a: '{{ fine }}'\nb: c: d"}), json!({}), "SyntaxError", "line 2"),
        (
            json!({"app.pipecd.yaml": config("{helmChart: {path: c}}")}),
            json!({}),
            "NotRendered",
            "helmChart",
        ),
        (
            json!({"a.pipecd.yaml": config("{}"), "b.pipecd.yaml": config("{}")}),
            json!({}),
            "SeveralAppConfigs",
            "a.pipecd.yaml",
        ),
        (
            json!({"a/web.yaml": web}),
            json!({"targets": [{"name": "a"}, {"name": "a"}]}),
            "InvalidRequest",
            "/targets/1/name",
        ),
    ] {
        let answer = post("/v1/strategy", files(json!({"a/web.yaml": web}), desired, options));
        assert!(answer.refused(422, code).contains(named), "{}", answer.text);
    }
    post("/v1/strategy", json!({"desired": {"manifests": web}})).refused(422, "InvalidRequest");
}

#[test]
fn allow_empty_lets_a_folder_go_with_a_warning() {
    let web = deployment("web:1");
    let request = files(
        json!({"a/web.yaml": web, "b/web.yaml": web}),
        json!({"b/web.yaml": web}),
        json!({"targetsFrom": "*", "allowEmpty": true}),
    );
    assert_eq!(verdict(request), "QuickSync: TargetRemoved WorkloadRemoved; TargetRemoved");
}

#[test]
fn a_changed_file_that_no_target_reads_is_a_warning() {
    let side = |text: &str, newline: &str| json!({"web.yaml": deployment("web:1"), "notes.txt": text, ".hidden/a.yaml": text, ".git/HEAD": text, "README.md": format!("a{newline}")});
    let answer = post("/v1/strategy", files(side("1", "\n"), side("2", "\r\n"), json!({}))).ok();
    let names: Vec<_> = each(&answer["warnings"], "message")
        .iter()
        .map(|message| message.split(' ').next().unwrap().to_owned())
        .collect();
    assert_eq!(names, [".hidden/a.yaml", "notes.txt"]);
}

#[test]
fn an_application_config_in_a_folder_gives_paths_namespace_and_workloads() {
    let config = "spec:\n  plugins:\n    kubernetes_multicluster:\n      workloads: [{name: web}]\n      input:\n        namespace: shop\n        \
        multiTargets: [{target: {name: eu}, manifests: [eu.yaml, ../base]}]";
    let side = |image| json!({"app/app.pipecd.yaml": config, "app/eu.yaml": config_map("a", json!({})), "base/web.yaml": deployment(image)});
    let answer = post("/v1/strategy", files(side("web:1"), side("web:2"), json!({}))).ok();
    assert_eq!(each(&answer["targets"], "name"), ["eu"]);
    assert_eq!(answer["targets"][0]["reasons"][0]["resource"]["namespace"], "shop");
}

#[test]
fn a_default_namespace_never_applies_to_a_cluster_scoped_kind() {
    let crd = json!({"spec": {"group": "a.io", "scope": "Cluster", "names": {"kind": "Zone"}, "versions": [{"name": "v1"}]}});
    let crd = object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "zones.a.io", crd);
    let role = object(
        "rbac.authorization.k8s.io/v1",
        "ClusterRole",
        "a",
        json!({"metadata": {"namespace": "stray"}}),
    );
    let answer = post(
        "/v1/strategy",
        change(
            json!([crd]),
            json!([crd, role, object("a.io/v1", "Zone", "a", json!({}))]),
            json!({}),
        ),
    )
    .ok();
    assert_eq!(
        each(&answer["targets"][0]["reasons"], "message"),
        ["ClusterRole a is added", "Zone a is added"]
    );
}

#[test]
fn rules_hide_and_ignore_only_where_they_say() {
    let side = |value: &str| json!({"web.yaml": deployment_with(json!({"env": env(&format!("TOKEN={value}"))}))});
    let path = "spec.template.spec.containers[*].env[name=TOKEN].value";
    let options = json!({"targets": [{"name": "a"}, {"name": "b"}], "ignore": [{"targets": ["a"], "paths": [path]}], "redact": [{"paths": [path]}]});
    let answer = post("/v1/strategy", files(side("walnut-1"), side("walnut-2"), options));
    assert!(!answer.text.contains("walnut"), "{}", answer.text);
    assert_eq!(each(&answer.ok()["targets"], "changed"), ["false", "true"]);
}

#[test]
fn what_no_verdict_covers_is_a_warning() {
    let flink = |image| {
        object(
            "a.io/v1",
            "Flink",
            "a",
            json!({"spec": {"image": image, "podTemplate": {"spec": {"containers": []}}}}),
        )
    };
    let status = |size| object("a.io/v1", "Widget", "a", json!({"status": {"size": size}}));
    let schema =
        json!({"type": "object", "properties": {"spec": {"type": "object", "properties": {}}}});
    let versions = json!([{"name": "v1", "schema": {"openAPIV3Schema": schema}}]);
    let crd = object(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        "a",
        json!({"spec": {"group": "a.io", "names": {"kind": "Flink"}, "versions": versions}}),
    );
    let config = |version| json!({"app.pipecd.yaml": {"spec": {"input": {"helmChart": {"version": version}}}}, "a.yaml": claim()});
    for (request, expected) in [
        (change(flink("a:1"), flink("a:2"), json!({})), "QuickSync: ResourceChanged; NotGated"),
        (
            change(json!([crd, flink("a:1")]), json!([crd, flink("a:2")]), json!({})),
            "QuickSync: ; NotInSchema",
        ),
        (change(status(1), status(2), json!({})), "QuickSync: ; NoSchema"),
        (files(config(1), config(2), json!({})), "QuickSync: ; UnclaimedChange"),
        (
            files(json!({}), json!({"a/a.yaml": claim()}), json!({"paths": ["a"]})),
            "QuickSync: ResourceAdded; FirstDeployment",
        ),
    ] {
        assert_eq!(verdict(request), expected);
    }
}

#[test]
fn a_named_workload_is_gated_whatever_it_holds_or_was_called() {
    let release = |version| {
        object(
            "a.io/v2",
            "HelmRelease",
            "a",
            json!({"spec": {"version": version, "values": {"extra": [deployment("a:1")]}}}),
        )
    };
    let named = json!({"workloads": [{"kind": "HelmRelease"}]});
    assert_eq!(verdict(change(release(1), release(2), named)), "PipelineSync: SpecChanged; ");
    let old = with(deployment("a:1"), json!({"metadata": {"name": "old"}}));
    let renamed = change(old, deployment("a:2"), json!({"workloads": [{"name": "web"}]}));
    assert_eq!(verdict(renamed), "PipelineSync: WorkloadAdded ResourceRemoved; ");
}
