//! `driftgate migrate`: brings the tables up to date, for a service whose role may not.

use std::process::ExitCode;

use super::database::Database;
use super::{Outcome, print};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    database: Database,
}

pub fn run(options: &Options) -> Outcome {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        let store = options.database.store(1)?;
        let applied = store.migrate().await;
        store.close().await;
        print(&match applied? {
            0 => "The database is up to date.\n".into(),
            1 => "Applied 1 migration.\n".into(),
            count => format!("Applied {count} migrations.\n"),
        })?;
        Ok(ExitCode::SUCCESS)
    })
}
