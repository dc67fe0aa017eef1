//! Targets share the work on documents that they have in common, and no answer may show it.

use serde_json::{Map, Value, json};

use crate::support::each;
use crate::support::engine::post;
use crate::support::objects::with;

const WEB: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, annotations: {argocd.argoproj.io/sync-options: Replace=true}}
spec:
  replicas: COUNT
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: 'web:COUNT', lifecycle: {preStop: {sleep: {seconds: COUNT}}}}]
";
const WIDGET: &str =
    "apiVersion: shop.example/v1\nkind: Widget\nmetadata: {name: a}\nspec: {size: COUNT}\n";
const HOOK: &str = "\
apiVersion: v1
kind: ConfigMap
metadata: {name: once, annotations: {helm.sh/hook: pre-upgrade}}
data: {count: 'COUNT'}
";
const AUTOSCALER: &str = "\
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
";
const STRICT_NAMESPACE: &str = "\
apiVersion: v1
kind: Namespace
metadata: {name: default, labels: {pod-security.kubernetes.io/enforce: restricted}}
";
const SMALL_WIDGETS: &str = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.shop.example}
spec:
  group: shop.example
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties: {spec: {type: object, properties: {size: {type: integer, maximum: 1}}}}
";

#[derive(Clone)]
struct Target {
    name: &'static str,
    settings: Value,
    /// A document that it has on both sides, beside the common ones.
    extra: &'static str,
}

#[derive(Clone, Copy, Debug)]
enum Layout {
    /// The common documents are repeated in each target's own file.
    Copied,
    CommonFile,
}

fn common(count: &str) -> String {
    [WEB, WIDGET, HOOK].join("---\n").replace("COUNT", count)
}

fn plan(targets: &[Target], layout: Layout) -> Value {
    let side = |count| {
        let mut files = Map::from_iter([("common/all.yaml".into(), common(count).into())]);
        for Target { name, extra, .. } in targets {
            let copied = if let Layout::Copied = layout { common(count) } else { String::new() };
            let text = format!("# {name}\n---\n{extra}---\n{copied}");
            files.insert(format!("{name}/all.yaml"), text.into());
        }
        json!({"files": files})
    };
    let declared = |target: &Target| {
        let paths = match layout {
            Layout::Copied => vec![target.name],
            Layout::CommonFile => vec![target.name, "common"],
        };
        with(json!({"name": target.name, "paths": paths}), target.settings.clone())
    };
    let request = json!({
        "running": side("1"),
        "desired": side("2"),
        "targets": Value::from_iter(targets.iter().map(declared)),
        "ignore": [{"targets": ["ignoring"], "paths": ["spec.replicas"]}],
    });
    post("/v1/plan", request).ok()
}

/// What a plan says of the common objects in one target.
fn of_common_objects(plan: &Value, name: &str) -> Value {
    let targets = plan["targets"].as_array().unwrap();
    let target = targets.iter().find(|target| target["name"] == name).unwrap();
    let about_them = |list: &Value| -> Vec<Value> {
        let is_about_them = |item: &&Value| {
            let kind = item["resource"]["kind"].as_str().unwrap_or_default();
            let is_here = item["target"].is_null() || item["target"] == name;
            // A plan gives this warning for its first target only.
            ["Deployment", "Widget", "ConfigMap"].contains(&kind)
                && is_here
                && item["code"] != "DeployerUnknown"
        };
        let items = list.as_array().unwrap().iter().filter(is_about_them);
        items.map(|item| with(item.clone(), json!({"target": null}))).collect()
    };
    json!([&target["resources"], &target["reasons"], &plan["warnings"]].map(about_them))
}

#[test]
fn a_target_in_other_circumstances_gets_the_plan_that_it_would_get_alone() {
    let target = |name, settings, extra| Target { name, settings, extra };
    let unusual = [
        target("older", json!({"kubernetesVersion": "1.29"}), ""),
        target("helm", json!({"deployer": "helm"}), ""),
        target("elsewhere", json!({"namespace": "shop"}), ""),
        target("ignoring", json!({}), ""),
        target("autoscaled", json!({}), AUTOSCALER),
        target("strict", json!({}), STRICT_NAMESPACE),
        target("defined", json!({}), SMALL_WIDGETS),
    ];
    let plain = ["first", "second"].map(|name| target(name, json!({}), ""));
    for layout in [Layout::Copied, Layout::CommonFile] {
        let fleet = plan(&[&plain[..], &unusual].concat(), layout);
        let usual = of_common_objects(&fleet, "first");
        assert_eq!(of_common_objects(&fleet, "second"), usual);
        for target in &unusual {
            let alone = of_common_objects(&plan(std::slice::from_ref(target), layout), target.name);
            assert_ne!(alone, usual, "{} makes no difference", target.name);
            assert_eq!(
                of_common_objects(&fleet, target.name),
                alone,
                "{}, {layout:?}",
                target.name
            );
        }
    }
}

#[test]
fn a_shared_refusal_has_the_file_and_line_of_each_target() {
    let faulty = WEB.replace("COUNT", "-1");
    let files = json!({
        "a/web.yaml": faulty,
        "b/all.yaml": format!("{}---\n{faulty}", HOOK.replace("COUNT", "1")),
        "c/web.yaml": format!("# Two lines\n# of comment.\n---\n{faulty}"),
    });
    let request =
        json!({"running": {"files": {}}, "desired": {"files": files}, "targetsFrom": "*"});
    let plan = post("/v1/plan", request).ok();
    let place = |target: &Value| {
        let refusal = &target["resources"].as_array().unwrap().last().unwrap()["refusals"][0];
        format!("{}:{}", refusal["file"].as_str().unwrap(), refusal["line"])
    };
    let places: Vec<_> = plan["targets"].as_array().unwrap().iter().map(place).collect();
    assert_eq!(places, ["a/web.yaml:5", "b/all.yaml:10", "c/web.yaml:8"]);
}

#[test]
fn a_reason_that_one_target_softens_stays_as_it_is_in_the_others() {
    let web = WEB.replace("COUNT", "1");
    let other = web.replace("name: web,", "name: other,");
    let nothing_runs = HOOK.replace("COUNT", "1");
    let request = json!({
        "running": {"files": {"a/all.yaml": nothing_runs, "b/all.yaml": other}},
        "desired": {"files": {"a/all.yaml": format!("{nothing_runs}---\n{web}"), "b/all.yaml": format!("{other}---\n{web}")}},
        "targetsFrom": "*",
    });
    let plan = post("/v1/plan", request).ok();
    assert_eq!(each(&plan["targets"], "strategy"), ["QuickSync", "PipelineSync"]);
}
