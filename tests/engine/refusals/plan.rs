//! Refusals in a merge and a plan: which objects are judged, where a fault is, and how it is told.

use serde_json::{Value, json};

use crate::support::each;
use crate::support::engine::{comment, page, post};
use crate::support::objects::*;

const WEB: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: proxy
          image: proxy:1
        - name: app
          image: web:1
          ports:
          - containerPort: 80
";

fn plan(running: Value, desired: Value, options: Value) -> Value {
    post("/v1/plan", change(running, desired, options)).ok()
}

/// That of the plan's first object.
fn first(running: Value, desired: Value, options: Value) -> Value {
    plan(running, desired, options)["targets"][0]["resources"][0].take()
}

fn reasons(running: Value, desired: Value, options: Value) -> Vec<String> {
    each(&first(running, desired, options)["refusals"], "reason")
}

fn labelled(object: Value, team: &str) -> Value {
    with(object, json!({"metadata": {"labels": {"team": team}}}))
}

fn annotated(object: Value, key: &str, value: &str) -> Value {
    with(object, json!({"metadata": {"annotations": {key: value}}}))
}

/// The lines of all the refusals in one file.
fn lines_in(text: &str) -> Vec<String> {
    let request = json!({"running": {"files": {}}, "desired": {"files": {"a/web.yaml": text}}});
    let plan = post("/v1/plan", request).ok();
    let resources = plan["targets"][0]["resources"].as_array().unwrap();
    let refusals: Value =
        resources.iter().flat_map(|it| it["refusals"].as_array().unwrap().clone()).collect();
    assert!(each(&refusals, "file").iter().all(|file| file == "a/web.yaml"));
    each(&refusals, "line")
}

#[test]
fn a_merge_has_lines_for_text_and_a_gate() {
    let local = WEB.replace("containerPort: 80", "containerPort: 80000");
    let refusals = post("/v1/merge", json!({"local": local})).ok()["refusals"].take();
    assert_eq!((each(&refusals, "line"), refusals[0].get("file")), (vec!["17".into()], None));
    let gated = post("/v1/merge", json!({"local": local, "failOnRefusal": true}));
    gated.refused(409, "Refused");
    assert_eq!(gated.json["refusals"], refusals);

    let valid = post("/v1/merge", json!({"local": WEB, "failOnRefusal": true})).ok();
    assert_eq!(valid["refusals"], json!([]));
    let inline = post("/v1/merge", json!({"local": labelled(claim(), "a b")})).ok();
    assert_eq!(each(&inline["refusals"], "line"), ["null"]);
}

#[test]
fn a_refusal_is_on_the_line_of_its_field_or_of_what_is_around_it() {
    let misspelt = WEB.replace("image: web:1", "imag: web:1");
    assert_eq!(lines_in(&misspelt), ["14", "15"], "the missing image, and the unknown field");
    let second = format!("\u{feff}# Shop\n---\n{}\n---\n\n{misspelt}", claim());
    assert_eq!(lines_in(&second), ["19", "20"]);
    assert_eq!(lines_in(&second.replace('\n', "\r\n")), ["19", "20"]);

    let head = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\n";
    assert_eq!(lines_in(&format!("{head}data: {{a: YQ==}}\nstringData:\n  b: b\n  c d: e")), ["7"]);
    assert_eq!(lines_in(&format!("{head}immutable: true\nimmutable: maybe")), ["5"]);
    let aliased = "apiVersion: v1\nkind: ConfigMap\ndata: &all\n  a: b c\nmetadata:\n  name: a\n  labels: *all";
    assert_eq!(lines_in(aliased), ["7"]);
}

#[test]
fn lines_are_found_in_json_and_in_lists() {
    let line_of =
        |text: &str| (1 + text.lines().position(|it| it.contains("a b")).unwrap()).to_string();
    let faulty = labelled(config_map("b", json!({})), "a b");
    let list = |items: Value| json!({"apiVersion": "v1", "kind": "List", "items": items});
    for text in [
        format!("{:#}\n{faulty:#}\n{:#}", claim(), deployment("web:1")),
        format!("{:#}", list(json!([claim(), list(json!([secret("a"), faulty]))]))),
    ] {
        assert_eq!(lines_in(&text), [line_of(&text)]);
    }
}

