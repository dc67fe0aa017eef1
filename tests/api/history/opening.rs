//! Which databases the service takes, and with which hash key.

use serde_json::json;

use super::{evaluate, gist};
use crate::harness::database::Database;
use crate::harness::postgres::PASSWORD;
use crate::harness::{Service, driftgate};
use crate::support::objects::secret;

crate::on_both_stores!(
    another_hash_key_is_refused_until_accepted,
    a_database_from_a_newer_release_is_refused
);

fn start(database: &Database, key: &str, flags: &[&str]) -> Result<Service, String> {
    Service::launch(
        driftgate().env("DATABASE_URL", &database.url).env("DRIFTGATE_HASH_KEY", key).args(flags),
    )
}

fn another_hash_key_is_refused_until_accepted(database: &Database) {
    let outcome = |key, flags| {
        start(database, key, flags)
            .map(|service| gist(&evaluate(&service, "w", json!({"resources": secret("a")}))))
    };
    assert_eq!(outcome("", &[]).unwrap(), "first 1 act");
    assert_eq!(outcome("", &[]).unwrap(), "unchanged 1");
    let refusal = outcome("walnut", &[]).unwrap_err();
    assert!(refusal.contains("--accept-new-hash-key") && !refusal.contains("walnut"), "{refusal}");
    assert_eq!(outcome("walnut", &["--accept-new-hash-key"]).unwrap(), "changed 2 act");
    assert_eq!(outcome("walnut", &[]).unwrap(), "unchanged 2");
    assert!(outcome("", &[]).is_err());
    assert!(!database.sql("SELECT value FROM settings").concat().contains("walnut"));
}

fn a_database_from_a_newer_release_is_refused(database: &Database) {
    drop(database.service());
    database.sql("INSERT INTO _sqlx_migrations SELECT 9999, description, installed_on, success, checksum, execution_time FROM _sqlx_migrations LIMIT 1");
    assert!(start(database, "", &[]).err().unwrap().contains("written by a newer release"));
}

#[test]
fn the_first_run_needs_nothing_and_keeps_its_history() {
    let home = tempfile::Builder::new().prefix("a home? 100%").tempdir().unwrap();
    let run = || {
        gist(&evaluate(
            &Service::launch(driftgate().env("HOME", home.path())).unwrap(),
            "w",
            super::state(1),
        ))
    };
    assert_eq!([run(), run()], ["first 1 act", "unchanged 1"]);
}

#[test]
fn a_bad_url_is_refused_without_being_shown() {
    for url in [
        format!("mysql://a:{PASSWORD}@127.0.0.1/a"),
        format!("postgres://a:{PASSWORD}@127.0.0.1:port/a"),
    ] {
        let refusal = Service::launch(driftgate().env("DATABASE_URL", url)).err().unwrap();
        assert!(refusal.contains("postgres://…") && !refusal.contains(PASSWORD), "{refusal}");
    }
}
