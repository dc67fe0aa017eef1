//! Which snapshots there are.

use jiff::Timestamp;
use serde::Serialize;
use sqlx::Row;
use utoipa::ToSchema;

use super::ClusterItem;
use crate::snapshot::ClusterName;
use crate::store::lists::{ListStatement, as_keys, list_statement};
use crate::store::names::page_range;
use crate::store::room::{Allowance, Room};
use crate::store::{Caller, Connection, MayUse, Store, StoreError, StoreResult, time};

/// Names looked through in one query, since the caller may see only some of them.
const NAMES_AT_ONCE: usize = 1_001;
/// A page of clusters that cover much ends early.
const PAGE_BYTES: i64 = 4_000_000;

/// A page of clusters.
#[derive(Debug, Serialize, ToSchema)]
pub struct ClusterPage {
    /// The clusters, by name.
    items: Vec<ClusterItem>,
    /// The cursor of the next page, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<String>,
}

pub struct ClusterQuery<'a> {
    pub tenant: &'a str,
    pub prefix: &'a str,
    pub cursor: Option<&'a str>,
    pub limit: u16,
    pub may_use: &'a MayUse<'a>,
}

/// When one cluster's snapshot was taken.
pub struct Taken {
    pub tenant: String,
    pub cluster: String,
    pub at: Timestamp,
}

/// The clusters on a page.
#[derive(Default)]
struct Chosen {
    names: Vec<String>,
    bytes: i64,
    /// The first of the next page. It is one that the caller may use, so a cursor tells of no other.
    next: Option<String>,
}

impl Store {
    pub async fn cluster(&self, tenant: &str, name: &ClusterName) -> StoreResult<ClusterItem> {
        let fetch = async |connection: &mut Connection| {
            let select = "SELECT name, taken_at, objects, head FROM clusters WHERE tenant = $1 AND name = $2";
            let row = sqlx::query(select)
                .bind(tenant)
                .bind(name.as_str())
                .fetch_optional(connection)
                .await?;
            ClusterItem::read(&row.ok_or(StoreError::NoSuchCluster)?)
        };
        self.with_connection(Caller::Tenant(tenant), fetch).await
    }

    pub async fn clusters(
        &self,
        query: &ClusterQuery<'_>,
        room: &impl Room,
    ) -> StoreResult<ClusterPage> {
        const SELECT: ListStatement = list_statement!(
            "SELECT name, taken_at, objects, head FROM clusters WHERE tenant = $1 AND name " among("key", "$2"),
            " ORDER BY name"
        );
        let (from, to) = page_range(query.prefix, query.cursor)?;
        self.with_connection(Caller::Tenant(query.tenant), async |connection| {
            let Chosen { names, bytes, next } =
                choose(connection, query, from.clone(), &to).await?;
            let allowance = Allowance::of(room);
            allowance.admit(bytes)?;
            let select =
                sqlx::query(self.spelling(&SELECT)).bind(query.tenant).bind(as_keys(names));
            let rows = select.fetch_all(connection).await?;
            let items = allowance.read(bytes, || rows.iter().map(ClusterItem::read).collect())?;
            Ok(ClusterPage { items, next: next.map(hex::encode) })
        })
        .await
    }

    /// Those of the oldest snapshots of all tenants, for the metrics.
    pub async fn snapshot_times(&self, at_most: u16) -> StoreResult<Vec<Taken>> {
        self.with_connection(Caller::Probe, async |connection| {
            let rows = sqlx::query(
                "SELECT tenant, name, taken_at FROM clusters ORDER BY taken_at LIMIT $1",
            )
            .bind(i64::from(at_most))
            .fetch_all(connection)
            .await?;
            let mut all = Vec::new();
            for row in rows {
                let (tenant, cluster) = (row.try_get("tenant")?, row.try_get("name")?);
                all.push(Taken { tenant, cluster, at: time(&row, "taken_at")? });
            }
            Ok(all)
        })
        .await
    }
}

async fn choose(
    connection: &mut Connection,
    query: &ClusterQuery<'_>,
    mut from: String,
    to: &str,
) -> sqlx::Result<Chosen> {
    const SELECT: &str = "SELECT name, CAST(octet_length(head) AS bigint) FROM clusters \
        WHERE tenant = $1 AND name >= $2 AND name < $3 ORDER BY name LIMIT $4";
    let mut chosen = Chosen::default();
    loop {
        let select = sqlx::query_as(SELECT)
            .bind(query.tenant)
            .bind(&from)
            .bind(to)
            .bind(NAMES_AT_ONCE as i64);
        let found: Vec<(String, i64)> = select.fetch_all(&mut *connection).await?;
        let is_last = found.len() < NAMES_AT_ONCE;
        for (name, bytes) in found {
            // No name has a space, so this is the least text after it.
            from = format!("{name} ");
            if !(query.may_use)(&name) {
                continue;
            }
            if chosen.names.len() == usize::from(query.limit) || chosen.bytes > PAGE_BYTES {
                return Ok(Chosen { next: Some(name), ..chosen });
            }
            chosen.names.push(name);
            chosen.bytes += bytes;
        }
        if is_last {
            return Ok(chosen);
        }
    }
}
