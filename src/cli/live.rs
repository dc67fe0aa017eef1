//! The flags that say who does the work, and where the live state comes from.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};
use url::Url;

use super::credentials::SignIn;
use super::folder::is_standard_input;
use super::options::Read;
use super::service::{runtime, service_url};
use crate::api::requests::Reach;
use crate::cluster::Direct;

#[derive(clap::Args)]
#[command(next_help_heading = "Live state")]
pub struct LiveOptions {
    /// Have this Driftgate service do the work. The token is DRIFTGATE_TOKEN, that in DRIFTGATE_TOKEN_FILE, or a GitHub job's own
    #[arg(long, value_name = "URL", value_parser = service_url)]
    pub server: Option<Url>,
    #[command(flatten)]
    pub sign_in: SignIn,
    /// Use the snapshots that the clusters have pushed to --server
    #[arg(long, requires = "server")]
    live_stored: bool,
    /// With --live-stored: refuse an older snapshot [default: 900]
    #[arg(long, requires = "live_stored", value_name = "SECONDS")]
    max_age_seconds: Option<u32>,
    /// Read the clusters through the kubeconfig: the current context for a lone target, or else the context that is named as the target's cluster
    #[arg(long, conflicts_with = "server")]
    live_cluster: bool,
    /// With --live-cluster: read Secrets too, without their values
    #[arg(long, requires = "live_cluster")]
    secrets: bool,
    /// The cluster of the targets that name none [default: each target's name]
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
}

/// The fields of a request that these flags set.
#[derive(Serialize)]
pub struct LiveFields<'a> {
    live: Option<Value>,
    cluster: Option<&'a str>,
}

impl LiveOptions {
    pub fn fields(&self) -> LiveFields<'_> {
        LiveFields {
            live: self
                .live_stored
                .then(|| json!({"stored": true, "maxAgeSeconds": self.max_age_seconds})),
            cluster: self.cluster.as_deref(),
        }
    }

    /// `driftgate snapshot` and kubectl mean something else by that flag.
    pub fn check_context(&self, paths: &[PathBuf]) -> Read<()> {
        match paths.iter().find(|path| self.live_cluster && !is_standard_input(path) && !path.exists()) {
            Some(path) => Err(format!("--context takes manifests, and there is no {}; name a kubeconfig's context with --cluster", path.display()).into()),
            None => Ok(()),
        }
    }

    /// For work that is done here.
    pub fn reach(&self) -> Read<Reach> {
        if !self.live_cluster {
            return Ok(Reach::Nothing);
        }
        Ok(Reach::Direct(Arc::new(Direct::new(runtime()?, self.secrets))))
    }
}
