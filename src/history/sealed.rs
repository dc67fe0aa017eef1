//! The watched fields of each ref, with an HMAC in place of each redacted value.

use std::collections::BTreeMap;

use super::HashKey;
use super::snapshot::{self, ChangedFields, ManagedFields, Sealer, Snapshot, Snapshots};
use crate::data::go_json;
use crate::data::value::{Value, text};
use crate::hash::Found;
use crate::redaction::Redaction;

pub struct Sealed {
    snapshots: Snapshots,
    /// By identifier. Older snapshots may have been stored before a rule hid these.
    redactions: BTreeMap<String, Redaction<'static>>,
    managed_fields: ManagedFields,
    key: HashKey,
}

/// What a new revision stores and reports.
pub struct Succession {
    pub snapshots_json: String,
    pub changed: ChangedFields,
}

impl Sealed {
    pub fn new(key: &HashKey) -> Self {
        Self {
            snapshots: Snapshots::new(),
            redactions: BTreeMap::new(),
            managed_fields: ManagedFields::new(),
            key: key.clone(),
        }
    }

    /// Gives an HMAC to stand for the ref's hash, if that would cover a redacted value.
    pub fn add(&mut self, found: &Found, redaction: Redaction<'static>) -> Option<String> {
        let sealer = Sealer { identifier: found.identifier, key: &self.key };
        let mut is_keyed = false;
        let value = found.project(&redaction, &mut |secret| {
            is_keyed = true;
            sealer.seal(secret)
        });
        // Whether a value is a copy depends on fields that are not watched, and the hash must not.
        if is_keyed && redaction.hides_copies() {
            is_keyed = covers_hidden(found, &redaction.without_copies());
        }
        let api_version = text(&found.object["apiVersion"]).into();
        let kind = found.resource.kind.to_string();
        let snapshot = Snapshot { api_version, kind, value, sealed_by_content: true };
        self.snapshots.insert(found.identifier.into(), snapshot);
        if let Some(entries) = found.object["metadata"].get("managedFields") {
            self.managed_fields.insert(found.identifier.into(), entries.clone());
        }
        if !redaction.hides_nothing() {
            self.redactions.insert(found.identifier.into(), redaction);
        }
        is_keyed.then(|| self.key.hex(&[found.json.as_bytes()]))
    }

    pub fn as_first_revision(&self) -> Succession {
        let snapshots_json = go_json::to_string(&self.snapshots);
        Succession { snapshots_json, changed: ChangedFields::default() }
    }

    pub fn after(&self, stored_json: &str) -> Succession {
        let mut before: Snapshots = serde_json::from_str(stored_json).unwrap_or_default();
        let mut after = self.snapshots.clone();
        // A hidden value stays hidden when it moves to where no rule covers it.
        for (identifier, new) in &mut after {
            if let Some(old) = before.get(identifier) {
                new.seal_among(&old.seals(), Sealer { identifier, key: &self.key });
            }
        }
        let snapshots_json = go_json::to_string(&after);
        for (identifier, old) in &mut before {
            self.seal_alike(identifier, old, after.get_mut(identifier));
        }
        Succession {
            snapshots_json,
            changed: snapshot::changes(&before, &after, &self.managed_fields),
        }
    }

    /// Hides in both revisions what either hides, or a value would differ from its own seal.
    fn seal_alike(&self, identifier: &str, old: &mut Snapshot, new: Option<&mut Snapshot>) {
        let sealer = Sealer { identifier, key: &self.key };
        let redaction = self.redactions.get(identifier);
        let mut seals = new.as_deref().map(Snapshot::seals).unwrap_or_default();
        if let Some(redaction) = redaction {
            old.seal(redaction, sealer);
        }
        if !old.sealed_by_content {
            let covers_secret = !seals.is_empty() && redaction.is_some_and(Redaction::finds_more);
            old.seal_overlooked(covers_secret, sealer);
        }
        if let Some(new) = new {
            seals.extend(old.seals());
            old.seal_among(&seals, sealer);
            new.seal_among(&seals, sealer);
        }
    }
}

pub fn covers_hidden(found: &Found, redaction: &Redaction) -> bool {
    let mut covers = false;
    found.project(redaction, &mut |_| {
        covers = true;
        Value::Null
    });
    covers
}
