//! The tokens file, which names each caller by the digest of a token.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use serde::{Deserialize, Deserializer};
use wildmatch::WildMatch;

use super::{Caller, Grants, Identity, Scope};
use crate::api::envelope;
use crate::data::yaml;
use crate::diagnostic::Place;
use crate::hash::sha256_hex;
use crate::snapshot;

/// An entry of the tokens file.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TokenEntry {
    pub name: Arc<str>,
    pub sha256: String,
    pub tenant: Arc<str>,
    pub scopes: Vec<Scope>,
    /// Patterns with `*` and `?`.
    #[serde(default, deserialize_with = "never_null")]
    pub clusters: Option<Vec<String>>,
}

/// A list that was left empty by mistake must not stand for every cluster.
fn never_null<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Vec<String>>, D::Error> {
    Vec::deserialize(from).map(Some)
}

impl TokenEntry {
    pub fn check(&self) -> Result<(), &'static str> {
        let is_name =
            |text: &str| (1..=128).contains(&text.len()) && !text.contains(char::is_control);
        if !is_name(&self.name) || !is_name(&self.tenant) {
            Err("name and tenant need 1 to 128 printable characters")
        } else if self.sha256.len() != 64
            || !self.sha256.bytes().all(|byte| byte.is_ascii_hexdigit())
        {
            Err("sha256 must be the token's digest, as 64 hex digits")
        } else if !self.clusters.iter().flatten().all(|glob| is_cluster_pattern(glob)) {
            Err("each of clusters must be a cluster's name, in which * and ? are wildcards")
        } else {
            Ok(())
        }
    }
}

fn is_cluster_pattern(glob: &str) -> bool {
    snapshot::is_name(&glob.replace(['*', '?'], "a"))
}

pub struct Tokens {
    path: PathBuf,
    /// By digest. A look-up can only leak the timing of a digest, which does not give a token.
    entries: RwLock<HashMap<String, Caller>>,
    /// The bytes of the file, or why they could not be read.
    last_read: Mutex<Option<Result<Vec<u8>, String>>>,
}

impl Tokens {
    pub fn open(path: PathBuf) -> Result<Self, String> {
        let tokens = Self { path, entries: RwLock::default(), last_read: Mutex::default() };
        tokens.reload(true)?;
        Ok(tokens)
    }

    /// How many tokens there now are, if the file changed or `force` is set. On an error the old
    /// ones stay.
    pub fn reload(&self, force: bool) -> Result<Option<usize>, String> {
        let read = std::fs::read(&self.path).map_err(|error| error.to_string());
        let previous =
            self.last_read.lock().unwrap_or_else(PoisonError::into_inner).replace(read.clone());
        if !force && previous.as_ref() == Some(&read) {
            return Ok(None);
        }
        let entries = read
            .and_then(|bytes| parse(&bytes))
            .map_err(|cause| format!("tokens file {}: {cause}", self.path.display()))?;
        let count = entries.len();
        *self.entries.write().unwrap_or_else(PoisonError::into_inner) = entries;
        Ok(Some(count))
    }

    pub(super) fn caller_with(&self, token: &str) -> Option<Caller> {
        let entries = self.entries.read().unwrap_or_else(PoisonError::into_inner);
        entries.get(&sha256_hex(token)).cloned()
    }
}

fn parse(bytes: &[u8]) -> Result<HashMap<String, Caller>, String> {
    let documents = yaml::decode(bytes).and_then(|text| yaml::documents(&text));
    let documents = documents.map_err(|error| error.within(&Place::default()).detail)?;
    // A file caught halfway through being written must not lock everyone out.
    if documents.is_empty() {
        return Err("it is empty; write [] to have no tokens".into());
    }
    let mut entries = HashMap::new();
    for document in documents {
        let listed: Vec<TokenEntry> =
            envelope::from_value(document.value.into()).map_err(|error| error.detail)?;
        for entry in listed {
            let number = entries.len() + 1;
            entry.check().map_err(|cause| format!("entry {number}: {cause}"))?;
            let clusters =
                entry.clusters.map(|globs| globs.iter().map(|it| WildMatch::new(it)).collect());
            let caller = Caller {
                identity: Identity { tenant: entry.tenant, actor: Some(entry.name) },
                grants: Grants { scopes: entry.scopes.into(), clusters },
            };
            if entries.insert(entry.sha256.to_lowercase(), caller).is_some() {
                return Err(format!("entry {number} has the sha256 of an earlier one"));
            }
        }
    }
    Ok(entries)
}
