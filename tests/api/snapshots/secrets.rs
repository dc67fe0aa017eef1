//! What a snapshot withholds, and what a plan still sees of it.

use serde_json::{Value, json};

use super::plans::plan;
use super::{live, push};
use crate::harness::database::Database;
use crate::support::each;
use crate::support::objects::*;

crate::on_both_stores!(no_value_of_a_secret_is_stored_whoever_sends_it);

const WITHHELD: &str = "driftgate:withheld";
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

fn no_value_of_a_secret_is_stored_whoever_sends_it(database: &Database) {
    let service = database.service();
    let annotated = |object: Value| {
        let annotations = json!({LAST_APPLIED: object.to_string()});
        with(object, json!({"metadata": {"annotations": annotations}}))
    };
    let plain = json!({"data": {"a": "hunter1"}, "metadata": {"annotations": {"b": "hunter2"}, "labels": {"tier": "gold"}}});
    let objects = json!([
        annotated(with(secret("hunter3"), plain)),
        with(secret("hunter4"), json!({"kind": "secret"})),
        annotated(object(
            "a.io/v1",
            "Bundle",
            "a",
            json!({"spec": {"objects": [secret("hunter5")], "size": "large"}})
        )),
        config_map("text", json!({"a.yaml": "kind: Secret\ndata:\n  a: hunter6\n"})),
    ]);
    push(&service, "eu", json!({"objects": objects})).ok();
    let stored = database.sql("SELECT body FROM cluster_objects").concat();
    // The second is the start of any of them in base64.
    assert!(!stored.contains("hunter") && !stored.contains("aHVudGVy"), "{stored}");
    assert!(["gold", "large", "\"password\""].iter().all(|kept| stored.contains(kept)), "{stored}");
}

/// The Secret `db` as a snapshot has it, after these managers have written these keys at these minutes.
fn written_by(writes: &[(&str, &[&str], u32)]) -> Value {
    let mut object = live(object(
        "v1",
        "Secret",
        "db",
        json!({"type": "Opaque", "metadata": {"annotations": {LAST_APPLIED: WITHHELD}}}),
    ));
    let mut entries = Vec::new();
    for (manager, keys, minute) in writes {
        let mut fields = json!({"f:data": {}});
        for key in *keys {
            (fields["f:data"][format!("f:{key}")], object["data"][key]) =
                (json!({}), WITHHELD.into());
        }
        let time = format!("2026-01-01T00:{minute:02}:00Z");
        entries.push(json!({"manager": manager, "operation": "Update", "apiVersion": "v1", "time": time, "fieldsV1": fields}));
    }
    object["metadata"]["managedFields"] = entries.into();
    object
}

fn planned(live: Value, running: Value, desired: Value, options: Value) -> Value {
    plan(json!({"objects": [live]}), running, desired, options).ok()["targets"][0]["resources"][0]
        .take()
}

const APPLY: &str = "kubectl-client-side-apply";

#[test]
fn values_are_compared_between_running_and_desired() {
    for mode in ["three-way", "client-side"] {
        let options = json!({"mode": mode, "failOn": ["conflict", "drift", "refusal"]});
        let against = |desired| {
            planned(
                written_by(&[(APPLY, &["user", "password"], 0)]),
                secret("a"),
                desired,
                options.clone(),
            )
        };
        assert_eq!(against(secret("a"))["action"], "unchanged");
        assert_eq!(each(&against(secret("b"))["changes"], "path"), ["data.password"]);
    }
}

#[test]
fn hand_edits_are_seen_by_key_and_by_manager() {
    let drift = |writes: &[(&str, &[&str], u32)], options| {
        let found = planned(written_by(writes), secret("a"), secret("a"), options);
        let tell =
            |it: &Value| format!("{} {} {}", it["op"], it["path"], it["manager"]).replace('"', "");
        found["drift"].as_array().unwrap().iter().map(tell).collect::<Vec<_>>().join("; ")
    };
    let none = || json!({});
    assert_eq!(drift(&[(APPLY, &["user"], 0)], none()), "remove data.password null");
    assert_eq!(
        drift(&[(APPLY, &["user", "password"], 0), ("kubectl-edit", &["extra"], 1)], none()),
        "add data.extra kubectl-edit"
    );
    assert_eq!(
        drift(&[(APPLY, &["user"], 0), ("kubectl-edit", &["password"], 0)], none()),
        "replace data.password kubectl-edit"
    );
    assert_eq!(
        drift(&[("helm", &["user"], 0), ("a-script", &["password"], 1)], none()),
        "replace data.password a-script"
    );
    assert_eq!(
        drift(&[("helm", &["user"], 0), (APPLY, &["password"], 1)], json!({"deployer": "helm"})),
        format!("replace data.password {APPLY}")
    );
    assert_eq!(
        drift(&[("kubectl-patch", &["user", "password"], 0)], none()).matches("replace").count(),
        2
    );
    // A later deployment has overwritten the edit, and a tool that is not known is still the author.
    assert_eq!(drift(&[(APPLY, &["user"], 2), ("kubectl-edit", &["password"], 1)], none()), "");
    assert_eq!(drift(&[("pulumi", &["user", "password"], 0)], none()), "");
}

#[test]
fn a_plan_says_where_it_cannot_tell() {
    let bare = live(secret("anything"));
    let found = plan(json!({"objects": [with(bare, json!({"stringData": null, "data": {"user": WITHHELD, "password": WITHHELD}}))]}), secret("a"), secret("a"), json!({})).ok();
    assert_eq!(
        (each(&found["warnings"], "code"), &found["changed"]),
        (vec!["ValuesWithheld".into()], &json!(false))
    );
    let adopted = plan(
        json!({"objects": [written_by(&[(APPLY, &["user", "password"], 0)])]}),
        json!([]),
        secret("a"),
        json!({}),
    )
    .ok();
    assert!(each(&adopted["warnings"], "code").contains(&"ValuesWithheld".into()));
    assert_eq!(adopted["counts"]["update"], 1);
}

