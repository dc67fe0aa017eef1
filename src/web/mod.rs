//! The one HTTP client, for services, forges and issuers.

pub mod authorities;

use std::path::Path;
use std::time::Duration;

use reqwest::{Client, RequestBuilder, Response, redirect};
use url::Url;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// For a service that says it is busy, or that a proxy cannot reach for a moment.
const PAUSES: [Duration; 3] =
    [Duration::from_secs(1), Duration::from_secs(2), Duration::from_secs(4)];

/// It follows no redirect, which would turn a POST into a GET, or send a token or a snapshot elsewhere.
pub fn client(timeout: Duration) -> Result<Client, String> {
    client_also_trusting(timeout, None)
}

/// `authorities` is a file of certificates, which count beside the system's.
pub fn client_also_trusting(
    timeout: Duration,
    authorities: Option<&Path>,
) -> Result<Client, String> {
    #[expect(
        deprecated,
        reason = "it is the one provider in the program, and sqlx and kube use it too"
    )]
    rustls::crypto::ring::default_provider().install_default().ok();
    let client = Client::builder()
        .connect_timeout(CONNECT_TIMEOUT)
        .timeout(timeout)
        .tls_certs_merge(authorities::hidden())
        .tls_certs_merge(authorities.into_iter().flat_map(authorities::read))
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
    let hint =
        if is_untrusted(&error) { "; SSL_CERT_FILE names the authorities to trust" } else { "" };
    format!("cannot reach {origin}: {}{hint}", with_causes(&error.without_url()))
}

/// The TLS library's error is wrapped in others that only pass its words on.
pub fn is_untrusted(error: &reqwest::Error) -> bool {
    with_causes(error).contains("invalid peer certificate")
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
