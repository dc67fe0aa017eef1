//! Behind PgBouncer the service works in full, or does not start.

use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;

use super::{acknowledge, assert_racing_writes_all_count, evaluate, evaluations, gist, state};
use crate::harness::database::Database;
use crate::harness::pgbouncer::PgBouncer;
use crate::harness::postgres::{PASSWORD, programs};
use crate::harness::{Service, driftgate, eventually, text};
use crate::snapshots::assert_snapshots_work;
use crate::support::objects::with;

fn assert_everything_works(settings: &str) {
    let database = Database::postgres();
    database.set_default("default_transaction_isolation", "serializable");
    let pooler = PgBouncer::before(&database, settings);
    let replicas = [(); 2].map(|()| Service::on(&pooler.url, &["--retain-days=1"]));
    let service = &replicas[0];
    assert_eq!(service.get("/readyz").status, 200, "{}", service.log());
    assert_racing_writes_all_count(&replicas);

    let leased = evaluate(service, "leased", with(state(1), json!({"leaseSeconds": 60})));
    acknowledge(service, "leased", &leased["lease"], "succeeded").ok();
    assert_eq!(gist(&evaluate(service, "leased", state(1))), "unchanged 1");
    assert_eq!(service.get("/v1/watches/leased/history").ok()["items"][0]["revision"], 1);
    assert_eq!(service.send("DELETE", "/v1/watches/leased", &[], b"").status, 204);
    service.get("/v1/watches/leased").refused(404, "WatchNotFound");
    assert!(database.sql("SELECT watch FROM revisions WHERE watch = 'leased'").is_empty());
    assert_snapshots_work(service);
    assert!(!service.log().contains("WARN"), "{}", service.log());
}

#[test]
fn session_mode_works_with_stock_settings() {
    assert_everything_works("");
}

#[test]
fn replicas_take_turns_at_a_session_pool_that_is_smaller_than_theirs() {
    let database = Database::postgres();
    let pooler = PgBouncer::before(&database, "");
    let replicas = [(); 4].map(|()| Service::on(&pooler.url, &[]));
    let keep_busy = |replicas: &[Service]| {
        let until = Instant::now() + Duration::from_secs(3) / 4 * replicas.len() as u32;
        let call = |caller: usize| {
            while Instant::now() < until {
                evaluate(&replicas[caller % replicas.len()], &format!("w{caller}"), state(1));
            }
        };
        thread::scope(|scope| {
            (0..8 * replicas.len()).for_each(|caller| drop(scope.spawn(move || call(caller))));
        });
    };
    replicas.chunks(1).for_each(keep_busy);
    keep_busy(&replicas);
}

#[test]
fn transaction_mode_works_though_each_transaction_gets_another_session() {
    assert_everything_works(
        "pool_mode = transaction\ndefault_pool_size = 3\nserver_round_robin = 1",
    );
}

#[test]
fn nothing_is_left_in_a_session_that_other_clients_share() {
    let database = Database::postgres();
    let pooler = PgBouncer::before(&database, "pool_mode = transaction\ndefault_pool_size = 1");
    let service = Service::on(&pooler.url, &[]);
    evaluate(&service, "w", state(1));
    let lock = database.hold("SELECT FROM watches FOR UPDATE");
    service.post(&evaluations("w"), state(2)).refused(503, "StoreUnavailable");
    drop(lock);
    eventually("it writes again", || service.post(&evaluations("w"), state(2)).status == 200);

    let left = "SELECT name FROM pg_settings WHERE source = 'session' AND name ~ 'timeout|isolation' \
        UNION ALL SELECT name FROM pg_prepared_statements \
        UNION ALL SELECT locktype FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()";
    let psql = Command::new(programs().join("psql")).args(["-XAtc", left, &pooler.url]).output();
    let psql = psql.unwrap();
    assert!(psql.status.success(), "{}", text(&psql.stderr));
    assert_eq!(text(&psql.stdout), "");
}

#[test]
fn what_a_pooler_will_never_take_stops_the_start() {
    let database = Database::postgres();
    let pooler = PgBouncer::before(&database, "pool_mode = statement");
    for (url, words) in [
        (pooler.url.clone(), "pool_mode to transaction or session"),
        (pooler.url.replace(PASSWORD, "wrong"), "check the user and the password"),
        (format!("{}_missing", pooler.url), "no such database"),
        (format!("{}?options=-c%20work_mem%3D1MB", pooler.url), "ALTER ROLE"),
    ] {
        let refusal = Service::launch(driftgate().env("DATABASE_URL", url)).err().expect(words);
        assert!(refusal.contains(words) && !refusal.contains(PASSWORD), "{refusal}");
    }
}

#[test]
fn a_missing_database_stops_the_start_where_the_pooler_passes_any_name_on() {
    let database = Database::postgres();
    let port = url::Url::parse(&database.url).unwrap().port().unwrap();
    let pooler =
        PgBouncer::before(&database, &format!("[databases]\n* = host=127.0.0.1 port={port}"));
    let url = format!("{}_missing", pooler.url);
    let refusal = Service::launch(driftgate().env("DATABASE_URL", url)).err().unwrap();
    assert!(refusal.contains("does not exist"), "{refusal}");
}

#[test]
fn a_direct_connection_is_not_taken_for_a_pooler() {
    let database = Database::postgres();
    let service = database.service();
    evaluate(&service, "w", state(1));
    evaluate(&service, "w", state(1));
    // Behind a pooler, a COMMIT would follow the one statement of an unchanged evaluation.
    let latest = "SELECT query FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'WITH loaded%'";
    assert!(!database.sql(latest).is_empty());
    assert!(!service.log().contains("pooler"));
}
