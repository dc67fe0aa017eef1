//! Custom resources in merges and plans. `tests/cases` has the real server's verdicts on each keyword.

use serde_json::{Value, json};

use super::outcome;
use crate::support::each;
use crate::support::engine::post;
use crate::support::objects::*;
use crate::support::planted::is_leaked_in;

fn with_rule(rule: Value) -> Value {
    let text = json!({"type": "string", "maxLength": 99});
    let properties = json!({"zone": text, "key": text, "size": {"type": "integer"}});
    disk_crd(
        json!({"type": "object", "properties": properties, "x-kubernetes-validations": [rule]}),
    )
}

/// The plan of the Disk's edit under a CRD with this rule.
fn edited(rule: &str, from: Value, to: Value) -> Value {
    let crds = with_rule(json!({"rule": rule}));
    post("/v1/plan", change(disk(from), disk(to), json!({"crds": crds}))).ok()["targets"][0]["resources"][0].take()
}

#[test]
fn a_rule_that_freezes_a_field_makes_a_replacement_in_any_wording() {
    for rule in [
        "oldSelf.zone == self.zone",
        "!has(oldSelf.zone) || has(self.zone) && self.?zone == oldSelf.?zone",
    ] {
        let disk = edited(rule, json!({"zone": "a"}), json!({"zone": "b"}));
        let (action, fields) = (&disk["action"], &disk["immutableFields"]);
        assert_eq!(
            (action, fields, &disk["refusals"]),
            (&json!("replace"), &json!(["spec.zone"]), &json!([])),
            "{rule}"
        );
    }
}

#[test]
fn a_transition_rule_with_a_way_out_is_a_refusal() {
    for rule in [
        "self.size >= oldSelf.size",
        "self.size == oldSelf.size || !(self.?key == oldSelf.?key)",
        "self.?key == oldSelf.?key ? self.size == oldSelf.size : true",
        "self.size == oldSelf.size || has(self.key)",
        "self.size == oldSelf.size || self.size - oldSelf.size in [1, -1]",
    ] {
        let disk = edited(rule, json!({"size": 3}), json!({"size": 1}));
        assert_eq!(
            (&disk["action"], each(&disk["refusals"], "reason")),
            (&json!("update"), vec!["RuleFailed".into()]),
            "{rule}"
        );
    }
}

#[test]
fn a_null_that_stays_in_a_frozen_field_is_no_change() {
    let frozen = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true, "x-kubernetes-validations": [{"rule": "self == oldSelf"}]});
    let crds = disk_crd(
        json!({"type": "object", "properties": {"template": frozen, "size": {"type": "integer"}}}),
    );
    let sized =
        |size| disk(json!({"size": size, "template": {"metadata": {"creationTimestamp": null}}}));
    let plan = post("/v1/plan", change(sized(1), sized(2), json!({"crds": crds}))).ok();
    assert_eq!((&plan["counts"]["update"], outcome(&plan)), (&json!(1), "".into()));
}

#[test]
fn a_frozen_field_is_in_doubt_where_the_server_gets_another_value() {
    let crds = with_rule(json!({"rule": "self.zone == oldSelf.zone"}));
    let zoned = |zone: &str| disk(json!({"zone": zone}));
    let plan = post(
        "/v1/plan",
        change(zoned("eu"), zoned("${ZONE}"), json!({"crds": crds, "deployer": "flux"})),
    )
    .ok();
    assert_eq!((&plan["counts"]["update"], outcome(&plan)), (&json!(1), "NotChecked".into()));

    let converted = with(crds, json!({"spec": {"conversion": {"strategy": "Webhook"}}}));
    let old = with(zoned("eu"), json!({"apiVersion": "a.io/v1beta1"}));
    let plan = post("/v1/plan", change(old, zoned("EU"), json!({"crds": converted}))).ok();
    assert_eq!(
        (&plan["counts"]["update"], outcome(&plan)),
        (&json!(1), "VersionMismatch NotChecked".into())
    );
}

