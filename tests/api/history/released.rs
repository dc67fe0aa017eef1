//! Every folder of `tests/released` holds databases that a release wrote, and what it answered from
//! them. Never edit one: `scripts/keep-release.py` adds the next.

use serde_json::Value;

use crate::harness::database::Database;
use crate::support::project;

crate::on_both_stores!(what_each_release_stored_opens_whole);

/// Later releases may add fields.
fn holds(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (_, Value::Object(fields)) => fields.iter().all(|(key, then)| holds(&now[key], then)),
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| holds(now, then))
        }
        _ => now == then,
    }
}

fn what_each_release_stored_opens_whole(empty: &Database) {
    let store = empty.url.split(':').next().unwrap();
    let releases: Vec<_> = std::fs::read_dir(project("tests/released"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert!(!releases.is_empty());
    for release in releases {
        let database = if store == "sqlite" {
            Database::copy_of_sqlite(&release.join("history.db"))
        } else {
            let database = Database::postgres();
            database.sql(&std::fs::read_to_string(release.join("history.sql")).unwrap());
            database
        };
        // Idempotency keys would expire as the fixture ages.
        database.sql("UPDATE answers SET created_at = (SELECT now FROM clock)");
        let service = database.service();
        let calls: Vec<Value> =
            serde_json::from_slice(&std::fs::read(release.join(format!("{store}.json"))).unwrap())
                .unwrap();
        assert!(calls.len() > 5);
        for call in calls {
            let (route, key) = (call["route"].as_str().unwrap(), call["key"].as_str().unwrap());
            let answer = match call["body"].as_str() {
                Some(body) => {
                    service.send("POST", route, &[("Idempotency-Key", key)], body.as_bytes())
                }
                None => service.get(route),
            };
            assert!(
                holds(&answer.json, &call["answer"]),
                "{}: {route}\n{}\n{}",
                release.display(),
                answer.text,
                call["answer"]
            );
        }
    }
}
