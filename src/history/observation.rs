//! An evaluation request, hashed and made safe to store.

use std::borrow::Cow;
use std::collections::BTreeMap;

use jiff::Timestamp;

use super::snapshot::{self, ChangedFields, Snapshot, Snapshots};
use super::{HashKey, Seen};
use crate::data::go_json;
use crate::data::value::{Value, text};
use crate::diagnostic::limits::{self, Tally};
use crate::diagnostic::{Error, ErrorCode, Result};
use crate::filters::{Filtered, Filters, RedactRule};
use crate::hash::{Found, HashResponse, Watched, Watching, hashes_by_identifier, sha256_hex};
use crate::redaction::Redaction;

const MAX_LEASE_SECONDS: u32 = 7 * 24 * 3600;
/// Each revision is compared and written while its watch is locked.
const MAX_WATCHED_BYTES: usize = 16 << 20;
const MAX_LABEL_BYTES: usize = 16 << 10;

/// What an evaluation has beyond a hash.
pub struct ObservationOptions {
    pub labels: BTreeMap<String, String>,
    pub observed_at: Option<Timestamp>,
    /// Take it even if it is stale.
    pub force: bool,
    pub lease_seconds: Option<u32>,
    pub redact: Vec<RedactRule>,
}

impl ObservationOptions {
    fn check(&self) -> Result<()> {
        if self.lease_seconds.is_some_and(|seconds| !(1..=MAX_LEASE_SECONDS).contains(&seconds)) {
            let message = format!("a lease lasts from 1 to {MAX_LEASE_SECONDS} seconds");
            return Err(Error::new(ErrorCode::InvalidRequest, message).at_pointer("/leaseSeconds"));
        }
        let label_bytes =
            self.labels.iter().map(|(name, value)| name.len() + value.len() + 1).sum();
        limits::check(label_bytes, "bytes of labels", MAX_LABEL_BYTES)
            .map_err(|error| error.at_pointer("/labels"))
    }
}

/// What the store takes from it holds no redacted value, and no plain hash of one.
pub struct Observation {
    pub hashed: HashResponse,
    pub state_digest: String,
    pub labels: BTreeMap<String, String>,
    pub definition_digest: String,
    pub seen: Seen,
    pub(super) force: bool,
    pub lease_seconds: Option<u32>,
    sealed: Sealed,
    /// Only where that differs from the hashes of today.
    pub(super) in_first_format: Option<Hashes>,
}

/// What format 0.1.0 made of the same objects. It hid less, so it stored plain hashes for some refs
/// that are keyed now, and a watch that still has those has not changed. These are never stored.
pub(super) struct Hashes {
    pub hashed: HashResponse,
    pub state_digest: String,
}

/// The watched fields of each ref, with an HMAC in place of each redacted value.
struct Sealed {
    snapshots: Snapshots,
    /// By identifier. Older snapshots may have been stored before a rule hid these.
    redactions: BTreeMap<String, Redaction<'static>>,
    key: HashKey,
}

impl Sealed {
    /// Gives an HMAC to stand for the ref's hash, if that would cover a redacted value.
    fn add(&mut self, found: &Found, redaction: Redaction<'static>) -> Option<String> {
        let mut covers_secret = false;
        let value = found.project(&redaction, &mut |secret| {
            covers_secret = true;
            snapshot::seal(secret, found.identifier, &self.key)
        });
        let api_version = text(&found.object["apiVersion"]).into();
        let kind = found.resource.kind.clone();
        let snapshot = Snapshot { api_version, kind, value, sealed_by_content: true };
        self.snapshots.insert(found.identifier.into(), snapshot);
        if !redaction.hides_nothing() {
            self.redactions.insert(found.identifier.into(), redaction);
        }
        covers_secret.then(|| self.key.hex(&[found.json.as_bytes()]))
    }
}

impl Observation {
    pub fn new(watching: Watching, options: ObservationOptions, key: &HashKey) -> Result<Self> {
        options.check()?;
        let filters = Filters::new(Vec::new(), options.redact)?;
        let watched = Watched::new(watching)?;
        // It is keyed because a selector in a path can hold a secret value.
        let definition = go_json::to_string(&watched.definition.as_json());
        let definition_digest = key.hex(&[b"definition\0", definition.as_bytes()]);

        let mut seen = Seen { observed_at: options.observed_at, ..Seen::default() };
        let mut sealed =
            Sealed { snapshots: Snapshots::new(), redactions: BTreeMap::new(), key: key.clone() };
        let watched_bytes = Tally::new("bytes of watched fields", MAX_WATCHED_BYTES);
        let mut formerly_plain = BTreeMap::new();
        let mut hashed = watched.hash(|found| {
            watched_bytes.add(found.json.len())?;
            note_resource_version(&mut seen, &found.object["metadata"]);
            let versions = &[found.object];
            let object = Filtered { resource: found.resource, versions, shape: found.shape };
            let hmac = sealed.add(found, filters.redaction(object)?);
            if hmac.is_some() && !covers_hidden(found, &filters.redaction_in_first_format(object)) {
                formerly_plain.insert(found.identifier.to_owned(), sha256_hex(&found.json));
            }
            Ok(hmac)
        })?;
        hashed.warnings.extend(filters.unused());
        let in_first_format = (!formerly_plain.is_empty()).then(|| {
            let hashed = hashed.with_plain_hashes(formerly_plain);
            Hashes { state_digest: state_digest(&hashed), hashed }
        });
        Ok(Self {
            state_digest: state_digest(&hashed),
            in_first_format,
            labels: options.labels,
            force: options.force,
            lease_seconds: options.lease_seconds,
            hashed,
            definition_digest,
            seen,
            sealed,
        })
    }

    pub fn snapshots_json(&self) -> String {
        go_json::to_string(&self.sealed.snapshots)
    }

    pub(super) fn changes_since(&self, snapshots: &str) -> ChangedFields {
        let mut before: Snapshots = serde_json::from_str(snapshots).unwrap_or_default();
        let mut after = Cow::Borrowed(&self.sealed.snapshots);
        let key = &self.sealed.key;
        for (identifier, redaction) in &self.sealed.redactions {
            let Some(old) = before.get_mut(identifier) else { continue };
            if old.sealed_by_content || !redaction.goes_by_content() {
                old.seal(redaction, identifier, key);
            } else if let Some(new) = after.to_mut().get_mut(identifier) {
                // The stored excerpt may hold a Secret's values without the `kind` that gives it away.
                old.seal_all(identifier, key);
                new.seal_all(identifier, key);
            }
        }
        snapshot::changes(&before, &after)
    }
}

fn state_digest(hashed: &HashResponse) -> String {
    sha256_hex(go_json::to_string(&hashes_by_identifier(&hashed.refs)))
}

fn covers_hidden(found: &Found, redaction: &Redaction) -> bool {
    let mut covers = false;
    found.project(redaction, &mut |_| {
        covers = true;
        Value::Null
    });
    covers
}

/// Versions only compare within one `uid`, and only if they are numbers.
fn note_resource_version(seen: &mut Seen, metadata: &Value) {
    let version = match &metadata["resourceVersion"] {
        Value::String(text) => text.parse().ok(),
        other => other.as_i64().and_then(|number| u64::try_from(number).ok()),
    };
    let uid = text(&metadata["uid"]);
    if let Some(version) = version
        && !uid.is_empty()
    {
        seen.resource_versions.insert(uid.into(), version);
    }
}