#[test]
fn refused_objects_are_counted_and_trip_their_gate() {
    let desired = json!([labelled(claim(), "a b"), scaled(deployment("web:1"), 2)]);
    let targets = json!({"targets": [{"name": "eu"}, {"name": "us"}]});
    let files = |objects: Value| json!({"files": {"all.yaml": objects}});
    let request =
        with(json!({"running": files(json!([claim()])), "desired": files(desired)}), targets);
    let plan = post("/v1/plan", &request).ok();
    assert_eq!(
        (&plan["refused"], each(&plan["targets"], "refused")),
        (&json!(2), vec!["1".into(); 2])
    );
    assert_eq!(each(&plan["targets"][0]["resources"], "action"), ["update", "create"]);
    assert_eq!(plan["targets"][0]["resources"][1]["refusals"], json!([]));

    let gated = post("/v1/plan", with(request, json!({"failOn": ["refusal"]})));
    assert!(gated.refused(409, "PlanRejected").contains("metadata.labels.team"));
    assert_eq!(each(&gated.json["violations"], "target"), ["eu", "us"]);
}

#[test]
fn a_replacement_is_judged_as_a_creation() {
    let selecting = |selected: &str, label: &str| {
        let spec = json!({"selector": {"matchLabels": {"app": selected}}, "template": {"metadata": {"labels": {"app": label}}}});
        with(deployment("web:1"), json!({"spec": spec}))
    };
    let replaced = first(deployment("web:1"), selecting("shop", "shop"), json!({}));
    assert_eq!((&replaced["action"], &replaced["refusals"]), (&json!("replace"), &json!([])));
    assert_eq!(reasons(deployment("web:1"), selecting("shop", "web"), json!({})), ["Invalid"]);
    let merge = json!({"remote": deployment("web:1"), "local": selecting("shop", "shop")});
    assert_eq!(each(&post("/v1/merge", merge).ok()["refusals"], "reason"), ["Immutable"]);
}

#[test]
fn an_edit_that_the_server_cannot_read_does_not_pass_as_unchanged() {
    let valid = deployment("web:1");
    for (edit, mode) in [
        (json!({"spec": {"replica": null}}), "server-side"),
        (json!({"status": {"redy": 1}}), "three-way"),
    ] {
        let edited = with(valid.clone(), edit);
        let mode = json!({"mode": mode});
        for options in [mode.clone(), with(mode.clone(), json!({"live": {"manifests": valid}}))] {
            let plan = plan(valid.clone(), edited.clone(), options);
            let resource = &plan["targets"][0]["resources"][0];
            assert_eq!((&resource["action"], &plan["refused"]), (&json!("unchanged"), &json!(1)));
            assert_eq!(each(&resource["refusals"], "reason"), ["UnknownField"]);
        }
        assert_eq!(plan(edited.clone(), edited.clone(), mode.clone())["refused"], 0);
        let headline = comment(change(valid.clone(), edited, mode)).text;
        assert!(headline.starts_with("### Driftgate: 1 object would be refused\n"), "{headline}");
    }
    let unserved = with(valid.clone(), json!({"apiVersion": "apps/v1beta2"}));
    let live = json!({"live": {"manifests": valid}});
    assert_eq!(reasons(valid.clone(), unserved.clone(), live.clone()), ["UnknownKind"]);
    assert_eq!(reasons(json!([]), unserved, live), ["UnknownKind"]);
}

#[test]
fn only_a_live_object_shows_that_the_cluster_tolerates_a_fault() {
    let settings = |value| labelled(config_map("a", json!({"k": value})), "a b");
    assert_eq!(reasons(settings("1"), settings("2"), json!({})), ["Invalid"]);
    let live = json!({"live": {"manifests": settings("1")}});
    assert_eq!(reasons(settings("1"), settings("2"), live), [""; 0]);
}

