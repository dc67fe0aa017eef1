//! `--render auto` with the real Helm and Kustomize.

use std::path::PathBuf;

use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use serde_json::json;

use super::forge::Forge;
use super::{NOTHING, Repository, Run};
use crate::harness::mock::{Behaviour, Mock};
use crate::support::objects::{config_map, deployment};
use crate::support::{each, project};

const AUTO: &str = "--git HEAD --render auto";
const CLUSTERS: &str = "--git HEAD --render auto --targets-from clusters/*";

/// A chart of a ConfigMap that is named after the release, and that holds the value `size`.
fn add_chart(repository: &Repository, folder: &str) {
    repository
        .write(&format!("{folder}/Chart.yaml"), "{apiVersion: v2, name: app, version: 1.0.0}");
    repository.write(&format!("{folder}/values.yaml"), "size: small");
    repository.write(
        &format!("{folder}/templates/map.yaml"),
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\ndata:\n  size: {{ .Values.size }}-in-{{ .Release.Namespace }}\n",
    );
}

#[test]
#[ignore = "needs helm and kustomize, as under scripts/kube"]
fn the_shop_is_planned_unrendered_and_its_comment_is_posted_and_then_edited() {
    let (repository, shop) = (Repository::empty(), project("examples/shop"));
    let shop = shop.display();
    repository
        .sh(&format!("cp -R '{shop}'/{{base,chart,uploads}} . && cp -R '{shop}/before' live"));
    repository.commit();
    repository.sh(&format!("git checkout -qb change && rm -r live && cp -R '{shop}/after' live"));
    repository.commit();
    repository.sh("git checkout -q main && echo 'replicas: 9' >>live/values.yaml && git commit -qam other && git checkout -q change");

    let words = "--git main..HEAD --render auto --targets-from live/clusters/* --paths chart,live/values.yaml -n shop";
    let mut by_hand = repository.driftgate("plan -o json --targets-from * -n shop");
    let by_hand = Run::of(
        by_hand.args(["before", "after"].map(|it| project("examples/shop/rendered").join(it))),
    );
    assert_eq!(repository.plan(words).json(), by_hand.json());

    for forge in [Forge::github(), Forge::gitlab()] {
        let run =
            |more: &str| Run::of(&mut forge.job(&repository, &format!("plan {words} {more}"))).code;
        assert_eq!((run(""), run("--fail-on delete")), (0, 1));
        let [comment] = &forge.own_comments()[..] else { panic!("{:?}", forge.own_comments()) };
        assert!(
            comment.starts_with("### Driftgate: rejected (delete)") && comment.contains("1.9.0")
        );
        assert!(!comment.contains("replicas") && !comment.contains("not-a-real-key"), "{comment}");
    }
    assert_eq!(repository.sh("git status --short --ignored"), "");
}

#[test]
#[ignore = "needs helm and kustomize, as under scripts/kube"]
fn a_base_counts_once_and_a_file_that_no_kustomization_names_warns() {
    let repository = Repository::empty();
    repository.write("base/web.yaml", deployment("web:1"));
    repository.write("base/kustomization.yml", "resources: [web.yaml]");
    repository.write(
        "prod/kustomization.yaml",
        "\u{feff}resources: [../base]\r\ncomponents: [../extra]\r\n",
    );
    repository.write("extra/kustomization.yaml", "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nconfigMapGenerator: [{name: extra, files: [k=text], options: {disableNameSuffixHash: true}}]");
    repository.write("extra/text", "1");
    repository.write("plain.yaml", config_map("plain", json!({})));
    repository.commit();
    repository.write("base/web.yaml", deployment("web:2"));
    repository.write("extra/text", "2");
    repository.write("prod/forgotten.yaml", config_map("forgotten", json!({})));
    repository.sh("rm plain.yaml");
    let run = repository.plan(AUTO);
    assert_eq!(
        run.changes(),
        ["default delete plain", "default update extra", "default update web"]
    );
    assert_eq!(run.unclaimed(), ["prod/forgotten.yaml"]);
    assert_eq!(
        repository.plan(&format!("{AUTO} prod")).changes(),
        ["default update extra", "default update web"]
    );
    repository.sh("rm base/web.yaml");
    let run = repository.plan(&format!("{AUTO} --allow-empty"));
    run.fails_with("kustomize failed");
    run.fails_with("base/web.yaml: no such file");
}