#[test]
fn a_mark_in_a_withheld_annotation_is_as_running_has_it() {
    let mark =
        |value: &str| json!({"metadata": {"annotations": {"helm.sh/resource-policy": value}}});
    let in_cluster = with(written_by(&[("helm", &["user", "password"], 0)]), mark(WITHHELD));
    let options = json!({"deployer": "helm", "allowEmpty": true, "failOn": ["drift"]});
    assert_eq!(
        planned(in_cluster, with(secret("a"), mark("keep")), json!([]), options)["action"],
        "orphan"
    );
}

#[test]
fn values_that_the_pusher_redacts_are_no_drift_and_no_refusal() {
    let manifest =
        deployment_with(json!({"env": env("A=1 B=2"), "ports": [{"containerPort": 80}]}));
    let withheld = json!({"env": [{"name": "B", "value": WITHHELD}, {"name": "A", "value": WITHHELD}], "ports": [{"containerPort": WITHHELD, "protocol": WITHHELD}]});
    let found =
        planned(live(deployment_with(withheld)), manifest.clone(), manifest.clone(), json!({}));
    assert!(!found.to_string().contains(WITHHELD), "{found}");

    let added =
        with(live(manifest.clone()), json!({"metadata": {"labels": {"by-hand": WITHHELD}}}));
    assert_eq!(
        planned(added, manifest.clone(), scaled(manifest, 2), json!({}))["refusals"],
        json!([])
    );
}

#[test]
fn a_crds_schema_is_kept_though_its_fields_are_named_like_a_secrets() {
    let texts = json!({"type": "object", "additionalProperties": {"type": "string"}});
    let crd =
        disk_crd(json!({"type": "object", "properties": {"data": texts, "stringData": texts}}));
    let found = plan(
        json!({"objects": [crd]}),
        json!([]),
        disk(json!({"stringData": {"a": 1}})),
        json!({}),
    )
    .ok();
    assert_eq!(each(&found["targets"][0]["resources"][0]["refusals"], "reason"), ["WrongType"]);
}

#[test]
fn whoever_edits_is_not_taken_for_the_deployer_that_the_request_names() {
    let all: &[&str] = &["user", "password"];
    let drifts = |live, options| {
        planned(live, secret("a"), secret("a"), options)["drift"].as_array().unwrap().len()
    };
    assert_eq!(drifts(written_by(&[(APPLY, all, 0)]), json!({"fieldManager": "ci"})), 2);
    let both = || written_by(&[(APPLY, &["user"], 0), ("kubectl", &["password"], 1)]);
    assert_eq!(drifts(both(), json!({"deployer": "kubectl", "mode": "client-side"})), 1);
    assert_eq!(
        drifts(
            written_by(&[("argocd-controller", &["user"], 0), ("kubectl", &["password"], 1)]),
            json!({})
        ),
        1
    );
    assert_eq!(
        drifts(
            written_by(&[("ci", &["user"], 0), (APPLY, &["password"], 1)]),
            json!({"fieldManager": "ci"})
        ),
        1
    );
    assert_eq!(drifts(written_by(&[("k9s", all, 0)]), json!({"deployer": "flux"})), 2);
    // A second manager that agrees on a value shares it.
    assert_eq!(drifts(written_by(&[("helm", all, 0), ("a-script", all, 1)]), json!({})), 0);

    let mut by_string = written_by(&[("helm", all, 0), ("bob", &[], 1)]);
    by_string["metadata"]["managedFields"][1]["fieldsV1"] = json!({"f:stringData": {"f:user": {}}});
    assert_eq!(drifts(by_string.clone(), json!({})), 1);
    by_string["metadata"]["managedFields"][0]["manager"] = "kustomize-controller".into();
    assert_eq!(drifts(by_string, json!({"deployer": "flux", "mode": "three-way"})), 1);

    for (in_cluster, options) in [
        (written_by(&[("terraform-provider-helm", all, 0)]), json!({"deployer": "helm"})),
        (written_by(&[(APPLY, all, 0)]), json!({"deployer": "kubectl", "mode": "server-side"})),
        (written_by(&[("kubectl-create", all, 0)]), json!({"deployer": "kubectl"})),
        (written_by(&[(APPLY, &["user"], 0), ("kubectl", all, 1)]), json!({})),
    ] {
        let options = with(options, json!({"failOn": ["drift"]}));
        let found = plan(json!({"objects": [in_cluster]}), secret("a"), secret("a"), options).ok();
        assert!(each(&found["warnings"], "code").contains(&"ValuesWithheld".into()), "{found}");
    }
}

#[test]
fn managed_fields_lose_only_the_items_whose_own_names_are_withheld() {
    let database = Database::sqlite();
    let nested = with(secret("app"), json!({"list": [{"name": "hunter1"}]}));
    let item = |name: &str| json!({format!("k:{{\"name\":\"{name}\"}}"): {"f:name": {}}});
    let fields =
        json!({"f:spec": {"f:items": item("app"), "f:nested": {"f:list": item("hunter1")}}});
    let bundle = object(
        "a.io/v1",
        "Bundle",
        "a",
        json!({"spec": {"items": [{"name": "app"}], "nested": nested}}),
    );
    push(&database.service(), "eu", json!({"objects": [owned_by(bundle, &[("a", fields)])]})).ok();
    let stored = database.sql("SELECT body FROM cluster_objects").concat();
    assert!(stored.contains(r#"k:{\"name\":\"app\"}"#) && !stored.contains("hunter"), "{stored}");
}
