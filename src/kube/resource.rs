//! The name of an object, and its identity.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::data::value::Text;

/// Names a Kubernetes object.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Resource {
    /// Its API group and version, such as `apps/v1`.
    #[schema(value_type = String)]
    pub api_version: Text,
    /// Its kind, such as `Deployment`.
    #[schema(value_type = String)]
    pub kind: Text,
    /// Its namespace. Absent for a cluster-scoped kind.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub namespace: Option<Text>,
    /// Its name.
    #[schema(value_type = String)]
    pub name: Text,
}

/// What makes two objects the same one. The API version is no part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Identity<'a> {
    pub group: &'a str,
    pub kind: &'a str,
    /// Empty for a cluster-scoped kind.
    pub namespace: &'a str,
    pub name: &'a str,
}

/// The API group of an `apiVersion`; empty for the core group.
pub fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

/// A kind as kubectl names it, such as `Deployment.apps` or `Service`.
pub fn qualified_kind(group: &str, kind: &str) -> String {
    if group.is_empty() { kind.into() } else { [kind, ".", group].concat() }
}

impl Identity<'_> {
    pub fn qualified_kind(self) -> String {
        qualified_kind(self.group, self.kind)
    }
}

/// A name without the hash of its content that Kustomize or a chart put at its end, if it has one.
pub fn without_hash(name: &str) -> Option<&str> {
    let (stem, suffix) = name.rsplit_once('-')?;
    let is_in = |alphabet: &str| suffix.chars().all(|c| alphabet.contains(c));
    let is_kustomize_hash = suffix.len() == 10 && is_in("2456789bcdfghkmt");
    let is_hex_hash = suffix.len() >= 7 && is_in("0123456789abcdef");
    (is_kustomize_hash || is_hex_hash).then_some(stem)
}

impl Resource {
    /// With the namespace it lands in: none for a cluster-scoped kind, else its own or the default.
    pub fn placed(&self, is_namespaced: bool, default: &str) -> Self {
        let own = self.namespace.as_deref().filter(|own| !own.is_empty());
        let namespace = is_namespaced.then(|| own.unwrap_or(default).into());
        Self {
            api_version: self.api_version.clone(),
            kind: self.kind.clone(),
            namespace,
            name: self.name.clone(),
        }
    }

    pub fn identity(&self) -> Identity<'_> {
        Identity {
            group: group_of(&self.api_version),
            kind: &self.kind,
            namespace: self.namespace.as_deref().unwrap_or_default(),
            name: &self.name,
        }
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.kind == kind && group_of(&self.api_version) == group
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{} {namespace}/{}", self.kind, self.name),
            None => write!(f, "{} {}", self.kind, self.name),
        }
    }
}
