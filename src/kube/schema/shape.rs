//! The shape of a value: what it holds, how it merges and what the server does to it.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::{Keyer, builtin};
use crate::data::value::{Text, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    /// No schema describes it.
    #[default]
    Unknown,
    /// Its schema lets it be anything.
    Free,
    Scalar,
    String,
    Bytes,
    Quantity,
    /// Named fields, entries of one shape, or both.
    Map,
    List,
    /// A custom kind's `metadata`, which stands for the built-in shape.
    Metadata,
}

/// How a list merges.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum List {
    #[default]
    Atomic,
    Set,
    /// By these fields, in alphabetical order.
    Keyed(Vec<String>),
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub(super) form: Form,
    pub(super) fields: Option<usize>,
    /// The shape of a list's items or a map's entries.
    pub(super) inner: Option<usize>,
    /// Overrides what the type of its fields says.
    pub(super) atomic: Option<bool>,
    /// How server-side apply merges it.
    pub apply_list: List,
    /// How a strategic merge patch does.
    pub patch_list: List,
    pub patch_replaces: bool,
    pub retains_keys: bool,
    /// It is decoded into a Go type, to which null and empty collections are absent.
    pub is_typed: bool,
    /// Its zero is the same as its absence.
    pub omits_zero: bool,
    /// A Go struct that is not behind a pointer, and so is there before any default.
    pub is_inline: bool,
    /// A resource list, whose quantities are rounded up to thousandths.
    pub rounds_to_milli: bool,
    /// What stands in when it is absent.
    pub default: Option<Value>,
    pub drops_null: bool,
    pub prunes_unknown: bool,
    /// A CRD rule says `self == oldSelf`.
    pub is_immutable: bool,
}

/// The named fields of one type.
#[derive(Default)]
pub(super) struct Fields {
    pub name: Text,
    pub atomic: bool,
    pub by_name: HashMap<Text, usize>,
    pub defaulted: Vec<(Text, usize)>,
}

#[derive(Default)]
pub(super) struct Table {
    pub nodes: Vec<Node>,
    pub types: Vec<Fields>,
    pub type_ids: HashMap<String, usize>,
}

impl Table {
    pub fn add(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    pub fn add_type(&mut self, name: &str) -> usize {
        self.types.push(Fields { name: name.into(), ..Fields::default() });
        self.types.len() - 1
    }

    pub fn add_field(&mut self, type_id: usize, name: &str, node: Node) {
        let has_default = node.default.is_some();
        let id = self.add(node);
        self.types[type_id].by_name.insert(name.into(), id);
        if has_default {
            self.types[type_id].defaulted.push((name.into(), id));
        }
    }

    pub fn shape(&self, id: usize) -> Shape<'_> {
        match &self.nodes[id] {
            node if node.form == Form::Metadata => builtin::metadata(),
            node => Shape { table: self, node },
        }
    }
}

const UNKNOWN: usize = 0;
const FREE: usize = 1;
const UNKNOWN_KIND: usize = 2;

static FALLBACKS: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    let fields = Some(table.add_type(""));
    table.add(Node::default());
    table.add(Node { form: Form::Free, ..Node::default() });
    table.add(Node { fields, ..Node::default() });
    table.add_field(0, "metadata", Node { form: Form::Metadata, ..Node::default() });
    table
});

#[derive(Clone, Copy)]
pub struct Shape<'s> {
    table: &'s Table,
    node: &'s Node,
}

impl std::ops::Deref for Shape<'_> {
    type Target = Node;

    fn deref(&self) -> &Node {
        self.node
    }
}

impl<'s> Shape<'s> {
    pub fn unknown() -> Self {
        FALLBACKS.shape(UNKNOWN)
    }

    pub fn pod_template() -> Self {
        builtin::field("core.v1.PodTemplate", "template").unwrap_or_else(Shape::unknown)
    }

    pub(super) fn unknown_kind() -> Self {
        FALLBACKS.shape(UNKNOWN_KIND)
    }

    fn fields(self) -> Option<&'s Fields> {
        self.node.fields.map(|id| &self.table.types[id])
    }

    pub fn form(self) -> Form {
        self.node.form
    }

    /// Such as `core.v1.Container`; empty unless built in.
    pub fn type_name(self) -> &'s str {
        self.fields().map_or("", |fields| &fields.name)
    }

    pub fn named_field(self, name: &str) -> Option<Self> {
        self.fields()?.by_name.get(name).map(|&id| self.table.shape(id))
    }

    pub fn field(self, name: &str) -> Self {
        self.named_field(name).unwrap_or_else(|| self.item())
    }

    /// The shape of a list's items, or of a map's entries that are not named fields.
    pub fn item(self) -> Self {
        match self.node.inner {
            Some(id) => self.table.shape(id),
            None => FALLBACKS.shape(if self.form() == Form::Unknown { UNKNOWN } else { FREE }),
        }
    }

    /// Whether a key is a field of a type, not an entry of a map. Without a schema, most are.
    pub fn names(self, key: &str) -> bool {
        self.form() == Form::Unknown || self.named_field(key).is_some()
    }

    /// A list, or a map without named fields.
    pub fn is_collection(self) -> bool {
        self.node.inner.is_some() && self.node.fields.is_none()
    }

    pub fn defaulted_fields(self) -> impl Iterator<Item = (&'s str, Self)> {
        let defaulted = self.fields().into_iter().flat_map(|fields| &fields.defaulted);
        defaulted.map(move |(name, id)| (name.as_str(), self.table.shape(*id)))
    }

    pub fn default_value(self) -> Option<&'s Value> {
        self.node.default.as_ref()
    }

    /// Whether server-side apply owns and replaces this map as a whole.
    pub fn is_atomic(self) -> bool {
        self.node.atomic.unwrap_or_else(|| self.fields().is_some_and(|fields| fields.atomic))
    }

    /// Raw JSON inside a built-in kind, which the server keeps exactly, nulls and all.
    pub fn is_opaque(self) -> bool {
        self.form() == Form::Free && self.node.atomic == Some(true)
    }

    /// What tells this list's items apart, by all that is known of it.
    pub fn keyer(self) -> Option<Keyer<'s>> {
        self.apply_keyer().or_else(|| self.patch_keyer())
    }

    pub fn apply_keyer(self) -> Option<Keyer<'s>> {
        Keyer::new(&self.node.apply_list, self)
    }

    pub fn patch_keyer(self) -> Option<Keyer<'s>> {
        Keyer::new(&self.node.patch_list, self)
    }
}
