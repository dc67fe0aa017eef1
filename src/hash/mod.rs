//! Hashes of the watched fields of objects, as Sveltos computes them.

mod digest;
mod frozen;
mod profile;
mod projection;
mod refs;
mod template;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

pub use digest::{Found, hashes_by_identifier};
pub use frozen::frozen_schemas;
pub use refs::Watched;

use crate::data::path::FieldPath;
use crate::diagnostic::Result;
use crate::kube::{Manifests, Resource};
use crate::warning::Warning;

/// Names the way hashes are made, which never changes.
const ALGORITHM: &str = "sveltos-1";

/// What to hash.
pub struct Watching {
    pub resources: Option<Manifests>,
    /// A Sveltos profile, whose refs stand in for `refs`.
    pub profile: Option<Manifests>,
    /// The cluster that the refs are instantiated for.
    pub profile_cluster: Option<Manifests>,
    /// Without any, every resource is hashed, under the next two.
    pub refs: Vec<TemplateResourceRef>,
    pub watch_fields: Vec<FieldPath>,
    pub ignore_status_changes: bool,
    /// Refuse a path that matches nothing.
    pub require_fields: bool,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct TemplateResourceRef {
    resource: Resource,
    /// The default is `Kind.group/namespace/name`.
    #[serde(default)]
    identifier: String,
    /// Hash only these paths. It wins over `ignoreStatusChanges`.
    #[serde(default, deserialize_with = "crate::data::null_as_empty")]
    watch_fields: Vec<FieldPath>,
    #[serde(default)]
    ignore_status_changes: bool,
    /// The resource may be missing.
    #[serde(default)]
    optional: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum HashMode {
    WatchFields,
    /// All but `status`, `metadata.resourceVersion` and `metadata.managedFields`.
    IgnoreStatus,
    Whole,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RefHash {
    pub identifier: String,
    resource: Resource,
    found: bool,
    mode: HashMode,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hash: Option<String>,
    /// The hash covers redacted values, so it is an HMAC. Only in evaluations.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schema(required = false)]
    keyed: bool,
    missing_fields: Vec<FieldPath>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct HashResponse {
    #[schema(example = "sveltos-1")]
    algorithm: &'static str,
    /// Of the found refs' hashes. Empty when none was found.
    pub hash: String,
    pub refs: Vec<RefHash>,
    pub warnings: Vec<Warning>,
}

pub fn sha256_hex(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

pub fn hash(watching: Watching) -> Result<HashResponse> {
    Watched::new(watching)?.hash(|_| Ok(None))
}
