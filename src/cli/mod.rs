//! The command line.

/// Runs the `driftgate` command line on the process's arguments.
pub fn run() -> std::process::ExitCode {
    std::process::ExitCode::SUCCESS
}
