//! A desired side on its own.

use serde_json::{Value, json};

use crate::support::engine::post;
use crate::support::objects::*;
use crate::support::{each, project};

fn validate(objects: Value, options: Value) -> Value {
    post("/v1/validate", with(json!({"desired": {"manifests": objects}}), options)).ok()
}

fn widget() -> Value {
    object("shop.example/v1", "Widget", "a", json!({"spec": {}}))
}

#[test]
fn each_object_is_accepted_refused_or_unchecked() {
    let faulty = with(deployment("web:1"), json!({"spec": {"replicas": "three", "pause": true}}));
    let answer = validate(json!([claim(), faulty, widget()]), json!({"namespace": "shop"}));
    assert_eq!(answer["valid"], false);
    assert_eq!(answer["counts"], json!({"accepted": 1, "refused": 1, "unchecked": 1}));
    assert_eq!(each(&answer["refusals"], "path"), ["spec.pause", "spec.replicas"]);
    let Value::Object(first) = &answer["refusals"][0] else { panic!("{answer}") };
    assert_eq!(
        (&first["target"], &first["resource"]["namespace"]),
        (&json!("default"), &json!("shop"))
    );
    assert_eq!(each(&answer["warnings"], "code"), ["NoSchema"]);

    let empty = validate(json!([]), json!({}));
    assert_eq!(
        (&empty["valid"], &empty["warnings"][0]["code"]),
        (&json!(true), &json!("NoObjects"))
    );
}

#[test]
fn a_crd_among_the_manifests_is_a_schema() {
    let schema =
        json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": {"type": "object"}}}});
    let spec = json!({"group": "shop.example", "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}]});
    let crd = object(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        "widgets.shop.example",
        json!({"spec": spec}),
    );
    assert_eq!(validate(json!([widget(), crd]), json!({}))["counts"]["accepted"], 2);
    assert_eq!(validate(widget(), json!({"crds": crd}))["counts"]["accepted"], 1);
}

#[test]
fn the_deployer_and_the_mode_count() {
    let skipped =
        json!({"metadata": {"name": "No", "annotations": {"argocd.argoproj.io/hook": "Skip"}}});
    let objects = json!([with(claim(), skipped), deployment_with(json!({"env": env("A=1 A=2")}))]);
    let counts = |options| validate(objects.clone(), options)["counts"].take();
    assert_eq!(
        counts(json!({"deployer": "argocd"})),
        json!({"accepted": 1, "refused": 0, "unchecked": 0})
    );
    assert_eq!(counts(json!({}))["refused"], 1);
    assert_eq!(counts(json!({"mode": "server-side"}))["refused"], 2);
}

#[test]
fn it_takes_no_other_side() {
    let request = change(claim(), claim(), json!({}));
    assert!(post("/v1/validate", request).refused(422, "UnknownField").contains("`running`"));
    post("/v1/validate", "{}").refused(422, "InvalidRequest");
}

/// The objects in a request's example.
fn manifests_in(request: &Value) -> Vec<Value> {
    let sides = ["running", "desired", "live"].map(|side| &request[side]);
    let files =
        sides.iter().filter_map(|side| side["files"].as_object()).flat_map(|it| it.values());
    let others = ["local", "remote", "recorded", "resources"].map(|field| &request[field]);
    let loose = sides.iter().map(|side| &side["manifests"]).chain(others);
    files.chain(loose).filter(|it| !it.is_null()).cloned().collect()
}

#[test]
fn no_example_is_refused() {
    let mut accepted = 0;
    for folder in ["deployers", "requests", "shop/base", "shop/rendered", "shop/uploads"] {
        for entry in walkdir::WalkDir::new(project("examples").join(folder)) {
            let path = entry.unwrap().into_path();
            let name = path.to_string_lossy();
            if !name.ends_with(".yaml")
                || name.ends_with("kustomization.yaml")
                || name.ends_with(".pipecd.yaml")
            {
                continue;
            }
            let text = std::fs::read_to_string(&path).unwrap();
            let all = match folder {
                "requests" => {
                    let request = driftgate::unstable::yaml::documents(&text).unwrap().remove(0);
                    manifests_in(&request.value.into())
                }
                _ => vec![text.into()],
            };
            for manifests in all {
                let answer = validate(manifests, json!({}));
                assert_eq!(answer["refusals"], json!([]), "{name}");
                accepted += answer["counts"]["accepted"].as_u64().unwrap();
            }
        }
    }
    assert!(accepted > 50, "{accepted}");
}

#[test]
fn a_fault_is_refused_in_each_place_that_an_alias_or_a_default_copies_it_to() {
    let pod = "\
apiVersion: v1
kind: Pod
metadata: {name: a}
spec:
  containers:
  - {name: a, image: a, resources: &wrong {limits: {cpu: '-1'}}}
  - {name: b, image: b, resources: *wrong}
";
    let paths = each(&validate(pod.into(), json!({}))["refusals"], "path");
    let expected = ["a", "b"].map(|name| {
        ["limits", "requests"]
            .map(|list| format!("spec.containers[name={name}].resources.{list}.cpu"))
    });
    assert_eq!(paths, expected.concat());
}

#[test]
fn a_target_that_is_spread_over_threads_keeps_the_order_of_its_files() {
    let padding = "x".repeat(2_000);
    let file = |number: usize| {
        let key = if number.is_multiple_of(7) { "no key" } else { "key" };
        let text = format!(
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: c{number}}}\ndata:\n  {key}: {padding}\n"
        );
        (format!("{number:03}.yaml"), text)
    };
    let answer =
        post("/v1/validate", json!({"desired": {"files": Value::from_iter((0..700).map(file))}}))
            .ok();
    assert_eq!(answer["counts"], json!({"accepted": 600, "refused": 100, "unchecked": 0}));
    let expected: Vec<_> = (0..700).step_by(7).map(|number| file(number).0).collect();
    assert_eq!(each(&answer["refusals"], "file"), expected);
}

