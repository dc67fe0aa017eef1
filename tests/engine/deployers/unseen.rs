//! No change passes unseen, on seeded random objects, in every mode and for every deployer.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::*;

/// The fields that one side sets, each to one of a few values that all differ as stored.
fn one_of_each(choices: Vec<Vec<Value>>) -> impl Strategy<Value = Vec<Value>> {
    choices.into_iter().map(select).collect::<Vec<_>>()
}

fn marks() -> Vec<Value> {
    let mark = |key: &str, value: &str| json!({"metadata": {"annotations": {key: value}}});
    let mut marks = vec![json!({}); 8];
    marks.extend([
        mark("helm.sh/hook", "pre-upgrade"),
        mark("helm.sh/hook", "test"),
        mark("helm.sh/resource-policy", "keep"),
        mark("argocd.argoproj.io/hook", "Skip"),
        mark("argocd.argoproj.io/tracking-id", "mine"),
        mark("config.kubernetes.io/local-config", "true"),
        mark("kustomize.toolkit.fluxcd.io/ssa", "IfNotPresent"),
        mark("kustomize.toolkit.fluxcd.io/reconcile", "disabled"),
    ]);
    marks
}

/// The object of each kind, and the choices for each of its fields.
fn kinds() -> Vec<(Value, Vec<Vec<Value>>)> {
    let in_pod = |pod: Value| json!({"spec": {"template": {"spec": pod}}});
    let container = |fields: Value| {
        in_pod(json!({"containers": [with(json!({"name": "app", "image": "web:1"}), fields)]}))
    };
    let in_spec = |spec: Value| json!({"spec": spec});
    let values = [
        json!({"a": 1}),
        json!({"a": 1, "b": null}),
        json!({"a": 1, "b": [{"c": null}]}),
        json!({"a": 1, "b": [{}]}),
    ];
    vec![
        (
            deployment("web:1"),
            vec![
                vec![
                    json!({}),
                    container(json!({"image": "web:2"})),
                    container(json!({"env": env("A=1 B=1")})),
                    container(json!({"env": env("B=1 A=1")})),
                ],
                vec![json!({}), in_pod(json!({"serviceAccountName": "web"}))],
                vec![json!({}), in_spec(json!({"replicas": 3}))],
            ],
        ),
        (
            object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "web", json!({})),
            vec![
                values.map(|values| in_spec(json!({"values": values}))).to_vec(),
                vec![in_spec(json!({"interval": "1h"})), in_spec(json!({"interval": "60m"}))],
            ],
        ),
        (
            object("shop.example/v1", "Widget", "web", in_spec(json!({"size": 1}))),
            vec![vec![json!({}), in_spec(json!({"extra": null})), in_spec(json!({"extra": {}}))]],
        ),
        (
            secret("a"),
            vec![vec![
                json!({}),
                json!({"stringData": {"token": "a"}}),
                json!({"stringData": {"token": "b"}}),
            ]],
        ),
    ]
}

/// Two objects that differ in one or two choices.
fn running_and_desired() -> impl Strategy<Value = (Value, Value)> {
    select(kinds())
        .prop_flat_map(|(base, mut choices)| {
            choices.push(marks());
            let positions = [0..choices.len(), 0..choices.len()];
            (Just(base), one_of_each(choices.clone()), one_of_each(choices), positions)
        })
        .prop_map(|(base, running, others, changed)| {
            let mut desired = running.clone();
            for position in changed {
                desired[position] = others[position].clone();
            }
            let build = |choices: Vec<Value>| choices.into_iter().fold(base.clone(), with);
            (build(running), build(desired))
        })
        .prop_filter("they differ", |(running, desired)| running != desired)
}

/// What applying this object server-side leaves.
fn installed(manifest: &Value, manager: &str) -> Value {
    let request = json!({"local": manifest, "mode": "server-side", "fieldManager": manager, "serverDefaults": true});
    post("/v1/merge", request).ok()["merged"].take()
}

#[test]
fn whenever_running_and_desired_differ_the_plan_shows_a_change_or_a_warning() {
    let deployers =
        [None, Some("kubectl"), Some("helm"), Some("argocd"), Some("flux"), Some("pipecd")];
    let modes = [None, Some("three-way"), Some("client-side"), Some("server-side")];
    let managers = ["kubectl", "helm", "argocd-controller", "kustomize-controller"];
    let config = Config {
        cases: 150,
        rng_seed: RngSeed::Fixed(11),
        failure_persistence: None,
        ..Config::default()
    };
    let cases = (running_and_desired(), select(managers.to_vec()), 0..3);
    let outcome = TestRunner::new(config).run(&cases, |((running, desired), manager, setting)| {
        let live = annotated(installed(&running, manager), LAST_APPLIED, &running.to_string());
        let live = beside(live, json!({}));
        let ignoring = json!({"ignore": [{"managers": [manager]}]});
        let options = [json!({}), live.clone(), with(live, ignoring)][setting as usize].clone();
        for (deployer, mode) in deployers.iter().flat_map(|it| modes.map(|mode| (it, mode))) {
            let options = with(options.clone(), json!({"deployer": deployer, "mode": mode}));
            let plan = plan(running.clone(), desired.clone(), options);
            // These come with or without a change, so they do not count.
            let is_telling =
                |code: &String| !["NoSchema", "NoBaseline", "NotGated"].contains(&code.as_str());
            let warns = each(&plan["warnings"], "code").iter().any(is_telling);
            prop_assert!(plan["changed"] == true || warns, "{deployer:?} {mode:?}: {plan}");
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn server_side_a_null_is_a_change_but_not_one_that_the_server_may_have_dropped() {
    let widget = |spec: Value| object("shop.example/v1", "Widget", "a", json!({"spec": spec}));
    let (without, with_null) = (widget(json!({"a": 1})), widget(json!({"a": 1, "b": null})));
    let server_side = || json!({"mode": "server-side"});
    assert_eq!(gist(&plan(without.clone(), with_null.clone(), server_side())), "update");
    assert_eq!(gist(&plan(with_null.clone(), without.clone(), server_side())), "update");
    assert_eq!(gist(&plan(without.clone(), with_null.clone(), json!({}))), "unchanged NotApplied");
    let options = beside(installed(&without, "kubectl"), server_side());
    assert_eq!(gist(&plan(with_null.clone(), with_null, options)), "unchanged");
}

#[test]
fn a_dropped_field_that_another_manager_owns_warns_unless_it_is_gone_already() {
    let (both, one) =
        (config_map("a", json!({"k": "1", "x": "1"})), config_map("a", json!({"k": "1"})));
    let found = |live: &Value| {
        let options = beside(installed(live, "other"), json!({"mode": "server-side"}));
        gist(&plan(both.clone(), one.clone(), options))
    };
    assert_eq!(found(&both), "unchanged NotApplied");
    assert_eq!(found(&one), "unchanged drift:data.x");
}

#[test]
fn a_dropped_service_account_stays_server_side_and_warns() {
    let with_account = with(
        deployment("web:1"),
        json!({"spec": {"template": {"spec": {"serviceAccountName": "web"}}}}),
    );
    let request = json!({"mode": "server-side", "local": deployment("web:1"), "remote": installed(&with_account, "kubectl")});
    let answer = post("/v1/merge", request).ok();
    assert_eq!(
        (&answer["changed"], each(&answer["warnings"], "code")),
        (&json!(false), vec!["ApplyLosesData".into()])
    );
    assert_eq!(answer["warnings"][0]["path"], "spec.template.spec.serviceAccountName");
}
