//! What Kubernetes knows about each kind, as shapes that every walk shares.

mod builtin;
mod catalogue;
mod definition;
mod items;
mod node;
mod openapi;
mod other_versions;
mod served;
mod shape;

use std::sync::Arc;

pub use super::version::{ClusterVersion, KubernetesVersion};
pub use builtin::BuiltIn;
pub use definition::{CrdVersion, Definition};
pub use items::{Keyer, Repeats};
pub use node::{Decoding, Form, Gate};
pub use other_versions::Elsewhere;
pub use served::{Deprecation, KindName};
pub use shape::Shape;

use crate::data::value::Value;
use crate::data::yaml;
use crate::diagnostic::Result;
use crate::kube::{Manifests, Object, Resource, group_of};
use catalogue::{Catalogue, UNKNOWN_KIND};

/// Where a kind's schema came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    BuiltIn,
    Custom,
    /// Only its `metadata` is known.
    Unknown,
}

#[derive(Clone, Copy)]
pub struct Kind<'s> {
    pub shape: Shape<'s>,
    pub origin: Origin,
    /// Whether `status` is a subresource, which applying cannot change.
    pub has_status: bool,
    /// Its CRD has no conversion, so its versions differ in nothing but `apiVersion`.
    pub has_equal_versions: bool,
    /// Its name in a URL, such as `deployments`. Empty if no schema says.
    pub plural: &'s str,
    /// Only a custom kind has one.
    pub definition: Option<&'s Definition>,
}

/// The schemas that a request brings, not yet read.
pub struct Definitions<'a> {
    pub crds: Option<Manifests>,
    pub openapi: Option<Value>,
    /// Other objects in the cluster, among which there may be more CRDs.
    pub context: &'a [Object],
}

/// The kinds that one cluster knows: built-in ones, under those that a request or a target brings.
pub struct Schemas {
    version: ClusterVersion,
    built_in: &'static BuiltIn,
    own: Catalogue,
    /// The layer that this one overrides.
    under: Option<Arc<Schemas>>,
}

impl Schemas {
    pub fn new(built_in: &'static BuiltIn) -> Self {
        let version = built_in.0.version.into();
        Self { version, built_in, own: Catalogue::over(&built_in.0), under: None }
    }

    /// The built-in kinds of the latest version.
    pub fn latest() -> Self {
        Self::of(ClusterVersion::default())
    }

    fn of(version: ClusterVersion) -> Self {
        Self { version, ..Self::new(version.nearest().built_in()) }
    }

    /// The kinds of a Kubernetes version, with those that a request brings.
    pub fn read(version: impl Into<ClusterVersion>, definitions: Definitions) -> Result<Self> {
        let mut schemas = Self::of(version.into());
        if let Some(document) = definitions.openapi {
            schemas.add_openapi(document).map_err(|error| error.at_pointer("/openapi"))?;
        }
        for crd in definitions.context.iter().filter(|object| object.is_crd()) {
            schemas.add_crd(&crd.value).map_err(|error| error.at(crd.place.clone()))?;
        }
        if let Some(crds) = definitions.crds {
            for crd in crds.into_objects("/crds")? {
                schemas.add_crd(&crd.value).map_err(|error| error.at(crd.place))?;
            }
        }
        Ok(schemas)
    }

    /// The kinds that were added to these, over the built-in kinds of a version. More can be added
    /// without touching these.
    pub fn on_version(self: &Arc<Self>, version: ClusterVersion) -> Self {
        Self { under: Some(self.clone()), ..Self::of(version) }
    }

    /// The version whose table and rules apply.
    pub fn version(&self) -> KubernetesVersion {
        self.version.nearest()
    }

    /// The version that the caller named.
    pub fn cluster_version(&self) -> ClusterVersion {
        self.version
    }

    fn add_openapi(&mut self, mut document: Value) -> Result<()> {
        // Swagger UI and generated clients send `{}` for an object that nobody filled in.
        if document.as_object().is_some_and(|map| map.is_empty()) {
            return Ok(());
        }
        yaml::json::settle(&mut document)?;
        openapi::read_document(&mut self.own, &document)
    }

    pub fn add_crd(&mut self, crd: &Value) -> Result<()> {
        openapi::read_crd(&mut self.own, crd)
    }

    /// The strongest first.
    fn catalogues(&self) -> impl Iterator<Item = &Catalogue> {
        let layers = std::iter::successors(Some(self), |schemas| schemas.under.as_deref());
        layers.map(|schemas| &schemas.own).chain([&self.built_in.0])
    }

    pub fn kind(&self, api_version: &str, kind: &str) -> Kind<'_> {
        let known = self.catalogues().find_map(|catalogue| catalogue.kind(api_version, kind));
        known.unwrap_or_else(|| Kind {
            shape: self.built_in.0.shape(UNKNOWN_KIND),
            origin: Origin::Unknown,
            has_status: true,
            has_equal_versions: false,
            plural: "",
            definition: None,
        })
    }

    /// A kind of unknown scope counts as namespaced.
    pub fn is_namespaced(&self, resource: &Resource) -> bool {
        self.scope_is_namespace(resource).unwrap_or(true)
    }

    /// None if no schema says. Scope is the same in every version.
    pub fn scope_is_namespace(&self, resource: &Resource) -> Option<bool> {
        let group = group_of(&resource.api_version);
        let entries = self.catalogues().flat_map(|catalogue| catalogue.versions(&resource.kind));
        let mut in_group = entries.filter(|entry| group_of(&entry.api_version) == group);
        in_group.find_map(|entry| entry.namespaced)
    }
}
