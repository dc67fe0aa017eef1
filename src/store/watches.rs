//! Reading watches and their revisions.

use std::ops::RangeInclusive;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::value::RawValue;
use sqlx::Row;
use sqlx::any::AnyRow;
use utoipa::ToSchema;

use super::deletion::deleted_up_to;
use super::names::page_range;
use super::room::{Allowance, Room};
use super::{Caller, Connection, MayUse, Store, StoreError, StoreResult, bad_cursor, time};
use crate::history::{Attempt, Attempts, ChangedField, WatchName, without_values};

/// Where a watch stands.
#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Watch)]
pub struct WatchItem {
    /// The name that its first evaluation was posted to.
    name: String,
    /// The hash of its latest revision.
    hash: String,
    /// The number of its latest revision.
    revision: i64,
    /// The latest revision that has been acknowledged, or 0. While it is below `revision`, a change
    /// waits to be acted on.
    acknowledged_revision: i64,
    /// When its latest revision was stored.
    #[schema(value_type = String, format = DateTime)]
    changed_at: Timestamp,
    /// When it was last evaluated, leaving out stale evaluations and dry runs.
    #[schema(value_type = String, format = DateTime)]
    evaluated_at: Timestamp,
}

/// A page of watches.
#[derive(Debug, Serialize, ToSchema)]
pub struct WatchPage {
    /// The watches, by name.
    items: Vec<WatchItem>,
    /// The cursor of the next page, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<String>,
}

/// One state of a watch, which a `first` or `changed` evaluation stored.
#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Revision {
    /// The watch's name.
    watch: String,
    /// Its number within the watch, from 1.
    revision: i64,
    /// The hash that the evaluation gave.
    hash: String,
    /// The hash of the revision before. Absent if the evaluation was a `first`.
    #[serde(skip_serializing_if = "Option::is_none")]
    previous_hash: Option<String>,
    /// What differs from the revision before. If that is from a stored snapshot, the values read
    /// `(redacted)` unless the token may use that snapshot.
    #[schema(value_type = Vec<ChangedField>)]
    changed_fields: Box<RawValue>,
    /// The evaluation's `labels`.
    #[schema(value_type = BTreeMap<String, String>)]
    labels: Box<RawValue>,
    /// The name of the token that made it.
    #[serde(skip_serializing_if = "Option::is_none")]
    actor: Option<String>,
    /// When it was stored.
    #[schema(value_type = String, format = DateTime)]
    created_at: Timestamp,
    /// The last 100 leases on it that have ended, oldest first.
    attempts: Vec<Attempt>,
}

pub struct HistoryQuery<'a> {
    pub tenant: &'a str,
    pub name: &'a WatchName,
    pub cursor: Option<&'a str>,
    pub limit: u16,
    /// The times of the revisions, in milliseconds.
    pub period: RangeInclusive<i64>,
    pub may_use: &'a MayUse<'a>,
}

/// A page of one watch's revisions.
#[derive(Debug, Serialize, ToSchema)]
pub struct RevisionPage {
    /// The revisions, newest first.
    items: Vec<Revision>,
    /// The cursor of the next page, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<String>,
}

macro_rules! select_watches {
    ($rest:literal) => {
        concat!("SELECT name, hash, revision, acknowledged_revision, changed_at, evaluated_at FROM watches WHERE tenant = $1 AND present = 1 AND ", $rest)
    };
}

/// `$1` is the tenant, `$2` the limit and `$3` the bytes that may be loaded. A page of large
/// revisions ends early, at about 4 MB. The inner `CASE` is for SQLite, which copies each row that it measures.
macro_rules! select_revisions {
    ($filter:expr, $order:literal $(, $column:expr)?) => {
        concat!(
            "SELECT watch, revision, hash, previous_hash, actor, created_at, place, page_bytes, cluster, (SELECT now FROM clock) AS now, \
                CASE WHEN page_bytes <= $3 THEN attempts ELSE '' END AS attempts, \
                CASE WHEN page_bytes <= $3 THEN changed_fields ELSE '' END AS changed_fields, \
                CASE WHEN page_bytes <= $3 THEN labels ELSE '' END AS labels", $(", ", $column,)? " FROM ( \
                SELECT *, sum(bytes) OVER (ORDER BY ", $order, ") AS page_bytes FROM ( \
                    SELECT watch, revision, hash, previous_hash, actor, created_at, place, labels, cluster, attempts, \
                        CASE WHEN octet_length(changed_fields) <= $3 THEN changed_fields ELSE '' END AS changed_fields, \
                        octet_length(changed_fields) + octet_length(labels) + octet_length(attempts) AS bytes \
                    FROM revisions WHERE tenant = $1 AND ", $filter, " ORDER BY ", $order, " LIMIT $2) AS page \
            ) AS measured WHERE page_bytes - bytes < 4000000 ORDER BY ", $order
        )
    };
}
pub(super) use select_revisions;

fn watch_item(row: &AnyRow) -> sqlx::Result<WatchItem> {
    Ok(WatchItem {
        name: row.try_get("name")?,
        hash: row.try_get("hash")?,
        revision: row.try_get("revision")?,
        acknowledged_revision: row.try_get("acknowledged_revision")?,
        changed_at: time(row, "changed_at")?,
        evaluated_at: time(row, "evaluated_at")?,
    })
}

