//! An issuer's public keys, and the check of a token against them.

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Header, Validation};
use serde_json::Value;

use crate::api::envelope;

/// How far an issuer's clock may be ahead of ours.
const CLOCK_SKEW_SECONDS: u64 = 60;

/// Never empty.
pub struct KeySet(Vec<Key>);

struct Key {
    id: Option<String>,
    /// The only one that it is for, if the issuer says so.
    algorithm: Option<String>,
    public: DecodingKey,
}

/// A token as it was sent, and its header, which nothing vouches for yet.
pub struct Presented<'a> {
    pub token: &'a str,
    pub header: Header,
}

/// Why a token is not taken. A later one tells its holder more than an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Flaw {
    #[error("the token's issuer is not in the tokens file")]
    Issuer,
    #[error("the token's claims match no entry of the tokens file")]
    Claims,
    #[error("the token is not signed with a key of any entry whose claims it has")]
    Signature,
    #[error("the token needs an issuer, an audience and an expiry")]
    Incomplete,
    #[error("the token is for another audience")]
    Audience,
    #[error("the token has expired, or is not valid yet")]
    Time,
    #[error("the keys of the token's issuer cannot be fetched; try again shortly")]
    NoKeys,
}

impl Flaw {
    /// Newer keys might cure it.
    pub(super) fn is_about_keys(self) -> bool {
        matches!(self, Self::Signature | Self::NoKeys)
    }
}

impl KeySet {
    /// Keys of other kinds and for other uses are passed over, since a set may hold any.
    pub fn read(jwks: &[u8]) -> Result<Self, String> {
        let set = envelope::to_value(jwks).map_err(|error| error.detail)?;
        let keys: Vec<Key> =
            set["keys"].as_array().into_iter().flatten().filter_map(Key::read).collect();
        if keys.is_empty() {
            return Err("expected a JWKS with an RSA or EC key for signatures under `keys`".into());
        }
        Ok(Self(keys))
    }

    /// The token's claims, if one of these keys signed it and it is valid now.
    pub fn verify(&self, shown: &Presented, issuer: &str, audience: &str) -> Result<Value, Flaw> {
        let mut validation = Validation::new(shown.header.alg);
        validation.set_required_spec_claims(&["iss", "aud", "exp"]);
        validation.set_issuer(&[issuer]);
        validation.set_audience(&[audience]);
        validation.validate_nbf = true;
        // The second takes the leeway back from the expiry, so that only `nbf` has any.
        validation.leeway = CLOCK_SKEW_SECONDS;
        validation.reject_tokens_expiring_in_less_than = CLOCK_SKEW_SECONDS;
        let mut flaw = Flaw::Signature;
        for key in self.0.iter().filter(|key| key.may_have_signed(&shown.header)) {
            match jsonwebtoken::decode(shown.token, &key.public, &validation) {
                Ok(token) => return Ok(token.claims),
                Err(error) => flaw = flaw.max(flaw_of(error.kind())),
            }
        }
        Err(flaw)
    }
}

fn flaw_of(error: &ErrorKind) -> Flaw {
    match error {
        ErrorKind::MissingRequiredClaim(_) | ErrorKind::InvalidClaimFormat(_) => Flaw::Incomplete,
        ErrorKind::InvalidAudience => Flaw::Audience,
        ErrorKind::ExpiredSignature | ErrorKind::ImmatureSignature => Flaw::Time,
        _ => Flaw::Signature,
    }
}

impl Key {
    fn read(written: &Value) -> Option<Self> {
        let jwk: Jwk = serde_json::from_value(written.clone()).ok()?;
        let public = DecodingKey::from_jwk(&jwk).ok()?;
        // Anyone who can read the set could sign with a shared secret in it.
        let is_public = matches!(public.family(), AlgorithmFamily::Rsa | AlgorithmFamily::Ec);
        let is_for_signatures =
            matches!(jwk.common.public_key_use, None | Some(PublicKeyUse::Signature));
        let algorithm = written["alg"].as_str().map(String::from);
        (is_public && is_for_signatures).then_some(Self {
            id: jwk.common.key_id,
            algorithm,
            public,
        })
    }

    fn may_have_signed(&self, header: &Header) -> bool {
        let is_other_key = self.id.is_some() && header.kid.is_some() && self.id != header.kid;
        !is_other_key
            && self.public.family() == header.alg.family()
            && self.algorithm.as_ref().is_none_or(|name| name.parse().ok() == Some(header.alg))
    }
}
