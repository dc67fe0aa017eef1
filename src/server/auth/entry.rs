//! An entry of the tokens file: how a caller signs in, and what they may then do.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};
use wildmatch::WildMatch;

use super::claims::Claims;
use super::{Caller, Grants, Identity, Scope};
use crate::snapshot;

/// It has either `sha256`, or `issuer`, `audience` and `claims`.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct TokenEntry {
    pub name: Arc<str>,
    pub sha256: Option<String>,
    pub issuer: Option<String>,
    pub audience: Option<String>,
    pub claims: Option<Map<String, Value>>,
    pub jwks_file: Option<PathBuf>,
    pub tenant: Arc<str>,
    pub scopes: Vec<Scope>,
    /// Patterns with `*` and `?`.
    #[serde(default, deserialize_with = "never_null")]
    pub clusters: Option<Vec<String>>,
}

/// What a caller has to show.
pub enum Proof<'a> {
    /// The token with this digest, in lower case.
    Digest(String),
    /// An OIDC token.
    Signed { issuer: &'a str, audience: &'a str, claims: Claims },
}

/// A list that was left empty by mistake must not stand for every cluster.
fn never_null<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Vec<String>>, D::Error> {
    Vec::deserialize(from).map(Some)
}

impl TokenEntry {
    /// With the entry's name as the actor.
    pub fn caller(&self) -> Result<Caller, &'static str> {
        let is_name =
            |text: &str| (1..=128).contains(&text.len()) && !text.contains(char::is_control);
        if !is_name(&self.name) || !is_name(&self.tenant) {
            return Err("name and tenant need 1 to 128 printable characters");
        }
        if !self.clusters.iter().flatten().all(|glob| is_cluster_pattern(glob)) {
            return Err(
                "each of clusters must be a cluster's name, in which * and ? are wildcards",
            );
        }
        let globs = self.clusters.as_ref();
        let clusters = globs.map(|globs| globs.iter().map(|it| WildMatch::new(it)).collect());
        Ok(Caller {
            identity: Identity { tenant: self.tenant.clone(), actor: Some(self.name.clone()) },
            grants: Grants { scopes: self.scopes.as_slice().into(), clusters },
        })
    }

    pub(super) fn proof(&self) -> Result<Proof<'_>, String> {
        let has_oidc_field = self.issuer.is_some()
            || self.audience.is_some()
            || self.claims.is_some()
            || self.jwks_file.is_some();
        match (&self.sha256, has_oidc_field) {
            (Some(digest), false) if is_digest(digest) => Ok(Proof::Digest(digest.to_lowercase())),
            (Some(_), false) => Err("sha256 must be the token's digest, as 64 hex digits".into()),
            (None, true) => self.signed_proof(),
            _ => Err("give either sha256, or issuer, audience and claims".into()),
        }
    }

    fn signed_proof(&self) -> Result<Proof<'_>, String> {
        let issuer = self.issuer.as_deref().unwrap_or_default();
        let audience = self.audience.as_deref().unwrap_or_default();
        if issuer.is_empty() || audience.is_empty() {
            return Err("an OIDC entry needs an issuer and an audience".into());
        }
        let Some(claims) = self.claims.as_ref().filter(|claims| !claims.is_empty()) else {
            return Err(
                "an OIDC entry needs claims, or everyone who uses that issuer gets in".into()
            );
        };
        Ok(Proof::Signed { issuer, audience, claims: Claims::new(claims)? })
    }
}

fn is_digest(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_cluster_pattern(glob: &str) -> bool {
    snapshot::is_name(&glob.replace(['*', '?'], "a"))
}
