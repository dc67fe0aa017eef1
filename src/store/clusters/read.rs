//! Reading some of a snapshot's objects.

use sqlx::Row;
use sqlx::any::AnyRow;

use super::StoredHead;
use crate::budget;
use crate::snapshot::{Head, Origin, Snapshot, Want, read_object};
use crate::store::lists::{ListStatement, as_keys, list_statement};
use crate::store::room::COPIES_IN_DRIVER;
use crate::store::{Caller, Connection, Store, StoreError, StoreResult, time};

/// One row: the head, the bytes of the objects that are asked for and, if those are at most `$3`, the
/// objects, one on each line. `$5` asks for all of them. With `+ 0`, old statistics cannot make Postgres
/// pass over all of a cluster's objects for each one.
const SELECT: ListStatement = list_statement!(
    "WITH named AS (SELECT id, edition, taken_at, head FROM clusters WHERE tenant = $1 AND name = $2), \
    asked AS ( \
        SELECT digest FROM cluster_objects WHERE $5 = 1 AND cluster = (SELECT id FROM named) \
        UNION SELECT digest FROM cluster_terms WHERE cluster = (SELECT id FROM named) AND term "
    among("CAST(key AS bigint)", "$4"),
    "), \
    measured AS (SELECT CAST(coalesce(sum( \
        (SELECT bytes FROM cluster_objects o WHERE o.digest = asked.digest AND o.cluster + 0 = (SELECT id FROM named)) \
    ), 0) AS bigint) AS bytes FROM asked) \
    SELECT id, edition, taken_at, head, now, bytes, CASE WHEN bytes > $3 THEN '' ELSE (SELECT coalesce(string_agg( \
        (SELECT body FROM cluster_objects o WHERE o.digest = asked.digest AND o.cluster + 0 = named.id), '\n' \
    ), '') FROM asked) END AS objects \
    FROM named, measured, clock"
);

/// Part of a snapshot, as the database gave it.
pub struct Excerpt(AnyRow);

impl Store {
    /// None if there is no snapshot. Objects that come to more than `max_bytes` are only measured.
    pub async fn excerpt(
        &self,
        tenant: &str,
        cluster: &str,
        wants: &[Want],
        max_bytes: usize,
    ) -> StoreResult<Option<Excerpt>> {
        let terms = as_keys(wants.iter().map(Want::term));
        let fetch = async |connection: &mut Connection| {
            let select = sqlx::query(self.spelling(&SELECT))
                .bind(tenant)
                .bind(cluster)
                .bind(i64::try_from(max_bytes).unwrap_or(i64::MAX))
                .bind(&terms)
                .bind(i64::from(wants.contains(&Want::Everything)));
            Ok(select.fetch_optional(connection).await?.map(Excerpt))
        };
        self.with_connection(Caller::Tenant(tenant), fetch).await
    }
}

impl Excerpt {
    /// Before objects of this many bytes are fetched.
    pub fn make_room(bytes: usize) {
        budget::make_room((1 + COPIES_IN_DRIVER).saturating_mul(bytes));
    }

    /// Of the objects that were asked for, whether or not they came.
    pub fn bytes(&self) -> StoreResult<usize> {
        Ok(usize::try_from(self.0.try_get::<i64, _>("bytes")?).unwrap_or(usize::MAX))
    }

    pub fn read(&self, cluster: &str) -> StoreResult<Snapshot> {
        let row = &self.0;
        let StoredHead { kubernetes_version, covers, states_covers, unread } =
            StoredHead::read(row)?;
        let taken_at = time(row, "taken_at")?;
        let (id, edition): (i64, i64) = (row.try_get("id")?, row.try_get("edition")?);
        let origin = Origin {
            cluster: cluster.into(),
            age: time(row, "now")?.duration_since(taken_at),
            edition: format!("{id}-{edition}"),
        };
        let (taken_at, origin) = (Some(taken_at), Some(origin));
        let head = Head { taken_at, kubernetes_version, covers, states_covers, unread, origin };
        let mut objects = Vec::new();
        for json in row.try_get::<&str, _>("objects")?.lines() {
            budget::make_room_in(&objects, 1);
            let damaged = || StoreError::Failed("a stored object cannot be read".into());
            objects.push(read_object(json).ok_or_else(damaged)?);
        }
        Ok(Snapshot { head, objects })
    }
}
