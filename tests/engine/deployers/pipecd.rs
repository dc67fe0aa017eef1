//! PipeCD's application configs, and its planner.

use super::*;
use crate::support::Answer;

fn pipeline() -> Value {
    json!({"pipeline": {"stages": [{"name": "K8S_CANARY_ROLLOUT"}]}})
}

/// One config in each of its forms. `settings` are those that belong to the Kubernetes plugin.
fn forms(shared: Value, settings: Value) -> [Value; 3] {
    let config = |kind, spec| json!({"apiVersion": "pipecd.dev/v1beta1", "kind": kind, "spec": with(shared.clone(), spec)});
    [
        config("KubernetesApp", settings.clone()),
        config("Application", json!({"plugins": {"kubernetes": settings}})),
        config("Application", json!({"plugins": {"kubernetes_multicluster": settings}})),
    ]
}

fn send(running: Value, desired: Value, options: Value) -> Answer {
    post(
        "/v1/plan",
        with(json!({"running": {"files": running}, "desired": {"files": desired}}), options),
    )
}

fn app(config: &Value, image: &str) -> Value {
    json!({"app.pipecd.yaml": config, "web.yaml": deployment(image)})
}

#[test]
fn the_planner_decides_in_pipecds_order_in_every_form() {
    let always = json!({"planner": {"alwaysUsePipeline": true}});
    let matcher = with(
        pipeline(),
        json!({"commitMatcher": {"pipeline": r"\[canary\]", "quickSync": "(?i)^hotfix"}}),
    );
    for (shared, message, expected) in [
        (always.clone(), None, "QuickSync NoPipeline"),
        (with(matcher.clone(), always), Some("hotfix"), "PipelineSync AlwaysUsePipeline"),
        (matcher.clone(), Some("hotfix [canary]"), "PipelineSync CommitMatched"),
        (matcher.clone(), Some("Hotfix: cart\n\nbody"), "QuickSync CommitMatched"),
        (matcher.clone(), Some("a\nhotfix"), "PipelineSync ImageChanged"),
        (matcher, None, "PipelineSync ImageChanged NoCommitMessage"),
    ] {
        for config in forms(shared, json!({})) {
            let options = json!({"rules": "pipecd", "commitMessage": message});
            let plan = send(app(&config, "web:1"), app(&config, "web:2"), options).ok();
            let mut words = vec![each(&plan["targets"], "strategy").remove(0)];
            words.push(each(&plan["targets"][0]["reasons"], "code").remove(0));
            words.extend(each(&plan["warnings"], "code"));
            assert_eq!(words.join(" "), expected, "{config}");
        }
    }
}

#[test]
fn a_config_can_call_for_its_pipeline_though_nothing_changes() {
    let unchanged = |shared| {
        let [config, ..] = forms(shared, json!({}));
        let plan =
            send(app(&config, "web:1"), app(&config, "web:1"), json!({"rules": "pipecd"})).ok();
        assert_eq!(plan["changed"], false);
        plan["summary"].clone()
    };
    let always = with(pipeline(), json!({"planner": {"alwaysUsePipeline": true}}));
    assert_eq!(unchanged(always), "PipelineSync: the config sets alwaysUsePipeline.");
    assert_eq!(unchanged(json!({})), "Nothing changes.");
}

#[test]
fn a_config_is_found_under_any_of_its_names_and_in_a_folder() {
    for name in ["app.pipecd.yaml", "dev.pipecd.yaml", ".pipe.yaml"] {
        for (old, new) in forms(json!({}), json!({"input": {"namespace": "a"}}))
            .iter()
            .zip(forms(json!({}), json!({"input": {"namespace": "b"}})))
        {
            let side = |config: &Value| json!({format!("web/{name}"): config, "web/web.yaml": deployment("web:1")});
            let plan = send(side(old), side(&new), json!({})).ok();
            assert_eq!(
                each(&plan["targets"][0]["resources"], "action"),
                ["create", "delete"],
                "{name}"
            );
        }
    }
}

#[test]
fn subfolders_are_read_except_under_pipecds_rules() {
    let [config, ..] = forms(pipeline(), json!({}));
    let side = |value: &str| {
        with(app(&config, "web:1"), json!({"more/a.yaml": config_map("a", json!({"k": value}))}))
    };
    assert_eq!(send(side("1"), side("2"), json!({})).ok()["changed"], true);
    let plan = send(side("1"), side("2"), json!({"rules": "pipecd"})).ok();
    assert_eq!(gist(&plan), "unchanged UnclaimedChange");
}

