//! The token that the command line shows to a service.

use std::path::PathBuf;

use reqwest::Client;
use serde_json::Value;
use url::Url;

use super::options::{Read, variable};
use crate::web;

pub const TOKEN_VARIABLE: &str = "DRIFTGATE_TOKEN";
pub const FILE_VARIABLE: &str = "DRIFTGATE_TOKEN_FILE";
pub const GITHUB_REQUEST_URL: &str = "ACTIONS_ID_TOKEN_REQUEST_URL";
pub const GITHUB_REQUEST_TOKEN: &str = "ACTIONS_ID_TOKEN_REQUEST_TOKEN";

#[derive(clap::Args)]
pub struct SignIn {
    /// In GitHub Actions: the audience of the OIDC token to sign in with
    #[arg(long, default_value = "driftgate")]
    audience: String,
}

pub enum Credentials {
    None,
    Given(String),
    /// Read for each request, since the kubelet replaces a ServiceAccount's token.
    File(PathBuf),
    /// Asked for each request, since it only lasts minutes.
    GitHubActions {
        url: Url,
        bearer: String,
    },
}

impl SignIn {
    pub fn credentials(&self) -> Read<Credentials> {
        if let Some(token) = variable(TOKEN_VARIABLE) {
            return Ok(Credentials::Given(token));
        }
        if let Some(path) = variable(FILE_VARIABLE) {
            return Ok(Credentials::File(path.into()));
        }
        let Some((url, bearer)) = variable(GITHUB_REQUEST_URL).zip(variable(GITHUB_REQUEST_TOKEN))
        else {
            return Ok(Credentials::None);
        };
        let mut url = Url::parse(&url).map_err(|_| format!("{GITHUB_REQUEST_URL} is no URL"))?;
        url.query_pairs_mut().append_pair("audience", &self.audience);
        Ok(Credentials::GitHubActions { url, bearer })
    }
}

impl Credentials {
    pub async fn token(&self, client: &Client) -> Result<Option<String>, String> {
        Ok(Some(match self {
            Self::None => return Ok(None),
            Self::Given(token) => token.clone(),
            Self::File(path) => {
                let text = std::fs::read_to_string(path);
                text.map_err(|error| {
                    format!("cannot read {FILE_VARIABLE}, {}: {error}", path.display())
                })?
                .trim()
                .into()
            }
            Self::GitHubActions { url, bearer } => ask_github(client, url, bearer)
                .await
                .map_err(|cause| format!("GitHub Actions gave no OIDC token: {cause}"))?,
        }))
    }

    /// For someone whom the service does not let in.
    pub fn advice(&self) -> String {
        match self {
            Self::None if variable("GITHUB_ACTIONS").is_some() => {
                format!("give the job the permission `id-token: write`, or set {TOKEN_VARIABLE}")
            }
            Self::None => format!("set {TOKEN_VARIABLE}"),
            Self::Given(_) => format!("the token came from {TOKEN_VARIABLE}"),
            Self::File(_) => format!("the token came from {FILE_VARIABLE}"),
            Self::GitHubActions { .. } => "the token was this job's OIDC token".into(),
        }
    }
}

async fn ask_github(client: &Client, url: &Url, bearer: &str) -> Result<String, String> {
    let request = async || Ok(client.get(url.clone()).bearer_auth(bearer));
    let response = web::send_patiently(url, request).await?;
    let status = response.status();
    let body = response.bytes().await.map_err(|error| web::unreachable(url, error))?;
    let answer: Value = serde_json::from_slice(&body).unwrap_or_default();
    Ok(answer["value"].as_str().ok_or_else(|| format!("it answers {status}"))?.into())
}
