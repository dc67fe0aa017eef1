//! Pruning, in small batches. Any number of replicas may do it at once.

use std::collections::BTreeSet;

use sqlx::Row;

use super::deletion::deleted_up_to;
use super::evaluate::ANSWER_LIFETIME_MS;
use super::feed::place_revisions;
use super::{Caller, Connection, Store, StoreResult};

const BATCH: i64 = 500;
const DAY_MS: i64 = 24 * 3600 * 1000;

impl Store {
    /// Forgets the answers to old idempotency keys and, if asked, old revisions. Counts the latter.
    pub async fn prune(&self, retain_days: Option<u32>) -> StoreResult<usize> {
        let forget = "DELETE FROM answers WHERE created_at < (SELECT now FROM clock) - $1 AND (tenant, watch, key_digest) IN \
            (SELECT tenant, watch, key_digest FROM answers WHERE created_at < (SELECT now FROM clock) - $1 LIMIT $2)";
        let forget_batch = async |connection: &mut Connection| {
            let forget = sqlx::query(forget).bind(ANSWER_LIFETIME_MS).bind(BATCH);
            Ok(forget.execute(connection).await?.rows_affected())
        };
        while self.with_connection(Caller::Upkeep, forget_batch).await? > 0 {}
        let Some(days) = retain_days else { return Ok(0) };
        let (mut after_id, mut pruned) = (0, 0);
        while let Some((last_id, count)) = self
            .with_connection(Caller::Upkeep, async |connection| {
                self.prune_batch(connection, after_id, days).await
            })
            .await?
        {
            (after_id, pruned) = (last_id, pruned + count);
        }
        Ok(pruned)
    }

    /// The last id looked at and how many went, or None once the revisions are young enough.
    async fn prune_batch(
        &self,
        connection: &mut Connection,
        after_id: i64,
        days: u32,
    ) -> StoreResult<Option<(i64, usize)>> {
        let now: i64 =
            sqlx::query_scalar("SELECT now FROM clock").fetch_one(&mut *connection).await?;
        let cutoff = now - i64::from(days) * DAY_MS;
        let select =
            "SELECT id, tenant, created_at FROM revisions WHERE id > $1 ORDER BY id LIMIT $2";
        let batch =
            sqlx::query(select).bind(after_id).bind(BATCH).fetch_all(&mut *connection).await?;
        let (mut last_id, mut tenants) = (after_id, BTreeSet::<String>::new());
        for row in batch {
            last_id = row.try_get("id")?;
            if row.try_get::<i64, _>("created_at")? < cutoff {
                tenants.insert(row.try_get("tenant")?);
            }
        }
        if tenants.is_empty() {
            return Ok(None);
        }
        let mut pruned = 0;
        for tenant in &tenants {
            connection.begin().await?;
            // A revision needs a place before it goes, or no reader could be told it missed it.
            place_revisions(connection, tenant).await?;
            // Those of a deleted watch are left to its removal, which expires no cursor.
            let delete = concat!(
                "DELETE FROM revisions WHERE id > $2 AND id <= $3 AND tenant || '' = $1 AND created_at < $4 AND place IS NOT NULL \
                AND revision < (SELECT w.revision FROM watches w WHERE w.tenant = $1 AND w.name = revisions.watch) \
                AND revision > ",
                deleted_up_to!("revisions", "$1", "revisions.watch"),
                " RETURNING place"
            );
            let delete =
                sqlx::query_scalar(delete).bind(tenant).bind(after_id).bind(last_id).bind(cutoff);
            let places: Vec<i64> = delete.fetch_all(&mut *connection).await?;
            if let Some(last) = places.iter().max() {
                let mark = "UPDATE feeds SET prunings = prunings + 1, \
                    pruned_place = CASE WHEN pruned_place > $2 THEN pruned_place ELSE $2 END WHERE tenant = $1";
                sqlx::query(mark).bind(tenant).bind(last).execute(&mut *connection).await?;
            }
            connection.commit().await?;
            pruned += places.len();
        }
        Ok(Some((last_id, pruned)))
    }
}