#[test]
fn a_status_that_the_plan_lacks_is_not_taken_for_absent() {
    let mut crds = disk_crd(json!({"type": "integer"}));
    let version = &mut crds["spec"]["versions"][0];
    version["subresources"] = json!({"status": {}});
    version["schema"]["openAPIV3Schema"]["x-kubernetes-validations"] =
        json!([{"rule": "oldSelf.status.isIdle"}]);
    assert_eq!(
        outcome(
            &post("/v1/plan", change(disk(json!(1)), disk(json!(2)), json!({"crds": crds}))).ok()
        ),
        "NotChecked"
    );
}

#[test]
fn only_kubectl_drops_a_nullable_null_as_it_creates() {
    let size = json!({"type": "integer", "nullable": true});
    let crds =
        disk_crd(json!({"type": "object", "required": ["size"], "properties": {"size": size}}));
    for (deployer, expected) in [("helm", ""), ("kubectl", "Required")] {
        let request = json!({"desired": {"manifests": disk(json!({"size": null}))}, "crds": crds, "deployer": deployer});
        assert_eq!(outcome(&post("/v1/validate", request).ok()), expected, "{deployer}");
    }
}

#[test]
fn a_long_run_of_unicode_classes_is_checked_on_many_values() {
    let tag = json!({"type": "string", "pattern": r"^[\p{L}\p{Z}\p{N}_.:/=+\-@]{0,256}$"});
    let crds = disk_crd(json!({"type": "array", "items": tag}));
    let tags = [vec!["a".repeat(90); 200], vec!["a!".into()]].concat();
    assert_eq!(
        outcome(&post("/v1/merge", json!({"local": disk(json!(tags)), "crds": crds})).ok()),
        "Invalid"
    );
}

#[test]
fn rules_that_multiply_the_work_are_given_up_on() {
    let list = json!({"type": "array", "items": {"type": "integer"}});
    let rules =
        |rule: &str, count| json!({"x-kubernetes-validations": vec![json!({"rule": rule}); count]});
    let nested = with(json!({"type": "array", "items": list}), rules("true", 3000));
    let long_rule = format!("self == oldSelf{}", " ".repeat(8000));
    let skipped =
        json!({"type": "array", "items": with(json!({"type": "integer"}), rules(&long_rule, 20))});
    let compiling = with(
        json!({"type": "array", "items": {"type": "string"}}),
        rules("self.all(p, !'é'.matches(p))", 1),
    );
    let patterns: Vec<String> = (0..500).map(|number| format!(r"\pL{{100}}x{number}")).collect();
    for (schema, spec) in [
        (nested, json!([vec![0; 100_000]])),
        (skipped, json!(vec![0; 20_000])),
        (compiling, json!(patterns)),
    ] {
        let answer = post("/v1/merge", json!({"local": disk(spec), "crds": disk_crd(schema)})).ok();
        assert!(outcome(&answer).starts_with("NotChecked"), "{}", outcome(&answer));
    }
}

#[test]
fn a_merge_refuses_a_frozen_field_once_with_the_rules_message() {
    let crds = with_rule(
        json!({"rule": "self.zone == oldSelf.zone", "message": "disks do not move", "fieldPath": ".zone"}),
    );
    let (remote, local) = (disk(json!({"zone": "a"})), disk(json!({"zone": "b"})));
    let answer = post("/v1/merge", json!({"local": local, "remote": remote, "crds": crds})).ok();
    let message = "A rule of the CRD keeps this from changing: disks do not move";
    assert_eq!(
        answer["refusals"],
        json!([{"reason": "Immutable", "path": "spec.zone", "message": message}])
    );
}

#[test]
fn a_plan_holds_an_object_to_the_rule_that_it_adds() {
    let (before, after) =
        (with_rule(json!({"rule": "true"})), with_rule(json!({"rule": "self.size <= 5"})));
    let sized = |size| disk(json!({"size": size}));
    let plan = |desired| {
        outcome(
            &post(
                "/v1/plan",
                change(json!([before, sized(8)]), json!([after, desired]), json!({})),
            )
            .ok(),
        )
    };
    assert_eq!(plan(sized(9)), "RuleFailed");
    // The server spares what does not change.
    assert_eq!(plan(with(sized(8), json!({"metadata": {"labels": {"a": "b"}}}))), "");
}

