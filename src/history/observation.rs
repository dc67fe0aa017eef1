//! An evaluation request, hashed and made safe to store.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::sealed::{Sealed, covers_hidden};
use super::{HashKey, Seen};
use crate::data::go_json;
use crate::data::value::{Value, text};
use crate::diagnostic::limits::{self, Tally};
use crate::diagnostic::{Error, ErrorCode, Result};
use crate::filters::{Filtered, Filters, RedactRule};
use crate::hash::{HashResponse, Watched, Watching, hashes_by_identifier, sha256_hex};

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

/// What the store takes from it holds no redacted value, and no plain hash of a redacted field.
pub struct Observation {
    pub hashed: HashResponse,
    pub state_digest: String,
    pub labels: BTreeMap<String, String>,
    pub definition_digest: String,
    pub seen: Seen,
    /// The one whose stored snapshot the objects are from, if they are.
    pub cluster: Option<String>,
    pub(super) force: bool,
    pub lease_seconds: Option<u32>,
    pub(super) sealed: Sealed,
    /// Only where that differs from the hashes of today.
    pub(super) in_first_format: Option<Hashes>,
}

/// What the first stored format made of the same objects. It hid less, so it stored plain hashes for
/// some refs that are keyed now, and a watch that still has those has not changed. These are never stored.
pub(super) struct Hashes {
    pub hashed: HashResponse,
    pub state_digest: String,
}

impl Observation {
    pub fn new(watching: Watching, options: ObservationOptions, key: &HashKey) -> Result<Self> {
        options.check()?;
        let filters = Filters::new(Vec::new(), options.redact)?;
        let watched = Watched::new(watching)?;
        // It is keyed because a selector in a path can hold a secret value.
        let definition = go_json::to_string(&watched.definition.as_json());
        let definition_digest = key.hex(&[b"definition\0", definition.as_bytes()]);

        let head = watched.head.as_ref();
        let cluster = head.and_then(|head| Some(head.origin.as_ref()?.cluster.clone()));
        let observed_at = head.map_or(options.observed_at, |head| head.taken_at);
        let mut seen = Seen { observed_at, ..Seen::default() };
        let mut sealed = Sealed::new(key);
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
            cluster,
            sealed,
        })
    }
}

fn state_digest(hashed: &HashResponse) -> String {
    sha256_hex(go_json::to_string(&hashes_by_identifier(&hashed.refs)))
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
