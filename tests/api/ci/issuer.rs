//! A mock of an OIDC issuer. OpenSSL signs its tokens, so that they owe nothing to the code under test.

use axum::Json;
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::mock::{Behaviour, Mock, header, parameter};
use crate::harness::{shell, write};

pub fn base64(bytes: impl AsRef<[u8]>) -> String {
    URL_SAFE_NO_PAD.encode(bytes)
}

pub struct Key {
    id: &'static str,
    folder: TempDir,
}

impl Key {
    pub fn new(id: &'static str) -> Self {
        let folder = TempDir::new().unwrap();
        shell(folder.path(), "openssl genrsa -out key.pem 2048");
        Self { id, folder }
    }

    pub fn jwk(&self) -> Value {
        let modulus =
            shell(self.folder.path(), "openssl rsa -in key.pem -noout -modulus | cut -d= -f2");
        let modulus = base64(hex::decode(modulus.trim()).unwrap());
        json!({"kty": "RSA", "use": "sig", "alg": "RS256", "kid": self.id, "n": modulus, "e": "AQAB"})
    }

    pub fn sign(&self, claims: &Value) -> String {
        self.sign_as(&json!({"alg": "RS256", "kid": self.id}), claims, "-sha256 -sign key.pem")
    }

    /// `how` has the flags of `openssl dgst`.
    pub fn sign_as(&self, header: &Value, claims: &Value, how: &str) -> String {
        let message = format!("{}.{}", base64(header.to_string()), base64(claims.to_string()));
        write(self.folder.path(), "message", &message);
        shell(self.folder.path(), &format!("openssl dgst {how} -binary -out signature message"));
        format!(
            "{message}.{}",
            base64(std::fs::read(self.folder.path().join("signature")).unwrap())
        )
    }
}

pub struct Issuer {
    /// It signs a job's token, and is published.
    pub key: Key,
    pub is_down: bool,
    pub requests: usize,
}

/// A GitHub job's, for the audience `driftgate`.
pub fn claims(issuer: &str) -> Value {
    let now = jiff::Timestamp::now().as_second();
    json!({
        "iss": issuer, "aud": "driftgate", "nbf": now + 5, "exp": now + 600,
        "sub": "repo:acme/shop:pull_request", "repository": "acme/shop", "repository_owner_id": "7",
    })
}

impl Issuer {
    pub fn start() -> Mock<Self> {
        Mock::start(Self { key: Key::new("first"), is_down: false, requests: 0 })
    }
}

impl Behaviour for Issuer {
    fn answer(&mut self, request: &Parts, _: &str) -> Response {
        self.requests += 1;
        let url = format!("http://{}", header(request, "host"));
        let body = match request.uri.path() {
            _ if self.is_down => return StatusCode::BAD_GATEWAY.into_response(),
            "/.well-known/openid-configuration" => {
                json!({"issuer": url, "jwks_uri": format!("{url}/keys")})
            }
            "/keys" => {
                json!({"keys": [{"kty": "oct", "k": base64("shared")}, {"kty": "new"}, self.key.jwk()]})
            }
            "/job" if header(request, "authorization") == "Bearer of-the-job" => {
                let mut claims = claims(&url);
                claims["aud"] = parameter(request, "audience").into();
                json!({"value": self.key.sign(&claims)})
            }
            _ => return StatusCode::NOT_FOUND.into_response(),
        };
        Json(body).into_response()
    }
}
