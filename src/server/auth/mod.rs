//! Who is calling, and what they may do.
//!
//! The two are kept apart. [`Tokens`] turns a request's credentials
//! into a [`Caller`]. [`Access`] then looks only at the caller's grants. A handler looks at the identity,
//! and at the grants for the clusters that a request names.

mod access;
mod claims;
mod entry;
mod issuer;
mod keys;
mod oidc;
mod tokens;

use std::sync::Arc;

use axum::http::{HeaderMap, header};

pub use access::{Access, Grants, Scope};
pub use entry::TokenEntry;
pub use keys::Flaw;
pub use tokens::Tokens;

use super::problem::Reply;
use crate::api::Problem;
use crate::diagnostic::ErrorCode;

#[derive(Clone)]
pub struct Identity {
    pub tenant: Arc<str>,
    /// What the history and the log call them.
    pub actor: Option<Arc<str>>,
}

impl Identity {
    /// Everyone, on a service that has no tokens.
    pub fn anonymous() -> Self {
        Self { tenant: "default".into(), actor: None }
    }
}

#[derive(Clone)]
pub struct Caller {
    pub identity: Identity,
    pub grants: Grants,
}

pub async fn authenticate(tokens: &Tokens, headers: &HeaderMap) -> Reply<Caller> {
    tokens.caller_with(bearer_token(headers).ok_or_else(no_token)?).await
}

pub fn no_token() -> Problem {
    Problem::new(ErrorCode::Unauthorized, "send a token, as `Authorization: Bearer …`")
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let credentials = headers.get(header::AUTHORIZATION)?.to_str().ok()?;
    let (scheme, token) = credentials.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
