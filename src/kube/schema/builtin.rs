//! Reads a table of built-in kinds. `docs/kubernetes-versions.md` has the format.

use super::catalogue::{Catalogue, KindEntry, UNKNOWN};
use super::node::{Decoding, Form, Gate, List, Node};
use super::{ClusterVersion, Deprecation, Elsewhere, KindName, KubernetesVersion, Origin};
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
    /// Takes from the table the lines that hold in this version.
    pub fn read(table: &'static str, version: KubernetesVersion) -> Self {
        let mut catalogue = Catalogue::new(version);
        let mut current_type = "";
        let mut words = Vec::new();
        for line in table.lines() {
            // A default is JSON, which may hold spaces.
            let (line, default) = line.split_once(" absent=").unwrap_or((line, ""));
            words.clear();
            words.extend(line.split(' '));
            match (&words[..], elsewhere(&words, version)) {
                (&["kind", api_version, kind, ..], Some(elsewhere)) => {
                    catalogue.other_versions.add(api_version, kind, elsewhere);
                }
                (&["kind", api_version, kind, plural, scope, type_name, ref flags @ ..], None) => {
                    let root = node(&mut catalogue, type_name);
                    let entry = KindEntry {
                        api_version: api_version.into(),
                        node: catalogue.add(root),
                        origin: Origin::BuiltIn,
                        namespaced: Some(scope == "namespaced"),
                        has_status: flags.contains(&"status"),
                        has_equal_versions: false,
                        plural: plural.into(),
                        definition: None,
                    };
                    catalogue.add_kind(kind, entry);
                    catalogue
                        .deprecations
                        .extend(deprecation(KindName { api_version, kind }, flags));
                }
                (&["type", name, ..], Some(_)) => current_type = name,
                (&["type", name, ref flags @ ..], None) => {
                    current_type = name;
                    let id = type_id(&mut catalogue, name);
                    catalogue.types[id].atomic = flags.contains(&"atomic");
                }
                (&["", name, ..], Some(elsewhere)) => {
                    catalogue.other_versions.add(current_type, name, elsewhere);
                }
                (&["", name, type_name, ref flags @ ..], None) => {
                    let field = field(&mut catalogue, type_name, flags, default);
                    let id = type_id(&mut catalogue, current_type);
                    catalogue.add_field(id, name, field);
                }
                _ => {}
            }
        }
        catalogue.metadata = catalogue.field_id("core.v1.Pod", "metadata").unwrap_or(UNKNOWN);
        catalogue.pod_template =
            catalogue.field_id("core.v1.PodTemplate", "template").unwrap_or(UNKNOWN);
        catalogue.find_ways_to_gates();
        Self(catalogue)
    }
}

/// What follows a flag such as `since=`.
fn value_of(flags: &[&'static str], start: &str) -> Option<&'static str> {
    flags.iter().find_map(|flag| flag.strip_prefix(start))
}

/// None if the line holds in this version.
fn elsewhere(flags: &[&'static str], version: KubernetesVersion) -> Option<Elsewhere> {
    let bound = |flag| Some(value_of(flags, flag)?.parse::<ClusterVersion>().ok()?.nearest());
    match (bound("since="), bound("until=")) {
        (Some(first), _) if version < first => Some(Elsewhere::Since(first)),
        (_, Some(last)) if version > last => Some(Elsewhere::Until(last)),
        _ => None,
    }
}

fn deprecation(of: KindName<'static>, flags: &[&'static str]) -> Option<Deprecation> {
    let (api_version, kind) = value_of(flags, "successor=")?.split_once(',')?;
    let successor = KindName { api_version, kind };
    Some(Deprecation { of, successor, removed_in: value_of(flags, "removed=") })
}

fn field(
    catalogue: &mut Catalogue,
    type_name: &str,
    flags: &[&'static str],
    default: &str,
) -> Node {
    let mut field = node(catalogue, type_name);
    for flag in flags {
        set_flag(&mut field, flag);
    }
    field.storage.gate =
        value_of(flags, "gate=").map(|name| Gate { name, kinds: value_of(flags, "in=") });
    if !default.is_empty() {
        field.storage.default = serde_json::from_str(default).ok();
    }
    field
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
        name => Node { decoding: scalar(name), ..typed(Form::Scalar) },
    }
}

fn scalar(type_name: &str) -> Decoding {
    match type_name {
        "bool" => Decoding::Bool,
        "int32" => Decoding::Int32,
        "int64" => Decoding::Int64,
        "number" => Decoding::Number,
        "intorstring" => Decoding::IntOrString,
        "time" => Decoding::Time,
        "microtime" => Decoding::MicroTime,
        _ => Decoding::ByForm,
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
        "orList" => node.decoding = Decoding::SchemaOrList,
        "orBool" => node.decoding = Decoding::SchemaOrBool,
        "inline" => node.storage.is_inline = true,
        "milli" => node.storage.rounds_to_milli = true,
        "omit" => node.storage.omits_zero = true,
        _ => {}
    }
}
