//! The clusters' snapshots.
//!
//! A push is one transaction and a reading is one statement, so a reader has the old snapshot or the
//! new one, whole.

mod list;
mod read;
mod write;

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize, Serializer};
use sqlx::Row;
use sqlx::any::AnyRow;
use utoipa::ToSchema;

pub use list::{ClusterPage, ClusterQuery, Taken};
pub use read::Excerpt;

use super::watches::time;
use super::{Store, StoreResult};
use crate::data::go_json;
use crate::kube::Covers;
use crate::kube::schema::ClusterVersion;
use crate::snapshot::Head;

/// A statement that takes a list. The stores have no array type in common, so a list is sent as a JSON
/// object, and each store has its own words for reading one.
struct ListStatement {
    postgres: &'static str,
    sqlite: &'static str,
}

/// `entries("$n")` gives the object's rows of `key` and `value`. `among("SELECT …")` tests membership, in
/// a way that makes Postgres look each member up even in a table that it has no statistics of.
macro_rules! list_statement {
    ($($part:literal $(entries($entries:literal))? $(among($among:literal, $list:literal))?),+) => {
        ListStatement {
            postgres: concat!($(
                $part,
                $("json_each_text(CAST(", $entries, " AS json))",)?
                $("= ANY (ARRAY(SELECT ", $among, " FROM json_each_text(CAST(", $list, " AS json))))",)?
            )+),
            sqlite: concat!($(
                $part,
                $("json_each(", $entries, ")",)?
                $("IN (SELECT ", $among, " FROM json_each(", $list, "))",)?
            )+),
        }
    };
}
use list_statement;

impl Store {
    fn spelling(&self, statement: &ListStatement) -> &'static str {
        if self.is_postgres() { statement.postgres } else { statement.sqlite }
    }
}

/// A JSON object in which a key may repeat.
fn as_entries(entries: impl IntoIterator<Item = (impl Serialize, impl Serialize)>) -> String {
    let mut json = Vec::new();
    let written = serde_json::Serializer::new(&mut json).collect_map(entries);
    written.ok().and_then(|()| String::from_utf8(json).ok()).expect("texts and numbers serialise")
}

fn as_keys(keys: impl IntoIterator<Item = impl Serialize>) -> String {
    as_entries(keys.into_iter().map(|key| (key, ())))
}

/// The column `head`. This is a stored format.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct StoredHead {
    kubernetes_version: Option<ClusterVersion>,
    covers: Covers,
    states_covers: bool,
    unread: BTreeSet<String>,
}

impl StoredHead {
    fn write(head: &Head) -> String {
        let Head { kubernetes_version, covers, states_covers, unread, .. } = head.clone();
        go_json::to_string(&Self { kubernetes_version, covers, states_covers, unread })
    }

    fn read(row: &AnyRow) -> sqlx::Result<Self> {
        serde_json::from_str(row.try_get("head")?).map_err(sqlx::Error::decode)
    }
}

/// A cluster's stored snapshot, without its objects.
#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Cluster)]
pub struct ClusterItem {
    /// The name that it was pushed under.
    name: String,
    /// When the snapshot was taken.
    #[schema(value_type = String, format = DateTime)]
    taken_at: Timestamp,
    /// The version that the cluster runs, if the snapshot says.
    #[serde(skip_serializing_if = "Option::is_none")]
    kubernetes_version: Option<ClusterVersion>,
    /// What the snapshot speaks for.
    covers: Covers,
    /// The kinds that were to be read and could not be.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    #[schema(value_type = Vec<String>, required = false)]
    unread: BTreeSet<String>,
    /// How many objects it has.
    objects: i64,
}

impl ClusterItem {
    fn read(row: &AnyRow) -> StoreResult<Self> {
        let StoredHead { kubernetes_version, covers, unread, .. } = StoredHead::read(row)?;
        Ok(Self {
            name: row.try_get("name")?,
            taken_at: time(row, "taken_at")?,
            objects: row.try_get("objects")?,
            kubernetes_version,
            covers,
            unread,
        })
    }
}