#[test]
fn the_last_applied_annotation_counts_only_where_it_is_written() {
    let large = config_map("a", json!({"k": "x".repeat(270_000)}));
    let replaced = annotated(large.clone(), "argocd.argoproj.io/sync-options", "Replace=true");
    for (desired, options, refused) in [
        (&large, json!({"mode": "client-side"}), 1),
        (&large, json!({"deployer": "kubectl"}), 1),
        (&large, json!({"deployer": "argocd"}), 1),
        (&large, json!({}), 0),
        (&large, json!({"deployer": "argocd", "mode": "server-side"}), 0),
        (&replaced, json!({"deployer": "argocd"}), 0),
        (&large, json!({"deployer": "helm", "mode": "client-side"}), 0),
        (&large, json!({"deployer": "flux"}), 0),
    ] {
        assert_eq!(
            plan(json!([]), desired.clone(), options.clone())["refused"],
            refused,
            "{options}"
        );
    }
}

#[test]
fn an_ignored_field_is_judged_only_where_it_is_sent() {
    let versioned = |image: &str, port: Value| {
        deployment_with(json!({"image": image, "ports": [{"containerPort": 80, "hostPort": port}]}))
    };
    for path in ["[*].ports[*].hostPort", "[0].ports", "[name=app].ports[containerPort=80]"] {
        let ignore =
            json!({"ignore": [{"paths": [format!("spec.template.spec.containers{path}")]}]});
        for port in [json!("PORT"), json!(-1)] {
            let (old, new) = (versioned("web:1", port.clone()), versioned("web:2", port));
            assert_eq!(reasons(old.clone(), new.clone(), ignore.clone()), [""; 0], "{path}");
            assert_eq!(reasons(old, new.clone(), json!({})).len(), 1);
            assert_eq!(reasons(json!([]), new.clone(), ignore.clone()).len(), 1);
            let merge = json!({"remote": versioned("web:1", json!(80)), "local": new});
            assert_eq!(post("/v1/merge", with(merge, ignore.clone())).ok()["refusals"], json!([]));
        }
    }
}

#[test]
fn what_sops_encrypts_is_not_judged() {
    let encrypted = |field: &str, round: u8| {
        let ciphertext = format!("ENC[AES256_GCM,data:{round},type:str]");
        let rest = json!({"type": "kubernetes.io/dockerconfigjson", field: {".dockerconfigjson": ciphertext}, "sops": {"mac": ciphertext}});
        object("v1", "Secret", "registry", rest)
    };
    for field in ["data", "stringData"] {
        for options in [json!({}), json!({"deployer": "flux"})] {
            assert_eq!(reasons(json!([]), encrypted(field, 1), options.clone()), [""; 0]);
            assert_eq!(reasons(encrypted(field, 1), encrypted(field, 2), options), [""; 0]);
        }
    }
    assert_eq!(reasons(json!([]), labelled(encrypted("data", 1), "a b"), json!({})), ["Invalid"]);
}

#[test]
fn a_variable_that_the_deployer_fills_in_is_a_warning() {
    let desired = with(deployment("web:1"), json!({"spec": {"replicas": "${replicas}"}}));
    let flux = json!({"deployer": "flux"});
    let under_flux = plan(json!([]), desired.clone(), flux.clone());
    assert_eq!(under_flux["refused"], 0);
    assert_eq!(each(&under_flux["warnings"], "code"), ["NotChecked"]);
    assert_eq!(reasons(json!([]), desired.clone(), json!({"deployer": "helm"})), ["WrongType"]);
    let literal = annotated(desired, "kustomize.toolkit.fluxcd.io/substitute", "disabled");
    assert_eq!(reasons(json!([]), literal, flux), ["WrongType"]);
}

#[test]
fn hooks_are_judged_and_what_is_never_applied_is_not() {
    let marked =
        |key, value, team| annotated(labelled(config_map("a", json!({})), team), key, value);
    let hook = |team| marked("helm.sh/hook", "pre-upgrade", team);
    let helm = json!({"deployer": "helm"});
    assert_eq!(reasons(json!([]), hook("a b"), helm.clone()), ["Invalid"]);
    assert_eq!(reasons(hook("a"), hook("a b"), helm.clone()), ["Invalid"]);
    assert_eq!(reasons(hook("a b"), hook("a b"), helm), [""; 0]);

    let flux = json!({"deployer": "flux"});
    let local = marked("config.kubernetes.io/local-config", "true", "a b");
    assert_eq!(plan(json!([]), local, flux.clone())["refused"], 0);
    let paused = marked("kustomize.toolkit.fluxcd.io/reconcile", "disabled", "a");
    let options = with(flux, json!({"live": {"manifests": paused}}));
    assert_eq!(reasons(marked("a", "b", "a"), marked("a", "b", "a b"), options), [""; 0]);
}

