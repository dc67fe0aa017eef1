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
    match object {
        // Only a Secret has this field, whatever became of its `kind`.
        Value::Object(map) if map.contains_key("stringData") => all_but_identity(map),
        _ => search(object).unwrap_or_default(),
    }
}

fn search(value: &Value) -> Option<PathTree> {
    let mut found: Option<PathTree> = None;
    let mut note = |step: Step, inner| *found.get_or_insert_default().child(&step) = inner;
    match value {
        Value::Object(map) if is_secret(map) => return Some(all_but_identity(map)),
        Value::Object(map) => {
            for (name, field) in map {
                if let Some(inner) = search(field) {
                    note(Step::Field(name.to_string()), inner);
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
        Value::String(text) if spells_out_secret(text) => {
            found.get_or_insert_default().whole = true
        }
        _ => {}
    }
    found
}

/// A reference such as `{kind: Secret, name: db}` is none, and neither is a custom kind of that name
/// that holds no data.
fn is_secret(map: &Map) -> bool {
    if !text(or_null(map.get("kind"))).trim().eq_ignore_ascii_case("secret") {
        return false;
    }
    let is_custom = group_of(text(or_null(map.get("apiVersion")))).contains('.');
    let holds_data =
        |key: &str| key.eq_ignore_ascii_case("data") || key.eq_ignore_ascii_case("stringData");
    map.keys().any(|key| holds_data(key) || (key == "metadata" && !is_custom))
}

fn all_but_identity(map: &Map) -> PathTree {
    let mut tree = PathTree::default();
    for (name, value) in map {
        let step = Step::Field(name.to_string());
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
    if text.len() < SHORTEST {
        return false;
    }
    let names_secret = |value: &str| {
        let mut words = value.split(|c: char| !c.is_ascii_alphanumeric());
        words.next().is_some_and(|word| word.eq_ignore_ascii_case("secret"))
    };
    let has_key = |key| values_of(key, text).next().is_some();
    values_of("kind", text).any(names_secret)
        && ["data", "stringData", "stringdata"].into_iter().any(has_key)
}

/// The rest of the text from where the value starts, for each place where this word is a key.
fn values_of<'a>(key: &'static str, text: &'a str) -> impl Iterator<Item = &'a str> {
    const AROUND: [char; 4] = ['"', '\'', '\\', ' '];
    memmem::find_iter(text.as_bytes(), key).filter_map(move |start| {
        let is_word = !text[..start].ends_with(|c: char| c.is_ascii_alphanumeric());
        let value = text[start + key.len()..].trim_start_matches(AROUND).strip_prefix(':')?;
        is_word.then(|| value.trim_start_matches(AROUND))
    })
}
