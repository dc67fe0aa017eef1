//! Hashes and evaluations of stored snapshots.

use serde_json::{Value, json};

use super::{covering, in_namespace, in_seconds, live, push};
use crate::harness::Service;
use crate::harness::database::Database;
use crate::support::each;
use crate::support::objects::*;

crate::on_both_stores!(
    a_watch_fires_from_the_snapshot,
    a_repeat_gets_its_first_answer_whatever_became_of_the_snapshot
);

const EVALUATIONS: &str = "/v1/watches/w/evaluations";

fn watching(object: &Value, named: Value) -> Value {
    let resource = json!({"apiVersion": object["apiVersion"], "kind": object["kind"], "name": object["metadata"]["name"]});
    json!({"snapshot": {"cluster": "eu"}, "templateResourceRefs": [with(json!({"resource": resource}), named)]})
}

fn a_watch_fires_from_the_snapshot(database: &Database) {
    let service = database.service();
    let ready = |count: u32| {
        let status = with(live(deployment("web:1")), json!({"status": {"readyReplicas": count}}));
        owned_by(
            status,
            &[("kube-controller-manager", json!({"f:status": {"f:readyReplicas": {}}}))],
        )
    };
    let request = watching(&ready(0), json!({"watchFields": ["status.readyReplicas"]}));
    service.post(EVALUATIONS, &request).refused(422, "NoSnapshot");
    push(&service, "eu", json!({"objects": [ready(1)], "takenAt": in_seconds(-60)})).ok();
    assert_eq!(service.post(EVALUATIONS, &request).ok()["outcome"], "first");
    assert_eq!(service.post(EVALUATIONS, &request).ok()["outcome"], "unchanged");
    push(&service, "eu", json!({"objects": [ready(3)], "takenAt": in_seconds(-30)})).ok();
    let changed = service.post(EVALUATIONS, &request).ok();
    let field = json!({"identifier": "Deployment.apps/default/web", "path": "status.readyReplicas", "before": 1, "after": 3, "manager": "kube-controller-manager"});
    assert_eq!(changed["changedFields"], json!([field]));

    let given = with(request.clone(), json!({"snapshot": null, "resources": ready(3)}));
    assert_eq!(service.post("/v1/hash", &given).ok()["hash"], changed["hash"]);
    assert_eq!(
        service.post(EVALUATIONS, with(given, json!({"observedAt": in_seconds(-50)}))).ok()["outcome"],
        "stale"
    );
    service
        .post(EVALUATIONS, with(request.clone(), json!({"snapshot": {"maxAgeSeconds": 5}})))
        .refused(422, "SnapshotTooOld");
    for rival in [json!({"resources": []}), json!({"observedAt": in_seconds(0)})] {
        service.post(EVALUATIONS, with(request.clone(), rival)).refused(422, "InvalidRequest");
    }
}

fn a_repeat_gets_its_first_answer_whatever_became_of_the_snapshot(database: &Database) {
    let service = database.service();
    let object = live(config_map("a", json!({})));
    let request = watching(&object, json!({})).to_string();
    let evaluate =
        |key| service.send("POST", EVALUATIONS, &[("Idempotency-Key", key)], request.as_bytes());
    push(&service, "eu", json!({"objects": [object]})).ok();
    let first = evaluate("k").ok();
    push(&service, "eu", json!({"objects": []})).ok();
    assert_eq!(evaluate("k").ok(), first);
    database.sql("UPDATE clusters SET taken_at = 0");
    assert_eq!(evaluate("k").ok(), first);
    evaluate("other").refused(422, "SnapshotTooOld");
}

#[test]
fn a_withheld_value_cannot_be_watched() {
    let service = Service::start();
    let object = with(live(secret("a")), json!({"metadata": {"resourceVersion": "7"}}));
    push(&service, "eu", json!({"objects": [object]})).ok();
    for route in ["/v1/hash", EVALUATIONS] {
        for paths in [json!([]), json!(["data"]), json!(["type", "data.password"])] {
            service
                .post(route, watching(&object, json!({"watchFields": paths})))
                .refused(422, "ValueWithheld");
        }
        service
            .post(route, watching(&object, json!({"watchFields": ["metadata.resourceVersion"]})))
            .ok();
    }
}

#[test]
fn an_optional_ref_is_missing_only_where_the_snapshot_can_tell() {
    let service = Service::start();
    let settings = config_map("settings", json!({}));
    let hash = |envelope: Value| {
        push(&service, "eu", envelope).ok();
        service.post("/v1/hash", watching(&settings, json!({"optional": true})))
    };
    assert_eq!(hash(covering(&["ConfigMap"], json!([]))).ok()["warnings"], json!([]));
    hash(covering(&["Service"], json!([]))).refused(422, "ResourceNotFound");
    assert_eq!(each(&hash(json!({"objects": []})).ok()["warnings"], "code"), ["NotCovered"]);
    let elsewhere =
        hash(covering(&["ConfigMap"], json!([in_namespace("other", settings.clone())]))).ok();
    assert_eq!(each(&elsewhere["warnings"], "code"), ["RefInOtherNamespace"]);
}
