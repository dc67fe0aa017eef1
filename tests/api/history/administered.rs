//! A Postgres that someone else administers: its defaults, its roles, its locks and its failovers.

use std::process::Stdio;

use super::{assert_racing_writes_all_count, evaluate, evaluations, gist, state};
use crate::harness::database::Database;
use crate::harness::postgres::free_port;
use crate::harness::{Service, driftgate, eventually, text};
use crate::snapshots::assert_snapshots_work;
use crate::support::project;

crate::on_both_stores!(migrate_makes_the_tables_and_leaves_the_key_to_the_service);

/// The exit code, and all that it said.
fn migrate(url: &str) -> (Option<i32>, String) {
    let output = driftgate().args(["migrate", "--database-url", url]).output().unwrap();
    (output.status.code(), text(&[output.stdout, output.stderr].concat()))
}

fn migrate_makes_the_tables_and_leaves_the_key_to_the_service(database: &Database) {
    let (code, said) = migrate(&database.url);
    assert!(code == Some(0) && said.starts_with("Applied"), "{said}");
    assert_eq!(migrate(&database.url), (Some(0), "The database is up to date.\n".into()));
    assert!(database.sql("SELECT name FROM settings").is_empty());
    database.sql("UPDATE _sqlx_migrations SET version = version + 9000");
    let (code, said) = migrate(&database.url);
    assert!(code == Some(2) && said.contains("newer release"), "{said}");
}

fn migrate_and_grant(database: &Database, role: &str) {
    assert_eq!(migrate(&database.url).0, Some(0));
    let page = std::fs::read_to_string(project("docs/postgres.md")).unwrap();
    let grants = page.split_once("```sql\n").unwrap().1.split_once("```").unwrap().0;
    let grants = grants.replace("DATABASE driftgate", &format!("DATABASE {}", database.name()));
    database.sql(&grants.replace("driftgate_service", role));
}

#[test]
fn granted_tables_are_found_further_along_the_search_path() {
    let database = Database::postgres();
    let role = format!("role_{}", database.name());
    database.sql(&format!("CREATE ROLE {role} LOGIN; CREATE SCHEMA AUTHORIZATION {role}"));
    migrate_and_grant(&database, &role);
    evaluate(&Service::on(&format!("{}?user={role}", database.url), &[]), "granted", state(1));

    // Their owner can only mean a second history by putting another schema first.
    database.sql("CREATE SCHEMA staging");
    let url = format!("{}?options=-c%20search_path%3Dstaging,public", database.url);
    evaluate(&Service::on(&url, &[]), "apart", state(1));
    assert_eq!(database.sql("SELECT name FROM public.watches"), ["granted"]);
    assert_eq!(database.sql("SELECT name FROM staging.watches"), ["apart"]);
}

#[test]
fn a_role_with_only_the_documented_privileges_can_serve() {
    let database = Database::postgres();
    let role = format!("role_{}", database.name());
    database.sql(&format!("CREATE ROLE {role} LOGIN; REVOKE ALL ON SCHEMA public FROM PUBLIC"));
    let url = format!("{}?user={role}", database.url);
    let refusal = Service::launch(driftgate().env("DATABASE_URL", &url)).err().unwrap();
    assert!(refusal.contains("driftgate migrate"), "{refusal}");

    database.sql(&format!("REVOKE ALL ON DATABASE {} FROM PUBLIC", database.name()));
    migrate_and_grant(&database, &role);
    let service = Service::on(&url, &["--retain-days=1"]);
    assert_eq!(service.get("/readyz").status, 200);
    assert_racing_writes_all_count(std::slice::from_ref(&service));
    assert_eq!(service.send("DELETE", "/v1/watches/w0", &[], b"").status, 204);
    assert!(database.sql("SELECT watch FROM revisions WHERE watch = 'w0'").is_empty());
    assert_snapshots_work(&service);
    assert!(!service.log().contains("WARN"), "{}", service.log());
}

#[test]
fn the_default_isolation_level_makes_no_difference() {
    for level in ["repeatable read", "serializable"] {
        let database = Database::postgres();
        database.set_default("default_transaction_isolation", level);
        assert_racing_writes_all_count(&[database.service(), database.service()]);
    }
}

#[test]
fn stateless_routes_serve_while_a_lock_holds_up_the_start() {
    let database = Database::postgres();
    drop(database.service());
    let lock = database.hold("LOCK TABLE _sqlx_migrations, settings");
    // The harness would wait for the banner, which a probe does not.
    let address = format!("127.0.0.1:{}", free_port());
    let mut command = driftgate();
    command.args(["--listen", &address, "--database-url", &database.url]).stdout(Stdio::null());
    let service = Service::spawn_at(&mut command, &address);
    let status = |route| service.try_send("GET", route, &[], b"").map(|answer| answer.status).ok();
    eventually("it is alive", || status("/healthz") == Some(200));
    service.post("/v1/hash", state(1)).ok();
    service.get("/readyz").refused(503, "StoreUnavailable");
    eventually("it says why", || service.log().contains("holds a lock"));
    drop(lock);
    eventually("it is ready", || status("/readyz") == Some(200));
}

#[test]
fn a_read_only_database_is_waited_for_and_serves_reads() {
    let database = Database::postgres();
    let set_read_only = |value| {
        database.set_default("default_transaction_read_only", value);
        database.end_sessions();
    };
    let assert_takes_no_writes = |service: &Service| {
        service.get("/readyz").refused(503, "StoreUnavailable");
        service.post(&evaluations("w"), state(2)).refused(503, "StoreUnavailable");
    };
    set_read_only("on");
    let first = database.service();
    assert_takes_no_writes(&first);
    set_read_only("off");
    eventually("it writes", || first.post(&evaluations("w"), state(1)).status == 200);

    set_read_only("on");
    let second = database.service();
    for service in [&first, &second] {
        eventually("it reads", || service.get("/v1/watches/w/history").status == 200);
        assert_takes_no_writes(service);
    }
    let mut with_another_key = driftgate();
    with_another_key.env("DATABASE_URL", &database.url).env("DRIFTGATE_HASH_KEY", "another");
    assert!(Service::launch(&mut with_another_key).err().unwrap().contains("DRIFTGATE_HASH_KEY"));

    // The sessions that were opened meanwhile stay read-only, so the service has to leave them.
    database.set_default("default_transaction_read_only", "off");
    eventually("it writes again", || second.post(&evaluations("w"), state(2)).status == 200);
    eventually("it is ready", || second.get("/readyz").status == 200);
    assert_eq!(gist(&evaluate(&database.service(), "w", state(2))), "unchanged 2");
}
