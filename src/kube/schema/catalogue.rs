//! Kinds by name, and the table of nodes that describes them.

use foldhash::HashMap;

use super::node::{Form, Node};
use super::other_versions::OtherVersions;
use super::{Definition, Deprecation, Kind, KubernetesVersion, Origin, Shape};
use crate::budget;
use crate::data::value::Text;

/// Nodes that every built-in catalogue begins with, for values that no schema describes.
pub(super) const UNKNOWN: usize = 0;
pub(super) const FREE: usize = 1;
pub(super) const UNKNOWN_KIND: usize = 2;

#[derive(Default)]
pub(super) struct Catalogue {
    pub version: KubernetesVersion,
    pub nodes: Vec<Node>,
    pub types: Vec<Fields>,
    pub type_ids: HashMap<String, usize>,
    kinds: HashMap<String, Vec<KindEntry>>,
    /// The built-in catalogue that this one adds to. None if this is one.
    base: Option<&'static Catalogue>,
    /// The nodes of an object's metadata and of a pod template. Only a built-in catalogue has them.
    pub metadata: usize,
    pub pod_template: usize,
    /// Only a built-in catalogue has these too.
    pub other_versions: OtherVersions,
    pub deprecations: Vec<Deprecation>,
}

/// The named fields of one type.
#[derive(Default)]
pub(super) struct Fields {
    pub name: Text,
    pub atomic: bool,
    pub by_name: HashMap<Text, usize>,
    pub defaulted: Vec<(Text, usize)>,
    /// Those that need a feature gate, or that have such a field inside.
    pub towards_gates: Vec<(Text, usize)>,
}

/// One version of a kind.
pub(super) struct KindEntry {
    pub api_version: String,
    pub node: usize,
    pub origin: Origin,
    /// None if its source does not say.
    pub namespaced: Option<bool>,
    pub has_status: bool,
    pub has_equal_versions: bool,
    pub plural: Text,
    pub definition: Option<Box<Definition>>,
}

impl Catalogue {
    /// An empty catalogue for built-in kinds.
    pub fn new(version: KubernetesVersion) -> Self {
        let mut catalogue = Self { version, ..Self::default() };
        let only_metadata = catalogue.add_type("");
        catalogue.add(Node::of_form(Form::Unknown));
        catalogue.add(Node::of_form(Form::Free));
        catalogue.add(Node { fields: Some(only_metadata), ..Node::default() });
        catalogue.add_field(only_metadata, "metadata", Node::of_form(Form::Metadata));
        catalogue
    }

    /// An empty catalogue for kinds beside the built-in ones.
    pub fn over(base: &'static Self) -> Self {
        Self { version: base.version, base: Some(base), ..Self::default() }
    }

    pub fn built_in(&self) -> &Self {
        self.base.unwrap_or(self)
    }

    pub fn add(&mut self, node: Node) -> usize {
        budget::make_room_in(&self.nodes, 1);
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    pub fn add_type(&mut self, name: &str) -> usize {
        self.types.push(Fields { name: name.into(), ..Fields::default() });
        self.types.len() - 1
    }

    pub fn add_field(&mut self, type_id: usize, name: &str, node: Node) {
        let has_default = node.storage.default.is_some();
        let id = self.add(node);
        self.types[type_id].by_name.insert(name.into(), id);
        if has_default {
            self.types[type_id].defaulted.push((name.into(), id));
        }
    }

    /// Call it once every type has its fields.
    pub fn find_ways_to_gates(&mut self) {
        // Types can hold themselves, so this goes on until no more are found.
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for type_id in 0..self.types.len() {
                let fields = self.types[type_id].by_name.iter();
                let ways = fields.filter(|(_, node)| self.leads_to_gate(**node));
                let ways: Vec<_> = ways.map(|(name, node)| (name.clone(), *node)).collect();
                has_grown |= ways.len() > self.types[type_id].towards_gates.len();
                self.types[type_id].towards_gates = ways;
            }
        }
    }

    fn leads_to_gate(&self, id: usize) -> bool {
        let node = &self.nodes[id];
        node.storage.gate.is_some()
            || node.fields.is_some_and(|type_id| !self.types[type_id].towards_gates.is_empty())
            || node.inner.is_some_and(|inner| self.leads_to_gate(inner))
    }

    pub fn add_kind(&mut self, kind: &str, entry: KindEntry) {
        budget::make_room(0);
        self.kinds.entry(kind.into()).or_default().push(entry);
    }

    pub fn shape(&self, id: usize) -> Shape<'_> {
        let node = &self.nodes[id];
        if node.form == Form::Metadata {
            let built_in = self.built_in();
            return Shape::new(built_in, &built_in.nodes[built_in.metadata]);
        }
        Shape::new(self, node)
    }

    /// The node of a named type's field.
    pub fn field_id(&self, type_name: &str, field: &str) -> Option<usize> {
        let type_id = *self.type_ids.get(type_name)?;
        self.types[type_id].by_name.get(field).copied()
    }

    /// Every group's and version's entry for this kind, in the order they were added.
    pub fn versions(&self, kind: &str) -> &[KindEntry] {
        self.kinds.get(kind).map_or(&[], Vec::as_slice)
    }

    /// Each kind's name with each of its entries, in no order.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &KindEntry)> {
        let kinds = self.kinds.iter();
        kinds.flat_map(|(kind, entries)| entries.iter().map(move |entry| (kind.as_str(), entry)))
    }

    /// Of several entries for one version, the last wins.
    pub fn kind(&self, api_version: &str, kind: &str) -> Option<Kind<'_>> {
        let entry = self.versions(kind).iter().rfind(|entry| entry.api_version == api_version)?;
        let shape = self.shape(entry.node);
        let KindEntry { origin, has_status, has_equal_versions, .. } = *entry;
        let (plural, definition) = (entry.plural.as_str(), entry.definition.as_deref());
        Some(Kind { shape, origin, has_status, has_equal_versions, plural, definition })
    }
}
