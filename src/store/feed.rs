//! The feed of all a tenant's revisions, each exactly once and in order.
//!
//! Writers commit in any order, so a number drawn at insertion cannot be a cursor: a reader could
//! pass a lower one that is still uncommitted. Instead, readers give places to the revisions that
//! are committed, under one lock for the tenant, which evaluations never take.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::Serialize;
use sqlx::Row;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

use super::deletion::deleted_up_to;
use super::names::name_range;
use super::room::{Allowance, Room};
use super::watches::{Revision, revisions, select_revisions};
use super::{
    Caller, Connection, MayUse, OPERATION_TIMEOUT, Store, StoreError, StoreResult, bad_cursor,
    in_time,
};
use crate::locking::Locking;

/// Revisions given a place in one transaction.
const PLACED_AT_ONCE: i64 = 2_000;
/// Places looked through in one query, when few of them match the prefix.
const WINDOW: i64 = 20_000;
/// How long a request keeps looking before it answers with the cursor it has reached.
const SEARCH_TIME: Duration = Duration::from_secs(5);
const POLL_INTERVAL: Duration = Duration::from_millis(100);

pub struct FeedQuery<'a> {
    pub tenant: &'a str,
    pub prefix: &'a str,
    pub cursor: Option<&'a str>,
    pub limit: u16,
    pub wait: Duration,
    pub may_use: &'a MayUse<'a>,
}

/// A page of the revisions of all the tenant's watches.
#[derive(Debug, Serialize, ToSchema)]
pub struct ChangePage {
    /// The revisions, oldest first.
    items: Vec<Revision>,
    /// The cursor to go on from, also when there are no items.
    next: String,
}

#[derive(Clone, Copy, Default)]
struct Head {
    place: i64,
    pruned_place: i64,
    prunings: i64,
    has_unplaced: bool,
}

type SharedHead = Arc<tokio::sync::Mutex<Option<(Instant, Head)>>>;

/// Lets all of a tenant's waiting readers share one query for each interval.
#[derive(Default)]
pub(super) struct RecentHeads(Mutex<HashMap<String, SharedHead>>);

/// The last place read, and how often the feed had been pruned by then. A reader that began after
/// a pruning has missed nothing by it, though its place may lie before the pruned ones.
#[derive(Clone, Copy)]
struct Cursor {
    place: i64,
    prunings: i64,
    /// Of the revision at that place, or 0. After a restore from a backup, another may be there.
    created_at: i64,
}

impl Cursor {
    fn parse(text: &str) -> Option<Self> {
        let numbers =
            text.split('-').map(|number| number.parse().ok()).collect::<Option<Vec<_>>>()?;
        let [place, prunings, created_at] = numbers.try_into().ok()?;
        Some(Self { place, prunings, created_at })
    }
}

struct Page {
    items: Vec<Revision>,
    /// The cursor after the items.
    reached: Cursor,
    /// The feed goes on beyond it.
    has_more: bool,
}

async fn head(connection: &mut Connection, tenant: &str) -> sqlx::Result<Head> {
    let select = "SELECT coalesce(head, 0) AS place, coalesce(pruned_place, 0) AS pruned_place, coalesce(prunings, 0) AS prunings, \
            coalesce((SELECT id FROM revisions r WHERE r.tenant = $1 AND place IS NULL ORDER BY r.tenant, id LIMIT 1), 0) AS first_unplaced \
        FROM clock LEFT JOIN feeds ON feeds.tenant = $1";
    let row = sqlx::query(select).bind(tenant).fetch_one(connection).await?;
    Ok(Head {
        place: row.try_get("place")?,
        pruned_place: row.try_get("pruned_place")?,
        prunings: row.try_get("prunings")?,
        has_unplaced: row.try_get::<i64, _>("first_unplaced")? > 0,
    })
}

async fn created_at(
    connection: &mut Connection,
    tenant: &str,
    place: i64,
) -> sqlx::Result<Option<i64>> {
    let select = "SELECT created_at FROM revisions WHERE tenant = $1 AND place = $2";
    sqlx::query_scalar(select).bind(tenant).bind(place).fetch_optional(connection).await
}

/// Takes the tenant's feed lock until the transaction ends, and gives the last place.
pub(super) async fn lock_feed(connection: &mut Connection, tenant: &str) -> sqlx::Result<i64> {
    let lock = "INSERT INTO feeds (tenant) VALUES ($1) ON CONFLICT (tenant) DO UPDATE SET head = feeds.head RETURNING head";
    sqlx::query_scalar(lock).bind(tenant).fetch_one(connection).await
}

