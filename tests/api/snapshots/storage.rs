//! Pushing, listing and deleting snapshots.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use serde_json::{Value, json};

use super::{against_stored, covering, in_namespace, in_seconds, live, push};
use crate::harness::database::Database;
use crate::harness::postgres::Postgres;
use crate::harness::{Service, eventually, gauge, gzip};
use crate::support::each;
use crate::support::objects::*;

crate::on_both_stores!(
    a_push_says_what_it_covers_and_is_listed_until_it_is_deleted,
    a_push_from_the_past_or_the_future_changes_nothing,
    a_push_writes_only_the_objects_that_changed,
    readers_see_one_snapshot_whole_while_replicas_race,
    any_text_is_stored_as_it_is,
    more_than_a_first_reading_holds_is_read_too,
);

fn numbered(count: usize, value: &str) -> Vec<Value> {
    (0..count).map(|n| live(config_map(&format!("c{n}"), json!({"k": value})))).collect()
}

fn a_push_says_what_it_covers_and_is_listed_until_it_is_deleted(database: &Database) {
    let service = database.service();
    let objects = json!([
        in_namespace("shop", deployment("web:1")),
        config_map("a", json!({})),
        namespace("x", json!({}))
    ]);
    let envelope = json!({"objects": objects, "kubernetesVersion": "v1.31.4-eks-1", "takenAt": "2026-01-05T09:00:00Z"});
    let stored = push(&service, "eu-1", &envelope).ok();
    let covers = json!({"kinds": ["ConfigMap", "Deployment.apps", "Namespace"], "namespaces": ["default", "shop"]});
    assert_eq!(
        stored,
        json!({"name": "eu-1", "takenAt": "2026-01-05T09:00:00Z", "kubernetesVersion": "1.31", "covers": covers, "objects": 3})
    );
    assert_eq!(service.get("/v1/clusters/eu-1").ok(), stored);
    assert!(gauge(&service, "snapshot_age_seconds") > 0);
    for name in ["eu-2", "us-1"] {
        push(&service, name, json!({"objects": []})).ok();
    }
    let first = service.get("/v1/clusters?prefix=eu&limit=1").ok();
    assert_eq!(first["items"], json!([stored]));
    let second = service
        .get(&format!("/v1/clusters?prefix=eu&cursor={}", first["next"].as_str().unwrap()))
        .ok();
    assert_eq!(
        (each(&second["items"], "name"), &second["next"]),
        (vec!["eu-2".into()], &Value::Null)
    );

    assert_eq!(service.send("DELETE", "/v1/clusters/eu-1", &[], b"").status, 204);
    service.send("DELETE", "/v1/clusters/eu-1", &[], b"").refused(404, "ClusterNotFound");
    service.get("/v1/clusters/eu-1").refused(404, "ClusterNotFound");
    assert!(
        database
            .sql("SELECT digest FROM cluster_objects UNION SELECT digest FROM cluster_terms")
            .is_empty()
    );
}

fn a_push_from_the_past_or_the_future_changes_nothing(database: &Database) {
    let service = database.service();
    let at =
        |seconds, count| json!({"objects": numbered(count, "v"), "takenAt": in_seconds(seconds)});
    push(&service, "eu", at(900, 1)).refused(422, "InvalidRequest");
    service.get("/v1/clusters/eu").refused(404, "ClusterNotFound");
    let envelope = at(-60, 2);
    let stored = push(&service, "eu", &envelope).ok();
    assert_eq!(push(&service, "eu", &envelope).ok(), stored);
    push(&service, "eu", at(-120, 3)).refused(409, "StaleSnapshot");
    assert_eq!(service.get("/v1/clusters/eu").ok(), stored);

    let plan = |live: Value| {
        service.post("/v1/plan", against_stored(json!([]), json!([]), json!({"live": live})))
    };
    plan(json!({"maxAgeSeconds": 30})).refused(422, "SnapshotTooOld");
    assert_eq!(
        plan(json!({})).ok()["targets"][0]["snapshot"],
        json!({"cluster": "eu", "takenAt": envelope["takenAt"]})
    );
    assert_eq!(push(&service, "eu", at(200, 4)).ok()["objects"], 4);
}

