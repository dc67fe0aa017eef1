//! The clusters' snapshots.
//!
//! A push is one transaction and a reading is one statement, so a reader has the old snapshot or the
//! new one, whole.

mod list;
mod read;
mod write;

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::Row;
use sqlx::any::AnyRow;
use utoipa::ToSchema;

pub use list::{ClusterPage, ClusterQuery, Taken};
pub use read::Excerpt;
pub use write::make_room_to_push;

use super::{StoreResult, time};
use crate::data::go_json;
use crate::kube::Covers;
use crate::kube::schema::ClusterVersion;
use crate::snapshot::Head;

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
    /// The kinds that were not read, where `*` stands for all that are not covered.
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
