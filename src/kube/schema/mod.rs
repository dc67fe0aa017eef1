//! What Kubernetes knows about each kind, as shapes that every walk shares.

mod builtin;
mod items;
mod openapi;
mod shape;

use foldhash::HashMap;

pub use items::{Keyer, ListNames};
pub use shape::{Form, List, Shape};

use crate::data::value::Value;
use crate::diagnostic::Result;
use crate::kube::group_of;
use shape::Table;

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
}

struct KindEntry {
    api_version: String,
    node: usize,
    origin: Origin,
    namespaced: Option<bool>,
    has_status: bool,
}

/// Kinds by name, with their shapes.
#[derive(Default)]
struct Catalogue {
    table: Table,
    kinds: HashMap<String, Vec<KindEntry>>,
}

impl Catalogue {
    fn versions(&self, kind: &str) -> impl DoubleEndedIterator<Item = &KindEntry> {
        self.kinds.get(kind).into_iter().flatten()
    }

    fn kind(&self, api_version: &str, kind: &str) -> Option<Kind<'_>> {
        let entry = self.versions(kind).rfind(|entry| entry.api_version == api_version)?;
        let shape = self.table.shape(entry.node);
        Some(Kind { shape, origin: entry.origin, has_status: entry.has_status })
    }
}

/// The built-in kinds, under those that a request or a target brings.
#[derive(Default)]
pub struct Schemas<'p> {
    own: Catalogue,
    parent: Option<&'p Schemas<'p>>,
}

impl Schemas<'_> {
    pub fn layer(&self) -> Schemas<'_> {
        Schemas { own: Catalogue::default(), parent: Some(self) }
    }

    pub fn add_openapi(&mut self, document: &Value) -> Result<()> {
        openapi::read_document(&mut self.own, document)
    }

    pub fn add_crd(&mut self, crd: &Value) -> Result<()> {
        openapi::read_crd(&mut self.own, crd)
    }

    fn catalogues(&self) -> impl Iterator<Item = &Catalogue> {
        let layers = std::iter::successors(Some(self), |schemas| schemas.parent);
        layers.map(|schemas| &schemas.own).chain([builtin::catalogue()])
    }

    pub fn kind(&self, api_version: &str, kind: &str) -> Kind<'_> {
        let known = self.catalogues().find_map(|catalogue| catalogue.kind(api_version, kind));
        known.unwrap_or(Kind {
            shape: Shape::unknown_kind(),
            origin: Origin::Unknown,
            has_status: true,
        })
    }

    /// Scope is the same in every version. A kind of unknown scope counts as namespaced.
    pub fn is_namespaced(&self, api_version: &str, kind: &str) -> bool {
        (self.catalogues().flat_map(|catalogue| catalogue.versions(kind)))
            .filter(|entry| group_of(&entry.api_version) == group_of(api_version))
            .find_map(|entry| entry.namespaced)
            .unwrap_or(true)
    }
}
