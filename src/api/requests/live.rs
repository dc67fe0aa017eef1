//! Where a request's live state comes from.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use utoipa::ToSchema;

use super::strategy::FilesInput;
use crate::deployer::Applying;
use crate::diagnostic::limits::{self, MAX_NAME_BYTES};
use crate::diagnostic::{Error, ErrorCode, Result};
use crate::fleet::Content;
use crate::hash;
use crate::kube::Manifests;
use crate::snapshot::{Clusters, Fresh};

const DEFAULT_MAX_AGE_SECONDS: u32 = 900;

/// The clusters that whoever runs a request can read.
#[derive(Clone)]
pub enum Reach {
    Nothing,
    /// For a request that asks for stored snapshots.
    Store(Arc<dyn Clusters>),
    /// The clusters themselves, which are then the request's live side.
    Direct(Arc<dyn Clusters>),
}

impl Reach {
    fn stored(&self, max_age_seconds: Option<u32>) -> Result<Arc<dyn Clusters>> {
        let Self::Store(clusters) = self else {
            let message = "only the service has stored snapshots; name it with --server";
            return Err(Error::new(ErrorCode::NoSnapshot, message));
        };
        let max_age_seconds = max_age_seconds.unwrap_or(DEFAULT_MAX_AGE_SECONDS);
        Ok(Arc::new(Fresh { clusters: clusters.clone(), max_age_seconds }))
    }
}

/// What the clusters hold: `files`, with a single target `manifests`, or `stored: true`.
#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct LiveInput {
    /// Dumps of the clusters by path, divided among the targets as the manifests are. A target's only
    /// file may be what `driftgate snapshot` prints.
    #[schema(value_type = Option<BTreeMap<String, Manifests>>)]
    files: Option<BTreeMap<String, Content>>,
    /// Instead of `files`: the objects themselves, or what `driftgate snapshot` prints.
    #[schema(value_type = Option<Manifests>)]
    manifests: Option<Content>,
    /// Use the snapshot that each target's cluster has pushed. The token needs the scope `live`.
    #[serde(default)]
    stored: bool,
    /// With `stored`: refuse a snapshot that is older than this. The default is 900.
    max_age_seconds: Option<u32>,
}

/// The clusters' stored snapshots, for their versions, CRDs and policies.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct StoredInput {
    /// Use the snapshot that each target's cluster has pushed. The token needs the scope `live`.
    stored: bool,
    /// Refuse a snapshot that is older than this. The default is 900.
    max_age_seconds: Option<u32>,
}

/// A request's live side. At most one of the first two is there.
#[derive(Default)]
pub(super) struct Live {
    pub files: Option<FilesInput>,
    pub clusters: Option<Arc<dyn Clusters>>,
    /// For the targets that name none.
    pub cluster: Option<String>,
    /// It tells the deployer's writes in the live objects from those of others.
    pub applying: Applying,
}

impl Live {
    pub fn new(input: Option<LiveInput>, cluster: Option<String>, reach: &Reach) -> Result<Self> {
        let mut live = Self { cluster, ..Self::default() };
        match (input, reach) {
            (None, Reach::Direct(clusters)) => live.clusters = Some(clusters.clone()),
            (None, _) => {}
            (Some(_), Reach::Direct(_)) => {
                return Err(invalid("give either this or --live-cluster"));
            }
            (
                Some(LiveInput { stored: true, files: None, manifests: None, max_age_seconds }),
                _,
            ) => {
                live.clusters = Some(reach.stored(max_age_seconds)?);
            }
            (Some(LiveInput { stored: true, .. }), _) => {
                return Err(invalid("give either `stored` or the objects themselves"));
            }
            (Some(LiveInput { max_age_seconds: Some(_), .. }), _) => {
                return Err(invalid("`maxAgeSeconds` needs `stored: true`"));
            }
            (Some(LiveInput { files, manifests, .. }), _) => {
                live.files = Some(FilesInput { files, manifests });
            }
        }
        Ok(live)
    }
}

impl StoredInput {
    pub(super) fn into_live(self) -> Option<LiveInput> {
        let Self { stored, max_age_seconds } = self;
        stored.then(|| LiveInput { stored, max_age_seconds, ..LiveInput::default() })
    }
}

fn invalid(message: &str) -> Error {
    Error::new(ErrorCode::InvalidRequest, message).at_pointer("/live")
}

/// A cluster's stored snapshot. The token needs the scope `live`.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SnapshotInput {
    /// The name that it was pushed under.
    cluster: String,
    /// Refuse a snapshot that is older than this. The default is 900.
    max_age_seconds: Option<u32>,
}

impl SnapshotInput {
    /// `rival` is a field of the request that the snapshot stands in for, if it has one.
    pub(super) fn open(self, rival: Option<&str>, reach: &Reach) -> Result<hash::Stored> {
        if let Some(field) = rival {
            let message = format!("give either `snapshot` or `{field}`");
            return Err(Error::new(ErrorCode::InvalidRequest, message).at_pointer("/snapshot"));
        }
        limits::check(self.cluster.len(), "bytes in a cluster's name", MAX_NAME_BYTES)?;
        Ok(hash::Stored { clusters: reach.stored(self.max_age_seconds)?, cluster: self.cluster })
    }
}
