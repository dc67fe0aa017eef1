//! What runs Pods without having a pod template.

use super::*;

/// The strategy, the reasons and the warnings.
fn verdict(running: Value, desired: Value, options: Value) -> String {
    let answer = post("/v1/strategy", change(running, desired, options)).ok();
    let mut words = vec![answer["strategy"].as_str().unwrap().to_owned()];
    words.extend(each(&answer["targets"][0]["reasons"], "code"));
    words.extend(each(&answer["warnings"], "code"));
    words.join(" ")
}

fn source(kind: &str, spec: Value) -> Value {
    object("source.toolkit.fluxcd.io/v1", kind, "web", json!({"spec": spec}))
}

fn release(spec: Value) -> Value {
    object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "web", json!({"spec": spec}))
}

#[test]
fn an_application_is_a_workload_under_argo_cd_alone() {
    let at = |revision: &str| {
        let spec = json!({"spec": {"source": {"targetRevision": revision}}});
        object("argoproj.io/v1alpha1", "Application", "web", spec)
    };
    let under = |tool: Option<&str>| verdict(at("1"), at("2"), json!({"deployer": tool}));
    assert_eq!(under(Some("argocd")), "PipelineSync SpecChanged");
    assert_eq!(under(Some("flux")), "QuickSync ResourceChanged NotGated");
    assert_eq!(under(None), "QuickSync ResourceChanged DeployerUnknown NotGated");
}

#[test]
fn a_release_follows_the_version_of_its_source() {
    const FOLLOWS: &str = "PipelineSync SpecChanged ResourceChanged";
    let git = json!({"kind": "GitRepository", "name": "web"});
    let tagged = |kind: &str, tag: &str| source(kind, json!({"ref": {"tag": tag}}));
    let bump = |others: &[Value], kind, options: Value| {
        let side = |tag| others.iter().cloned().chain([tagged(kind, tag)]).collect();
        verdict(side("1"), side("2"), options)
    };
    let flux = || json!({"deployer": "flux"});
    let from_git = [release(json!({"chart": {"spec": {"sourceRef": git}}}))];
    assert_eq!(bump(&from_git, "GitRepository", flux()), FOLLOWS);
    assert_eq!(bump(&from_git, "OCIRepository", flux()), "QuickSync ResourceChanged");
    assert_eq!(
        bump(&from_git, "GitRepository", json!({"workloads": [{"kind": "HelmRelease"}]})),
        FOLLOWS
    );
    assert_eq!(
        bump(&from_git, "GitRepository", json!({})),
        "QuickSync ResourceChanged DeployerUnknown NotGated"
    );
    let by_chart = release(json!({"chartRef": {"kind": "HelmChart", "name": "web"}}));
    assert_eq!(
        bump(&[by_chart, source("HelmChart", json!({"sourceRef": git}))], "GitRepository", flux()),
        FOLLOWS
    );
    let elsewhere =
        release(json!({"chartRef": {"kind": "OCIRepository", "name": "web", "namespace": "b"}}));
    assert_eq!(bump(&[elsewhere], "OCIRepository", flux()), "QuickSync ResourceChanged");
    let polling = |interval: &str| {
        json!([from_git[0], source("GitRepository", json!({"interval": interval}))])
    };
    assert_eq!(verdict(polling("1m"), polling("5m"), flux()), "QuickSync ResourceChanged");
}

#[test]
fn an_operators_image_is_gated_once_its_kind_is_named() {
    let cluster = |image: &str| {
        object("db.example/v1", "Cluster", "db", json!({"spec": {"imageName": image}}))
    };
    let named = json!({"workloads": [{"kind": "Cluster"}]});
    assert_eq!(
        verdict(cluster("db:1"), cluster("db:2"), json!({})),
        "QuickSync ResourceChanged NotGated"
    );
    assert_eq!(
        verdict(cluster("db:1"), cluster("db:2"), named.clone()),
        "PipelineSync ImageChanged"
    );
    assert_eq!(each(&plan(cluster("db:1"), cluster("db:2"), named)["versions"], "url"), ["db:2"]);
}

#[test]
fn a_new_workload_that_is_not_named_warns_but_not_in_a_list_of_versions() {
    let other = with(deployment("cart:1"), json!({"metadata": {"name": "cart"}}));
    let (running, desired) = (deployment("web:1"), json!([deployment("web:1"), other]));
    let named = json!({"workloads": [{"name": "web"}]});
    assert_eq!(
        verdict(running.clone(), desired.clone(), named.clone()),
        "QuickSync ResourceAdded NotGated"
    );
    assert_eq!(post("/v1/versions", change(running, desired, named)).ok()["warnings"], json!([]));
}
