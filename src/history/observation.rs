//! An evaluation request, hashed and made safe to store.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::snapshot::{self, ChangedFields, Snapshot, Snapshots};
use super::{HashKey, Seen};
use crate::data::go_json;
use crate::data::value::{Value, text};
use crate::diagnostic::limits::{self, Tally};
use crate::diagnostic::{Error, ErrorCode, Result};
use crate::filters::{Filters, RedactRule};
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

/// Holds no redacted value, and no plain hash of one.
pub struct Observation {
    pub hashed: HashResponse,
    pub state_digest: String,
    pub labels: BTreeMap<String, String>,
    pub definition_digest: String,
    pub seen: Seen,
    pub(super) force: bool,
    pub lease_seconds: Option<u32>,
    sealed: Sealed,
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
        let snapshot = Snapshot { api_version, kind: found.resource.kind.clone(), value };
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
        let mut hashed = watched.hash(|found| {
            watched_bytes.add(found.json.len())?;
            note_resource_version(&mut seen, &found.object["metadata"]);
            let selected = filters.on(found.resource, None, &[found.object], found.shape)?;
            Ok(sealed.add(found, selected.redaction(found.shape)))
        })?;
        hashed.warnings.extend(filters.unused());
        Ok(Self {
            state_digest: sha256_hex(go_json::to_string(&hashes_by_identifier(&hashed.refs))),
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
        for (identifier, redaction) in &self.sealed.redactions {
            if let Some(old) = before.get_mut(identifier) {
                old.seal(redaction, identifier, &self.sealed.key);
            }
        }
        snapshot::changes(&before, &self.sealed.snapshots)
    }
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
