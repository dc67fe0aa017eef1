//! Who may push, use and delete which snapshots, and what the others learn.

use serde_json::{Value, json};

use super::{against_stored, live};
use crate::harness::database::Database;
use crate::harness::tokens::{guarded, token, token_for};
use crate::harness::{Service, driftgate};
use crate::support::objects::*;
use crate::support::{Answer, each};

crate::on_both_stores!(
    nobody_else_can_tell_whether_a_cluster_exists,
    values_from_a_snapshot_are_shown_only_to_those_who_may_use_it,
);

const ALL: &str = "decide,read,write,delete,push,live";

fn call(service: &Service, token: &(String, String), request: &str, body: Value) -> Answer {
    let (method, route) = request.split_once(' ').unwrap();
    service.send(method, route, &[("Authorization", &token.0)], body.to_string().as_bytes())
}

fn holding(value: &str) -> Value {
    let object =
        with(config_map("a", json!({"k": value})), json!({"metadata": {"finalizers": [value]}}));
    json!({"objects": [live(object)]})
}

fn nobody_else_can_tell_whether_a_cluster_exists(database: &Database) {
    let owner = token("owner", "shop", ALL);
    let others = [
        token("a", "bank", ALL),
        token("b", "shop", "decide,read,write"),
        token_for("us-*", "c", "shop", ALL),
    ];
    let (service, _file) =
        guarded(&database.url, &[&owner, &others[0], &others[1], &others[2]], &[]);
    let (stored, watch) = (
        json!({"cluster": "eu", "live": {"stored": true}}),
        json!({"snapshot": {"cluster": "eu"}}),
    );
    let requests = [
        ("GET /v1/clusters/eu", json!({})),
        ("GET /v1/clusters?limit=1", json!({})),
        ("POST /v1/plan", against_stored(json!([]), json!([]), json!({}))),
        ("POST /v1/validate", with(json!({"desired": {"manifests": []}}), stored)),
        ("POST /v1/hash", watch.clone()),
        ("POST /v1/watches/w/evaluations", watch),
        ("DELETE /v1/clusters/eu", json!({})),
    ];
    let learn = || {
        let mut answers = Vec::new();
        for token in &others {
            answers.extend(
                requests
                    .iter()
                    .map(|(request, body)| call(&service, token, request, body.clone()).text),
            );
        }
        for token in &others[1..] {
            answers.push(
                call(&service, token, "PUT /v1/clusters/eu/snapshot", holding("b"))
                    .refused(403, "Forbidden")
                    .into(),
            );
        }
        answers
    };
    let before = learn();
    call(&service, &owner, "PUT /v1/clusters/eu/snapshot", holding("a")).ok();
    assert_eq!(learn(), before);
    assert!(!service.get("/metrics").text.contains("cluster=\""));
    call(&service, &others[1], "POST /v1/plan", requests[2].1.clone()).refused(403, "Forbidden");

    call(&service, &others[0], "PUT /v1/clusters/eu/snapshot", json!({"objects": []})).ok();
    assert_eq!(call(&service, &owner, "GET /v1/clusters/eu", json!({})).ok()["objects"], 1);
    for name in ["us-1", "za"] {
        call(&service, &owner, &format!("PUT /v1/clusters/{name}/snapshot"), holding("a")).ok();
    }
    let page = call(&service, &others[2], "GET /v1/clusters?limit=1", json!({})).ok();
    assert_eq!((each(&page["items"], "name"), page.get("next")), (vec!["us-1".into()], None));
    for (request, body) in requests {
        assert!(call(&service, &owner, request, body).status < 300, "{request}");
    }
}

fn values_from_a_snapshot_are_shown_only_to_those_who_may_use_it(database: &Database) {
    let owner = token_for("eu", "owner", "shop", ALL);
    let others = [token("a", "shop", "read,write"), token_for("us", "b", "shop", ALL)];
    let (service, _file) = guarded(&database.url, &[&owner, &others[0], &others[1]], &[]);
    let evaluate = |token, source| {
        call(
            &service,
            token,
            "POST /v1/watches/w/evaluations",
            with(source, json!({"watchFields": ["data", "metadata.finalizers"]})),
        )
    };
    for value in ["private-1", "private-2"] {
        call(&service, &owner, "PUT /v1/clusters/eu/snapshot", holding(value)).ok();
        evaluate(&owner, json!({"snapshot": {"cluster": "eu"}})).ok();
    }
    // What differs from this would tell the snapshot's values.
    let own = evaluate(&others[0], json!({"resources": holding("own")["objects"]})).ok();
    assert_eq!((&own["changedFields"], &own["changedFieldsCut"]), (&json!([]), &json!(true)));
    for route in ["GET /v1/watches/w/history", "GET /v1/changes"] {
        assert!(call(&service, &owner, route, json!({})).text.contains("private-1"));
        for token in &others {
            let page = call(&service, token, route, json!({}));
            assert!(!page.text.contains("private"), "{}", page.text);
            assert_eq!(
                each(&page.json["items"][1]["changedFields"], "path"),
                ["data.k", "metadata.finalizers[*]", "metadata.finalizers[*]"]
            );
        }
    }
}

#[test]
fn the_metrics_name_clusters_only_if_asked_to() {
    let pusher = token("a", "sh\"op", "push");
    let (service, _file) = guarded("sqlite::memory:", &[&pusher], &["--metrics-name-clusters"]);
    call(&service, &pusher, "PUT /v1/clusters/eu/snapshot", holding("a")).ok();
    let metrics = service.get("/metrics").text;
    assert!(
        metrics.contains(r#"driftgate_snapshot_age_seconds{tenant="sh\"op",cluster="eu"} "#),
        "{metrics}"
    );
}

#[test]
fn a_list_of_clusters_that_is_left_blank_does_not_mean_all() {
    for clusters in ["", "['eu/*']", "eu"] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, format!("{}  clusters: {clusters}\n", token("a", "shop", "live").1))
            .unwrap();
        let mut command = driftgate();
        command.args(["--database-url", "sqlite::memory:", "--tokens-file"]).arg(file.path());
        assert!(Service::launch(&mut command).err().unwrap().contains("clusters"));
    }
}
