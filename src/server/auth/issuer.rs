//! An issuer that publishes its keys, and the last ones that it gave.

use std::num::NonZeroU32;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use http_body_util::{BodyExt, Limited};
use reqwest::Client;
use serde_json::Value;
use url::{Host, Url};

use super::keys::KeySet;
use crate::locking::Locking;
use crate::web;

/// How long a key that the issuer has withdrawn may still be taken.
const REFRESH_INTERVAL: Duration = Duration::from_secs(300);
const RETRY_INTERVAL: Duration = Duration::from_secs(10);
/// Anyone can send a token with an unknown key, so these fetches are rationed.
const FETCHES_ON_DEMAND: Quota =
    Quota::per_minute(NonZeroU32::new(6).unwrap()).allow_burst(NonZeroU32::new(6).unwrap());
const TIMEOUT: Duration = Duration::from_secs(5);
const MAX_DOCUMENT_BYTES: usize = 1 << 20;

pub struct Issuer {
    name: String,
    discovery: Url,
    known: Mutex<Known>,
    /// Held during a fetch.
    fetching: Arc<tokio::sync::Mutex<()>>,
    ration: DefaultDirectRateLimiter,
}

struct Known {
    keys: Option<Arc<KeySet>>,
    next_fetch: Instant,
}

impl Issuer {
    pub fn new(name: &str) -> Result<Self, &'static str> {
        let discovery = format!("{}/.well-known/openid-configuration", name.trim_end_matches('/'));
        let discovery = Url::parse(&discovery).ok();
        Ok(Self {
            name: name.into(),
            discovery: discovery
                .filter(|url| url.scheme() == "https" || is_loopback(url))
                .ok_or("without jwksFile, the issuer must be a URL that starts with https://")?,
            known: Mutex::new(Known { keys: None, next_fetch: Instant::now() }),
            fetching: Arc::default(),
            ration: RateLimiter::direct(FETCHES_ON_DEMAND),
        })
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.locked()
    }

    /// None if no fetch has worked yet.
    pub fn keys(&self) -> Option<Arc<KeySet>> {
        self.known().keys.clone()
    }

    pub fn refresh_if_due(self: &Arc<Self>) {
        self.start_fetch(|| self.known().next_fetch <= Instant::now());
    }

    /// For a token that no known key has signed, since the issuer may have a new one.
    pub async fn refresh_on_demand(self: &Arc<Self>) {
        self.start_fetch(|| self.ration.check().is_ok());
        drop(self.fetching.lock().await);
    }

    /// A task of its own does it, so that a client who hangs up cannot stop it.
    fn start_fetch(self: &Arc<Self>, is_wanted: impl FnOnce() -> bool) {
        if let Ok(fetching) = self.fetching.clone().try_lock_owned()
            && is_wanted()
        {
            let issuer = self.clone();
            tokio::spawn(async move {
                issuer.remember(issuer.fetch().await);
                drop(fetching);
            });
        }
    }

    fn remember(&self, fetched: Result<KeySet, String>) {
        let mut known = self.known();
        match fetched {
            Ok(keys) => {
                known.keys = Some(keys.into());
                known.next_fetch = Instant::now() + REFRESH_INTERVAL;
            }
            Err(cause) => {
                tracing::warn!(issuer = self.name, cause, "cannot fetch keys; any old ones stay");
                known.next_fetch = Instant::now() + RETRY_INTERVAL;
            }
        }
    }

    async fn fetch(&self) -> Result<KeySet, String> {
        let client = web::client(TIMEOUT)?;
        let discovered = download(&client, &self.discovery).await?;
        let discovered: Value = serde_json::from_slice(&discovered).unwrap_or_default();
        if discovered["issuer"] != self.name {
            return Err(format!(
                "{} does not name this issuer, spelt as it is here",
                self.discovery
            ));
        }
        let is_safe = |url: &Url| {
            url.scheme() == "https" || (is_loopback(url) && is_loopback(&self.discovery))
        };
        let address = discovered["jwks_uri"].as_str().and_then(|text| Url::parse(text).ok());
        let address = address.filter(is_safe).ok_or("its jwks_uri does not start with https://")?;
        KeySet::read(&download(&client, &address).await?)
    }
}

/// Only there can nobody change what plain HTTP carries.
fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

async fn download(client: &Client, url: &Url) -> Result<bytes::Bytes, String> {
    let response = client.get(url.clone()).send().await;
    let response = response.map_err(|error| web::unreachable(url, error))?;
    if !response.status().is_success() {
        return Err(format!("{url} answers {}", response.status()));
    }
    let body = Limited::new(reqwest::Body::from(response), MAX_DOCUMENT_BYTES).collect().await;
    Ok(body.map_err(|error| format!("{url}: {error}"))?.to_bytes())
}
