//! The flag that names the database, for the commands that open one.

use std::error::Error;

use crate::store::Store;
use crate::web::authorities;

#[derive(clap::Args)]
pub struct Database {
    /// postgres://… or sqlite://… [default: an SQLite file in your data directory]
    #[arg(long, env = "DATABASE_URL", hide_env_values = true, value_name = "URL")]
    database_url: Option<String>,
}

impl Database {
    /// Does not connect yet. It may start the program over, so call it before anything that must
    /// not happen twice.
    pub fn store(&self, connections: u32) -> Result<Store, Box<dyn Error>> {
        let url = self.database_url.clone().filter(|url| !url.is_empty());
        let store = Store::new(&url.map_or_else(default_url, Ok)?, connections)?;
        if store.has_own_roots() {
            // sqlx trusts the system's authorities beside those of `sslrootcert`, so anyone with a
            // public certificate would pass `verify-ca`.
            authorities::hide().map_err(|why| format!("cannot trust only sslrootcert: {why}"))?;
        }
        Ok(store)
    }
}

fn default_url() -> Result<String, String> {
    let folder =
        dirs::data_dir().ok_or("there is no data directory; set --database-url")?.join("driftgate");
    let mut builder = std::fs::DirBuilder::new();
    // The database holds the hash key.
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&folder).map_err(|error| {
        format!("cannot create {}: {error}; set --database-url", folder.display())
    })?;
    let file = url::Url::from_file_path(folder.join("history.db"))
        .or(Err("the data directory is not absolute; set --database-url"))?;
    Ok(format!("sqlite://{}", file.path()))
}
