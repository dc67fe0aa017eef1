//! `driftgate token`.

use std::process::ExitCode;

use serde_json::to_string;

use super::{Outcome, note, print};
use crate::hash::sha256_hex;
use crate::server::auth::{Scope, TokenEntry};
use crate::store::random_hex;

#[derive(clap::Args)]
#[command(after_help = "The entry goes to standard output and the token to standard error:\n  \
    driftgate token --name shop-ci --tenant shop --scopes decide,read,write >> tokens.yaml")]
pub struct Options {
    /// What the history records as the actor
    #[arg(long, default_value = "ci")]
    name: String,
    /// Whose watches and snapshots it sees
    #[arg(long, default_value = "default")]
    tenant: String,
    /// What it may do
    #[arg(long, value_delimiter = ',', default_value = "decide")]
    scopes: Vec<Scope>,
    /// The only clusters whose snapshots it may push, use or delete, such as 'eu-*' [default: all]
    #[arg(long, visible_alias = "cluster", value_delimiter = ',', value_name = "PATTERN")]
    clusters: Option<Vec<String>>,
}

pub fn run(options: Options) -> Outcome {
    let token = format!("dg_{}", random_hex(32));
    let digest = sha256_hex(&token);
    let entry = TokenEntry {
        name: options.name.into(),
        tenant: options.tenant.into(),
        scopes: options.scopes,
        clusters: options.clusters,
        ..TokenEntry::default()
    };
    entry.caller()?;
    // JSON values are YAML too, and keep a name such as `no` a string.
    print(&format!(
        "- name: {}\n  sha256: {}\n  tenant: {}\n  scopes: {}\n",
        to_string(&entry.name)?,
        to_string(&digest)?,
        to_string(&entry.tenant)?,
        to_string(&entry.scopes)?
    ))?;
    if let Some(clusters) = &entry.clusters {
        print(&format!("  clusters: {}\n", to_string(clusters)?))?;
    }
    note(&format!("The token, which is stored nowhere:\n{token}"));
    Ok(ExitCode::SUCCESS)
}
