//! The rules as a request writes them, and the objects that each selects.

use serde::Deserialize;
use utoipa::ToSchema;

use super::pointer::RulePath;
use crate::apiserver::kinds::is_config;
use crate::data::path::FieldPath;
use crate::diagnostic::{Error, ErrorCode, Result};
use crate::kube::{Resource, without_hash};

/// In the objects it selects, these fields keep their remote or running value and are never
/// reported. With neither `paths` nor `managers`, that is the whole object.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct IgnoreRule {
    /// Only objects of this API group; `""` is the core group.
    group: Option<String>,
    /// Only objects of this kind.
    kind: Option<String>,
    /// Only objects in this namespace.
    namespace: Option<String>,
    /// Only objects of this name.
    name: Option<String>,
    /// Only in these targets.
    targets: Option<Vec<String>>,
    /// The fields to ignore, as field paths or JSON Pointers.
    #[schema(value_type = Option<Vec<FieldPath>>)]
    pub(super) paths: Option<Vec<RulePath>>,
    /// The fields that these field managers own in the live object.
    pub(super) managers: Option<Vec<String>>,
}

/// In the objects it selects, the values at these paths read `(redacted)`, as a Secret's do.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RedactRule {
    /// Only objects of this API group; `""` is the core group.
    group: Option<String>,
    /// Only objects of this kind.
    pub(super) kind: Option<String>,
    /// Only objects in this namespace.
    namespace: Option<String>,
    /// Only objects of this name.
    name: Option<String>,
    /// The values to hide, as field paths or JSON Pointers.
    #[schema(value_type = Vec<FieldPath>)]
    pub(super) paths: Vec<RulePath>,
}

/// What a rule asks of an object's identity. A part that it leaves out may be anything.
struct WantedIdentity<'a> {
    group: &'a Option<String>,
    kind: &'a Option<String>,
    namespace: &'a Option<String>,
    name: &'a Option<String>,
}

impl WantedIdentity<'_> {
    fn selects(&self, resource: &Resource) -> bool {
        let fits = |wanted: &Option<String>, actual| {
            wanted.as_deref().is_none_or(|wanted| wanted == actual)
        };
        let identity = resource.identity();
        fits(self.group, identity.group)
            && fits(self.kind, identity.kind)
            && fits(self.namespace, identity.namespace)
            && fits(self.name, identity.name)
    }
}

impl IgnoreRule {
    /// `target` is None outside a fleet, where a rule that names targets selects nothing.
    pub(super) fn selects(&self, resource: &Resource, target: Option<&str>) -> bool {
        let Self { group, kind, namespace, name, targets, .. } = self;
        let is_in_target = targets.is_none() || target.is_some_and(|it| self.names_target(it));
        is_in_target && WantedIdentity { group, kind, namespace, name }.selects(resource)
    }

    pub(super) fn names_target(&self, target: &str) -> bool {
        self.targets.iter().flatten().any(|name| name == target)
    }

    pub(super) fn paths(&self) -> &[RulePath] {
        self.paths.as_deref().unwrap_or_default()
    }

    /// The length of each list that it has, by the list's name.
    fn lists(&self) -> [(&'static str, Option<usize>); 3] {
        [
            ("targets", self.targets.as_ref().map(Vec::len)),
            ("paths", self.paths.as_ref().map(Vec::len)),
            ("managers", self.managers.as_ref().map(Vec::len)),
        ]
    }

    /// What it counts as, against the limit on rules.
    pub(super) fn entries(&self) -> usize {
        1 + self.lists().into_iter().filter_map(|(_, length)| length).sum::<usize>()
    }

    pub(super) fn check(&self, index: usize) -> Result<()> {
        if *self == Self::default() {
            return Err(invalid(
                "an empty rule would ignore everything",
                format!("/ignore/{index}"),
            ));
        }
        for (field, length) in self.lists() {
            if length == Some(0) {
                return Err(invalid(
                    "the list is empty; fill it or leave it out",
                    format!("/ignore/{index}/{field}"),
                ));
            }
        }
        Ok(())
    }
}

impl RedactRule {
    /// A generated ConfigMap gets a new hash in its name with every change, and its values stay secret.
    pub(super) fn selects(&self, resource: &Resource) -> bool {
        let Self { group, kind, namespace, name, .. } = self;
        if let Some(wanted) = name
            && is_config(resource)
            && let Some(stem) = without_hash(&resource.name)
            && (wanted == stem || without_hash(wanted) == Some(stem))
        {
            return WantedIdentity { group, kind, namespace, name: &None }.selects(resource);
        }
        self.selects_exactly(resource)
    }

    pub(super) fn selects_exactly(&self, resource: &Resource) -> bool {
        let Self { group, kind, namespace, name, .. } = self;
        WantedIdentity { group, kind, namespace, name }.selects(resource)
    }

    pub(super) fn entries(&self) -> usize {
        1 + self.paths.len()
    }

    pub(super) fn check(&self, index: usize) -> Result<()> {
        if self.paths.is_empty() {
            return Err(invalid("the list is empty", format!("/redact/{index}/paths")));
        }
        Ok(())
    }
}

fn invalid(message: &str, pointer: String) -> Error {
    Error::new(ErrorCode::InvalidRule, message).at_pointer(pointer)
}