fn a_push_writes_only_the_objects_that_changed(database: &Database) {
    let service = database.service();
    let mut objects = numbered(2_500, "v");
    push(&service, "eu", json!({"objects": objects})).ok();
    // A row that is written again loses this.
    database.sql("UPDATE cluster_objects SET body = body || ' '");
    objects.truncate(2_400);
    objects[7]["data"]["k"] = "new".into();
    push(&service, "eu", json!({"objects": objects})).ok();
    let count =
        |rows: &str| database.sql(&format!("SELECT CAST(count(*) AS text) FROM {rows}")).remove(0);
    assert_eq!(count("cluster_objects WHERE body LIKE '% '"), "2399");
    assert_eq!(count("cluster_objects"), "2400");
    assert_eq!(count("(SELECT DISTINCT digest FROM cluster_terms) AS found"), "2400");
}

/// The policy's params are only asked for once the policy has been read, so a plan reads twice.
fn readers_see_one_snapshot_whole_while_replicas_race(database: &Database) {
    let replicas = [database.service(), database.service()];
    let snapshot = |edition: usize| {
        let mut objects = numbered(40, &edition.to_string());
        let policy = with(
            demanding(&format!("params.data.k == '{edition}'")),
            json!({"paramKind": {"apiVersion": "v1", "kind": "ConfigMap"}}),
        );
        objects.extend(bound_policy(
            "configmaps",
            policy,
            json!({"paramRef": {"name": "c39", "parameterNotFoundAction": "Deny"}}),
        ));
        json!({"objects": objects})
    };
    push(&replicas[0], "eu", snapshot(0)).ok();
    let manifests: Value =
        (0..30).map(|n| config_map(&format!("c{n}"), json!({"k": "mine"}))).collect();
    let request = against_stored(manifests.clone(), manifests, json!({}));
    let is_reading = AtomicBool::new(true);
    thread::scope(|scope| {
        for (number, replica) in replicas.iter().enumerate() {
            let (is_reading, snapshot) = (&is_reading, &snapshot);
            scope.spawn(move || {
                for edition in (number..2_000).step_by(2).take_while(|_| is_reading.load(Relaxed)) {
                    push(replica, "eu", snapshot(edition)).ok();
                }
            });
        }
        let plans: Vec<_> =
            (0..20).map(|turn| replicas[turn % 2].post("/v1/plan", &request)).collect();
        is_reading.store(false, Relaxed);
        for plan in plans.into_iter().map(|answer| answer.ok()) {
            let resources = plan["targets"][0]["resources"].as_array().unwrap();
            let edition = &resources[0]["drift"][0]["after"];
            assert!(
                edition.is_string()
                    && resources.iter().all(|it| it["drift"][0]["after"] == *edition),
                "{plan}"
            );
            assert_eq!(plan["refused"], 0, "{plan}");
        }
    });
    assert_eq!(database.sql("SELECT digest FROM cluster_objects").len(), 42);
}

fn any_text_is_stored_as_it_is(database: &Database) {
    let service = database.service();
    let odd = "a\0'\"\\u0000\n\r\u{2028}é😀$1";
    let object =
        |value: &str| object("a.io/v1", "Odd\0", &odd.repeat(40), json!({"spec": {odd: value}}));
    push(&service, "eu", json!({"objects": [live(object(odd))]})).ok();
    let plan = service.post("/v1/plan", against_stored(object("x"), object("x"), json!({}))).ok();
    assert_eq!(plan["targets"][0]["resources"][0]["drift"][0]["after"], odd);
    let elsewhere = against_stored(json!([]), json!([]), json!({"cluster": odd}));
    service.post("/v1/plan", elsewhere).refused(422, "NoSnapshot");
}

fn more_than_a_first_reading_holds_is_read_too(database: &Database) {
    let service = database.service();
    let objects = numbered(6, &"x".repeat(500_000));
    push(&service, "eu", json!({"objects": objects})).ok();
    let stored = service.post("/v1/hash", json!({"snapshot": {"cluster": "eu"}})).ok();
    assert_eq!(stored, service.post("/v1/hash", json!({"resources": objects})).ok());
}

