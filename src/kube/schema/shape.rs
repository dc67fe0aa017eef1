//! A handle on one node of a schema, from which a walk reaches the nodes inside it.

use super::catalogue::{Catalogue, FREE, Fields, UNKNOWN};
use super::node::{Decoding, Form, Merging, Node, Storage};
use super::{Elsewhere, Keyer, KubernetesVersion};
use crate::data::path::Step;
use crate::data::value::{Text, Value};

#[derive(Clone, Copy)]
pub struct Shape<'s> {
    catalogue: &'s Catalogue,
    node: &'s Node,
}

impl<'s> Shape<'s> {
    pub(super) fn new(catalogue: &'s Catalogue, node: &'s Node) -> Self {
        Self { catalogue, node }
    }

    /// The shape of a pod template, in the Kubernetes version that this shape belongs to.
    pub fn pod_template(self) -> Self {
        let built_in = self.catalogue.built_in();
        built_in.shape(built_in.pod_template)
    }

    pub fn version(self) -> KubernetesVersion {
        self.catalogue.version
    }

    fn fields(self) -> Option<&'s Fields> {
        self.node.fields.map(|id| &self.catalogue.types[id])
    }

    pub fn decoding(self) -> Decoding {
        self.node.decoding
    }

    pub fn merging(self) -> &'s Merging {
        &self.node.merging
    }

    pub fn storage(self) -> &'s Storage {
        &self.node.storage
    }

    pub fn form(self) -> Form {
        self.node.form
    }

    /// Such as `core.v1.Container`; empty unless built in.
    pub fn type_name(self) -> &'s str {
        self.fields().map_or("", |fields| &fields.name)
    }

    pub fn named_field(self, name: &str) -> Option<Self> {
        self.fields()?.by_name.get(name).map(|&id| self.catalogue.shape(id))
    }

    /// In no order. Empty for a type that does not name its fields.
    pub fn field_names(self) -> impl Iterator<Item = &'s str> {
        self.fields().into_iter().flat_map(|fields| fields.by_name.keys()).map(|name| name.as_str())
    }

    /// For a field that this type lacks, the versions of Kubernetes in which it has it.
    pub fn field_elsewhere(self, name: &str) -> Option<Elsewhere> {
        self.catalogue.built_in().other_versions.find(self.type_name(), name)
    }

    pub fn field(self, name: &str) -> Self {
        self.named_field(name).unwrap_or_else(|| self.item())
    }

    /// The shape of a list's items, or of a map's entries that are not named fields.
    pub fn item(self) -> Self {
        match self.node.inner {
            Some(id) => self.catalogue.shape(id),
            None if self.form() == Form::Unknown => self.catalogue.built_in().shape(UNKNOWN),
            None => self.catalogue.built_in().shape(FREE),
        }
    }

    /// The shape that one step of a path leads to.
    pub fn after(self, step: &Step) -> Self {
        if let Step::Field(name) = step { self.field(name) } else { self.item() }
    }

    /// Whether a key is a field of a type, not an entry of a map. Without a schema, most are.
    pub fn names(self, key: &str) -> bool {
        self.form() == Form::Unknown || self.named_field(key).is_some()
    }

    /// A list, or a map without named fields.
    pub fn is_collection(self) -> bool {
        self.node.inner.is_some() && self.node.fields.is_none()
    }

    pub fn defaulted_fields(self) -> impl ExactSizeIterator<Item = (&'s str, Self)> {
        self.listed(|fields| &fields.defaulted)
    }

    /// The fields that need a feature gate, or that have such a field inside.
    pub fn fields_towards_gates(self) -> impl Iterator<Item = (&'s str, Self)> {
        self.listed(|fields| &fields.towards_gates)
    }

    fn listed(
        self,
        list: fn(&Fields) -> &[(Text, usize)],
    ) -> impl ExactSizeIterator<Item = (&'s str, Self)> {
        let listed = self.fields().map_or(&[][..], list).iter();
        listed.map(move |(name, id)| (name.as_str(), self.catalogue.shape(*id)))
    }

    pub fn default_value(self) -> Option<&'s Value> {
        self.node.storage.default.as_ref()
    }

    /// Whether server-side apply owns and replaces this map as a whole.
    pub fn is_atomic(self) -> bool {
        self.node
            .merging
            .atomic
            .unwrap_or_else(|| self.fields().is_some_and(|fields| fields.atomic))
    }

    /// Raw JSON inside a built-in kind, which the server keeps exactly, nulls and all.
    pub fn is_opaque(self) -> bool {
        self.form() == Form::Free && self.node.merging.atomic == Some(true)
    }

    /// What tells this list's items apart, by all that is known of it.
    pub fn keyer(self) -> Option<Keyer<'s>> {
        self.apply_keyer().or_else(|| self.patch_keyer())
    }

    pub fn apply_keyer(self) -> Option<Keyer<'s>> {
        Keyer::new(&self.node.merging.apply_list, self)
    }

    pub fn patch_keyer(self) -> Option<Keyer<'s>> {
        Keyer::new(&self.node.merging.patch_list, self)
    }
}
