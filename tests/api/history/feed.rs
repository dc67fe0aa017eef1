//! The feed, and retention.

use std::thread;

use sqlx::Executor;

use super::{evaluate, read_feed, state};
use crate::harness::database::{Database, block_on};
use crate::harness::{Service, eventually};
use crate::support::each;

crate::on_both_stores!(
    waiting_readers_hold_no_connection_and_wake_across_replicas,
    pruning_keeps_the_latest_and_expires_cursors,
    a_cursor_from_before_a_restore_expires
);

fn waiting_readers_hold_no_connection_and_wake_across_replicas(database: &Database) {
    let (reading, writing) =
        (Service::on(&database.url, &["--database-connections=1"]), database.service());
    thread::scope(|scope| {
        let readers =
            [(); 5].map(|()| scope.spawn(|| reading.get("/v1/changes?prefix=a&wait=120").ok()));
        thread::sleep(std::time::Duration::from_millis(300));
        evaluate(&reading, "b", state(1));
        evaluate(&writing, "a", state(1));
        for reader in readers {
            assert_eq!(each(&reader.join().unwrap()["items"], "watch"), ["a"]);
        }
    });
}

fn pruning_keeps_the_latest_and_expires_cursors(database: &Database) {
    let service = database.service();
    evaluate(&service, "quiet", state(1));
    database.sql("UPDATE revisions SET created_at = created_at - 3 * 86400000");
    let (mut behind, mut caught_up) = (String::new(), String::new());
    read_feed(&service, "", &mut behind);
    (1..=600).for_each(|number| drop(evaluate(&service, "busy", state(number))));
    // A cursor notes the time of its revision, so these age before they are read.
    database
        .sql("UPDATE revisions SET created_at = created_at - 3 * 86400000 WHERE watch = 'busy'");
    read_feed(&service, "limit=1000", &mut caught_up);
    let older = service.get("/v1/watches/busy/history?limit=1").ok()["next"].take();
    (601..=602).for_each(|number| drop(evaluate(&service, "busy", state(number))));

    let _replicas = [(); 2].map(|()| Service::on(&database.url, &["--retain-days=2"]));
    eventually("old revisions go", || database.sql("SELECT watch FROM revisions").len() == 3);
    let kept = [("quiet".to_owned(), 1), ("busy".to_owned(), 601), ("busy".to_owned(), 602)];
    assert_eq!(read_feed(&service, "limit=1", &mut String::new()), kept);
    assert_eq!(read_feed(&service, "", &mut caught_up), kept[1..]);
    service.get(&format!("/v1/changes?cursor={behind}")).refused(410, "CursorExpired");
    service
        .get(&format!("/v1/watches/busy/history?cursor={}", older.as_str().unwrap()))
        .refused(410, "CursorExpired");
}

fn a_cursor_from_before_a_restore_expires(database: &Database) {
    let (service, mut cursor) = (database.service(), String::new());
    evaluate(&service, "lost", state(1));
    read_feed(&service, "", &mut cursor);
    database.sql("DELETE FROM revisions; DELETE FROM watches; DELETE FROM feeds");
    for number in 1..=2 {
        service.get(&format!("/v1/changes?cursor={cursor}")).refused(410, "CursorExpired");
        evaluate(&service, "new", state(number));
        assert_eq!(read_feed(&service, "", &mut String::new()).len(), number);
    }
}

#[test]
fn a_revision_that_commits_late_is_not_passed_over() {
    let database = Database::postgres();
    let service = database.service();
    let mut cursor = String::new();
    block_on(async {
        let mut slow = database.connect().await.unwrap();
        let insert = "BEGIN; INSERT INTO revisions (tenant, watch, revision, hash, state_digest, changed_fields, labels, created_at) \
            VALUES ('default', 'slow', 1, '', '', '[]', '{}', 0)";
        slow.execute(insert).await.unwrap();
        evaluate(&service, "quick", state(1));
        assert_eq!(read_feed(&service, "", &mut cursor), [("quick".into(), 1)]);
        slow.execute("COMMIT").await.unwrap();
    });
    assert_eq!(read_feed(&service, "", &mut cursor), [("slow".into(), 1)]);
}