#[test]
fn each_target_is_judged_on_its_own_version() {
    let service = object(
        "v1",
        "Service",
        "web",
        json!({"spec": {"ports": [{"port": 80}], "trafficDistribution": "PreferClose"}}),
    );
    let request = format!(
        "running: {{files: {{}}}}\ndesired: {{files: {{a.yaml: {service}}}}}\nkubernetesVersion: 1.29\n\
        targets: [{{name: a}}, {{name: b, kubernetesVersion: 1.30}}, {{name: c, kubernetesVersion: '1.20'}}]"
    );
    let plan = post("/v1/plan", request).ok();
    assert_eq!(each(&plan["targets"], "refused"), ["1", "0", "0"]);
    let warnings = plan["warnings"].as_array().unwrap().iter();
    let unknown: Value = warnings.filter(|it| it["code"] == "UnknownKubernetes").cloned().collect();
    assert!(each(&unknown, "target").iter().all(|target| target == "c") && unknown[0].is_object());

    for version in [json!("latest"), json!(31), json!(1.314), json!(true)] {
        let answer = post("/v1/merge", json!({"local": claim(), "kubernetesVersion": version}));
        assert!(answer.refused(422, "InvalidRequest").starts_with("/kubernetesVersion: expected"));
    }
}

fn fleet(targets: usize, text: impl Fn(usize) -> String) -> Value {
    let files: serde_json::Map<_, _> =
        (0..targets).map(|at| (format!("c{at}/web.yaml"), text(at).into())).collect();
    json!({"running": {"files": {}}, "desired": {"files": files}, "targetsFrom": "*"})
}

#[test]
fn refusals_lead_the_reports_once_for_all_targets() {
    let request = fleet(2, |at| "\n".repeat(at) + &WEB.replace("Port: 80", "Port: \"<b>\""));
    let text = comment(request.clone()).text;
    assert!(text.starts_with("### Driftgate: 2 objects would be refused;"), "{text}");
    let first_list = text.split("\n#### ").nth(1).unwrap();
    assert_eq!(first_list.lines().count(), 2, "{text}");
    assert!(
        first_list.contains("on both targets")
            && first_list.contains("(`c0/web.yaml:17`, `c1/web.yaml:18`)")
    );
    let html = page(request).text;
    assert!(html.contains("<main>\n<section id=\"refusals\">") && html.contains("c1/web.yaml:18"));
    assert!(!html.contains("<b>"));
}

#[test]
fn a_comment_full_of_refusals_keeps_to_its_size_and_its_verdict() {
    let request = fleet(120, |at| WEB.replace("ports:", &format!("port{at}:")));
    let gates = json!(["refusal", "change", "pipeline"]);
    for size in [400, 900, 5000] {
        let options = json!({"maxCommentBytes": size, "failOn": gates});
        let text = comment(with(request.clone(), options)).text;
        assert!(text.len() <= size && text.contains("120 objects would be refused"), "{text}");
        assert!(
            text.contains("Left out to fit") && (size == 400 || text.contains("c0/web.yaml:16"))
        );
    }
}

#[test]
fn refusals_count_against_the_size_of_an_answer() {
    // Each refusal repeats the long name of its file, which nothing else in the answer has.
    let (fields, file) = ((0..200).map(|at| format!("  f{at}: 1\n")), "a".repeat(4000) + ".yaml");
    let fields: String = fields.collect();
    let text = format!("apiVersion: v1\nkind: Namespace\nmetadata: {{name: a}}\nstatus:\n{fields}");
    let targets: Value = (0..400).map(|at| json!({"name": at.to_string()})).collect();
    let request =
        json!({"running": {"files": {}}, "desired": {"files": {file: text}}, "targets": targets});
    assert!(post("/v1/plan", request).refused(422, "LimitExceeded").contains("in the answer"));
}