#[test]
#[ignore = "needs helm and kustomize, as under scripts/kube"]
fn each_target_gives_a_chart_its_own_values() {
    let repository = Repository::empty();
    add_chart(&repository, "chart");
    for name in ["common.yaml", "clusters/eu/values.yaml", "clusters/us/values.yaml"] {
        repository.write(name, "size: medium");
    }
    repository.commit();
    repository.write("common.yaml", "size: loses");
    repository.write("clusters/eu/values.yaml", "size: large");
    repository.write("chart/values-ap.yaml", "size: tiny");
    let run = repository.plan(&format!("{CLUSTERS} --paths chart,common.yaml -n shop"));
    assert_eq!(run.changes(), ["eu update app"]);
    assert!(run.output.contains("large-in-shop"));
    assert_eq!(run.unclaimed(), ["chart/values-ap.yaml"]);
    assert_eq!(
        repository.plan(&format!("{AUTO} chart --target ap --target us")).changes(),
        ["ap update app"]
    );
    repository
        .plan(CLUSTERS)
        .fails_with("clusters/eu/values.yaml holds values, but the target has no chart");
}

#[test]
#[ignore = "needs helm and kustomize, as under scripts/kube"]
fn an_untouched_chart_with_random_values_does_not_change() {
    let repository = Repository::empty();
    add_chart(&repository, "chart");
    repository.sh("echo '  key: k{{ randAlpha 20 }}' >>chart/templates/map.yaml");
    repository.commit();
    assert_eq!(repository.plan(AUTO).changes(), NOTHING);
    repository.write("chart/values-us.yaml", "size: large");
    assert_eq!(
        repository.plan(&format!("{AUTO} --target eu --target us")).changes(),
        ["us update app"]
    );
}

struct Folder(PathBuf);

impl Behaviour for Folder {
    fn answer(&mut self, request: &Parts, _: &str) -> Response {
        std::fs::read(self.0.join(&request.uri.path()[1..])).unwrap().into_response()
    }
}

#[test]
#[ignore = "needs helm and kustomize, as under scripts/kube"]
fn dependencies_are_built_in_a_copy() {
    let (repository, published) = (Repository::empty(), Repository::empty());
    add_chart(&published, "app");
    published.sh("helm package app && helm repo index .");
    let charts = Mock::start(Folder(published.path().into()));
    add_chart(&repository, "charts/app");
    for (cluster, source) in [("eu", "file://../../charts/app"), ("us", &charts.url)] {
        let dependency = json!({"name": "app", "version": "1.0.0", "repository": source});
        let chart = json!({"apiVersion": "v2", "name": "Shop_1", "version": "1.0.0", "dependencies": [dependency]});
        repository.write(&format!("clusters/{cluster}/Chart.yaml"), chart);
    }
    repository.sh("HELM_CONFIG_HOME=$PWD/.git/helm HELM_CACHE_HOME=$PWD/.git/helm helm dependency update clusters/us && rm -r clusters/us/charts");
    repository.commit();
    repository.write("charts/app/values.yaml", "size: large");
    let run = repository.plan(CLUSTERS);
    assert_eq!((run.changes(), run.unclaimed()), (vec!["eu update shop-1".into()], vec![]));
    repository.write("clusters/us/values.yaml", "app: {size: large}");
    assert_eq!(repository.plan(CLUSTERS).changes(), ["eu update shop-1", "us update shop-1"]);
    repository.commit();
    let run =
        Run::of(&mut repository.driftgate("validate . --render auto --targets-from clusters/*"));
    assert_eq!((run.code, repository.sh("git status --short")), (0, String::new()), "{run:?}");
}

