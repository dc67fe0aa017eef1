//! The tokens file, which names each caller by the digest of a token or by an issuer's claims.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use super::Caller;
use super::entry::{Proof, TokenEntry};
use super::issuer::Issuer;
use super::keys::KeySet;
use super::oidc::{self, Keys, Trust};
use crate::api::{Problem, envelope};
use crate::data::yaml;
use crate::diagnostic::{ErrorCode, Place};
use crate::hash::sha256_hex;
use crate::locking::Locking;
use crate::server::problem::Reply;

pub struct Tokens {
    path: PathBuf,
    entries: RwLock<Arc<Entries>>,
    last_read: Mutex<FilesRead>,
}

#[derive(Default)]
struct Entries {
    /// A look-up can only leak the timing of a digest, which does not give a token.
    by_digest: HashMap<String, Caller>,
    trusts: Vec<Trust>,
    /// Those whose keys are fetched, by name.
    issuers: HashMap<String, Arc<Issuer>>,
}

/// The bytes of the tokens file and of the key files that it names, or why they could not be read.
#[derive(Default)]
struct FilesRead(BTreeMap<PathBuf, Result<Vec<u8>, String>>);

impl FilesRead {
    fn read(&mut self, path: &Path) -> Result<Vec<u8>, String> {
        self.0.entry(path.into()).or_insert_with(|| read(path)).clone()
    }

    fn have_changed(&self) -> bool {
        self.0.iter().any(|(path, before)| read(path) != *before)
    }
}

fn read(path: &Path) -> Result<Vec<u8>, String> {
    std::fs::read(path).map_err(|error| error.to_string())
}

impl Tokens {
    pub fn open(path: PathBuf) -> Result<Self, String> {
        let tokens = Self { path, entries: RwLock::default(), last_read: Mutex::default() };
        tokens.reload(true)?;
        Ok(tokens)
    }

    fn entries(&self) -> Arc<Entries> {
        self.entries.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// How many entries there now are, if a file changed or `force` is set. On an error the old
    /// ones stay.
    pub fn reload(&self, force: bool) -> Result<Option<usize>, String> {
        let mut files = self.last_read.locked();
        if !force && !files.have_changed() {
            return Ok(None);
        }
        *files = FilesRead::default();
        let loader = Loader {
            path: &self.path,
            files: &mut files,
            before: &self.entries(),
            entries: Entries::default(),
        };
        let entries = loader
            .load()
            .map_err(|cause| format!("tokens file {}: {cause}", self.path.display()))?;
        let count = entries.by_digest.len() + entries.trusts.len();
        *self.entries.write().unwrap_or_else(PoisonError::into_inner) = entries.into();
        Ok(Some(count))
    }

    /// Starts to fetch the keys that are missing or old, so that they are at hand in an outage.
    pub fn refresh_keys(&self) {
        self.entries().issuers.values().for_each(Issuer::refresh_if_due);
    }

    pub(super) async fn caller_with(&self, token: &str) -> Reply<Caller> {
        let entries = self.entries();
        if let Some(caller) = entries.by_digest.get(&sha256_hex(token)) {
            return Ok(caller.clone());
        }
        match oidc::sign_in(token, &entries.trusts).await {
            Some(verdict) => Ok(verdict?),
            None => Err(Problem::new(ErrorCode::Unauthorized, "the token is not known")),
        }
    }
}

struct Loader<'a> {
    path: &'a Path,
    files: &'a mut FilesRead,
    /// Its issuers carry over with their keys, since they may be down just now.
    before: &'a Entries,
    entries: Entries,
}

impl Loader<'_> {
    fn load(mut self) -> Result<Entries, String> {
        for (index, entry) in parse(&self.files.read(self.path)?)?.iter().enumerate() {
            self.add(entry).map_err(|cause| format!("entry {}: {cause}", index + 1))?;
        }
        Ok(self.entries)
    }

    fn add(&mut self, entry: &TokenEntry) -> Result<(), String> {
        let caller = entry.caller()?;
        match entry.proof()? {
            Proof::Digest(digest) => {
                if self.entries.by_digest.insert(digest, caller).is_some() {
                    return Err("it has the sha256 of an earlier one".into());
                }
            }
            Proof::Signed { issuer, audience, claims } => {
                if !claims.narrow_anything() {
                    let entry = &*entry.name;
                    tracing::warn!(entry, "its claims admit everyone who uses its issuer");
                }
                let keys = match &entry.jwks_file {
                    Some(file) => Keys::File(self.read_keys(file)?.into()),
                    None => Keys::Published(self.issuer(issuer)?),
                };
                let (issuer, audience) = (issuer.into(), audience.into());
                self.entries.trusts.push(Trust { issuer, audience, claims, keys, caller });
            }
        }
        Ok(())
    }

    /// A relative path starts at the tokens file's folder.
    fn read_keys(&mut self, file: &Path) -> Result<KeySet, String> {
        let path = self.path.with_file_name("").join(file);
        let keys = self.files.read(&path).and_then(|bytes| KeySet::read(&bytes));
        keys.map_err(|cause| format!("jwksFile {}: {cause}", path.display()))
    }

    fn issuer(&mut self, name: &str) -> Result<Arc<Issuer>, &'static str> {
        let issuer = match self.entries.issuers.get(name).or(self.before.issuers.get(name)) {
            Some(known) => known.clone(),
            None => Issuer::new(name)?.into(),
        };
        self.entries.issuers.insert(name.into(), issuer.clone());
        Ok(issuer)
    }
}

fn parse(bytes: &[u8]) -> Result<Vec<TokenEntry>, String> {
    let documents = yaml::decode(bytes).and_then(|text| yaml::documents(&text));
    let documents = documents.map_err(|error| error.within(&Place::default()).detail)?;
    // A file caught halfway through being written must not lock everyone out.
    if documents.is_empty() {
        return Err("it is empty; write [] to have no tokens".into());
    }
    let mut entries = Vec::new();
    for document in documents {
        let listed: Vec<TokenEntry> =
            envelope::from_value(document.value.into()).map_err(|error| error.detail)?;
        entries.extend(listed);
    }
    Ok(entries)
}
