//! An evaluation request, hashed and made safe to store.

use std::collections::BTreeMap;

use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use sha2::Sha256;

use super::Seen;
use super::snapshot::{self, ChangedFields, Snapshot, Snapshots};
use crate::data::go_json;
use crate::data::path::FieldPath;
use crate::data::value::{Value, text};
use crate::diagnostic::{Error, ErrorCode, Result, limits};
use crate::filters::{Filters, RedactRule};
use crate::hash::{HashResponse, TemplateResourceRef, hash_request, sha256_hex};
use crate::kube::Manifests;
use crate::redaction::Redaction;

const MAX_LEASE_SECONDS: u32 = 7 * 24 * 3600;
/// Each revision is compared and written while its watch is locked.
const MAX_WATCHED_BYTES: usize = 16 << 20;
const MAX_LABEL_BYTES: usize = 16 << 10;

hash_request!(EvaluationRequest {
    /// Kept with a new revision: a commit, a pipeline's URL.
    #[serde(default, deserialize_with = "crate::api::envelope::null_as_empty")]
    labels: BTreeMap<String, String>,
    /// When the snapshots were taken. One older than a time already seen is `stale`.
    #[schema(value_type = Option<String>, format = DateTime)]
    observed_at: Option<Timestamp>,
    /// Take it even if it is stale.
    #[serde(default)]
    force: bool,
    /// Ask for a lease, to be acknowledged. Without it, the answer is the acknowledgement.
    #[schema(minimum = 1, maximum = 604800)]
    lease_seconds: Option<u32>,
    #[serde(default, deserialize_with = "crate::api::envelope::null_as_empty")]
    redact: Vec<RedactRule>,
});

/// The key of every HMAC in the history.
#[derive(Clone)]
pub struct HashKey(Hmac<Sha256>);

impl HashKey {
    pub fn new(key: &str) -> Self {
        Self(Hmac::new_from_slice(key.as_bytes()).expect("HMAC takes a key of any length"))
    }

    pub fn hex(&self, parts: &[&[u8]]) -> String {
        let mut mac = self.0.clone();
        parts.iter().for_each(|part| mac.update(part));
        hex::encode(mac.finalize().into_bytes())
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
    snapshots: Snapshots,
    /// By identifier. Older snapshots may have been stored before a rule hid these.
    redacted: BTreeMap<String, Redaction<'static>>,
    key: HashKey,
}

impl Observation {
    pub fn new(mut request: EvaluationRequest, key: &HashKey) -> Result<Self> {
        if request.lease_seconds.is_some_and(|seconds| !(1..=MAX_LEASE_SECONDS).contains(&seconds))
        {
            let message = format!("a lease lasts from 1 to {MAX_LEASE_SECONDS} seconds");
            return Err(Error::new(ErrorCode::InvalidRequest, message).at_pointer("/leaseSeconds"));
        }
        let label_bytes =
            request.labels.iter().map(|(name, value)| name.len() + value.len() + 1).sum();
        limits::check(label_bytes, "bytes of labels", MAX_LABEL_BYTES)
            .map_err(|error| error.at_pointer("/labels"))?;
        let rules = Filters::new(Vec::new(), std::mem::take(&mut request.redact))?;
        let watched = request.take_watched()?;
        // A selector in a path can hold a value.
        let definition_digest = key
            .hex(&[b"definition\0", go_json::to_string(&watched.definition.as_json()).as_bytes()]);
        let mut seen = Seen { observed_at: request.observed_at, ..Seen::default() };
        let (mut snapshots, mut redacted) = (Snapshots::new(), BTreeMap::new());

        let watched_bytes = limits::Tally::new("bytes of watched fields", MAX_WATCHED_BYTES);
        let mut hashed = watched.hash(|found| {
            watched_bytes.add(found.json.len())?;
            let metadata = &found.object["metadata"];
            let version = metadata["resourceVersion"]
                .as_i64()
                .and_then(|number| number.try_into().ok())
                .or(text(&metadata["resourceVersion"]).parse().ok());
            if let Some((uid, version)) =
                metadata["uid"].as_str().filter(|uid| !uid.is_empty()).zip(version)
            {
                seen.resource_versions.insert(uid.into(), version);
            }
            let redaction = rules
                .on(found.resource, None, &[found.object], found.shape)?
                .redaction(found.shape);
            let mut is_keyed = false;
            let mut seal = |value: &Value| {
                is_keyed = true;
                snapshot::seal(value, found.identifier, key)
            };
            let value = found.project(&redaction, &mut seal);
            let (api_version, kind) =
                (text(&found.object["apiVersion"]).into(), found.resource.kind.clone());
            snapshots.insert(found.identifier.into(), Snapshot { api_version, kind, value });
            if !redaction.hides_nothing() {
                redacted.insert(found.identifier.into(), redaction);
            }
            Ok(is_keyed.then(|| key.hex(&[found.json.as_bytes()])))
        })?;
        hashed.warnings.extend(rules.unused());
        let state: BTreeMap<_, _> = hashed
            .refs
            .iter()
            .map(|named| (&named.identifier, &named.hash))
            .filter(|(_, hash)| hash.is_some())
            .collect();
        let state_digest = sha256_hex(go_json::to_string(&state));
        let EvaluationRequest { labels, force, lease_seconds, .. } = request;
        Ok(Self {
            hashed,
            state_digest,
            labels,
            definition_digest,
            seen,
            force,
            lease_seconds,
            snapshots,
            redacted,
            key: key.clone(),
        })
    }

    pub fn snapshots_json(&self) -> String {
        go_json::to_string(&self.snapshots)
    }

    pub(super) fn changes_since(&self, snapshots: &str) -> ChangedFields {
        let mut before: Snapshots = serde_json::from_str(snapshots).unwrap_or_default();
        for (identifier, redaction) in &self.redacted {
            before
                .entry(identifier.clone())
                .and_modify(|old| old.seal(redaction, identifier, &self.key));
        }
        snapshot::changes(&before, &self.snapshots)
    }
}