#[test]
fn a_version_that_the_crd_drops_is_not_served() {
    let old = disk_crd(json!({"type": "object"}));
    let mut new = old.clone();
    new["spec"]["versions"][0]["name"] = "v2".into();
    let plan = post("/v1/plan", change(old, json!([disk(json!({})), new]), json!({}))).ok();
    let refusal = &plan["targets"][0]["resources"][0]["refusals"][0];
    assert_eq!(refusal["message"], "The CRD does not serve this API version. Use `a.io/v2`.");
}

#[test]
fn no_message_is_made_from_a_hidden_value() {
    let rules = [
        json!({"rule": "false", "message": "fixed", "messageExpression": "'key ' + self.key"}),
        json!({"rule": "{'a': true}[self.key]", "message": "fixed"}),
    ];
    for rule in rules {
        let request = json!({"desired": {"manifests": disk(json!({"key": "hazelnuts-1"}))}, "crds": with_rule(rule)});
        assert!(is_leaked_in(&post("/v1/validate", &request).text));
        let answer =
            post("/v1/validate", with(request, json!({"redact": [{"paths": ["spec.key"]}]})));
        assert!(answer.text.contains(": fixed") && !is_leaked_in(&answer.text), "{}", answer.text);
    }
}

#[test]
fn a_generated_name_is_there_for_a_rule_to_read() {
    let mut crds = disk_crd(json!({"type": "object"}));
    crds["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["x-kubernetes-validations"] =
        json!([{"rule": "self.metadata.name.startsWith('disk-')"}]);
    let local =
        json!({"apiVersion": "a.io/v1", "kind": "Disk", "metadata": {"generateName": "disk-"}});
    assert_eq!(outcome(&post("/v1/merge", json!({"local": local, "crds": crds})).ok()), "");
}

#[test]
fn an_openapi_document_gives_doubts_and_frozen_fields() {
    let size = json!({"type": "integer", "maximum": 5, "x-kubernetes-validations": [{"rule": "self == oldSelf"}]});
    let schema = json!({
        "type": "object", "properties": {"spec": {"type": "object", "properties": {"size": size}}},
        "x-kubernetes-group-version-kind": [{"group": "a.io", "version": "v1", "kind": "Disk"}],
    });
    let options = json!({"openapi": {"components": {"schemas": {"Disk": schema}}}});
    let plan =
        post("/v1/plan", change(disk(json!({"size": 1})), disk(json!({"size": 9})), options)).ok();
    assert_eq!(
        (&plan["targets"][0]["resources"][0]["action"], outcome(&plan)),
        (&json!("replace"), "NotChecked".into())
    );
}

#[test]
fn a_schema_that_multiplies_the_work_is_given_up_on() {
    let choices = vec![json!({"items": {"enum": Vec::from_iter(0..1000)}}); 100];
    let crds = disk_crd(json!({"type": "array", "items": {"type": "integer"}, "allOf": choices}));
    let request = json!({"local": disk(json!(vec![0; 1000])), "crds": crds});
    assert_eq!(outcome(&post("/v1/merge", request).ok()), "NotChecked");
}

#[test]
fn a_repeat_in_a_set_is_refused_though_the_three_way_merge_drops_it() {
    let crds = disk_crd(
        json!({"type": "array", "items": {"type": "string"}, "x-kubernetes-list-type": "set"}),
    );
    for mode in ["three-way", "client-side"] {
        let request =
            json!({"desired": {"manifests": disk(json!(["a", "a"]))}, "crds": crds, "mode": mode});
        assert_eq!(outcome(&post("/v1/validate", request).ok()), "Duplicate", "{mode}");
    }
}
