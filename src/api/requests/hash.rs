//! The requests for a hash, and for an evaluation, which is a hash that the history remembers.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, de};
use utoipa::ToSchema;

use crate::data::null_as_empty;
use crate::data::path::FieldPath;
use crate::diagnostic::Result;
use crate::filters::RedactRule;
use crate::hash::{self, HashResponse, TemplateResourceRef, Watching};
use crate::history::{HashKey, Observation, ObservationOptions};
use crate::kube::Manifests;

/// Objects, and which of their fields to hash.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct HashRequest {
    /// The objects as they are now, such as the output of `kubectl get -o yaml`.
    resources: Option<Manifests>,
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

/// A request for a hash that a watch remembers.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct EvaluationRequest {
    /// The objects as they are now, such as the output of `kubectl get -o yaml`.
    resources: Option<Manifests>,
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
    /// When the snapshots were taken. One older than a time already seen is `stale`.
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

/// jiff's own message tells which step of its parser failed, and may quote the text.
fn read_time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Timestamp>, D::Error> {
    let wanted = "expected a valid time with its zone, such as 2026-01-31T12:00:00Z";
    Option::deserialize(deserializer).map_err(|_| de::Error::custom(wanted))
}
