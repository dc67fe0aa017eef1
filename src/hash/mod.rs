//! Hashes of the watched fields of objects, as Sveltos computes them.

mod digest;
mod frozen;
mod profile;
mod projection;
mod refs;
mod stored;
mod template;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use strum::{EnumIter, EnumMessage};
use utoipa::ToSchema;

pub use digest::{Found, hashes_by_identifier};
pub use frozen::frozen_schemas;
pub use refs::Watched;
pub use stored::Stored;

use crate::data::path::FieldPath;
use crate::diagnostic::{Result, with_meanings};
use crate::kube::{Manifests, Resource};
use crate::warning::Warning;

/// Names the way hashes are made, which never changes.
const ALGORITHM: &str = "sveltos-1";

/// What to hash.
pub struct Watching {
    pub resources: Option<Manifests>,
    /// In place of `resources`.
    pub stored: Option<Stored>,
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

/// One object to hash and which part of it, as in a Sveltos profile.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct TemplateResourceRef {
    /// Which object of `resources` to hash.
    resource: Resource,
    /// What the answer calls this ref. The default is `Kind.group/namespace/name`.
    #[serde(default)]
    identifier: String,
    /// Hash only these paths. It wins over `ignoreStatusChanges`.
    #[serde(default, deserialize_with = "crate::data::null_as_empty")]
    watch_fields: Vec<FieldPath>,
    /// Hash all but `status`, `metadata.resourceVersion` and `metadata.managedFields`.
    #[serde(default)]
    ignore_status_changes: bool,
    /// The resource may be missing.
    #[serde(default)]
    optional: bool,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, EnumIter, EnumMessage,
)]
#[serde(rename_all = "camelCase")]
#[schema(description = with_meanings::<Self>("Which part of an object is hashed."))]
pub enum HashMode {
    /// Only the paths in `watchFields`.
    WatchFields,
    /// All but `status`, `metadata.resourceVersion` and `metadata.managedFields`.
    IgnoreStatus,
    /// The whole object, as sent.
    Whole,
}

/// The hash of one object.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RefHash {
    /// The ref's own, or else `Kind.group/namespace/name`.
    pub identifier: String,
    /// The object that the ref names.
    resource: Resource,
    /// Whether the object is among `resources`. Only an `optional` ref's may be missing.
    found: bool,
    /// Which part of the object is hashed.
    mode: HashMode,
    /// The SHA-256 of that part, or its HMAC if `keyed`, in hexadecimal. Absent if the object was not found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hash: Option<String>,
    /// The hash covers redacted values, so it is an HMAC. Only in evaluations.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schema(required = false)]
    keyed: bool,
    /// The watched paths that match nothing in the object.
    missing_fields: Vec<FieldPath>,
}

/// The hash of each object, and one of them all.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct HashResponse {
    /// How the hashes are made: `sveltos-1`, which never changes.
    #[schema(example = "sveltos-1")]
    algorithm: &'static str,
    /// The SHA-256 of the found refs' hashes. Empty when none was found.
    pub hash: String,
    /// One for each ref, or without refs for each resource.
    pub refs: Vec<RefHash>,
    /// What the answer does not cover, or what deserves a person's look.
    pub warnings: Vec<Warning>,
}

pub fn sha256_hex(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

pub fn hash(watching: Watching) -> Result<HashResponse> {
    Watched::new(watching)?.hash(|_| Ok(None))
}
