//! The command line.

mod credentials;
mod database;
mod folder;
mod forge;
mod git;
mod health;
mod live;
mod migrate;
mod options;
mod plan;
mod render;
mod request;
mod serve;
mod service;
mod snapshot;
mod token;
mod validate;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use crate::report::printable;

/// For any error, as clap has it for a wrong flag. 1 is for a plan that trips `--fail-on`, and
/// for manifests that are not valid.
const FAILED: u8 = 2;

type Outcome = Result<ExitCode, Box<dyn std::error::Error>>;

/// Tells CI what a Kubernetes change will do, without cluster credentials.
///
/// Without a command it serves.
#[derive(Parser)]
#[command(name = "driftgate", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the HTTP service
    Serve(Box<serve::Options>),
    /// Create or update the database's tables, and exit
    Migrate(migrate::Options),
    /// Plan a change from folders or files
    Plan(Box<plan::Options>),
    /// Say what the API server would refuse in folders or files
    Validate(Box<validate::Options>),
    /// Read a cluster, and print or push what it holds
    Snapshot(Box<snapshot::Options>),
    /// Make a token, and print its entry for the tokens file
    Token(token::Options),
    /// Exit 0 if the service on this machine is alive, for a container's health check
    Health(health::Options),
    /// Print the script that completes these commands in a shell
    Completions { shell: Shell },
}

/// Runs the `driftgate` command line on the process's arguments.
pub fn run() -> ExitCode {
    let mut words: Vec<_> = std::env::args_os().collect();
    // Put in here, so that the service's variables cannot trouble the other commands.
    let is_for_serve =
        |word: &str| word.starts_with("--") && !["--help", "--version"].contains(&word);
    if words.get(1).is_none_or(|word| word.to_str().is_some_and(is_for_serve)) {
        words.insert(words.len().min(1), "serve".into());
    }
    let outcome = match Arguments::parse_from(words).command {
        Command::Serve(options) => serve::run(*options),
        Command::Migrate(options) => migrate::run(&options),
        Command::Plan(options) => plan::run(&options),
        Command::Validate(options) => validate::run(&options),
        Command::Snapshot(options) => snapshot::run(*options),
        Command::Token(options) => token::run(options),
        Command::Health(options) => Ok(health::run(&options)),
        Command::Completions { shell } => print_completions(shell),
    };
    outcome.unwrap_or_else(|error| {
        note(&format!("error: {}", printable(&error.to_string())));
        for line in error.downcast_ref::<render::Failed>().iter().flat_map(|failed| &failed.said) {
            note(&format!("  {}", printable(line)));
        }
        FAILED.into()
    })
}

fn print_completions(shell: Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "driftgate", &mut script);
    print(str::from_utf8(&script)?)?;
    Ok(ExitCode::SUCCESS)
}

/// Writes to standard output. A reader that has left, as `head` does, is no error.
fn print(text: &str) -> std::io::Result<()> {
    let mut output = anstream::stdout().lock();
    let written = output.write_all(text.as_bytes()).and_then(|()| output.flush());
    written.or_else(|error| {
        if error.kind() == std::io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) }
    })
}

/// A line on standard error, which may be closed.
fn note(line: &str) {
    writeln!(std::io::stderr(), "{line}").ok();
}
