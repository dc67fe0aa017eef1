//! The watched fields as the store keeps them, and what differs between two revisions.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::HashKey;
use crate::data::go_json;
use crate::data::path::FieldPath;
use crate::data::value::{Map, Value, text};
use crate::diff::{Change, Hidden, Reading, Trail, Walk};
use crate::hash::frozen_schemas;
use crate::kube::PathTree;

/// Begins the HMAC that stands for a redacted value, which still shows whether it changed.
const SEALED: &str = "driftgate:sealed:";

/// Of identifiers and paths, in one revision.
const MAX_LISTED_BYTES: usize = 16 << 20;

/// By identifier. This is a stored format.
pub type Snapshots = BTreeMap<String, Snapshot>;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    pub api_version: String,
    pub kind: String,
    pub value: Value,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ChangedField {
    identifier: String,
    path: FieldPath,
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    after: Option<Value>,
}

pub fn seal(value: &Value, identifier: &str, key: &HashKey) -> Value {
    [SEALED, &key.hex(&[b"value\0", go_json::to_string(&(identifier, value)).as_bytes()])]
        .concat()
        .into()
}

fn is_sealed(value: &Value) -> bool {
    text(value).starts_with(SEALED)
}

fn hide_sealed<'a>(value: &'a Value, hidden: &mut Hidden<'a>) {
    match value {
        Value::Object(map) => map.values().for_each(|value| hide_sealed(value, hidden)),
        Value::Array(list) => list.iter().for_each(|value| hide_sealed(value, hidden)),
        _ if is_sealed(value) => hidden.hide(value),
        _ => {}
    }
}

impl Snapshot {
    pub fn seal(&mut self, paths: &PathTree, identifier: &str, key: &HashKey) {
        let schemas = frozen_schemas();
        let hidden =
            Hidden::new(paths, [&self.value], schemas.kind(&self.api_version, &self.kind).shape);
        self.value = hidden.replace(&self.value, &mut |value| {
            if is_sealed(value) { value.clone() } else { seal(value, identifier, key) }
        });
    }
}

/// The changed fields, and whether there were too many to list. The change is never refused for that.
pub fn changes(before: &Snapshots, after: &Snapshots) -> (Vec<ChangedField>, bool) {
    let (schemas, nothing) = (frozen_schemas(), Value::Object(Map::new()));
    let (mut found, mut bytes) = (Vec::new(), 0);
    for identifier in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
        let (old, new) = (before.get(identifier), after.get(identifier));
        let Some(shape) =
            new.or(old).map(|snapshot| schemas.kind(&snapshot.api_version, &snapshot.kind).shape)
        else {
            continue;
        };
        let [old, new] = [old, new].map(|side| side.map_or(&nothing, |snapshot| &snapshot.value));
        let mut hidden = Hidden::default();
        hide_sealed(old, &mut hidden);
        hide_sealed(new, &mut hidden);
        let mut report = |trail: Trail, before: Option<&Value>, after: Option<&Value>| {
            if bytes <= MAX_LISTED_BYTES {
                let Change { path, before, after, .. } = Change::new(trail, before, after, &hidden);
                bytes += identifier.len() + path.bytes();
                found.push(ChangedField { identifier: identifier.clone(), path, before, after });
            }
        };
        Walk { reading: Reading::Exact, report: &mut report }.compare(
            Some(old),
            Some(new),
            shape,
            Trail::Root,
        );
    }
    (found, bytes > MAX_LISTED_BYTES)
}
