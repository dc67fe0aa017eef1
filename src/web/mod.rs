//! The one HTTP client, for services, forges and issuers.

pub mod authorities;

use std::time::Duration;

use reqwest::{Client, RequestBuilder, Response, redirect};
use url::Url;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// For a service that says it is busy, or that a proxy cannot reach for a moment.
const PAUSES: [Duration; 3] =
    [Duration::from_secs(1), Duration::from_secs(2), Duration::from_secs(4)];

/// It follows no redirect, which would turn a POST into a GET, or send a token or a snapshot elsewhere.
pub fn client(timeout: Duration) -> Result<Client, String> {
    #[expect(
        deprecated,
        reason = "it is the one provider in the program, and sqlx and kube use it too"
    )]
    rustls::crypto::ring::default_provider().install_default().ok();
    let client = Client::builder()
        .connect_timeout(CONNECT_TIMEOUT)
        .timeout(timeout)
        .tls_certs_merge(authorities::hidden())
        .redirect(redirect::Policy::none())
        .user_agent(concat!("driftgate/", env!("CARGO_PKG_VERSION")));
    client.build().map_err(|error| with_causes(&error))
}

/// The URL with more segments in its path, each of them escaped.
pub fn below(url: &Url, segments: impl IntoIterator<Item = impl AsRef<str>>) -> Url {
    let mut url = url.clone();
    if let Ok(mut path) = url.path_segments_mut() {
        path.pop_if_empty().extend(segments);
    }
    url
}

/// Asks again while the server is busy. `request` makes each attempt anew.
pub async fn send_patiently(
    url: &Url,
    request: impl AsyncFn() -> Result<RequestBuilder, String>,
) -> Result<Response, String> {
    let mut pauses = PAUSES.into_iter();
    loop {
        let response = request().await?.send().await.map_err(|error| unreachable(url, error))?;
        match pauses.next().filter(|_| matches!(response.status().as_u16(), 429 | 502..=504)) {
            Some(pause) => tokio::time::sleep(pause).await,
            None => return Ok(response),
        }
    }
}

/// It names only the origin, since the rest of a URL may hold a secret.
pub fn unreachable(url: &Url, error: reqwest::Error) -> String {
    let origin = url.origin().ascii_serialization();
    format!("cannot reach {origin}: {}", with_causes(&error.without_url()))
}

/// An error with its causes, since a client's outermost one seldom says what happened.
pub fn with_causes(error: &dyn std::error::Error) -> String {
    let mut text = error.to_string();
    for cause in std::iter::successors(error.source(), |cause| cause.source()) {
        let cause = cause.to_string();
        if !text.contains(&cause) {
            text = format!("{text}: {cause}");
        }
    }
    text
}