#[test]
fn an_application_that_has_to_be_rendered_is_refused_until_paths_name_the_result() {
    let [plain, ..] = forms(json!({}), json!({"input": {"manifests": ["web.yaml"]}}));
    let built = with(app(&plain, "web:1"), json!({"kustomization.yaml": "resources: [web.yaml]"}));
    assert!(
        send(built.clone(), built, json!({}))
            .refused(422, "NotRendered")
            .contains("kustomization.yaml")
    );
    for config in forms(json!({}), json!({"input": {"helmChart": {"path": "chart"}}})) {
        let side = |image| json!({"app.pipecd.yaml": config, "values.yaml": "a: 1", "out/web/all.yaml": deployment(image)});
        assert!(
            send(side("web:1"), side("web:2"), json!({}))
                .refused(422, "NotRendered")
                .contains("helmChart")
        );
        let plan =
            send(side("web:1"), side("web:2"), json!({"paths": ["out"], "rules": "pipecd"})).ok();
        assert_eq!(each(&plan["targets"][0]["reasons"], "code"), ["NoPipeline", "ImageChanged"]);
    }
}

#[test]
fn what_the_plan_cannot_follow_warns() {
    let encrypting =
        |text: &str| forms(json!({"encryption": {"encryptedSecrets": {"a": text}}}), json!({}));
    let ([old, ..], [new, ..]) = (encrypting("walnut-1"), encrypting("walnut-2"));
    let answer = send(app(&old, "web:1"), app(&new, "web:1"), json!({}));
    assert!(!answer.text.contains("walnut"));
    assert_eq!(gist(&answer.ok()), "unchanged UnclaimedChange");
    let with_options = |options| gist(&send(app(&old, "web:1"), app(&old, "web:1"), options).ok());
    assert_eq!(
        with_options(json!({"rules": "pipecd", "targets": [{"name": "a"}]})),
        "unchanged UnusedOption"
    );
    assert_eq!(with_options(json!({"commitMessage": "a"})), "unchanged UnusedOption");
}

#[test]
fn no_change_to_a_config_passes_unseen_unless_it_is_harmless() {
    let found = |old: Option<&Value>, new: &Value, options: Value| {
        let files = json!({"app/web.yaml": deployment("web:1")});
        let side = |config: &Value| with(files.clone(), json!({"app/app.pipecd.yaml": config}));
        gist(&send(old.map_or(files.clone(), side), side(new), options).ok())
    };
    let [plain, other_form, _] = forms(json!({}), json!({}));
    assert_eq!(found(None, &plain, json!({})), "unchanged UnclaimedChange");
    assert_eq!(found(Some(&plain), &other_form, json!({})), "unchanged");
    for (settings, expected) in [
        (json!({"description": "a", "input": {"kubectlVersion": "1.35.0"}}), "unchanged"),
        (json!({"quickSync": {"addVariantLabelToSelector": true}}), "unchanged UnclaimedChange"),
        (json!({"input": {"helmChart": {"version": "2"}}}), "unchanged UnclaimedChange"),
        (json!({"input": {"manifests": ["cart.yaml"]}}), "unchanged UnclaimedChange"),
    ] {
        for config in forms(json!({}), settings) {
            assert_eq!(
                found(Some(&plain), &config, json!({"paths": ["app"]})),
                expected,
                "{config}"
            );
        }
    }
    let [old, new] = ["a", "b"].map(|path| {
        let target = json!({"target": {"name": "eu"}, "kubeConfigPath": path});
        forms(json!({}), json!({"input": {"multiTargets": [target]}}))[2].clone()
    });
    assert_eq!(found(Some(&old), &new, json!({})), "unchanged UnclaimedChange");
}

#[test]
fn a_malformed_config_is_refused_by_its_field() {
    for (shared, field) in [
        (json!({"pipeline": {"stages": "a"}}), "stages"),
        (json!({"planner": {"alwaysUsePipeline": "yes"}}), "alwaysUsePipeline"),
        (with(pipeline(), json!({"commitMatcher": {"quickSync": "("}})), "commitMatcher"),
        (
            with(pipeline(), json!({"commitMatcher": {"pipeline": "(a{999}){999}"}})),
            "commitMatcher",
        ),
    ] {
        let [config, ..] = forms(shared, json!({}));
        let answer = send(
            app(&config, "web:1"),
            app(&config, "web:1"),
            json!({"rules": "pipecd", "commitMessage": "a"}),
        );
        assert!(answer.refused(422, "InvalidAppConfig").contains(field), "{}", answer.text);
    }
}

#[test]
fn a_long_pattern_is_refused_before_it_is_parsed() {
    let matcher = json!({"commitMatcher": {"pipeline": ".".repeat(40_000)}});
    let [config, ..] = forms(with(pipeline(), matcher), json!({}));
    let options = json!({"rules": "pipecd", "commitMessage": "a"});
    let answer = send(app(&config, "web:1"), app(&config, "web:1"), options);
    assert!(answer.refused(422, "LimitExceeded").contains("commitMatcher"), "{}", answer.text);
}
