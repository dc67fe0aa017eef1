//! The watched fields as the store keeps them, and what differs between two revisions.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::HashKey;
use crate::data::go_json;
use crate::data::path::FieldPath;
use crate::data::value::{Map, Value, text};
use crate::diff::{Change, Reading, each_difference};
use crate::hash::frozen_schemas;
use crate::kube::schema::Shape;
use crate::redaction::{PathBudget, Redaction, Screen, Shown};

/// Begins the HMAC that stands for a redacted value, which still shows whether it changed.
const SEALED: &str = "driftgate:sealed:";

/// Of identifiers and paths, in one revision.
const MAX_LISTED_BYTES: usize = 16 << 20;

/// By identifier. This is a stored format.
pub type Snapshots = BTreeMap<String, Snapshot>;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    pub api_version: String,
    pub kind: String,
    /// Its redacted values are sealed.
    #[serde(serialize_with = "write_json")]
    pub value: Value,
    /// False in format 0.1.0, which sealed only what was at a fixed path.
    #[serde(default)]
    pub sealed_by_content: bool,
}

fn write_json<S: serde::Serializer>(value: &Value, serializer: S) -> Result<S::Ok, S::Error> {
    value.as_json().serialize(serializer)
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ChangedField {
    identifier: String,
    path: FieldPath,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Value>)]
    before: Option<Shown>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Value>)]
    after: Option<Shown>,
}

pub fn seal(value: &Value, identifier: &str, key: &HashKey) -> Value {
    let named = go_json::to_string(&(identifier, value.as_json()));
    format!("{SEALED}{}", key.hex(&[b"value\0", named.as_bytes()])).into()
}

fn is_sealed(value: &Value) -> bool {
    text(value).starts_with(SEALED)
}

impl Snapshot {
    fn shape(&self) -> Shape<'static> {
        frozen_schemas().kind(&self.api_version, &self.kind).shape
    }

    /// Seals what was stored in the clear before a rule hid it.
    pub fn seal(&mut self, redaction: &Redaction, identifier: &str, key: &HashKey) {
        let screen = redaction.with_shape(self.shape()).screen_excerpt(&self.value);
        self.value = seal_hidden(&screen, identifier, key);
    }

    pub fn seal_all(&mut self, identifier: &str, key: &HashKey) {
        self.value = seal_hidden(&Screen::opaque(&self.value), identifier, key);
    }
}

fn seal_hidden(screen: &Screen, identifier: &str, key: &HashKey) -> Value {
    screen.root().replace_hidden(&mut |value| {
        if is_sealed(value) { value.clone() } else { seal(value, identifier, key) }
    })
}

/// What differs between two revisions.
#[derive(Default)]
pub struct ChangedFields {
    pub listed: Vec<ChangedField>,
    /// There were too many to list. The change is never refused for that.
    pub is_cut: bool,
}

pub fn changes(before: &Snapshots, after: &Snapshots) -> ChangedFields {
    let nothing = Value::Object(Map::new());
    let (mut listed, mut bytes) = (Vec::new(), 0);
    let identifiers: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
    for identifier in identifiers {
        let (old, new) = (before.get(identifier), after.get(identifier));
        let Some(shape) = new.or(old).map(Snapshot::shape) else { continue };
        let old = Screen::hiding(old.map_or(&nothing, |snapshot| &snapshot.value), is_sealed);
        let new = Screen::hiding(new.map_or(&nothing, |snapshot| &snapshot.value), is_sealed);
        let paths = PathBudget::default();
        each_difference(&old, &new, shape, Reading::Exact, |difference| {
            if bytes <= MAX_LISTED_BYTES {
                let Change { path, before, after, .. } = Change::new(difference, &paths);
                bytes += identifier.len() + path.bytes();
                listed.push(ChangedField { identifier: identifier.clone(), path, before, after });
            }
        });
    }
    ChangedFields { listed, is_cut: bytes > MAX_LISTED_BYTES }
}
