//! Reads a table of built-in kinds. `docs/accuracy.md` has the format.

use super::catalogue::{Catalogue, KindEntry, UNKNOWN};
use super::node::{Form, List, Node};
use super::{KubernetesVersion, Origin};
use crate::budget::Table;

impl KubernetesVersion {
    /// Its table, which is read when it is first used.
    pub fn built_in(self) -> &'static BuiltIn {
        use KubernetesVersion::{V1_29, V1_30, V1_31, V1_32, V1_33, V1_34};
        const TABLE: &str = include_str!("builtin.txt");
        static TABLES: [Table<BuiltIn>; KubernetesVersion::ALL.len()] = [
            Table::new(|| BuiltIn::read(TABLE, V1_29)),
            Table::new(|| BuiltIn::read(TABLE, V1_30)),
            Table::new(|| BuiltIn::read(TABLE, V1_31)),
            Table::new(|| BuiltIn::read(TABLE, V1_32)),
            Table::new(|| BuiltIn::read(TABLE, V1_33)),
            Table::new(|| BuiltIn::read(TABLE, V1_34)),
        ];
        &TABLES[usize::from(self.minor() - Self::OLDEST.minor())]
    }
}

/// The kinds that a cluster has before any is added.
pub struct BuiltIn(pub(super) Catalogue);

impl BuiltIn {
    pub fn read(table: &str, version: KubernetesVersion) -> Self {
        let mut catalogue = Catalogue::new(version);
        let mut current_type = 0;
        let mut words = Vec::new();
        for line in table.lines() {
            // A default is JSON, which may hold spaces.
            let (line, default) = line.split_once(" absent=").unwrap_or((line, ""));
            words.clear();
            words.extend(line.split(' '));
            match words[..] {
                ["kind", api_version, kind, _plural, scope, type_name, ref flags @ ..] => {
                    let root = node(&mut catalogue, type_name);
                    let entry = KindEntry {
                        api_version: api_version.into(),
                        node: catalogue.add(root),
                        origin: Origin::BuiltIn,
                        namespaced: Some(scope == "namespaced"),
                        has_status: flags.contains(&"status"),
                        has_equal_versions: false,
                    };
                    catalogue.add_kind(kind, entry);
                }
                ["type", name, ref flags @ ..] => {
                    current_type = type_id(&mut catalogue, name);
                    catalogue.types[current_type].atomic = flags.contains(&"atomic");
                }
                ["", name, type_name, ref flags @ ..] => {
                    let mut field = node(&mut catalogue, type_name);
                    for flag in flags {
                        set_flag(&mut field, flag);
                    }
                    if !default.is_empty() {
                        field.storage.default = serde_json::from_str(default).ok();
                    }
                    catalogue.add_field(current_type, name, field);
                }
                _ => {}
            }
        }
        catalogue.metadata = catalogue.field_id("core.v1.Pod", "metadata").unwrap_or(UNKNOWN);
        catalogue.pod_template =
            catalogue.field_id("core.v1.PodTemplate", "template").unwrap_or(UNKNOWN);
        Self(catalogue)
    }
}

/// A type may be named before its fields are listed.
fn type_id(catalogue: &mut Catalogue, name: &str) -> usize {
    if let Some(&known) = catalogue.type_ids.get(name) {
        return known;
    }
    let id = catalogue.add_type(name);
    catalogue.type_ids.insert(name.into(), id);
    id
}

fn node(catalogue: &mut Catalogue, type_name: &str) -> Node {
    if let Some(item) = type_name.strip_prefix("[]") {
        return collection(catalogue, Form::List, item);
    }
    if let Some(entry) = type_name.strip_prefix("{}") {
        return collection(catalogue, Form::Map, entry);
    }
    match type_name {
        "any" => {
            let mut raw_json = typed(Form::Free);
            raw_json.merging.atomic = Some(true);
            raw_json.storage.is_typed = false;
            raw_json
        }
        "string" => typed(Form::String),
        "bytes" => typed(Form::Bytes),
        "quantity" => typed(Form::Quantity),
        name if name.contains('.') => {
            Node { fields: Some(type_id(catalogue, name)), ..typed(Form::Map) }
        }
        _ => typed(Form::Scalar),
    }
}

fn collection(catalogue: &mut Catalogue, form: Form, inner_type: &str) -> Node {
    let inner = node(catalogue, inner_type);
    Node { inner: Some(catalogue.add(inner)), ..typed(form) }
}

fn typed(form: Form) -> Node {
    let mut node = Node::of_form(form);
    node.storage.is_typed = true;
    node.storage.drops_null = true;
    node
}

fn set_flag(node: &mut Node, flag: &str) {
    let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
    match name {
        "atomic" => node.merging.atomic = Some(true),
        "granular" => node.merging.atomic = Some(false),
        "set" => node.merging.apply_list = List::Set,
        "keys" => node.merging.apply_list = List::by(value.split(',')),
        "patch" => node.merging.patch_list = List::by(value.split(',')),
        "retainKeys" => node.merging.retains_keys = true,
        "replace" => node.merging.patch_replaces = true,
        "inline" => node.storage.is_inline = true,
        "milli" => node.storage.rounds_to_milli = true,
        "omit" => node.storage.omits_zero = true,
        _ => {}
    }
}