#[test]
#[ignore = "needs helm and kustomize, as under scripts/kube"]
fn kustomize_gets_helm_and_outside_files_only_where_that_is_harmless() {
    let (repository, elsewhere) = (Repository::empty(), Repository::with_change());
    add_chart(&repository, "app/charts/app");
    repository.write("web.yaml", deployment("web:1"));
    let plan = |kustomization: &str, words: &str| {
        repository.write("app/kustomization.yaml", kustomization);
        repository.plan(&format!("{AUTO} app {words}"))
    };
    assert_eq!(
        plan("helmCharts: [{name: app, releaseName: r}]", "").changes(),
        ["default create r"]
    );
    plan("helmCharts: [{name: app, releaseName: --post-renderer=./run}]", "")
        .fails_with("--enable-helm");
    plan("{helmCharts: [{name: app}], HelmGlobals: {ConfigHome: .}}", "")
        .fails_with("--enable-helm");

    plan("resources: [../web.yaml]", "").fails_with("is not in or below");
    assert_eq!(
        plan("resources: [../web.yaml]", "--deployer flux").changes(),
        ["default create web"]
    );
    let outside = elsewhere.path().join("k8s/eu/web.yaml");
    plan(&format!("Resources: [{}]", outside.display()), "--deployer flux")
        .fails_with("is not in or below");
}

#[test]
#[ignore = "needs helm and kustomize, as under scripts/kube"]
fn a_pipecd_config_names_the_chart_or_the_overlays() {
    let repository = Repository::empty();
    add_chart(&repository, "chart");
    let configure = |options| {
        let input = json!({"namespace": "shop", "helmChart": {"path": "../../chart"}, "helmOptions": options});
        let config = json!({"kind": "KubernetesApp", "spec": {"name": "cart", "input": input}});
        repository.write("apps/cart/app.pipecd.yaml", config);
    };
    configure(json!({"valueFiles": ["prod.yaml"]}));
    repository.write("apps/cart/prod.yaml", "size: medium");
    let targets = ["eu", "us"].map(|name| json!({"target": {"name": name}, "kustomizeDir": name}));
    let plugins = json!({"kubernetes_multicluster": {"input": {"multiTargets": targets}}});
    repository
        .write("web/app.pipecd.yaml", json!({"kind": "Application", "spec": {"plugins": plugins}}));
    repository.write("web/base/web.yaml", deployment("web:1"));
    repository.write("web/base/kustomization.yaml", "resources: [web.yaml]");
    repository.write("web/eu/kustomization.yaml", "resources: [../base]");
    repository.write("web/us/kustomization.yaml", "resources: [../base]");
    repository.commit();

    repository.write(
        "web/us/kustomization.yaml",
        "{resources: [../base], images: [{name: web, newTag: '2'}]}",
    );
    assert_eq!(repository.plan(&format!("{AUTO} web --rules pipecd")).changes(), ["us update web"]);
    repository.write("apps/cart/prod.yaml", "size: large");
    let run = repository.plan(&format!("{AUTO} apps/cart"));
    assert_eq!((run.changes(), run.unclaimed()), (vec!["default update cart".into()], vec![]));
    assert!(run.output.contains("large-in-shop"));
    assert_eq!(
        repository.plan(&format!("{AUTO} --targets-from apps/*")).changes(),
        ["cart update cart"]
    );
    assert_eq!(Run::of(&mut repository.driftgate("validate apps/cart --render auto")).code, 0);
    repository.write(".git/dump.yaml", config_map("cart", json!({"size": "large-in-shop"})));
    assert_eq!(repository.plan(".git/dump.yaml apps/cart --render auto").changes(), NOTHING);
    configure(json!({"releaseName": "basket", "setValues": {"size": "set"}}));
    let run = repository.plan(&format!("{AUTO} apps/cart"));
    assert_eq!(run.changes(), ["default create basket", "default delete cart"]);
    assert!(run.output.contains("set-in-shop"));
    configure(json!({"setFiles": {"size": project("LICENSE")}}));
    repository.plan(&format!("{AUTO} apps/cart")).fails_with("outside the repository");
}

