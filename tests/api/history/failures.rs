//! A failure of the database is a 503 only if trying again can help.

use sqlx::Executor;

use super::{evaluate, evaluations, gist, state};
use crate::harness::database::{Database, block_on};
use crate::harness::eventually;
use crate::harness::postgres::Postgres;

crate::on_both_stores!(a_missing_table_is_not_worth_a_retry, a_damaged_row_is_not_worth_a_retry);

fn a_missing_table_is_not_worth_a_retry(database: &Database) {
    let service = database.service();
    database.sql("ALTER TABLE revisions RENAME TO elsewhere");
    let answer = service.post(&evaluations("w"), state(1));
    assert!(!answer.refused(500, "StoreFailed").contains("revisions"));
    assert_eq!(answer.header("retry-after"), "");
    assert!(service.log().contains("revisions"), "{}", service.log());
    database.sql("ALTER TABLE elsewhere RENAME TO revisions");
    assert_eq!(gist(&evaluate(&service, "w", state(1))), "first 1 act");
}

fn a_damaged_row_is_not_worth_a_retry(database: &Database) {
    let service = database.service();
    evaluate(&service, "w", state(1));
    database.sql("UPDATE revisions SET labels = 'not JSON'");
    service.get("/v1/watches/w/history").refused(500, "StoreFailed");
}

#[test]
fn a_locked_row_is_worth_a_retry() {
    let database = Database::postgres();
    let service = database.service();
    evaluate(&service, "w", state(1));
    block_on(async {
        let mut holder = database.connect().await.unwrap();
        holder.execute("BEGIN; UPDATE watches SET version = version").await.unwrap();
        let answer = service.post(&evaluations("w"), state(2));
        answer.refused(503, "StoreUnavailable");
        assert_eq!(answer.header("retry-after"), "1");
        holder.execute("ROLLBACK").await.unwrap();
    });
    assert_eq!(evaluate(&service, "w", state(2))["revision"], 2);
}

#[test]
fn a_dropped_database_is_not_worth_a_retry_and_the_service_is_not_ready() {
    let database = Database::postgres();
    let service = database.service();
    Postgres::shared().drop_database(&database);
    // A connection that was open fails first, as in any outage.
    eventually("it is told", || service.get("/v1/watches").json["code"] == "StoreFailed");
    service.get("/readyz").refused(503, "StoreUnavailable");
}