#[test]
fn patterns_past_their_limit_hide_no_earlier_refusal_on_any_thread() {
    let heavy_fields = || (0..90).map(|number| format!("h{number}"));
    let heavy = |name: String| {
        let pattern = format!("é|{name}{}", r"\p{Ogham}".repeat(60));
        (name, json!({"type": "string", "pattern": pattern}))
    };
    let slow_rule = json!({"rule": "self.all(a, self.all(b, a + b >= 0))"});
    let properties = with(
        heavy_fields().map(heavy).collect(),
        json!({
            "word": {"type": "string", "pattern": "^[a-z]+$"},
            "slow": {"type": "array", "items": {"type": "integer"}, "x-kubernetes-validations": [slow_rule]},
        }),
    );
    let schema = json!({"type": "object", "properties": {"spec": {"type": "object", "properties": properties}}});
    let crd = object(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        "widgets.shop.example",
        json!({"spec": {
            "group": "shop.example", "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}],
        }}),
    );
    let widget =
        |name, spec: Value| object("shop.example/v1", "Widget", name, json!({"spec": spec}));
    let padding = |name| config_map(name, json!({"a": "x".repeat(600_000)}));
    // Each target is on a thread of its own, and the second reaches the limit while the first is busy.
    let first = [
        widget("slow", json!({"slow": Vec::from_iter(0..250)})),
        widget("bad", json!({"word": "BAD"})),
        padding("a"),
    ];
    let second = [widget("heavy", heavy_fields().map(|name| (name, "é")).collect()), padding("b")];
    let text = |objects: &[Value]| objects.iter().map(Value::to_string).collect::<String>();
    let files = json!({"a/all.json": text(&first), "b/all.json": text(&second)});
    let answer =
        post("/v1/validate", json!({"desired": {"files": files}, "targetsFrom": "*", "crds": crd}))
            .ok();
    assert_eq!(each(&answer["refusals"], "path"), ["spec.word"]);
    assert!(each(&answer["warnings"], "code").contains(&"NotChecked".into()));
}