/// Reads what `select_revisions` gave.
pub(super) fn revisions(
    rows: &[AnyRow],
    allowance: &Allowance<impl Room>,
    may_use: &MayUse,
) -> StoreResult<Vec<Revision>> {
    let Some(last) = rows.last() else { return Ok(Vec::new()) };
    let read_all =
        || Ok(rows.iter().map(|row| revision(row, may_use)).collect::<sqlx::Result<_>>()?);
    allowance.read(last.try_get("page_bytes")?, read_all)
}

fn revision(row: &AnyRow, may_use: &MayUse) -> sqlx::Result<Revision> {
    let json = |text: String| RawValue::from_string(text).map_err(sqlx::Error::decode);
    let changed_fields = match row.try_get::<Option<&str>, _>("cluster")? {
        Some(cluster) if !may_use(cluster) => without_values(row.try_get("changed_fields")?),
        _ => row.try_get("changed_fields")?,
    };
    Ok(Revision {
        watch: row.try_get("watch")?,
        revision: row.try_get("revision")?,
        hash: row.try_get("hash")?,
        previous_hash: row.try_get("previous_hash")?,
        changed_fields: json(changed_fields)?,
        labels: json(row.try_get("labels")?)?,
        actor: row.try_get("actor")?,
        created_at: time(row, "created_at")?,
        attempts: Attempts::read(row.try_get("attempts")?).ended_by(row.try_get("now")?),
    })
}

pub(super) async fn fetch_watch(
    connection: &mut Connection,
    tenant: &str,
    name: &WatchName,
) -> StoreResult<WatchItem> {
    let row = sqlx::query(select_watches!("name = $2"))
        .bind(tenant)
        .bind(name.as_str())
        .fetch_optional(connection)
        .await?;
    Ok(watch_item(&row.ok_or(StoreError::NoSuchWatch)?)?)
}

impl Store {
    pub async fn watch(&self, tenant: &str, name: &WatchName) -> StoreResult<WatchItem> {
        let fetch = async |connection: &mut Connection| fetch_watch(connection, tenant, name).await;
        self.with_connection(Caller::Tenant(tenant), fetch).await
    }

    pub async fn watches(
        &self,
        tenant: &str,
        prefix: &str,
        cursor: Option<&str>,
        limit: u16,
    ) -> StoreResult<WatchPage> {
        let (from, to) = page_range(prefix, cursor)?;
        let fetch = async |connection: &mut Connection| {
            let select =
                sqlx::query(select_watches!("name >= $2 AND name < $3 ORDER BY name LIMIT $4"));
            let select = select.bind(tenant).bind(&from).bind(&to).bind(i64::from(limit) + 1);
            Ok(select.fetch_all(connection).await?)
        };
        let rows = self.with_connection(Caller::Tenant(tenant), fetch).await?;
        let mut items = rows.iter().map(watch_item).collect::<sqlx::Result<Vec<_>>>()?;
        let beyond = if items.len() > limit.into() { items.pop() } else { None };
        Ok(WatchPage { items, next: beyond.map(|item| hex::encode(item.name)) })
    }

    /// The cursor is the newest revision of the page.
    pub async fn history(
        &self,
        query: HistoryQuery<'_>,
        room: &impl Room,
    ) -> StoreResult<RevisionPage> {
        let HistoryQuery { tenant, name, cursor, limit, ref period, may_use } = query;
        let newest = cursor.map_or(Ok(i64::MAX), |cursor| {
            cursor.parse().ok().filter(|&newest| newest > 0).ok_or_else(bad_cursor)
        })?;
        // One statement, so that a deletion cannot come between the page and its `next`.
        const SELECT: &str = select_revisions!(
            concat!(
                "watch = $4 AND revision <= $5 AND created_at BETWEEN $6 AND $7 AND revision > ",
                deleted_up_to!("revisions", "$1", "$4")
            ),
            "revision DESC",
            concat!(
                "coalesce((SELECT max(r.revision) FROM revisions r WHERE r.tenant = $1 AND r.watch = $4 \
                AND r.revision < measured.revision AND r.created_at BETWEEN $6 AND $7 AND r.revision > ",
                deleted_up_to!("revisions", "$1", "$4"),
                "), 0) AS older"
            )
        );
        self.with_connection(Caller::Tenant(tenant), async |connection| {
            let allowance = Allowance::of(room);
            let select =
                sqlx::query(SELECT).bind(tenant).bind(i64::from(limit)).bind(allowance.bytes);
            let select =
                select.bind(name.as_str()).bind(newest).bind(period.start()).bind(period.end());
            let rows = select.fetch_all(&mut *connection).await?;
            let older: i64 = match (rows.last(), cursor) {
                (Some(oldest), _) => oldest.try_get("older")?,
                (None, _) if *period != (i64::MIN..=i64::MAX) => {
                    fetch_watch(connection, tenant, name).await.map(|_| 0)?
                }
                // A watch always has its latest revision, so there was no watch at that moment.
                (None, None) => return Err(StoreError::NoSuchWatch),
                (None, Some(_)) => {
                    fetch_watch(connection, tenant, name).await?;
                    return Err(StoreError::CursorExpired);
                }
            };
            let items = revisions(&rows, &allowance, may_use)?;
            Ok(RevisionPage { items, next: (older > 0).then(|| older.to_string()) })
        })
        .await
    }
}
