//! Replacing and deleting a snapshot. Both hold the cluster's row lock, so replicas take turns.

use foldhash::HashSet;
use jiff::Timestamp;
use sqlx::Row;

use super::{ClusterItem, StoredHead};
use crate::diagnostic::{Error, ErrorCode, Result};
use crate::snapshot::{CLOCK_TOLERANCE, ClusterName, Push, Record, stale};
use crate::store::lists::{ListStatement, as_entries, as_keys, list_statement};
use crate::store::room::make_room_to_write;
use crate::store::{
    Caller, Connection, OPERATION_TIMEOUT, Store, StoreError, StoreResult, in_time, time,
};

/// Each statement has to stay well within its time limit.
const ROWS_AT_ONCE: usize = 2_000;
const BYTES_AT_ONCE: usize = 1 << 20;

impl Store {
    pub async fn push(
        &self,
        tenant: &str,
        name: &ClusterName,
        push: &Push,
    ) -> StoreResult<ClusterItem> {
        const LOCK: &str = "INSERT INTO clusters (tenant, name) VALUES ($1, $2) \
            ON CONFLICT (tenant, name) DO UPDATE SET edition = clusters.edition RETURNING id, edition, taken_at";
        const FINISH: &str = "UPDATE clusters SET edition = edition + 1, taken_at = $2, objects = $3, head = $4 \
            WHERE id = $1 RETURNING name, taken_at, objects, head";
        self.with_connection(Caller::Pusher(tenant), async |connection| {
            self.begin_push(connection).await?;
            let lock = sqlx::query(LOCK).bind(tenant).bind(name.as_str());
            let locked = self.promptly(lock.fetch_one(&mut *connection)).await?;
            // Read under the lock, so that pushes without a time are never stale to each other.
            let clock = self
                .promptly(sqlx::query("SELECT now FROM clock").fetch_one(&mut *connection))
                .await?;
            let is_first = locked.try_get::<i64, _>("edition")? == 0;
            let stored = Some(time(&locked, "taken_at")?).filter(|_| !is_first);
            let taken_at = accept_time(push.head.taken_at, stored, time(&clock, "now")?)?;

            let cluster: i64 = locked.try_get("id")?;
            self.replace_objects(connection, cluster, &push.records).await?;
            let finish = sqlx::query(FINISH)
                .bind(cluster)
                .bind(taken_at.as_millisecond())
                .bind(push.records.len() as i64)
                .bind(StoredHead::write(&push.head));
            let item =
                ClusterItem::read(&self.promptly(finish.fetch_one(&mut *connection)).await?)?;
            connection.commit().await?;
            Ok(item)
        })
        .await
    }

    pub async fn delete_cluster(&self, tenant: &str, name: &ClusterName) -> StoreResult<()> {
        const DELETE: &str = "DELETE FROM clusters WHERE tenant = $1 AND name = $2 RETURNING id";
        self.with_connection(Caller::Pusher(tenant), async |connection| {
            self.begin_push(connection).await?;
            let delete = sqlx::query_scalar(DELETE).bind(tenant).bind(name.as_str());
            let cluster = self.promptly(delete.fetch_optional(&mut *connection)).await?;
            self.replace_objects(connection, cluster.ok_or(StoreError::NoSuchCluster)?, &[])
                .await?;
            Ok(connection.commit().await?)
        })
        .await
    }

    async fn begin_push(&self, connection: &mut Connection) -> StoreResult<()> {
        self.promptly(connection.begin()).await?;
        if self.is_postgres() {
            // One push can multiply the tables, and the statistics from before it favour scanning them.
            let settings =
                "SELECT set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)";
            self.promptly(sqlx::query(settings).execute(connection)).await?;
        }
        Ok(())
    }

    /// A whole push may take long, but a database that hangs shows in its next statement.
    async fn promptly<T>(
        &self,
        statement: impl Future<Output = sqlx::Result<T>>,
    ) -> StoreResult<T> {
        let outcome = if self.is_postgres() {
            in_time(OPERATION_TIMEOUT, statement).await?
        } else {
            statement.await
        };
        Ok(outcome?)
    }