/// Gives places to the oldest revisions without one. A watch's revisions commit in the order of
/// their ids, so they keep their order.
pub(super) async fn place_revisions(connection: &mut Connection, tenant: &str) -> sqlx::Result<()> {
    let head = lock_feed(connection, tenant).await?;
    let place = "UPDATE revisions SET place = $2 + batch.number \
        FROM (SELECT id, row_number() OVER (ORDER BY id) AS number \
            FROM (SELECT id FROM revisions WHERE tenant = $1 AND place IS NULL ORDER BY tenant, id LIMIT $3) AS oldest) AS batch \
        WHERE revisions.id = batch.id";
    let placed = sqlx::query(place)
        .bind(tenant)
        .bind(head)
        .bind(PLACED_AT_ONCE)
        .execute(&mut *connection)
        .await?
        .rows_affected();
    let advance = sqlx::query("UPDATE feeds SET head = $2 WHERE tenant = $1")
        .bind(tenant)
        .bind(head + placed.cast_signed());
    advance.execute(connection).await.map(drop)
}

impl Store {
    /// Waits without a connection. `stop` ends the wait early.
    pub async fn changes(
        &self,
        query: FeedQuery<'_>,
        stop: &CancellationToken,
        room: &impl Room,
    ) -> StoreResult<ChangePage> {
        let mut cursor =
            query.cursor.map(|text| Cursor::parse(text).ok_or_else(bad_cursor)).transpose()?;
        let started = Instant::now();
        loop {
            let Page { items, reached, has_more } = self
                .with_connection(Caller::Tenant(query.tenant), async |connection| {
                    self.read_page(connection, &query, cursor, room).await
                })
                .await?;
            cursor = Some(reached);
            let mut goes_on =
                items.is_empty() && has_more && started.elapsed() < SEARCH_TIME.max(query.wait);
            while items.is_empty()
                && !goes_on
                && started.elapsed() < query.wait
                && !stop.is_cancelled()
            {
                sleep(POLL_INTERVAL).await;
                let head = self.recent_head(query.tenant).await?;
                goes_on = head.has_unplaced || head.place > reached.place;
            }
            if !goes_on {
                return Ok(ChangePage {
                    items,
                    next: format!("{}-{}-{}", reached.place, reached.prunings, reached.created_at),
                });
            }
        }
    }

    async fn read_page(
        &self,
        connection: &mut Connection,
        query: &FeedQuery<'_>,
        cursor: Option<Cursor>,
        room: &impl Room,
    ) -> StoreResult<Page> {
        let (tenant, limit) = (query.tenant, i64::from(query.limit));
        let mut before = head(connection, tenant).await?;
        let from = cursor.unwrap_or(Cursor { place: 0, prunings: before.prunings, created_at: 0 });
        let standing = created_at(connection, tenant, from.place).await?;
        if from.place > before.place || standing.is_some_and(|time| time != from.created_at) {
            // The database has been restored, and gives out again the places this reader has seen.
            return Err(StoreError::CursorExpired);
        }
        if before.has_unplaced && before.place - from.place < limit {
            connection.begin().await?;
            place_revisions(connection, tenant).await?;
            connection.commit().await?;
            before = head(connection, tenant).await?;
        }
        let (first_name, after_names) = name_range(query.prefix);
        let end = before.place.min(from.place + WINDOW);
        // `||` keeps the planner from the index by name, which is not in the feed's order.
        let select = sqlx::query(select_revisions!(
            concat!(
                "place > $4 AND place <= $5 AND watch || '' >= $6 AND watch || '' < $7 AND revision > ",
                deleted_up_to!("revisions", "$1", "revisions.watch")
            ),
            "place"
        ));
        let allowance = Allowance::of(room);
        let select = select
            .bind(tenant)
            .bind(limit)
            .bind(allowance.bytes)
            .bind(from.place)
            .bind(end)
            .bind(first_name)
            .bind(after_names);
        let rows = select.fetch_all(&mut *connection).await?;
        // Asked after the page, so that a pruning during it is seen.
        let after = head(connection, tenant).await?;
        if from.place < after.pruned_place
            && from.prunings != after.prunings
            && query.cursor.is_some()
        {
            return Err(StoreError::CursorExpired);
        }
        let (place, created_at) = match rows.last() {
            Some(last) => (last.try_get("place")?, last.try_get("created_at")?),
            None if end == from.place => (end, from.created_at),
            None => (end, created_at(connection, tenant, end).await?.unwrap_or_default()),
        };
        let items = revisions(&rows, &allowance, query.may_use)?;
        Ok(Page {
            items,
            reached: Cursor { place, prunings: after.prunings, created_at },
            has_more: after.has_unplaced || place < after.place,
        })
    }

    async fn recent_head(&self, tenant: &str) -> StoreResult<Head> {
        let shared = self.recent_heads.0.locked().entry(tenant.into()).or_default().clone();
        let mut recent = in_time(OPERATION_TIMEOUT, shared.lock()).await?;
        if let Some((_, head)) = recent.filter(|(read_at, _)| read_at.elapsed() < POLL_INTERVAL) {
            return Ok(head);
        }
        let head = self
            .with_connection(Caller::Tenant(tenant), async |connection| {
                Ok(head(connection, tenant).await?)
            })
            .await?;
        *recent = Some((Instant::now(), head));
        Ok(head)
    }
}
