//! Deleting a watch, however long its history is.
//!
//! One small transaction clears the watch and leaves two marks, which say up to where its revisions
//! and its kept answers are deleted. Every statement that reads those rows looks at the mark, so
//! they are gone at once. They are then removed in batches, and each mark goes after its last row.
//! The marks are rows of `settings`.

use std::time::Duration;

use sqlx::Row;

use super::feed::lock_feed;
use super::{Caller, Connection, Store, StoreError, StoreResult};
use crate::history::WatchName;

const REVISIONS_AT_ONCE: i64 = 5_000;
/// A batch of large revisions ends early.
const BYTES_AT_ONCE: i64 = 32_000_000;
const ANSWERS_AT_ONCE: i64 = 500;

/// The SQL for the value of a watch's mark, or 0. It spells the name as `Mark::name` does.
macro_rules! deleted_up_to {
    ($rows:literal, $tenant:literal, $watch:literal) => {
        concat!(
            "coalesce((SELECT CAST(s.value AS bigint) FROM settings s WHERE s.name = 'deleted ",
            $rows,
            " ' || ",
            $watch,
            " || ' ' || ",
            $tenant,
            "), 0)"
        )
    };
}
pub(super) use deleted_up_to;

#[derive(Clone, Copy, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
enum Rows {
    /// Marked by their number.
    Revisions,
    /// Marked by their time. Later answers are dated after the mark.
    Answers,
}

struct Mark {
    rows: Rows,
    tenant: String,
    watch: String,
    up_to: i64,
}

#[derive(PartialEq)]
enum Progress {
    Done,
    MoreLeft,
}

impl Store {
    pub async fn delete(&self, tenant: &str, name: &WatchName) -> StoreResult<()> {
        let clear = async |connection: &mut Connection| clear(connection, tenant, name).await;
        // A short history is out of the database before the answer.
        for mark in self.with_connection(Caller::Writer(tenant, name), clear).await? {
            if !matches!(self.remove_batch(Caller::Tenant(tenant), &mark).await, Ok(Progress::Done))
            {
                self.has_deleted_rows.notify_one();
            }
        }
        Ok(())
    }

    /// Waits until a deletion on this replica leaves rows behind, but no longer than `limit`.
    pub async fn wait_for_deletion(&self, limit: Duration) {
        tokio::time::timeout(limit, self.has_deleted_rows.notified()).await.ok();
    }

    /// Removes the rows of all deleted watches. Any number of replicas may do it at once.
    pub async fn remove_deleted(&self) -> StoreResult<()> {
        let mut outcome = Ok(());
        // A watch whose rows are locked does not hold up the others.
        for mark in self.with_connection(Caller::Upkeep, read_marks).await? {
            outcome = outcome.and(self.remove_all(&mark).await);
        }
        outcome
    }

    async fn remove_all(&self, mark: &Mark) -> StoreResult<()> {
        while self.remove_batch(Caller::Upkeep, mark).await? == Progress::MoreLeft {}
        Ok(())
    }

    async fn remove_batch(&self, caller: Caller<'_>, mark: &Mark) -> StoreResult<Progress> {
        self.with_connection(caller, async |connection| {
            connection.begin().await?;
            let progress = match mark.rows {
                Rows::Revisions => remove_revisions(connection, mark).await?,
                Rows::Answers => remove_answers(connection, mark).await?,
            };
            if progress == Progress::Done {
                mark.erase(connection).await?;
            }
            connection.commit().await?;
            Ok(progress)
        })
        .await
    }
}

async fn clear(
    connection: &mut Connection,
    tenant: &str,
    name: &WatchName,
) -> StoreResult<[Mark; 2]> {
    // The row stays, so that a watch that comes back goes on counting its revisions.
    const CLEAR: &str = "UPDATE watches SET version = version + 1, present = 0, acknowledged_revision = 0, hash = '', state_digest = '', \
        definition_digest = '', snapshots = '{}', cluster = NULL, seen = '', lease = '', lease_expires_at = 0 \
        WHERE tenant = $1 AND name = $2 AND present = 1 RETURNING revision, evaluated_at";
    const TIMES: &str =
        concat!("SELECT now, ", deleted_up_to!("answers", "$1", "$2"), " AS marked FROM clock");
    let on_watch = |sql: &'static str| sqlx::query(sql).bind(tenant).bind(name.as_str());
    connection.begin().await?;
    let watch = on_watch(CLEAR).fetch_optional(&mut *connection).await?;
    let watch = watch.ok_or(StoreError::NoSuchWatch)?;
    let times = on_watch(TIMES).fetch_one(&mut *connection).await?;
    // No answer is dated later than this, even if the clock has been set back.
    let last_answer = (times.try_get::<i64, _>("marked")?.saturating_add(1))
        .max(times.try_get("now")?)
        .max(watch.try_get("evaluated_at")?);
    let mark =
        |rows, up_to| Mark { rows, tenant: tenant.into(), watch: name.as_str().into(), up_to };
    let marks =
        [mark(Rows::Revisions, watch.try_get("revision")?), mark(Rows::Answers, last_answer)];
    for mark in &marks {
        mark.write(connection).await?;
    }
    connection.commit().await?;
    Ok(marks)
}

