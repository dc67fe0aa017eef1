//! Reads the generated table of built-in kinds, once.

use std::sync::LazyLock;

use super::shape::{Form, List, Node, Shape, Table};
use super::{Catalogue, KindEntry, Origin};

static BUILT_IN: LazyLock<Catalogue> = LazyLock::new(|| read(include_str!("builtin.txt")));

pub(super) fn catalogue() -> &'static Catalogue {
    &BUILT_IN
}

pub(super) fn metadata() -> Shape<'static> {
    static METADATA: LazyLock<Shape> =
        LazyLock::new(|| field("core.v1.Pod", "metadata").unwrap_or_else(Shape::unknown));
    *METADATA
}

pub(super) fn field(type_name: &str, name: &str) -> Option<Shape<'static>> {
    let table = &BUILT_IN.table;
    Some(table.shape(*table.types[*table.type_ids.get(type_name)?].by_name.get(name)?))
}

fn read(text: &str) -> Catalogue {
    let mut catalogue = Catalogue::default();
    let table = &mut catalogue.table;
    let mut current_type = 0;
    let mut words = Vec::new();
    for line in text.lines() {
        let (line, default) = line.split_once(" absent=").unwrap_or((line, ""));
        words.clear();
        words.extend(line.split(' '));
        match words[..] {
            ["kind", api_version, kind, _plural, scope, type_name, ref flags @ ..] => {
                let root = node(table, type_name);
                catalogue.kinds.entry(kind.into()).or_default().push(KindEntry {
                    api_version: api_version.into(),
                    node: table.add(root),
                    origin: Origin::BuiltIn,
                    namespaced: Some(scope == "namespaced"),
                    has_status: flags.contains(&"status"),
                });
            }
            ["type", name, ref flags @ ..] => {
                current_type = type_id(table, name);
                table.types[current_type].atomic = flags.contains(&"atomic");
            }
            ["", name, type_name, ref flags @ ..] => {
                let mut field = node(table, type_name);
                flags.iter().for_each(|flag| set_flag(&mut field, flag));
                if !default.is_empty() {
                    field.default = serde_json::from_str(default).ok();
                }
                table.add_field(current_type, name, field);
            }
            _ => {}
        }
    }
    catalogue
}

fn type_id(table: &mut Table, name: &str) -> usize {
    table.type_ids.get(name).copied().unwrap_or_else(|| {
        let id = table.add_type(name);
        table.type_ids.insert(name.into(), id);
        id
    })
}

fn node(table: &mut Table, type_name: &str) -> Node {
    let typed = |form| Node { form, is_typed: true, drops_null: true, ..Node::default() };
    match (type_name, type_name.split_at(2)) {
        (_, (brackets @ ("[]" | "{}"), inner)) => {
            let inner = node(table, inner);
            let form = if brackets == "[]" { Form::List } else { Form::Map };
            Node { inner: Some(table.add(inner)), ..typed(form) }
        }
        ("any", _) => Node { atomic: Some(true), is_typed: false, ..typed(Form::Free) },
        ("string", _) => typed(Form::String),
        ("bytes", _) => typed(Form::Bytes),
        ("quantity", _) => typed(Form::Quantity),
        (name, _) if name.contains('.') => {
            Node { fields: Some(type_id(table, name)), ..typed(Form::Map) }
        }
        _ => typed(Form::Scalar),
    }
}

fn set_flag(node: &mut Node, flag: &str) {
    match flag.split_once('=').unwrap_or((flag, "")) {
        ("atomic", _) => node.atomic = Some(true),
        ("granular", _) => node.atomic = Some(false),
        ("set", _) => node.apply_list = List::Set,
        ("keys", names) => node.apply_list = List::by(names.split(',')),
        ("patch", names) => node.patch_list = List::by(names.split(',')),
        ("retainKeys", _) => node.retains_keys = true,
        ("replace", _) => node.patch_replaces = true,
        ("inline", _) => node.is_inline = true,
        ("milli", _) => node.rounds_to_milli = true,
        ("omit", _) => node.omits_zero = true,
        _ => {}
    }
}

impl List {
    /// A list that merges by these fields, or as a set if there are none.
    pub(super) fn by<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let names = names.map(str::trim).filter(|name| !name.is_empty());
        let mut names: Vec<String> = names.map(String::from).collect();
        names.sort();
        names.dedup();
        if names.is_empty() { Self::Set } else { Self::Keyed(names) }
    }
}
