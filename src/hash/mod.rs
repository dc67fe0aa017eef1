//! Hashes of the watched fields of objects, as Sveltos computes them.

mod frozen;
mod projection;
mod watched;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

pub use frozen::frozen_schemas;
pub use watched::Watched;

use crate::data::path::FieldPath;
use crate::diagnostic::Result;
use crate::kube::{Manifests, Resource};
use crate::warning::Warning;

/// Names the way hashes are made, which never changes.
const ALGORITHM: &str = "sveltos-1";

/// Declares a request with the hash request's fields and more. serde's `flatten` would lose the
/// names that an error about an unknown field needs.
macro_rules! hash_request {
    ($(#[$meta:meta])* $name:ident { $($extra:tt)* }) => {
        $(#[$meta])*
        #[derive(Debug, serde::Deserialize, utoipa::ToSchema)]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        pub struct $name {
            /// The snapshots.
            resources: Option<Manifests>,
            /// As in a Sveltos profile. Without it, every resource is hashed.
            #[serde(default, deserialize_with = "crate::api::envelope::null_as_empty")]
            template_resource_refs: Vec<TemplateResourceRef>,
            /// For every resource, when there are no refs.
            #[serde(default, deserialize_with = "crate::api::envelope::null_as_empty")]
            watch_fields: Vec<FieldPath>,
            /// For every resource, when there are no refs.
            #[serde(default)]
            ignore_status_changes: bool,
            /// Answer 422 if a path matches nothing.
            #[serde(default)]
            require_fields: bool,
            $($extra)*
        }

        impl $name {
            pub fn take_watched(&mut self) -> $crate::diagnostic::Result<$crate::hash::Watched> {
                $crate::hash::Watched::new(
                    self.resources.take(),
                    std::mem::take(&mut self.template_resource_refs),
                    (std::mem::take(&mut self.watch_fields), self.ignore_status_changes),
                    self.require_fields,
                )
            }
        }
    };
}
pub(crate) use hash_request;

hash_request!(HashRequest {});

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct TemplateResourceRef {
    resource: Resource,
    /// The default is `Kind.group/namespace/name`.
    #[serde(default)]
    identifier: String,
    /// Hash only these paths. It wins over `ignoreStatusChanges`.
    #[serde(default, deserialize_with = "crate::api::envelope::null_as_empty")]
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

#[derive(Debug, Serialize, ToSchema)]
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

#[derive(Debug, Serialize, ToSchema)]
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

pub fn hash(mut request: HashRequest) -> Result<HashResponse> {
    request.take_watched()?.hash(|_| Ok(None))
}
