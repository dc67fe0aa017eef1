//! The requests for a hash, and for an evaluation, which is a hash that the history remembers.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Deserialize;
use utoipa::ToSchema;

use crate::data::null_as_empty;
use crate::data::path::FieldPath;
use crate::diagnostic::Result;
use crate::filters::RedactRule;
use crate::hash::{self, HashResponse, TemplateResourceRef, Watching};
use crate::history::{HashKey, Observation, ObservationOptions};
use crate::kube::Manifests;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct HashRequest {
    /// The snapshots.
    resources: Option<Manifests>,
    /// As in a Sveltos profile. Without it, every resource is hashed.
    #[serde(default, deserialize_with = "null_as_empty")]
    template_resource_refs: Vec<TemplateResourceRef>,
    /// Instead of `templateResourceRefs`: a Sveltos ClusterProfile or Profile, as it is.
    profile: Option<Manifests>,
    /// The cluster object that the refs are instantiated for.
    profile_cluster: Option<Manifests>,
    /// For every resource, when there are no refs.
    #[serde(default, deserialize_with = "null_as_empty")]
    watch_fields: Vec<FieldPath>,
    /// For every resource, when there are no refs.
    #[serde(default)]
    ignore_status_changes: bool,
    /// Answer 422 if a path matches nothing.
    #[serde(default)]
    require_fields: bool,
}

impl HashRequest {
    pub fn run(self) -> Result<HashResponse> {
        hash::hash(Watching {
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

#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct EvaluationRequest {
    /// The snapshots.
    resources: Option<Manifests>,
    /// As in a Sveltos profile. Without it, every resource is hashed.
    #[serde(default, deserialize_with = "null_as_empty")]
    template_resource_refs: Vec<TemplateResourceRef>,
    /// Instead of `templateResourceRefs`: a Sveltos ClusterProfile or Profile, as it is.
    profile: Option<Manifests>,
    /// The cluster object that the refs are instantiated for.
    profile_cluster: Option<Manifests>,
    /// For every resource, when there are no refs.
    #[serde(default, deserialize_with = "null_as_empty")]
    watch_fields: Vec<FieldPath>,
    /// For every resource, when there are no refs.
    #[serde(default)]
    ignore_status_changes: bool,
    /// Answer 422 if a path matches nothing.
    #[serde(default)]
    require_fields: bool,
    /// Kept with a new revision: a commit, a pipeline's URL.
    #[serde(default, deserialize_with = "null_as_empty")]
    labels: BTreeMap<String, String>,
    /// When the snapshots were taken. One older than a time already seen is `stale`.
    #[schema(value_type = Option<String>, format = DateTime)]
    observed_at: Option<Timestamp>,
    /// Take it even if it is stale.
    #[serde(default)]
    force: bool,
    /// Ask for a lease, to be acknowledged. Without it, the answer is the acknowledgement.
    #[schema(minimum = 1, maximum = 604800)]
    lease_seconds: Option<u32>,
    #[serde(default, deserialize_with = "null_as_empty")]
    redact: Vec<RedactRule>,
}

impl EvaluationRequest {
    pub fn observe(self, key: &HashKey) -> Result<Observation> {
        let watching = Watching {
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