async fn remove_revisions(connection: &mut Connection, mark: &Mark) -> sqlx::Result<Progress> {
    const FIRST: &str = "SELECT revision FROM revisions WHERE tenant = $1 AND watch = $2 AND revision <= $3 ORDER BY revision LIMIT 1";
    const LAST: &str = "SELECT coalesce(max(revision), $4) FROM ( \
            SELECT revision, sum(octet_length(changed_fields) + octet_length(labels)) OVER (ORDER BY revision) AS bytes \
            FROM revisions WHERE tenant = $1 AND watch = $2 AND revision <= $3 AND revision >= $4 \
        ) AS measured WHERE bytes <= $5";
    const DELETE: &str = "DELETE FROM revisions WHERE tenant = $1 AND watch = $2 AND revision <= $3 AND revision >= $4";
    let up_to = |sql: &'static str, revision: i64| {
        sqlx::query(sql).bind(&mark.tenant).bind(&mark.watch).bind(revision)
    };
    let Some(first) = up_to(FIRST, mark.up_to).fetch_optional(&mut *connection).await? else {
        return Ok(Progress::Done);
    };
    let first: i64 = first.try_get(0)?;
    let measure = up_to(LAST, mark.up_to.min(first.saturating_add(REVISIONS_AT_ONCE)));
    let last: i64 =
        measure.bind(first).bind(BYTES_AT_ONCE).fetch_one(&mut *connection).await?.try_get(0)?;
    // A revision that went while it was being given a place would leave the feed's head too low.
    lock_feed(connection, &mark.tenant).await?;
    up_to(DELETE, last).bind(first).execute(connection).await?;
    Ok(if last == mark.up_to { Progress::Done } else { Progress::MoreLeft })
}

async fn remove_answers(connection: &mut Connection, mark: &Mark) -> sqlx::Result<Progress> {
    const DELETE: &str = "DELETE FROM answers WHERE tenant = $1 AND watch = $2 AND created_at <= $3 AND key_digest IN \
        (SELECT key_digest FROM answers WHERE tenant = $1 AND watch = $2 AND created_at <= $3 LIMIT $4)";
    const ANY_LEFT: &str = "SELECT created_at FROM answers WHERE tenant = $1 AND watch = $2 AND created_at <= $3 LIMIT 1";
    let marked =
        |sql: &'static str| sqlx::query(sql).bind(&mark.tenant).bind(&mark.watch).bind(mark.up_to);
    marked(DELETE).bind(ANSWERS_AT_ONCE).execute(&mut *connection).await?;
    // A short batch proves nothing: another replica may have taken the same rows.
    let left = marked(ANY_LEFT).fetch_optional(connection).await?;
    Ok(if left.is_none() { Progress::Done } else { Progress::MoreLeft })
}

async fn read_marks(connection: &mut Connection) -> StoreResult<Vec<Mark>> {
    let select = sqlx::query_as("SELECT name, value FROM settings WHERE name LIKE 'deleted %'");
    let settings: Vec<(String, String)> = select.fetch_all(connection).await?;
    Ok(settings.iter().filter_map(|(name, value)| Mark::parse(name, value)).collect())
}

impl Mark {
    /// The tenant comes last, because only it may hold a space.
    fn name(&self) -> String {
        format!("deleted {} {} {}", self.rows, self.watch, self.tenant)
    }

    fn parse(name: &str, value: &str) -> Option<Self> {
        let (rows, owner) = name.strip_prefix("deleted ")?.split_once(' ')?;
        let (watch, tenant) = owner.split_once(' ')?;
        let (rows, up_to) = (rows.parse().ok()?, value.parse().ok()?);
        Some(Self { rows, tenant: tenant.into(), watch: watch.into(), up_to })
    }

    async fn write(&self, connection: &mut Connection) -> sqlx::Result<()> {
        let upsert = "INSERT INTO settings (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2";
        self.execute(upsert, connection).await
    }

    /// Leaves the mark if the watch has been deleted again since, which moved it.
    async fn erase(&self, connection: &mut Connection) -> sqlx::Result<()> {
        self.execute("DELETE FROM settings WHERE name = $1 AND value = $2", connection).await
    }

    async fn execute(&self, sql: &'static str, connection: &mut Connection) -> sqlx::Result<()> {
        let statement = sqlx::query(sql).bind(self.name()).bind(self.up_to.to_string());
        statement.execute(connection).await.map(drop)
    }
}
