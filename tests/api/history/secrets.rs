//! No hidden value reaches an evaluation's answer, the history, the log or the database.

use std::cell::Cell;

use proptest::prop_assert;
use serde_json::json;

use super::{evaluate, gist};
use crate::harness::database::Database;
use crate::support::objects::object;
use crate::support::planted::{self, Planted, is_leaked_in};
use crate::support::project;

crate::on_both_stores!(a_planted_value_is_never_stored);

fn a_planted_value_is_never_stored(database: &Database) {
    let (service, watches) = (database.service(), Cell::new(0));
    planted::for_each(60, |Planted { versions, redact }| {
        watches.update(|count| count + 1);
        let watch = format!("w{}", watches.get());
        let excerpt = ["data", "stringData", "metadata.labels", "objects[*].stringData", "spec"];
        let fields = if watches.get() % 2 == 0 { &excerpt[..] } else { &[] };
        for version in versions {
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