    /// Leaves the rows of the objects that have not changed as they are.
    async fn replace_objects(
        &self,
        connection: &mut Connection,
        cluster: i64,
        records: &[Record],
    ) -> StoreResult<()> {
        const DIGESTS: &str =
            "SELECT coalesce(string_agg(digest, ' '), '') FROM cluster_objects WHERE cluster = $1";
        let stored: String = self
            .promptly(sqlx::query_scalar(DIGESTS).bind(cluster).fetch_one(&mut *connection))
            .await?;
        let mut gone: HashSet<&str> = stored.split_whitespace().collect();
        let new: Vec<&Record> =
            records.iter().filter(|it| !gone.remove(it.digest.as_str())).collect();

        let mut run = async |statement: &ListStatement, list: String| {
            let statement = sqlx::query(self.spelling(statement)).bind(cluster).bind(list);
            self.promptly(statement.execute(&mut *connection)).await
        };
        for digests in Vec::from_iter(gone).chunks(ROWS_AT_ONCE) {
            run(&DELETE_TERMS, as_keys(digests)).await?;
            run(&DELETE_OBJECTS, as_keys(digests)).await?;
        }
        for batch in in_batches(&new) {
            run(&INSERT_OBJECTS, objects_in(batch)).await?;
            run(&INSERT_TERMS, terms_in(batch)).await?;
        }
        Ok(())
    }
}

/// For its largest batch, which escapes can make twice as long.
pub fn make_room_to_push(push: &Push) {
    let lengths = || push.records.iter().map(|record| record.json.len());
    let largest_batch = (BYTES_AT_ONCE + lengths().max().unwrap_or(0)).min(lengths().sum());
    make_room_to_write(2 * largest_batch);
}

// `+ 0` keeps the planner from an index by cluster, which would pass over all its objects.
const DELETE_TERMS: ListStatement = list_statement!("DELETE FROM cluster_terms WHERE cluster + 0 = $1 AND digest " among("key", "$2"));
const DELETE_OBJECTS: ListStatement = list_statement!("DELETE FROM cluster_objects WHERE cluster + 0 = $1 AND digest " among("key", "$2"));
const INSERT_OBJECTS: ListStatement = list_statement!(
    "INSERT INTO cluster_objects (cluster, digest, bytes, body) SELECT $1, key, octet_length(value), value FROM " entries("$2")
);
const INSERT_TERMS: ListStatement = list_statement!(
    "INSERT INTO cluster_terms (cluster, term, digest) SELECT $1, CAST(key AS bigint), value FROM " entries("$2")
);

fn objects_in(batch: &[&Record]) -> String {
    as_entries(batch.iter().map(|record| (&record.digest, &record.json)))
}

fn terms_in(batch: &[&Record]) -> String {
    as_entries(batch.iter().flat_map(|it| it.terms.iter().map(|term| (term, &it.digest))))
}

fn in_batches<'a>(mut rest: &'a [&'a Record]) -> Vec<&'a [&'a Record]> {
    let mut batches = Vec::new();
    while !rest.is_empty() {
        let (mut count, mut bytes) = (0, 0);
        while count < rest.len().min(ROWS_AT_ONCE) && bytes < BYTES_AT_ONCE {
            bytes += rest[count].json.len();
            count += 1;
        }
        batches.extend(rest.split_off(..count));
    }
    batches
}

fn accept_time(
    given: Option<Timestamp>,
    stored: Option<Timestamp>,
    now: Timestamp,
) -> Result<Timestamp> {
    let taken_at = given.unwrap_or(now);
    if taken_at.duration_since(now) > CLOCK_TOLERANCE {
        let message = format!(
            "this is more than five minutes ahead of the database's clock, which says {now}"
        );
        return Err(Error::new(ErrorCode::InvalidRequest, message).at_pointer("/takenAt"));
    }
    match stored {
        Some(stored) if stored.as_millisecond() > taken_at.as_millisecond() => Err(stale(stored)),
        _ => Ok(taken_at),
    }
}
