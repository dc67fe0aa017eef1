//! The requests for a hash, and for an evaluation, which is a hash that the history remembers.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Deserialize;
use utoipa::ToSchema;

use super::live::{Reach, SnapshotInput};
use crate::data::null_as_empty;
use crate::data::path::FieldPath;
use crate::diagnostic::Result;
use crate::filters::RedactRule;
use crate::hash::{self, HashResponse, TemplateResourceRef, Watching};
use crate::history::{HashKey, Observation, ObservationOptions};
use crate::kube::Manifests;
use crate::snapshot::read_time;

/// Objects, and which of their fields to hash.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct HashRequest {
    /// The objects as they are now, such as the output of `kubectl get -o yaml`.
    resources: Option<Manifests>,
    /// Instead of `resources`: take the objects from a stored snapshot. In an evaluation, its `takenAt`
    /// is then `observedAt`.
    snapshot: Option<SnapshotInput>,
    /// Which objects to hash and which fields of each, as in a Sveltos profile. Without it, every
    /// resource is hashed.
    #[serde(default, deserialize_with = "null_as_empty")]
    template_resource_refs: Vec<TemplateResourceRef>,
    /// Instead of `templateResourceRefs`: a Sveltos ClusterProfile or Profile, as it is.
    profile: Option<Manifests>,
    /// The cluster object that the refs are instantiated for.
    profile_cluster: Option<Manifests>,
    /// Without refs: hash only these paths of every resource.
    #[serde(default, deserialize_with = "null_as_empty")]
    watch_fields: Vec<FieldPath>,
    /// Without refs or `watchFields`: hash all but `status`, `metadata.resourceVersion` and
    /// `metadata.managedFields`.
    #[serde(default)]
    ignore_status_changes: bool,
    /// Answer 422 if a path matches nothing.
    #[serde(default)]
    require_fields: bool,
}

impl HashRequest {
    pub fn run(self, reach: &Reach) -> Result<HashResponse> {
        let rival = self.resources.as_ref().map(|_| "resources");
        hash::hash(Watching {
            stored: self.snapshot.map(|snapshot| snapshot.open(rival, reach)).transpose()?,
            resources: self.resources,
            profile: self.profile,
            profile_cluster: self.profile_cluster,
            refs: self.template_resource_refs,
            watch_fields: self.watch_fields,
            ignore_status_changes: self.ignore_status_changes,
            require_fields: self.require_fields,
        })
    }
}

/// A request for a hash that a watch remembers.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct EvaluationRequest {
    /// The objects as they are now, such as the output of `kubectl get -o yaml`.
    resources: Option<Manifests>,
    /// Instead of `resources`: take the objects from a stored snapshot. In an evaluation, its `takenAt`
    /// is then `observedAt`.
    snapshot: Option<SnapshotInput>,
    /// Which objects to hash and which fields of each, as in a Sveltos profile. Without it, every
    /// resource is hashed.
    #[serde(default, deserialize_with = "null_as_empty")]
    template_resource_refs: Vec<TemplateResourceRef>,
    /// Instead of `templateResourceRefs`: a Sveltos ClusterProfile or Profile, as it is.
    profile: Option<Manifests>,
    /// The cluster object that the refs are instantiated for.
    profile_cluster: Option<Manifests>,
    /// Without refs: hash only these paths of every resource.
    #[serde(default, deserialize_with = "null_as_empty")]
    watch_fields: Vec<FieldPath>,
    /// Without refs or `watchFields`: hash all but `status`, `metadata.resourceVersion` and
    /// `metadata.managedFields`.
    #[serde(default)]
    ignore_status_changes: bool,
    /// Answer 422 if a path matches nothing.
    #[serde(default)]
    require_fields: bool,
    /// Kept with a new revision: a commit, a pipeline's URL.
    #[serde(default, deserialize_with = "null_as_empty")]
    labels: BTreeMap<String, String>,
    /// When the objects were read. A time older than one already seen is `stale`, and one more than five
    /// minutes ahead counts as now.
    #[schema(value_type = Option<String>, format = DateTime)]
    #[serde(default, deserialize_with = "read_time")]
    observed_at: Option<Timestamp>,
    /// Take the evaluation even if it is stale.
    #[serde(default)]
    force: bool,
    /// Ask for a lease of this many seconds, to be acknowledged. Without it, the answer is the
    /// acknowledgement.
    #[schema(minimum = 1, maximum = 604800)]
    lease_seconds: Option<u32>,
    /// More values to hide, beside those of Secrets.
    #[serde(default, deserialize_with = "null_as_empty")]
    redact: Vec<RedactRule>,
}

impl EvaluationRequest {
    pub fn observe(self, key: &HashKey, reach: &Reach) -> Result<Observation> {
        let rival = self.resources.as_ref().map(|_| "resources");
        let rival = rival.or(self.observed_at.map(|_| "observedAt"));
        let watching = Watching {
            stored: self.snapshot.map(|snapshot| snapshot.open(rival, reach)).transpose()?,
            resources: self.resources,
            profile: self.profile,
            profile_cluster: self.profile_cluster,
            refs: self.template_resource_refs,
            watch_fields: self.watch_fields,
            ignore_status_changes: self.ignore_status_changes,
            require_fields: self.require_fields,
        };
        let options = ObservationOptions {
            labels: self.labels,
            observed_at: self.observed_at,
            force: self.force,
            lease_seconds: self.lease_seconds,
            redact: self.redact,
        };
        Observation::new(watching, options, key)
    }
}
