//! Which kinds a cluster serves, and which of those are on their way out.

use std::fmt;

use super::catalogue::KindEntry;
use super::{Elsewhere, Schemas};
use crate::kube::{Resource, group_of};

/// The groups of Kubernetes itself that some version's table has no kind of.
const OTHER_BUILT_IN_GROUPS: [&str; 5] = [
    "extensions",
    "internal.apiserver.k8s.io",
    "resource.k8s.io",
    "settings.k8s.io",
    "storagemigration.k8s.io",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct KindName<'a> {
    pub api_version: &'a str,
    pub kind: &'a str,
}

impl fmt::Display for KindName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.api_version, self.kind)
    }
}

/// A kind that is still served, with a warning.
#[derive(Clone, Copy, Debug)]
pub struct Deprecation {
    pub of: KindName<'static>,
    pub successor: KindName<'static>,
    /// The first version of Kubernetes without it, if that has been announced.
    pub removed_in: Option<&'static str>,
}

impl Schemas {
    /// The built-in kinds that can be applied, in no order.
    pub fn built_in_kinds(&self) -> impl Iterator<Item = KindName<'static>> + use<> {
        let entries = self.built_in.0.entries();
        entries.map(|(kind, entry)| KindName { api_version: &entry.api_version, kind })
    }

    pub fn is_built_in_group(&self, group: &str) -> bool {
        OTHER_BUILT_IN_GROUPS.contains(&group)
            || self.built_in_kinds().any(|known| group_of(known.api_version) == group)
    }

    /// Whether the table, a CRD or an OpenAPI document has it, with a schema or without.
    pub fn serves(&self, name: KindName) -> bool {
        self.catalogues().any(|catalogue| catalogue.kind(name.api_version, name.kind).is_some())
    }

    /// Those of the CRD that has the last word on this kind. None if it has no CRD.
    pub fn crd_versions(&self, resource: &Resource) -> Option<&[String]> {
        let definitions = self.entries_of(resource).filter_map(|entry| entry.definition.as_ref());
        definitions.filter_map(|definition| definition.crd.as_ref()).map(|crd| &*crd.served).next()
    }

    /// The API versions of its group in which the cluster serves this kind.
    pub fn served_versions(&self, resource: &Resource) -> Vec<&str> {
        match self.crd_versions(resource) {
            Some(versions) => versions.iter().map(String::as_str).collect(),
            None => self.entries_of(resource).map(|entry| entry.api_version.as_str()).collect(),
        }
    }

    /// Of every version of the kind, the strongest first.
    fn entries_of(&self, resource: &Resource) -> impl Iterator<Item = &KindEntry> {
        let entries = self.catalogues().flat_map(|it| it.versions(&resource.kind).iter().rev());
        entries.filter(|entry| group_of(&entry.api_version) == group_of(&resource.api_version))
    }

    /// For a kind that is not served, the versions of Kubernetes that do serve it.
    pub fn kind_elsewhere(&self, name: KindName) -> Option<Elsewhere> {
        self.built_in.0.other_versions.find(name.api_version, name.kind)
    }

    pub fn deprecation(&self, name: KindName) -> Option<Deprecation> {
        self.built_in.0.deprecations.iter().find(|deprecation| deprecation.of == name).copied()
    }
}
