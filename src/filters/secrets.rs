//! Finds Secrets by their look: misspelt ones too, and those inside another object or a text.

use memchr::memmem;

use crate::data::path::Step;
use crate::data::value::{Map, Value, or_null, text};
use crate::kube::{PathTree, group_of};

/// What says which object this is. A generator may have these beside its `kind`.
const IDENTITY: [&str; 7] =
    ["apiVersion", "generateName", "kind", "name", "namespace", "resourceVersion", "uid"];

/// The types that Kubernetes defines, which say what sort of Secret it is and nothing of its content.
const KNOWN_TYPES: [&str; 8] = [
    "Opaque",
    "bootstrap.kubernetes.io/token",
    "kubernetes.io/basic-auth",
    "kubernetes.io/dockercfg",
    "kubernetes.io/dockerconfigjson",
    "kubernetes.io/service-account-token",
    "kubernetes.io/ssh-auth",
    "kubernetes.io/tls",
];

/// All that is hidden of the Secrets in an object, which may be one itself. Stored hashes depend on
/// the result: see `Observation`.
pub fn places(object: &Value) -> PathTree {
    search(object).unwrap_or_default()
}

/// The same for a snapshot, which keeps what a plan needs and what is no Secret's value: the rest of a
/// Secret's own metadata, and the schemas of a CRD, whose fields may be named like a Secret's.
pub fn places_to_withhold(object: &Value) -> PathTree {
    let mut tree = PathTree::default();
    let field = |name: &str| Step::Field(name.into());
    match (text(&object["apiVersion"]), text(&object["kind"])) {
        ("v1", "Secret") => {
            let kept = ["apiVersion", "immutable", "kind", "metadata", "type"];
            let names = object.as_object().into_iter().flat_map(Map::keys);
            for name in names.filter(|name| !kept.contains(&name.as_str())) {
                tree.child(&field(name)).whole = true;
            }
            tree.child(&field("metadata")).child(&field("annotations")).whole = true;
        }
        ("apiextensions.k8s.io/v1", "CustomResourceDefinition") => {
            if let Some(inner) = search(&object["metadata"]) {
                *tree.child(&field("metadata")) = inner;
            }
        }
        _ => tree = places(object),
    }
    tree
}

fn search(value: &Value) -> Option<PathTree> {
    let mut found: Option<PathTree> = None;
    let mut note = |step: Step, inner| *found.get_or_insert_default().child(&step) = inner;
    match value {
        Value::Object(map) => {
            for (name, field) in map {
                // Every map of every object comes by here, so only these keys lead to a closer look.
                match name.as_str() {
                    "kind" | "Kind" if looks_like_secret(text(field), map) => {
                        return Some(all_but_identity(map));
                    }
                    // Only a Secret has this field, whatever became of its `kind`.
                    "data" | "stringData" if value["stringData"].is_object() => {
                        note(Step::Field(name.clone()), everything());
                    }
                    "patch" if is_secret_kind(text(&value["target"]["kind"])) => {
                        note(Step::Field(name.clone()), everything());
                    }
                    _ => {
                        if let Some(inner) = search(field) {
                            note(Step::Field(name.clone()), inner);
                        }
                    }
                }
            }
        }
        Value::Array(list) => {
            for (position, item) in list.iter().enumerate() {
                if let Some(inner) = search(item) {
                    note(Step::Index(position), inner);
                }
            }
        }
        Value::String(text) if spells_out_secret(text) => return Some(everything()),
        _ => {}
    }
    found
}

fn everything() -> PathTree {
    let mut tree = PathTree::default();
    tree.whole = true;
    tree
}

/// In any case, and with one slip of the finger.
pub fn is_secret_kind(kind: &str) -> bool {
    let kind = kind.trim();
    (5..=7).contains(&kind.len()) && strsim::osa_distance(&kind.to_lowercase(), "secret") <= 1
}

/// `data` and `stringData`, however the rest is spelt.
fn is_data_key(key: &str) -> bool {
    let key = key.to_lowercase();
    key.ends_with("data") && !key.ends_with("metadata")
}

/// A reference such as `{kind: Secret, name: db}` is none, and neither is a custom kind of that name
/// that holds no data.
fn looks_like_secret(kind: &str, map: &Map) -> bool {
    if kind == "SecretList" {
        return map.contains_key("items");
    }
    let is_custom = || group_of(text(or_null(map.get("apiVersion")))).contains('.');
    is_secret_kind(kind)
        && map.keys().any(|key| is_data_key(key) || (key == "metadata" && !is_custom()))
}

fn all_but_identity(map: &Map) -> PathTree {
    let mut tree = PathTree::default();
    for (name, value) in map {
        let step = Step::Field(name.clone());
        match (name.as_str(), value) {
            ("metadata", Value::Object(metadata)) => {
                *tree.child(&step) = all_but_identity(metadata)
            }
            ("type", Value::String(name)) if KNOWN_TYPES.contains(&name.as_str()) => {}
            (name, Value::String(_)) if IDENTITY.contains(&name) => {}
            _ => tree.child(&step).whole = true,
        }
    }
    tree
}

/// Whether a text holds a Secret's manifest, in YAML or JSON. It may be a template, so it is not parsed.
fn spells_out_secret(text: &str) -> bool {
    const SHORTEST: usize = "kind:Secret,data:".len();
    if text.len() < SHORTEST || !text.contains("ind") {
        return false;
    }
    let names_secret = |entry: Entry| {
        matches!(entry.key, "kind" | "Kind") && is_secret_kind(entry.first_word_of_value)
    };
    entries_ending_in("ind", text).any(names_secret)
        && entries_ending_in("ata", text).any(|entry| is_data_key(entry.key))
}

/// What looks like `key: value` in a text.
struct Entry<'a> {
    key: &'a str,
    first_word_of_value: &'a str,
}

fn entries_ending_in<'a>(ending: &'static str, text: &'a str) -> impl Iterator<Item = Entry<'a>> {
    const AROUND: [char; 5] = ['"', '\'', '\\', ' ', '\t'];
    let is_no_letter = |c: char| !c.is_ascii_alphanumeric();
    memmem::find_iter(text.as_bytes(), ending).filter_map(move |start| {
        let (before, after) = text.split_at(start + ending.len());
        let value = after.trim_start_matches(AROUND).strip_prefix(':')?;
        let value = value.trim_start_matches("\\t").trim_start_matches(AROUND);
        let mut key = before.rsplit(is_no_letter).next()?;
        // Inside JSON, a line starts after `\n`.
        if before[..before.len() - key.len()].ends_with('\\') {
            key = &key[1..];
        }
        Some(Entry { key, first_word_of_value: value.split(is_no_letter).next()? })
    })
}
