//! The part of a cluster that a snapshot speaks for.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Identity;

/// What a snapshot speaks for. An object that it covers and lacks is not in the cluster.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Covers {
    /// Each with its API group, such as `Deployment.apps` or `Service`.
    pub kinds: BTreeSet<String>,
    /// Where the namespaced ones among those kinds were read. `*` stands for every namespace.
    pub namespaces: BTreeSet<String>,
    /// Kinds, each with a namespace in which it could not be read.
    #[serde(skip)]
    pub gaps: BTreeSet<(String, String)>,
}

impl Covers {
    pub const EVERY_NAMESPACE: &str = "*";

    pub fn has(&self, object: Identity) -> bool {
        self.has_kind_in(object.qualified_kind(), object.namespace)
    }

    pub fn has_namespace(&self, namespace: &str) -> bool {
        self.namespaces.contains(Self::EVERY_NAMESPACE) || self.namespaces.contains(namespace)
    }

    /// The namespace is empty for a cluster-scoped kind.
    pub fn has_kind_in(&self, kind: String, namespace: &str) -> bool {
        (namespace.is_empty() || self.has_namespace(namespace))
            && self.kinds.contains(&kind)
            && (self.gaps.is_empty() || !self.gaps.contains(&(kind, namespace.into())))
    }
}
