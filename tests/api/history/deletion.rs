//! A deleted watch is gone at once for every reader, and its rows follow.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use serde_json::Value;

use super::{Running, evaluate, evaluations, gist, read_feed, state};
use crate::harness::database::Database;
use crate::harness::{Service, eventually};
use crate::support::each;

crate::on_both_stores!(
    a_long_history_leaves_the_database,
    rows_that_are_yet_to_be_removed_are_never_seen,
    a_history_read_that_races_a_deletion_gets_all_or_nothing
);

fn delete(service: &Service, watch: &str) {
    let answer = service.send("DELETE", &format!("/v1/watches/{watch}"), &[], b"");
    assert_eq!(answer.status, 204, "{}", answer.text);
}

fn evaluate_with_key(service: &Service, number: usize) -> Value {
    let (key, body) = (number.to_string(), state(number).to_string());
    service.send("POST", &evaluations("w"), &[("Idempotency-Key", &key)], body.as_bytes()).ok()
}

/// Gives the watch `w` this many revisions, and a tenth as many kept answers.
fn lengthen(database: &Database, service: &Service, revisions: usize) {
    evaluate(service, "w", state(1));
    database.sql(&format!(
        "WITH RECURSIVE numbers (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < {revisions}) \
         INSERT INTO revisions (tenant, watch, revision, hash, state_digest, changed_fields, labels, created_at) \
         SELECT 'default', 'w', n, '', CAST(n AS text), '[]', '{{}}', 1 FROM numbers; \
         INSERT INTO answers SELECT tenant, watch, state_digest, '', '', (SELECT evaluated_at FROM watches) \
         FROM revisions WHERE revision % 10 = 0; \
         UPDATE watches SET revision = {revisions}"
    ));
}

/// The watch of each revision and kept answer, and the marks of deletions.
fn rows(database: &Database) -> Vec<String> {
    database.sql(
        "SELECT watch FROM revisions UNION ALL SELECT watch FROM answers \
         UNION ALL SELECT 'mark' FROM settings WHERE name LIKE 'deleted %' LIMIT 10",
    )
}

fn a_long_history_leaves_the_database(database: &Database) {
    let service = database.service();
    lengthen(database, &service, 12_000);
    evaluate(&service, "kept", state(1));
    delete(&service, "w");
    assert_eq!(read_feed(&service, "", &mut String::new()), [("kept".into(), 1)]);
    eventually("the rows go", || rows(database) == ["kept"]);
}

#[test]
fn a_history_too_long_for_one_statement_is_deleted() {
    let database = Database::postgres();
    let service = database.service();
    lengthen(&database, &service, 12_000);
    // Stands in for the time that millions of rows would take.
    database.sql(
        "CREATE FUNCTION slowly() RETURNS trigger LANGUAGE plpgsql AS \
            'BEGIN IF (SELECT count(*) FROM gone) > 10000 THEN PERFORM pg_sleep(60); END IF; RETURN NULL; END'; \
         CREATE TRIGGER slowly AFTER DELETE ON revisions REFERENCING OLD TABLE AS gone EXECUTE FUNCTION slowly()",
    );
    delete(&service, "w");
    eventually("the rows go", || rows(&database).is_empty());
}

/// Makes every removal of a row fail, until the statements that it gives are run.
fn hinder_removal(database: &Database) -> String {
    let is_sqlite = database.url.starts_with("sqlite");
    if !is_sqlite {
        database.sql("CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE 'no'; END$$");
    }
    let hinder = |table| {
        let (action, place) = if is_sqlite {
            ("BEGIN SELECT RAISE(FAIL, 'no'); END", String::new())
        } else {
            ("EXECUTE FUNCTION refuse()", format!("ON {table}"))
        };
        database.sql(&format!(
            "CREATE TRIGGER keep_{table} BEFORE DELETE ON {table} FOR EACH ROW {action}"
        ));
        format!("DROP TRIGGER keep_{table} {place};")
    };
    ["revisions", "answers"].map(hinder).concat()
}

fn rows_that_are_yet_to_be_removed_are_never_seen(database: &Database) {
    let service = database.service();
    evaluate_with_key(&service, 1);
    read_feed(&service, "", &mut String::new());
    evaluate_with_key(&service, 2);
    let allow_removal = hinder_removal(database);
    delete(&service, "w");
    // It is killed, and the next one has only the database to go by.
    drop(service);
    let service = database.service();
    service.get("/v1/watches/w/history").refused(404, "WatchNotFound");
    assert_eq!(read_feed(&service, "", &mut String::new()), []);

    let back = evaluate_with_key(&service, 2);
    assert_eq!(gist(&back), "first 3 act");
    assert_eq!(evaluate_with_key(&service, 2), back);
    assert_eq!(evaluate(&service, "w", state(1))["revertedTo"], Value::Null);
    let assert_only_the_new_are_seen = |service: &Service| {
        let history = service.get("/v1/watches/w/history?limit=2").ok();
        assert_eq!(each(&history["items"], "revision"), ["4", "3"]);
        assert_eq!(history["next"], Value::Null);
        service.get("/v1/watches/w/history?cursor=2").refused(410, "CursorExpired");
        assert_eq!(read_feed(service, "", &mut String::new()), [("w".into(), 3), ("w".into(), 4)]);
        assert_eq!(evaluate_with_key(service, 2), back);
    };
    assert_only_the_new_are_seen(&service);

    database.sql(&allow_removal);
    let service = database.service();
    eventually("the old rows go", || rows(database) == ["w"; 3]);
    assert_only_the_new_are_seen(&service);
}

fn a_history_read_that_races_a_deletion_gets_all_or_nothing(database: &Database) {
    let (service, is_running) = (database.service(), AtomicBool::new(true));
    let read = || {
        while is_running.load(Relaxed) {
            let answer = service.get("/v1/watches/w/history?limit=1");
            if answer.status != 404 {
                // Each life of the watch has an odd revision, and then an even one.
                let page = answer.ok();
                let is_second = page["items"][0]["revision"].as_u64().unwrap() % 2 == 0;
                assert_eq!(page["next"].is_string(), is_second, "{page}");
            }
        }
    };
    thread::scope(|scope| {
        let _running = Running(&is_running);
        (0..6).for_each(|_| drop(scope.spawn(read)));
        for _ in 0..40 {
            (1..=2).for_each(|number| drop(evaluate(&service, "w", state(number))));
            delete(&service, "w");
        }
    });
}
