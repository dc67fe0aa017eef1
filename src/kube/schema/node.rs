//! What a schema says about one value: its form, how it merges and how it is stored.

use std::collections::BTreeSet;

use crate::data::value::Value;
use crate::diagnostic::limits::MAX_LIST_KEYS;

#[derive(Clone, Debug, Default)]
pub(super) struct Node {
    pub form: Form,
    /// Its named fields, by their position among the table's types.
    pub fields: Option<usize>,
    /// The node of a list's items or a map's entries.
    pub inner: Option<usize>,
    pub decoding: Decoding,
    pub merging: Merging,
    pub storage: Storage,
}

impl Node {
    pub fn of_form(form: Form) -> Self {
        Self { form, ..Self::default() }
    }
}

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

/// What the server can read as this value, beyond what its form says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Decoding {
    #[default]
    ByForm,
    Bool,
    Int32,
    Int64,
    Number,
    IntOrString,
    Time,
    MicroTime,
    /// A CRD's `items`.
    SchemaOrList,
    /// A CRD's `additionalProperties` or `additionalItems`.
    SchemaOrBool,
}

/// How an applied value combines with the live one.
#[derive(Clone, Debug, Default)]
pub struct Merging {
    /// Whether server-side apply takes a map as a whole. It overrides what the map's type says.
    pub(super) atomic: Option<bool>,
    /// How server-side apply merges a list.
    pub(super) apply_list: List,
    /// How a strategic merge patch merges a list.
    pub(super) patch_list: List,
    /// A patch replaces it whole.
    pub patch_replaces: bool,
    /// A patch clears the fields that it does not name.
    pub retains_keys: bool,
}

/// What the server does to a value before it stores it.
#[derive(Clone, Debug, Default)]
pub struct Storage {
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
    /// Fields that the schema does not name are dropped.
    pub prunes_unknown: bool,
    /// The feature gate, off by default, without which it is dropped.
    pub gate: Option<Gate>,
}

#[derive(Clone, Copy, Debug)]
pub struct Gate {
    pub name: &'static str,
    /// The only kinds in which it drops the field, with commas between them.
    pub(super) kinds: Option<&'static str>,
}

impl Gate {
    pub fn acts_in(self, kind: &str) -> bool {
        self.kinds.is_none_or(|kinds| kinds.split(',').any(|listed| listed == kind))
    }
}

/// How a list merges.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) enum List {
    #[default]
    Atomic,
    Set,
    /// By these fields, in alphabetical order.
    Keyed(Vec<String>),
}

impl List {
    /// A list that merges by these fields, or as a set if there are none.
    pub fn by<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let names = names.map(str::trim).filter(|name| !name.is_empty());
        let mut distinct = BTreeSet::new();
        // One name over the limit is enough for its reader to refuse the list.
        for name in names {
            if distinct.len() <= MAX_LIST_KEYS {
                distinct.insert(name);
            }
        }
        if distinct.is_empty() {
            return Self::Set;
        }
        Self::Keyed(distinct.into_iter().map(String::from).collect())
    }
}
