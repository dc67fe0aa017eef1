//! What a cluster held at one time: the envelope, what it withholds, and how a part of it is asked for.

mod churn;
mod envelope;
mod hand_made;
mod name;
mod params;
mod record;
mod want;
mod withhold;

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

pub use churn::{is_churn, is_churning_kind};
pub use envelope::{Census, Envelope, read_time};
pub use hand_made::hand_made;
pub use name::{ClusterName, could_begin_name, is_name};
pub use params::params_of;
pub use record::{Push, Record, Recorder, read_object};
pub use want::{Want, wants_met_by};
pub use withhold::{WITHHELD, has_withheld, is_withheld, withhold};

use crate::diagnostic::limits::start_of;
use crate::diagnostic::{Error, ErrorCode, Result};
use crate::kube::schema::ClusterVersion;
use crate::kube::{Covers, Identity, Object};
use crate::validate::bears_on_admission;

pub const CRD_KIND: &str = "CustomResourceDefinition.apiextensions.k8s.io";
/// Among the unread kinds, it stands for all that are not covered.
pub const OTHER_KINDS: &str = "*";

/// How far a sender's clock may run ahead of the database's.
pub const CLOCK_TOLERANCE: SignedDuration = SignedDuration::from_mins(5);

/// Whether objects of this kind, which has its group, bear on what their cluster refuses.
pub fn decides_refusals(qualified: &str) -> bool {
    let (kind, group) = qualified.split_once('.').unwrap_or((qualified, ""));
    bears_on_admission(group, kind) || qualified == CRD_KIND
}

/// All of a snapshot but its objects.
#[derive(Clone, Default)]
pub struct Head {
    pub taken_at: Option<Timestamp>,
    pub kubernetes_version: Option<ClusterVersion>,
    pub covers: Covers,
    /// False if `covers` only lists what is among the objects.
    pub states_covers: bool,
    /// The kinds that were to be read, and could not be.
    pub unread: BTreeSet<String>,
    /// None for a snapshot that came in the request.
    pub origin: Option<Origin>,
}

impl Head {
    /// Whether the snapshot would have the CRD of this object's kind, if the cluster served that kind. An
    /// extension server's kind has no CRD, but is then among those that are covered or unread.
    pub fn would_have_crd_of(&self, object: Identity) -> bool {
        let (kind, group) = (object.qualified_kind(), format!("*.{}", object.group));
        let is_unread =
            [CRD_KIND, OTHER_KINDS, &kind, &group].iter().any(|name| self.unread.contains(*name));
        self.covers.kinds.contains(CRD_KIND) && !self.covers.kinds.contains(&kind) && !is_unread
    }
}

/// Where a snapshot was found.
#[derive(Clone)]
pub struct Origin {
    pub cluster: String,
    pub age: SignedDuration,
    /// Parts with the same edition are parts of one snapshot.
    pub edition: String,
}

/// A snapshot, or the part of one that was asked for.
pub struct Snapshot {
    pub head: Head,
    pub objects: Vec<Object>,
}

#[derive(Clone, Copy)]
pub struct ClusterRef<'a> {
    pub name: &'a str,
    /// The request has one target and names no cluster, so `name` is only that target's.
    pub is_implied: bool,
}

/// Where snapshots are read from. An engine asks for what it needs, and cannot tell who answers.
pub trait Clusters: Send + Sync {
    /// The objects that meet any of the wants, all from one snapshot.
    fn read(&self, cluster: ClusterRef, wants: &[Want]) -> Result<Snapshot>;
}

/// Refuses snapshots that are too old.
pub struct Fresh {
    pub clusters: Arc<dyn Clusters>,
    pub max_age_seconds: u32,
}

impl Clusters for Fresh {
    fn read(&self, cluster: ClusterRef, wants: &[Want]) -> Result<Snapshot> {
        let snapshot = self.clusters.read(cluster, wants)?;
        let age = snapshot.head.origin.as_ref().map(|origin| origin.age).unwrap_or_default();
        if age <= SignedDuration::from_secs(self.max_age_seconds.into()) {
            return Ok(snapshot);
        }
        let message = format!(
            "the snapshot of the cluster {:?} is {} seconds old, and maxAgeSeconds is {}; see whether the cluster still pushes",
            cluster.name,
            age.as_secs(),
            self.max_age_seconds
        );
        Err(Error::new(ErrorCode::SnapshotTooOld, message))
    }
}

/// It reads the same whether the cluster is unknown or out of the token's reach.
pub fn no_snapshot(cluster: ClusterRef) -> Error {
    let hint = if cluster.is_implied || !is_name(cluster.name) {
        "name the cluster with `cluster` or --cluster"
    } else {
        "push one with `driftgate snapshot`, or check the name"
    };
    let name = start_of(cluster.name);
    let message = format!("no snapshot of the cluster {name:?} is stored for this token; {hint}");
    Error::new(ErrorCode::NoSnapshot, message)
}

/// For a push that was taken before the one that is `stored`.
pub fn stale(stored: Timestamp) -> Error {
    Error::new(
        ErrorCode::StaleSnapshot,
        format!("the stored snapshot was taken later, at {stored}"),
    )
}
