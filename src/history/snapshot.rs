//! The watched fields as the store keeps them, and what differs between two revisions.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::HashKey;
use crate::apiserver::ownership::{self, owner_of};
use crate::data::go_json;
use crate::data::path::{FieldPath, Step};
use crate::data::value::{Map, Value, text};
use crate::diff::{Change, Reading, each_difference};
use crate::filters::{is_secret_kind, secrets_only};
use crate::hash::frozen_schemas;
use crate::kube::schema::Shape;
use crate::redaction::{PathBudget, REDACTED, Redaction, Screen, Shown};

/// Begins the HMAC that stands for a redacted value, which still shows whether it changed.
const SEALED: &str = "driftgate:sealed:";

/// Of identifiers and paths, in one revision.
const MAX_LISTED_BYTES: usize = 16 << 20;

/// By identifier. This is a stored format.
pub type Snapshots = BTreeMap<String, Snapshot>;

/// Those of each ref's object as it is now, by identifier. They are not stored.
pub type ManagedFields = BTreeMap<String, Value>;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    pub api_version: String,
    pub kind: String,
    /// Its redacted values are sealed.
    #[serde(serialize_with = "write_json")]
    pub value: Value,
    /// False in the first format, which sealed only what was at a fixed path.
    #[serde(default)]
    pub sealed_by_content: bool,
}

fn write_json<S: serde::Serializer>(value: &Value, serializer: S) -> Result<S::Ok, S::Error> {
    value.as_json().serialize(serializer)
}

/// A watched field that differs from the revision before.
#[derive(Debug, Serialize, ToSchema)]
pub struct ChangedField {
    /// The ref whose object has the field.
    identifier: String,
    /// Where the field is in the object.
    path: FieldPath,
    /// Its value in the revision before. Absent if it had none.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Value>)]
    before: Option<Shown>,
    /// Its value now. Absent if it has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Value>)]
    after: Option<Shown>,
    /// Who wrote its value now, where managedFields tell.
    #[serde(skip_serializing_if = "Option::is_none")]
    manager: Option<String>,
}

/// A revision's stored `changedFields`, for a reader who may not see the values.
pub fn without_values(json: &str) -> String {
    let mut fields: Vec<Value> = serde_json::from_str(json).unwrap_or_default();
    for field in &mut fields {
        for name in ["before", "after"] {
            if let Some(value) = field.get_mut(name) {
                *value = REDACTED.into();
            }
        }
        // A path names a list's item by its keys, and a set's member by its value.
        let mut path: FieldPath = text(&field["path"]).parse().unwrap_or_default();
        for step in path.0.iter_mut().filter(|it| matches!(it, Step::Keys(_) | Step::Member(_))) {
            *step = Step::Every;
        }
        field["path"] = path.to_string().into();
    }
    go_json::to_string(&Value::from(fields).as_json())
}

/// Makes the seals of one ref.
#[derive(Clone, Copy)]
pub struct Sealer<'a> {
    pub identifier: &'a str,
    pub key: &'a HashKey,
}

impl Sealer<'_> {
    pub fn seal(self, value: &Value) -> Value {
        let named = go_json::to_string(&(self.identifier, value.as_json()));
        format!("{SEALED}{}", self.key.hex(&[b"value\0", named.as_bytes()])).into()
    }

    fn seal_hidden(self, screen: &Screen) -> Value {
        let seal_once = &mut |value: &Value| {
            if is_sealed(value) { value.clone() } else { self.seal(value) }
        };
        screen.root().replace_hidden(seal_once)
    }
}

fn is_sealed(value: &Value) -> bool {
    text(value).starts_with(SEALED)
}

impl Snapshot {
    fn shape(&self) -> Shape<'static> {
        frozen_schemas().kind(&self.api_version, &self.kind).shape
    }

    /// Seals what was stored in the clear before a rule hid it.
    pub fn seal(&mut self, redaction: &Redaction, sealer: Sealer) {
        let screen = redaction.with_shape(self.shape()).screen_excerpt(&self.value);
        self.value = sealer.seal_hidden(&screen);
    }

    /// Seals the Secrets that the first format did not know for such. An excerpt may lack the `kind`
    /// that gives one away, so all is sealed if the ref is known to cover one.
    pub fn seal_overlooked(&mut self, covers_secret: bool, sealer: Sealer) {
        if covers_secret || is_secret_kind(&self.kind) {
            self.value = sealer.seal_hidden(&Screen::opaque(&self.value));
        } else {
            self.seal(&secrets_only(self.shape()), sealer);
        }
    }

    pub fn seals(&self) -> HashSet<Value> {
        let mut seals = HashSet::default();
        Screen::hiding(&self.value, is_sealed).root().replace_hidden(&mut |seal| {
            seals.insert(seal.clone());
            Value::Null
        });
        seals
    }

    /// Seals each value that has one of these seals, wherever it stands.
    pub fn seal_among(&mut self, seals: &HashSet<Value>, sealer: Sealer) {
        if !seals.is_empty() {
            let is_among = |value: &Value| !is_sealed(value) && seals.contains(&sealer.seal(value));
            self.value = sealer.seal_hidden(&Screen::hiding(&self.value, is_among));
        }
    }
}

/// What differs between two revisions.
#[derive(Default)]
pub struct ChangedFields {
    pub listed: Vec<ChangedField>,
    /// There were too many to list. The change is never refused for that.
    pub is_cut: bool,
}

pub fn changes(before: &Snapshots, after: &Snapshots, managed: &ManagedFields) -> ChangedFields {
    let nothing = Value::Object(Map::new());
    let (mut listed, mut bytes) = (Vec::new(), 0);
    let identifiers: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
    for identifier in identifiers {
        let (old, new) = (before.get(identifier), after.get(identifier));
        let Some(shape) = new.or(old).map(Snapshot::shape) else { continue };
        let old = Screen::hiding(old.map_or(&nothing, |snapshot| &snapshot.value), is_sealed);
        let new = Screen::hiding(new.map_or(&nothing, |snapshot| &snapshot.value), is_sealed);
        let (paths, looked_up) = (PathBudget::default(), PathBudget::default());
        // A hash does not depend on them, so malformed ones only name nobody.
        let owners =
            LazyCell::new(|| ownership::read(managed.get(identifier).cloned()).unwrap_or_default());
        each_difference(&old, &new, shape, Reading::Exact, |difference| {
            if bytes <= MAX_LISTED_BYTES {
                let owner = difference.after.filter(|_| !owners.is_empty()).and_then(|_| {
                    owner_of(&owners, &looked_up.exact_steps(difference.trail), shape)
                });
                let manager = owner.map(|owner| String::from(owner.manager()));
                let Change { path, before, after, .. } = Change::new(difference, &paths);
                bytes += identifier.len() + path.bytes() + manager.as_ref().map_or(0, String::len);
                listed.push(ChangedField {
                    identifier: identifier.clone(),
                    path,
                    before,
                    after,
                    manager,
                });
            }
        });
    }
    ChangedFields { listed, is_cut: bytes > MAX_LISTED_BYTES }
}
