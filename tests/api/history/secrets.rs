//! No hidden value reaches an evaluation's answer, the history, the log or the database.

use std::cell::Cell;

use proptest::prop_assert;
use serde_json::{Value, json};

use super::{evaluate, gist};
use crate::harness::database::Database;
use crate::support::objects::{config_map, object, with};
use crate::support::planted::{self, Planted, is_leaked_in};
use crate::support::{each, project};

crate::on_both_stores!(
    a_planted_value_is_never_stored,
    a_copy_of_a_redacted_value_is_hidden_and_wakes_nobody,
    a_redacted_value_stays_hidden_after_it_moves
);

fn a_planted_value_is_never_stored(database: &Database) {
    let (service, watches) = (database.service(), Cell::new(0));
    planted::for_each(60, |Planted { versions, redact }| {
        watches.update(|count| count + 1);
        let watch = format!("w{}", watches.get());
        let excerpt = ["data", "stringData", "metadata.labels", "objects[*].stringData", "spec"];
        let fields = if watches.get() % 2 == 0 { &excerpt[..] } else { &[] };
        for version in versions {
            let recorded =
                json!({"kubectl.kubernetes.io/last-applied-configuration": version.to_string()});
            let version = with(version, json!({"metadata": {"annotations": recorded}}));
            let request = json!({"resources": version, "watchFields": fields, "redact": redact});
            let answer = evaluate(&service, &watch, request).to_string();
            prop_assert!(!is_leaked_in(&answer), "{answer}");
        }
        Ok(())
    });
    let feed = service.get("/v1/changes?limit=1000").text;
    let stored = [
        database.sql("SELECT snapshots FROM watches"),
        database.sql("SELECT changed_fields FROM revisions"),
    ];
    assert!(stored.iter().all(|rows| rows.len() >= 60));
    for text in stored.into_iter().flatten().chain([feed, service.log()]) {
        assert!(!is_leaked_in(&text), "{text}");
    }
}

fn redacting(data: Value, watched: &str) -> Value {
    let redact = json!([{"paths": ["data.password"]}]);
    json!({"resources": config_map("a", data), "redact": redact, "watchFields": [watched]})
}

fn a_copy_of_a_redacted_value_is_hidden_and_wakes_nobody(database: &Database) {
    let service = database.service();
    let send = |tier: &str, password: &str| {
        evaluate(&service, "a", redacting(json!({"tier": tier, "password": password}), "data.tier"))
    };
    send("walnut", "walnut");
    assert_eq!(gist(&send("walnut", "other")), "unchanged 1");
    let changed = send("gold", "other");
    let field = &changed["changedFields"][0];
    assert_eq!([&field["before"], &field["after"]], ["(redacted)", "gold"]);
}

fn a_redacted_value_stays_hidden_after_it_moves(database: &Database) {
    let service = database.service();
    let send = |data: Value| evaluate(&service, "a", redacting(data, "data")).to_string();
    send(json!({"password": "walnut"}));
    for data in [json!({"moved": "walnut"}), json!({"again": "walnut", "tier": "gold"})] {
        assert!(!send(data).contains("walnut"));
        assert!(!database.sql("SELECT snapshots FROM watches")[0].contains("walnut"));
    }
}

#[test]
fn a_secret_that_was_stored_in_the_clear_is_not_shown_when_it_goes() {
    let database = Database::copy_of_sqlite(&project("tests/released/cf87e37/history.db"));
    let secret = object("v1", "Secret", "db", json!({"data": {"a": "walnut"}}));
    let stored = json!({
        "Holder": {"apiVersion": "a.example/v1", "kind": "Template", "value": {"objects": [secret]}},
        "Misspelt": {"apiVersion": "v1", "kind": "secret", "value": {"data": {"a": "walnut"}}},
        "ConfigMap/default/a": {"apiVersion": "v1", "kind": "ConfigMap", "value": {"data": {"tier": "tin"}}},
    });
    database.sql(&format!("UPDATE watches SET snapshots = '{stored}' WHERE name = 'nested'"));
    let request = redacting(json!({"tier": "gold", "password": "a"}), "data.tier");
    let changed = evaluate(&database.service(), "nested", request);
    assert_eq!(each(&changed["changedFields"], "identifier").last().unwrap(), "Misspelt");
    assert!(!changed.to_string().contains("walnut"), "{changed}");
    let tier = &changed["changedFields"][0];
    assert_eq!([&tier["before"], &tier["after"]], ["tin", "gold"]);
}

#[test]
fn the_first_change_to_a_watch_that_was_stored_in_the_clear_shows_no_value() {
    let database = Database::copy_of_sqlite(&project("tests/released/cf87e37/history.db"));
    let service = database.service();
    let holding = |value: &str| {
        let secret = object("v1", "Secret", "db", json!({"data": {"a": value}}));
        let template = object("a.example/v1", "Template", "a", json!({"objects": [secret]}));
        json!({"resources": template, "watchFields": ["objects[*].data"]})
    };
    let same = evaluate(&service, "nested", holding("Yg=="));
    assert_eq!((gist(&same), &same["hash"]), ("unchanged 1".into(), &same["previousHash"]));
    let changed = evaluate(&service, "nested", holding("Yw=="));
    assert_eq!(
        (gist(&changed), &changed["refs"][0]["keyed"]),
        ("changed 2 act".into(), &json!(true))
    );
    assert_eq!(changed["changedFields"][0]["before"], json!([{"data": {"a": "(redacted)"}}]));
    assert_eq!(gist(&evaluate(&service, "nested", holding("Yw=="))), "unchanged 2");
}
