//! Ignoring a manager hides its work, and never the author's.

use super::*;

/// What `injector` owns of the container `app`.
fn injected(live: Value, fields: Value) -> Value {
    let container = json!({"f:containers": {r#"k:{"name":"app"}"#: fields}});
    owned_by(live, &[("injector", json!({"f:spec": {"f:template": {"f:spec": container}}}))])
}

fn ignoring_injector() -> Value {
    json!({"ignore": [{"managers": ["injector"]}]})
}

#[test]
fn a_plan_shows_the_authors_change_to_a_field_of_an_ignored_manager() {
    let live = injected(deployment("mirror/web:1"), json!({"f:image": {}}));
    for mode in ["three-way", "server-side"] {
        let options = beside(live.clone(), with(ignoring_injector(), json!({"mode": mode})));
        let to = |desired| plan(deployment("web:1"), desired, options.clone());
        assert_eq!(
            (gist(&to(deployment("web:2"))), &to(deployment("web:2"))["strategy"]),
            ("update".into(), &json!("PipelineSync"))
        );
        let rescaled = to(scaled(deployment("web:1"), 2));
        assert_eq!(
            each(&rescaled["targets"][0]["resources"][0]["changes"], "path"),
            ["spec.replicas"]
        );
    }
    let strategy =
        post("/v1/strategy", change(live, deployment("web:2"), ignoring_injector())).ok();
    assert_eq!(strategy["strategy"], "PipelineSync");
}

#[test]
fn a_merge_keeps_remotes_value_and_says_so() {
    let remote = injected(deployment("mirror/web:1"), json!({"f:image": {}}));
    let warns = |mode: &str, recorded: Value, local: Value| {
        let request = json!({"mode": mode, "recorded": recorded, "local": local, "remote": remote});
        let answer = post("/v1/merge", with(request, ignoring_injector())).ok();
        assert_eq!(answer["changed"], false);
        each(&answer["warnings"], "code").contains(&"IgnoredChange".into())
    };
    for mode in ["three-way", "client-side", "server-side"] {
        assert!(warns(mode, deployment("web:1"), deployment("web:2")), "{mode}");
        assert!(!warns(mode, deployment("web:1"), deployment("web:1")), "{mode}");
        assert!(warns(mode, Value::Null, deployment("web:2")), "{mode}");
    }
}

#[test]
fn an_ignored_item_keeps_its_place() {
    let with_env = |pairs| deployment_with(json!({"env": env(pairs)}));
    let agent = json!({"f:env": {r#"k:{"name":"AGENT"}"#: {".": {}, "f:name": {}, "f:value": {}}}});
    let by_path =
        json!({"ignore": [{"paths": ["spec.template.spec.containers[*].env[name=AGENT]"]}]});
    for rule in [ignoring_injector(), by_path] {
        let live = injected(with_env("A=1 AGENT=on B=1"), agent.clone());
        let changes = |desired| {
            let plan =
                plan(with_env("A=1 B=1"), with_env(desired), beside(live.clone(), rule.clone()));
            each(&plan["targets"][0]["resources"][0]["changes"], "path").join(" ")
        };
        assert_eq!(changes("A=1 B=1"), "");
        assert_eq!(changes("A=1 B=2"), "spec.template.spec.containers[name=app].env[name=B].value");
        assert_eq!(changes("B=1 A=1"), "spec.template.spec.containers[name=app].env");
    }
}

#[test]
fn a_pointer_takes_a_number_for_a_position_or_a_key() {
    let ignoring = |path: &str| json!({"ignore": [{"paths": [path]}]});
    let image = ignoring("/spec/template/spec/containers/0/image");
    assert_eq!(gist(&plan(deployment("web:1"), deployment("web:2"), image)), "unchanged");
    let ports =
        |value: &str| annotated(config_map("a", json!({"80": value})), "a.example/b", value);
    let both = json!({"ignore": [{"paths": ["/data/80", "/metadata/annotations/a.example~1b"]}]});
    assert_eq!(gist(&plan(ports("1"), ports("2"), both)), "unchanged");
    let misspelt = plan(ports("1"), ports("2"), ignoring("/date/80"));
    assert_eq!(
        (gist(&misspelt), &misspelt["warnings"][0]["path"]),
        ("update UnusedIgnore".into(), &json!("/date/80"))
    );
    assert_eq!(gist(&plan(secret("a"), secret("b"), ignoring("/data/password"))), "unchanged");
}

#[test]
fn a_position_names_the_manifests_item_though_another_is_injected_ahead() {
    let containers =
        json!([{"name": "proxy", "image": "proxy:1"}, {"name": "app", "image": "web:9"}]);
    let live = with(
        deployment("web:1"),
        json!({"spec": {"template": {"spec": {"containers": containers}}}}),
    );
    for paths in [
        json!(["/spec/template/spec/containers/0"]),
        json!([
            "/spec/template/spec/containers/0/image",
            "spec.template.spec.containers[name=proxy]"
        ]),
    ] {
        let options = beside(live.clone(), json!({"ignore": [{"paths": paths}]}));
        assert_eq!(
            gist(&plan(deployment("web:1"), deployment("web:1"), options)),
            "unchanged",
            "{paths}"
        );
    }
}
