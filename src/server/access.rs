//! Tokens, their scopes and tenants, and which scope each route needs.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use axum::http::{HeaderMap, Method, header};
use serde::{Deserialize, Serialize};

use super::problem::Reply;
use crate::api::{Problem, envelope};
use crate::data::yaml;
use crate::diagnostic::{ErrorCode, Place};
use crate::hash::sha256_hex;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// Strategy, versions, hash, merge and plan.
    Decide,
    /// Watches, their history and the feed.
    Read,
    /// Evaluations and acknowledgements.
    Write,
    /// Deleting a watch.
    Delete,
}

pub enum Needs {
    Nothing,
    Scope(Scope),
    /// Any token, only to be told that there is no such route or method.
    Token,
    /// The route is not listed, so no token opens it.
    Impossible,
}

pub fn needs(method: &Method, route: Option<&str>) -> Needs {
    let Some(route) = route else { return Needs::Token };
    let method = if method == Method::HEAD { "GET" } else { method.as_str() };
    match (method, route) {
        (
            _,
            "/" | "/healthz" | "/readyz" | "/metrics" | "/openapi.json" | "/docs" | "/docs/"
            | "/docs/{*rest}",
        ) => Needs::Nothing,
        (_, "/v1/strategy" | "/v1/versions" | "/v1/hash" | "/v1/merge" | "/v1/plan") => {
            Needs::Scope(Scope::Decide)
        }
        (_, "/v1/watches/{name}/evaluations" | "/v1/watches/{name}/acknowledgements") => {
            Needs::Scope(Scope::Write)
        }
        ("DELETE", "/v1/watches/{name}") => Needs::Scope(Scope::Delete),
        (
            "GET",
            "/v1/watches" | "/v1/watches/{name}" | "/v1/watches/{name}/history" | "/v1/changes",
        ) => Needs::Scope(Scope::Read),
        _ => Needs::Impossible,
    }
}

/// An entry of the tokens file.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TokenEntry {
    pub name: Arc<str>,
    pub sha256: String,
    pub tenant: Arc<str>,
    pub scopes: Vec<Scope>,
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
        } else {
            Ok(())
        }
    }
}

/// Who is calling.
#[derive(Clone)]
pub struct Identity {
    pub tenant: Arc<str>,
    pub token_name: Option<Arc<str>>,
}

impl Identity {
    pub fn anonymous() -> Self {
        Self { tenant: "default".into(), token_name: None }
    }
}

pub struct Tokens {
    path: PathBuf,
    /// By digest. A look-up can only leak the timing of a digest, which does not give a token.
    entries: RwLock<HashMap<String, TokenEntry>>,
    last_read: Mutex<Option<Result<Vec<u8>, String>>>,
}

impl Tokens {
    pub fn open(path: PathBuf) -> Result<Self, String> {
        let tokens = Self { path, entries: RwLock::default(), last_read: Mutex::default() };
        tokens.reload(true).map(|_| tokens)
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

    pub fn identify(&self, headers: &HeaderMap, needs: &Needs) -> Reply<Identity> {
        let credentials = headers
            .get(header::AUTHORIZATION)
            .and_then(|value| value.to_str().ok()?.split_once(' '));
        let token = credentials
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map(|(_, token)| token.trim());
        let entries = self.entries.read().unwrap_or_else(PoisonError::into_inner);
        let Some(entry) = token.and_then(|token| entries.get(&sha256_hex(token))) else {
            let detail = if token.is_some() {
                "the token is not known"
            } else {
                "send a token, as `Authorization: Bearer …`"
            };
            return Err(Problem::new(ErrorCode::Unauthorized, detail).into());
        };
        match needs {
            Needs::Scope(scope) if !entry.scopes.contains(scope) => {
                let detail =
                    format!("this route needs the scope `{}`", format!("{scope:?}").to_lowercase());
                Err(Problem::new(ErrorCode::Forbidden, detail).into())
            }
            Needs::Impossible => {
                Err(Problem::new(ErrorCode::Forbidden, "no scope allows this method on this route")
                    .into())
            }
            _ => {
                Ok(Identity { tenant: entry.tenant.clone(), token_name: Some(entry.name.clone()) })
            }
        }
    }
}

fn parse(bytes: &[u8]) -> Result<HashMap<String, TokenEntry>, String> {
    let documents = yaml::decode(bytes).and_then(|text| yaml::documents(&text));
    let documents = documents.map_err(|error| error.within(&Place::default()).detail)?;
    // A file caught halfway through being written must not lock everyone out.
    if documents.is_empty() {
        return Err("it is empty; write [] to have no tokens".into());
    }
    let mut entries = HashMap::new();
    for document in documents {
        for entry in envelope::from_value::<Vec<TokenEntry>>(document.value.into())
            .map_err(|error| error.detail)?
        {
            let number = entries.len() + 1;
            entry.check().map_err(|cause| format!("entry {number}: {cause}"))?;
            if entries.insert(entry.sha256.to_lowercase(), entry).is_some() {
                return Err(format!("entry {number} has the sha256 of an earlier one"));
            }
        }
    }
    Ok(entries)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_route_that_nobody_listed_is_closed() {
        assert!(matches!(needs(&Method::GET, Some("/v1/new")), Needs::Impossible));
        assert!(matches!(needs(&Method::PUT, Some("/v1/watches/{name}")), Needs::Impossible));
    }
}
