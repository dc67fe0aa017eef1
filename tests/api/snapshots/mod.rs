mod access;
mod plans;
mod program;
mod secrets;
mod storage;
mod watches;

use serde_json::{Value, json};

use crate::harness::Service;
use crate::support::Answer;
use crate::support::objects::{change, config_map, with};

fn push(service: &Service, cluster: &str, envelope: impl ToString) -> Answer {
    let route = format!("/v1/clusters/{cluster}/snapshot");
    service.send("PUT", &route, &[], envelope.to_string().as_bytes())
}

/// The object as a cluster gives it.
fn in_namespace(namespace: &str, object: Value) -> Value {
    with(object, json!({"metadata": {"namespace": namespace, "uid": "u"}}))
}

fn live(object: Value) -> Value {
    in_namespace("default", object)
}

fn covering(kinds: &[&str], objects: Value) -> Value {
    json!({"objects": objects, "covers": {"kinds": kinds, "namespaces": ["*"]}})
}

/// A plan against the stored snapshot of the cluster `eu`.
fn against_stored(running: Value, desired: Value, options: Value) -> Value {
    change(running, desired, with(json!({"cluster": "eu", "live": {"stored": true}}), options))
}

/// Some time from now.
fn in_seconds(seconds: i64) -> String {
    format!("{:.0}", jiff::Timestamp::now() + jiff::SignedDuration::from_secs(seconds))
}

/// Runs each statement that snapshots have.
pub fn assert_snapshots_work(service: &Service) {
    let holding = |value| config_map("a", json!({"k": value}));
    for value in ["one", "two"] {
        push(service, "eu", json!({"objects": [live(holding(value))]})).ok();
        let plan =
            service.post("/v1/plan", against_stored(holding(value), holding(value), json!({})));
        assert_eq!(plan.ok()["changed"], false);
    }
    assert_eq!(service.get("/v1/clusters").ok()["items"][0]["objects"], 1);
    assert_eq!(service.send("DELETE", "/v1/clusters/eu", &[], b"").status, 204);
}
