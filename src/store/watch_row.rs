//! A watch's row, as an evaluation reads it and writes it back.

use sqlx::any::{AnyArguments, AnyRow};
use sqlx::query::Query;
use sqlx::{Any, Row};

use super::StoreResult;
use super::room::{Allowance, Room};
use crate::history::{Watch, WatchName};

pub(super) type Statement = Query<'static, Any, AnyArguments>;

#[derive(Default)]
pub(super) struct WatchRow {
    pub watch: Watch,
    /// Absent if there is no row.
    pub id: Option<i64>,
    version: i64,
    pub now: i64,
    /// The JSON of `watch.seen`.
    pub seen: String,
    pub snapshots: String,
    pub same_state: Option<i64>,
}

/// The snapshots are only needed if the state differs.
macro_rules! stored_bytes {
    () => {
        "coalesce(octet_length(seen) + CASE WHEN state_digest = $3 THEN 0 ELSE octet_length(snapshots) END, 0)"
    };
}
pub(super) use stored_bytes;

/// [`WatchRow::select`] binds `$1` to `$4`.
macro_rules! select_watch {
    () => {
        concat!("SELECT now, id, version, present, revision, acknowledged_revision, hash, state_digest, \
            definition_digest, cluster, lease, lease_revision, lease_expires_at, ", stored_bytes!(), " AS stored_bytes, \
            CASE WHEN ", stored_bytes!(), " > $4 THEN '' ELSE seen END AS seen, \
            CASE WHEN state_digest = $3 OR ", stored_bytes!(), " > $4 THEN '' ELSE snapshots END AS snapshots, \
            CASE WHEN state_digest = $3 THEN 0 ELSE coalesce((SELECT max(r.revision) FROM revisions r \
                WHERE r.state_digest = $3 AND r.watch = $2 AND r.tenant = $1 \
                AND r.revision > ", deleted_up_to!("revisions", "$1", "$2"), "), 0) END AS same_state \
        FROM clock LEFT JOIN watches ON tenant = $1 AND name = $2")
    };
}
pub(super) use select_watch;

/// [`WatchRow::update`] binds `$1` to `$8`.
macro_rules! update_watch {
    ($more:literal) => {
        concat!(
            "UPDATE watches SET version = version + 1, acknowledged_revision = $3, definition_digest = $4, seen = $5, \
             lease = $6, lease_revision = $7, lease_expires_at = $8", $more, " WHERE id = $1 AND version = $2"
        )
    };
}
pub(super) use update_watch;

impl WatchRow {
    pub fn select(
        sql: &'static str,
        tenant: &str,
        name: &WatchName,
        state_digest: &str,
        allowance: &Allowance<impl Room>,
    ) -> Statement {
        sqlx::query(sql).bind(tenant).bind(name.as_str()).bind(state_digest).bind(allowance.bytes)
    }

    pub fn stored_bytes(row: &AnyRow) -> sqlx::Result<i64> {
        row.try_get("stored_bytes")
    }

    pub fn read(row: &AnyRow) -> StoreResult<Self> {
        let (now, id) = (row.try_get("now")?, row.try_get::<Option<i64>, _>("id")?);
        if id.is_none() {
            return Ok(Self { now, ..Self::default() });
        }
        let seen: String = row.try_get("seen")?;
        let watch = Watch {
            exists: row.try_get::<i64, _>("present")? == 1,
            revision: row.try_get("revision")?,
            acknowledged_revision: row.try_get("acknowledged_revision")?,
            hash: row.try_get("hash")?,
            state_digest: row.try_get("state_digest")?,
            definition_digest: row.try_get("definition_digest")?,
            seen: serde_json::from_str(&seen).unwrap_or_default(),
            cluster: row.try_get("cluster")?,
            lease: row.try_get("lease")?,
            lease_revision: row.try_get("lease_revision")?,
            lease_expires_at: row.try_get("lease_expires_at")?,
        };
        Ok(Self {
            watch,
            id,
            version: row.try_get("version")?,
            now,
            seen,
            snapshots: row.try_get("snapshots")?,
            same_state: Some(row.try_get("same_state")?).filter(|&revision| revision > 0),
        })
    }

    pub fn update(&self, sql: &'static str) -> Statement {
        let watch = &self.watch;
        let statement =
            sqlx::query(sql).bind(self.id).bind(self.version).bind(watch.acknowledged_revision);
        let statement = statement.bind(&watch.definition_digest).bind(&self.seen);
        statement.bind(&watch.lease).bind(watch.lease_revision).bind(watch.lease_expires_at)
    }

    pub fn touch(&self) -> Statement {
        self.update(update_watch!(", evaluated_at = $9")).bind(self.now)
    }

    /// Binds `$1` to `$14` of a statement that moves the watch to a new revision.
    pub fn advance(&self, sql: &'static str) -> Statement {
        let Watch { revision, hash, state_digest, cluster, .. } = &self.watch;
        let statement = self.update(sql).bind(self.now).bind(revision).bind(hash);
        statement.bind(state_digest).bind(&self.snapshots).bind(cluster.clone())
    }
}