#[test]
#[ignore = "needs helm and kustomize, as under scripts/kube"]
fn one_environments_values_never_hide_anothers() {
    let repository = Repository::empty();
    add_chart(&repository, "apps/web/chart");
    for name in ["values-eu.yaml", "values-us.yaml", "chart/envs/eu.yaml"] {
        repository.write(&format!("apps/web/{name}"), "size: medium");
    }
    repository.commit();
    repository.write("apps/web/values-eu.yaml", "size: large");
    repository.write("apps/web/chart/envs/eu.yaml", "size: large");
    repository
        .plan(&format!("{AUTO} --targets-from apps/*"))
        .fails_with("not clear whether apps/web/values-eu.yaml");
    let run = repository.plan(&format!("{AUTO} apps/web --target eu --target us"));
    assert_eq!(run.changes(), ["eu update app"]);
    assert_eq!(run.unclaimed(), ["chart/envs/eu.yaml"]);

    repository.sh(r#"echo '  file: {{ .Files.Get (printf "envs/%s.yaml" "eu") | quote }}' >>apps/web/chart/templates/map.yaml"#);
    repository.commit();
    repository.write("apps/web/chart/envs/eu.yaml", "size: huge");
    let run = repository.plan(&format!("{AUTO} apps/web/chart"));
    assert_eq!((run.changes(), run.unclaimed()), (vec!["default update app".into()], vec![]));
}

#[test]
#[ignore = "needs helm and kustomize, as under scripts/kube"]
fn an_emptied_folder_or_a_library_is_no_target() {
    let repository = Repository::empty();
    add_chart(&repository, "chart");
    repository.write("clusters/us/values.yaml", "size: large");
    repository.write("clusters/us/README.md", "# us");
    repository.commit();
    repository.sh("rm clusters/us/values.yaml");
    repository.plan(&format!("{CLUSTERS} --paths chart")).fails_with("EmptyTarget");
    repository.write(
        "common/Chart.yaml",
        "{apiVersion: v2, name: common, version: 1.0.0, type: library}",
    );
    repository.sh("git rm -qrf clusters/us && git commit -qm gone");
    assert_eq!(repository.plan(&format!("{AUTO} --targets-from *")).changes(), NOTHING);
    repository.plan(&format!("{AUTO} chart --paths ../common")).fails_with("leaves the folder");
}

#[test]
#[ignore = "needs helm and kustomize, as under scripts/kube"]
fn an_overlay_that_a_path_names_counts_though_another_builds_on_it() {
    let repository = Repository::empty();
    repository.write("web/web.yaml", deployment("web:1"));
    repository.write("web/kustomization.yaml", "resources: [web.yaml]");
    repository.write(
        "canary/kustomization.yaml",
        "{resources: [../web], nameSuffix: -canary, images: [{name: web, newTag: next}]}",
    );
    repository.commit();
    repository.write("web/web.yaml", deployment("web:2"));
    for paths in ["web,canary", "web/kustomization.yaml,canary/kustomization.yaml"] {
        let run = repository.plan(&format!("{AUTO} --target prod={paths}"));
        assert_eq!(run.changes(), ["prod update web"]);
    }
}

#[test]
#[ignore = "needs helm and kustomize, as under scripts/kube"]
fn an_old_archive_does_not_hide_the_upgrade_of_a_dependency() {
    let relock = "helm dependency update shop && rm shop/charts/* && git checkout -q shop/charts";
    for (before, after, then) in
        [("1.0.0", "1.1.0", "true"), ("~1.0.0", "~1.1.0", "true"), ("^1.0.0", "^1.0.0", relock)]
    {
        let repository = Repository::empty();
        add_chart(&repository, "app");
        repository.write("shop/Chart.yaml", umbrella(before));
        repository.sh("helm package app -d shop/charts");
        repository.commit();
        repository.write("shop/Chart.yaml", umbrella(after));
        repository.write("app/Chart.yaml", "{apiVersion: v2, name: app, version: 1.1.0}");
        repository.write("app/values.yaml", "size: large");
        repository.sh(&format!("export HELM_{{CONFIG,CACHE}}_HOME=$PWD/.git/helm; {then}"));
        let run = repository.plan(&format!("{AUTO} shop"));
        assert_eq!(run.changes(), ["default update shop"], "{after}");
    }
}

/// The `Chart.yaml` of a chart that depends on its neighbour `app`.
fn umbrella(version: &str) -> serde_json::Value {
    let dependency = json!({"name": "app", "version": version, "repository": "file://../app"});
    json!({"apiVersion": "v2", "name": "shop", "version": "0.1.0", "dependencies": [dependency]})
}

#[test]
#[ignore = "needs helm and kustomize, as under scripts/kube"]
fn a_shared_chart_is_planned_through_its_changes() {
    let repository = Repository::empty();
    add_chart(&repository, "chart");
    repository.write("clusters/eu/.gitkeep", "");
    repository.write("clusters/us/helm-values.yaml", "size: medium");
    repository.commit();
    let plan = |paths: &str| repository.plan(&format!("{CLUSTERS} --paths {paths}"));
    repository.write("chart/values.yaml", "size: large");
    assert_eq!(plan("chart").changes(), ["eu update app"]);
    repository.write("chart/values-eu.yaml", "size: own");
    assert!(plan("chart,chart/values.yaml").output.contains("own-in-default"));

    let mut by_command = repository
        .driftgate("plan -o json --git HEAD --targets-from clusters/* --paths chart --render");
    assert_eq!(Run::of(by_command.arg("helm template app ../../chart")).changes().len(), 2);
    repository.plan(AUTO).fails_with("helm-values.yaml is neither a manifest nor");
    repository.write("typo.yaml", "{apiversion: v1, kind: ConfigMap, metadata: {name: a}}");
    plan("chart,typo.yaml").fails_with("InvalidObject");

    repository.sh("mv chart renamed");
    let run = plan("renamed");
    assert_eq!(run.changes(), ["eu create app", "us create app"]);
    assert!(run.output.contains("FirstDeployment"));
    repository.write("clusters/us/values.yaml", "size: hidden");
    plan("renamed").fails_with("not clear whether clusters/us/helm-values.yaml");
}

#[test]
#[ignore = "needs helm and kustomize, as under scripts/kube"]
fn a_folder_of_values_may_gain_a_target_and_tpl_may_read_a_file() {
    let repository = Repository::empty();
    add_chart(&repository, "chart");
    repository.write("envs/eu.yaml", r#"{size: medium, text: '{{ .Files.Get "config.yaml" }}'}"#);
    repository.write("chart/config.yaml", "one");
    repository.sh(r#"echo '  text: {{ tpl (.Values.text | default "") . | quote }}' >>chart/templates/map.yaml"#);
    repository.commit();
    repository.write("envs/ap.yaml", "size: large");
    repository.write("chart/config.yaml", "two");
    let run = repository.plan(&format!("{AUTO} --paths chart,envs --target eu --target ap"));
    assert_eq!(run.changes(), ["ap update app", "eu update app"]);
}

#[test]
#[ignore = "needs helm and kustomize, as under scripts/kube"]
fn a_dependency_is_no_second_chart_for_the_values() {
    let repository = Repository::empty();
    add_chart(&repository, "charts/app");
    repository.write("charts/shop/Chart.yaml", umbrella("1.0.0"));
    repository.write("clusters/eu/values.yaml", "app: {size: medium}");
    repository.commit();
    repository.write("clusters/eu/values.yaml", "app: {size: large}");
    let plan = || repository.plan(&format!("{CLUSTERS} --paths charts"));
    assert_eq!(plan().changes(), ["eu update shop"]);
    add_chart(&repository, "charts/other");
    plan().fails_with("several charts");
}

#[test]
#[ignore = "needs helm and kustomize, as under scripts/kube"]
fn a_targets_own_values_win_wherever_they_stand_and_a_list_keeps_its_order() {
    let repository = Repository::empty();
    add_chart(&repository, "chart");
    for name in ["common", "envs/eu", "chart/values-us", "clusters/us/values/values"] {
        repository.write(&format!("{name}.yaml"), "size: medium");
    }
    repository.commit();
    repository.write("envs/eu.yaml", "size: large");
    repository.write("clusters/us/values/values.yaml", "size: large");
    let plan = |words: &str| repository.plan(&format!("{AUTO} {words}"));
    assert_eq!(plan("--target eu --paths chart,envs,common.yaml").changes(), ["eu update app"]);
    assert_eq!(plan("--targets-from clusters/* --paths chart").changes(), ["us update app"]);
    assert_eq!(plan("--target eu=chart,envs/eu.yaml,common.yaml").changes(), NOTHING);
    plan("--target us=chart,clusters/us").fails_with("whether chart/values-us.yaml comes before");
    assert_eq!(
        plan("--target us=chart,chart/values-us.yaml,clusters/us").changes(),
        ["us update app"]
    );
}

#[test]
#[ignore = "needs helm and kustomize, as under scripts/kube"]
fn a_broken_manifest_is_not_taken_for_values_nor_values_for_a_manifest() {
    let repository = Repository::empty();
    add_chart(&repository, "chart");
    repository.write("eu/values.yaml", "{apiVersion: apps/v1, kind: Deployment, size: medium}");
    repository.commit();
    repository.write("eu/values.yaml", "{apiVersion: apps/v1, kind: Deployment, size: large}");
    assert_eq!(
        repository.plan(&format!("{AUTO} --target eu=chart,eu")).changes(),
        ["eu update app"]
    );
    let second = format!("kind: Job\n---\n{}", config_map("second", json!({})));
    for broken in ["{ApiVersion: batch/v1, Kind: Job, metadata: {name: a}}", &second] {
        repository.write("job.yaml", broken);
        repository.plan(&format!("{AUTO} --paths chart,job.yaml")).fails_with("InvalidObject");
    }
}

#[test]
#[ignore = "needs helm and kustomize, as under scripts/kube"]
fn what_a_chart_holds_and_helm_does_not_read_warns() {
    let repository = Repository::empty();
    add_chart(&repository, "chart");
    repository.write("chart/charts/sub/Chart.yaml", "{apiVersion: v2, name: sub, version: 1.0.0}");
    repository.sh(r#"echo '  "environment": {{ .Files.Get "read.json" | quote }}' >>chart/templates/map.yaml"#);
    let unread =
        ["charts/sub/values-eu.yaml", "env/eu.yaml", "values-eu.json", "values.yaml.gotmpl"];
    let change_all = |digit: &str| {
        for name in unread.iter().chain(&["read.json", "charts/sub/values.yaml"]) {
            repository.write(&format!("chart/{name}"), json!({"size": digit}));
        }
        repository.sh(&format!("mkdir -p chart/module && ln -sf ../../{digit} chart/link"));
        let commit = digit.repeat(40);
        repository.sh(&format!("git update-index --add --cacheinfo 160000,{commit},chart/module"));
    };
    change_all("1");
    repository.commit();
    change_all("2");
    let mut expected = [&unread[..], &["link", "module"]].concat();
    expected.sort();
    let run = repository.plan(&format!("{AUTO} chart"));
    assert_eq!(run.changes(), ["default update app"]);
    assert_eq!(run.unclaimed(), expected);
}

#[test]
#[ignore = "needs helm and kustomize, as under scripts/kube"]
fn a_chart_on_its_defaults_warns_of_the_values_that_no_target_takes() {
    let repository = Repository::empty();
    add_chart(&repository, "chart");
    repository.write("chart/values-production.yaml", "size: large");
    repository.write("chart/values.schema.json", "{}");
    repository.commit();
    let warnings = |words: &str| {
        each(&repository.plan(&format!("{AUTO} chart {words}")).json()["warnings"], "message")
    };
    let [warning] = &warnings("--target prod")[..] else { panic!("expected one warning") };
    assert!(warning.contains("no target takes values-production.yaml."), "{warning}");
    for words in ["--target production --target test", "--target prod=.,values.yaml"] {
        assert_eq!(warnings(words), NOTHING, "{words}");
    }
}
