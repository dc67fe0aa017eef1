//! ConfigMaps and Secrets.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Family, KnownKind};
use crate::apiserver::filled_in::FilledIn;
use crate::data::value::{Map, Text, Value, map_at};
use crate::kube::Resource;
use crate::kube::schema::Shape;

const SECRET: &str = "core.v1.Secret";

/// Where a Secret has values that no answer shows, even in an excerpt that lacks its `kind`.
pub const SECRET_FIELDS: [&[&str]; 3] = [&["data"], &["stringData"], &["metadata", "annotations"]];

/// What SOPS writes anew each time it encrypts a Secret.
pub const SOPS_FIELDS: [&str; 2] = ["data", "sops"];

pub(super) const FAMILY: Family = Family {
    kinds: &[
        KnownKind {
            refuses: |edit| {
                edit.old()["immutable"] == true
                    && edit.is_under(&["binaryData", "data", "immutable"])
            },
            ..KnownKind::named("", "ConfigMap", "core.v1.ConfigMap")
        },
        KnownKind {
            filled_in: &[
                FilledIn::returns(r#"data["ca.crt"]"#),
                FilledIn::returns("data.namespace"),
                FilledIn::returns("data.token"),
                FilledIn::returns(r#"metadata.annotations["kubernetes.io/service-account.uid"]"#),
                FilledIn::once(r#"metadata.labels["kubernetes.io/legacy-token-*"]"#),
            ],
            is_filled_into: |secret| secret["type"] == "kubernetes.io/service-account-token",
            immutable: &["type"],
            refuses: |edit| {
                edit.old()["immutable"] == true && edit.is_under(&["data", "immutable"])
            },
            ..KnownKind::named("", "Secret", SECRET)
        },
    ],
    defaults: &[],
};

pub fn is_secret(resource: &Resource) -> bool {
    resource.is("", "Secret")
}

pub fn is_config(resource: &Resource) -> bool {
    resource.is("", "ConfigMap") || is_secret(resource)
}

const KEYED_FIELDS: [&str; 3] = ["data", "binaryData", "stringData"];

/// Those of a ConfigMap or Secret.
pub fn config_keys(object: &Value) -> impl Iterator<Item = &Text> {
    KEYED_FIELDS.iter().filter_map(|field| object[field].as_object()).flat_map(Map::keys)
}

pub fn has_config_key(object: &Value, key: &str) -> bool {
    KEYED_FIELDS.iter().any(|field| !object[field][key].is_null())
}

pub fn is_sops_encrypted(resource: &Resource, object: &Value) -> bool {
    is_secret(resource) && has_sops_record(object)
}

/// SOPS can encrypt any kind, though only a Secret's values are compared as ciphertext.
pub fn has_sops_record(object: &Value) -> bool {
    object["sops"].is_object()
}

/// Moves a Secret's `stringData` into its `data`, as the server does.
pub fn fold_string_data(object: &mut Value, shape: Shape) {
    let Value::Object(secret) = object else { return };
    if shape.type_name() != SECRET {
        return;
    }
    // One of any other form is a mistake, which stays in sight.
    let is_well_formed = matches!(secret.get("stringData"), Some(Value::Object(_) | Value::Null));
    if is_well_formed
        && let Some(Value::Object(entries)) = secret.remove("stringData")
        && !entries.is_empty()
    {
        let encoded = entries.into_iter().map(|(key, value)| (key, encode(value)));
        map_at(secret, "data").extend(encoded);
    }
}

fn encode(value: Value) -> Value {
    match value {
        Value::Null => Value::Null,
        Value::String(text) => BASE64_STANDARD.encode(text).into(),
        other => BASE64_STANDARD.encode(other.as_json().to_string()).into(),
    }
}
