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
/// Such a token has to be tried against every key, which a forger could make expensive.
const MAX_ENTRIES_WITHOUT_KEY_ID: usize = 8;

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
    if of_issuer.is_empty() {
        return Err(Flaw::Issuer);
    }
    let mut matching = of_issuer.clone();
    matching.retain(|trust| trust.claims.are_met_by(claimed));
    if !matching.is_empty() {
        return first_to_verify(shown, &matching).await;
    }
    // Only a real token learns that its claims are at fault, so a forged one cannot probe for them.
    let (published, mut with_other_keys): (Vec<_>, Vec<_>) =
        of_issuer.into_iter().partition(|trust| matches!(trust.keys, Keys::Published(_)));
    with_other_keys.extend(published.first());
    match first_to_verify(shown, &with_other_keys).await {
        Err(flaw) if flaw.is_about_keys() => Err(flaw),
        _ => Err(Flaw::Claims),
    }
}

/// The entries have one issuer, whose keys are fetched once more if they may be out of date.
async fn first_to_verify(shown: &Presented<'_>, trusts: &[&Trust]) -> Result<Caller, Flaw> {
    let most = if shown.header.kid.is_some() { usize::MAX } else { MAX_ENTRIES_WITHOUT_KEY_ID };
    let mut has_refreshed = false;
    let mut worst = Flaw::Signature;
    for trust in trusts.iter().take(most) {
        let mut verdict = trust.verify(shown);
        if let (Err(flaw), Keys::Published(issuer)) = (&verdict, &trust.keys)
            && flaw.is_about_keys()
            && !has_refreshed
        {
            issuer.refresh_on_demand().await;
            has_refreshed = true;
            verdict = trust.verify(shown);
        }
        match verdict {
            Ok(claims) => return Ok(trust.caller_with(&claims)),
            Err(flaw) => worst = worst.max(flaw),
        }
    }
    Err(worst)
}

impl Trust {
    fn verify(&self, shown: &Presented) -> Result<Value, Flaw> {
        let keys = match &self.keys {
            Keys::File(keys) => keys.clone(),
            Keys::Published(issuer) => issuer.keys().ok_or(Flaw::NoKeys)?,
        };
        keys.verify(shown, &self.issuer, &self.audience)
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
