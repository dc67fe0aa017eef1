//! Signing in with a token that a CI system or a cluster has signed.

use std::sync::Arc;

use jsonwebtoken::dangerous::insecure_decode;
use serde_json::Value;

use super::Caller;
use super::claims::Claims;
use super::issuer::Issuer;
use super::keys::{Flaw, KeySet, Presented};
use crate::api::Problem;
use crate::diagnostic::ErrorCode;
use crate::report::printable;

const MAX_ACTOR_BYTES: usize = 512;

/// An OIDC entry of the tokens file.
pub struct Trust {
    pub issuer: String,
    pub audience: String,
    pub claims: Claims,
    /// Each entry has its own, since many clusters have one issuer's name and keys of their own.
    pub keys: Keys,
    pub caller: Caller,
}

pub enum Keys {
    File(Arc<KeySet>),
    Published(Arc<Issuer>),
}

/// The caller of the first entry that admits the token. None if it is no JWT.
pub async fn sign_in(token: &str, trusts: &[Trust]) -> Option<Result<Caller, Flaw>> {
    // What the token says of itself only chooses among the entries, and so among their keys.
    let unverified = insecure_decode::<Value>(token).ok()?;
    let shown = Presented { token, header: unverified.header };
    Some(admit(&shown, &unverified.claims, trusts).await)
}

async fn admit(shown: &Presented<'_>, claimed: &Value, trusts: &[Trust]) -> Result<Caller, Flaw> {
    let of_issuer: Vec<&Trust> = trusts.iter().filter(|it| claimed["iss"] == it.issuer).collect();
    let first = *of_issuer.first().ok_or(Flaw::Issuer)?;
    let mut worst = None;
    for trust in of_issuer {
        if trust.claims.are_met_by(claimed) {
            match trust.verify(shown).await {
                Ok(claims) => return Ok(trust.caller_with(&claims)),
                Err(flaw) => worst = worst.max(Some(flaw)),
            }
        }
    }
    match worst {
        Some(flaw) => Err(flaw),
        // Only a real token learns that its claims are at fault, so a forged one cannot probe for them.
        None => match first.verify(shown).await {
            Err(flaw @ (Flaw::Signature | Flaw::NoKeys)) => Err(flaw),
            _ => Err(Flaw::Claims),
        },
    }
}

impl Trust {
    async fn verify(&self, shown: &Presented<'_>) -> Result<Value, Flaw> {
        let verify_with = |keys: &KeySet| keys.verify(shown, &self.issuer, &self.audience);
        let issuer = match &self.keys {
            Keys::File(keys) => return verify_with(keys),
            Keys::Published(issuer) => issuer,
        };
        let verify = || verify_with(issuer.keys().as_deref().ok_or(Flaw::NoKeys)?);
        match verify() {
            Err(Flaw::NoKeys | Flaw::Signature) => {
                issuer.refresh_on_demand().await;
                verify()
            }
            verdict => verdict,
        }
    }

    /// A token without a subject goes by the entry's name.
    fn caller_with(&self, claims: &Value) -> Caller {
        let mut caller = self.caller.clone();
        if let Some(subject) = claims["sub"].as_str().filter(|subject| !subject.is_empty()) {
            let subject = &subject[..subject.floor_char_boundary(MAX_ACTOR_BYTES)];
            caller.identity.actor = Some(printable(subject).into());
        }
        caller
    }
}

impl From<Flaw> for Problem {
    fn from(flaw: Flaw) -> Self {
        let code = match flaw {
            Flaw::NoKeys => ErrorCode::IssuerUnavailable,
            _ => ErrorCode::Unauthorized,
        };
        Self::new(code, flaw.to_string())
    }
}