#[test]
fn a_snapshot_is_read_in_any_form_that_people_save() {
    let service = Service::start();
    let objects = numbered(2, "é");
    let json = json!({"objects": objects}).to_string();
    let documents = objects.iter().map(|it| format!("---\n{it}\n")).collect::<String>();
    let bodies = [
        json.clone().into_bytes(),
        gzip(json.as_bytes()),
        json.replacen('{', &format!(r#"{{"objects": [{}], "#, secret("a")), 1).into_bytes(),
        format!("\u{feff}{json}\r\n").into_bytes(),
        format!("\u{feff}{json}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        gzip(format!("objects:\r\n- {}\r\n- {}\r\n", objects[0], objects[1]).as_bytes()),
        json!({"objects": format!("{documents}---\n")}).to_string().into_bytes(),
        json!({"objects": {"apiVersion": "v1", "kind": "List", "items": objects}})
            .to_string()
            .into_bytes(),
        json!({"objects": [objects[1], objects[0], objects[1]]}).to_string().into_bytes(),
    ];
    let expected = service.post("/v1/hash", json!({"resources": objects})).ok();
    for (number, body) in bodies.iter().enumerate() {
        let cluster = format!("c{number}");
        service.send("PUT", &format!("/v1/clusters/{cluster}/snapshot"), &[], body).ok();
        assert_eq!(
            service.post("/v1/hash", json!({"snapshot": {"cluster": cluster}})).ok(),
            expected
        );
    }
}

#[test]
fn a_faulty_push_names_its_fault_and_keeps_the_stored_snapshot() {
    let service = Service::start();
    let stored = push(&service, "eu", json!({"objects": numbered(1, "v")})).ok();
    let twice = [numbered(1, "a"), numbered(1, "b")].concat();
    for (body, status, code, named) in [
        (json!({"objects": [], "cover": {}}).to_string(), 422, "UnknownField", "covers"),
        (
            json!({"objects": [], "covers": {"kinds": ["apps/v1/Deployment"]}}).to_string(),
            422,
            "InvalidRequest",
            "/covers/kinds",
        ),
        (json!({"covers": {}}).to_string(), 422, "InvalidRequest", "objects"),
        (
            json!({"objects": [twice[0], {"kind": "A"}]}).to_string(),
            422,
            "InvalidObject",
            "/objects/1",
        ),
        (json!({"objects": twice}).to_string(), 422, "DuplicateResource", "c0"),
        (json!({"objects": [], "takenAt": "today"}).to_string(), 422, "InvalidRequest", "/takenAt"),
        (twice[0].to_string(), 422, "MissingEnvelope", "`objects`"),
        (format!("{{\"objects\": [{}, ", twice[0]), 400, "SyntaxError", "line 1"),
        (String::new(), 400, "UnreadableBody", "empty"),
    ] {
        let answer = push(&service, "eu", &body);
        assert!(answer.refused(status, code).contains(named), "{}", answer.text);
    }
    push(&service, "-eu", json!({"objects": []})).refused(422, "InvalidClusterName");
    assert_eq!(service.get("/v1/clusters/eu").ok(), stored);
}

#[test]
fn gzipped_json_may_be_eight_times_the_limit_on_a_body() {
    let service = Service::with(&["--max-body-bytes", "50000"]);
    let send = |objects: Vec<Value>| {
        let body = gzip(json!({"objects": objects}).to_string().as_bytes());
        service.send("PUT", "/v1/clusters/eu/snapshot", &[], &body)
    };
    assert_eq!(send(numbered(300, &"x".repeat(1_000))).ok()["objects"], 300);
    assert!(
        send(numbered(400, &"x".repeat(1_000))).refused(413, "BodyTooLarge").contains("400000")
    );
    assert!(send(numbered(1, &"x".repeat(70_000))).refused(413, "BodyTooLarge").contains("50000"));
}

#[test]
fn while_the_database_hangs_only_requests_for_snapshots_fail() {
    let mut postgres = Postgres::private();
    let service = postgres.database().service();
    let objects = numbered(500, "too many for the connection's own thread");
    let envelope = covering(&["ConfigMap"], json!(objects));
    push(&service, "eu", &envelope).ok();
    let stored = against_stored(json!([]), json!([]), json!({}));
    let frozen = postgres.freeze();
    thread::scope(|scope| {
        scope.spawn(|| push(&service, "eu", &envelope).refused(503, "StoreUnavailable").len());
        for _ in 0..40 {
            scope
                .spawn(|| service.post("/v1/plan", &stored).refused(503, "StoreUnavailable").len());
        }
        eventually("the plans are under way", || gauge(&service, "working_bytes") > 0);
        let given =
            change(json!(objects), json!(objects), json!({"live": {"manifests": envelope}}));
        assert_eq!(service.post("/v1/plan", given).ok()["changed"], false);
    });
    drop(frozen);
    eventually("plans work again", || service.post("/v1/plan", &stored).status == 200);
}
