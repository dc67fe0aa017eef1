//! Replays `tests/cases`: answers recorded from kubectl, the API server, Helm, PipeCD and Sveltos.
//!
//! Each case is a test under its own id: `scripts/test --test recorded yaml/null-key-01`.

mod expectation;
#[path = "../support/mod.rs"]
mod support;

use std::collections::HashMap;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

use support::{cases, engine};

fn main() -> ExitCode {
    let mut trials = Vec::new();
    let mut occurrences: HashMap<String, usize> = HashMap::new();
    for case in cases::all() {
        // Generated cases of one kind and mode share an id.
        let occurrence = occurrences.entry(case.id.clone()).or_default();
        *occurrence += 1;
        let name = if *occurrence == 1 { case.id } else { format!("{}#{occurrence}", case.id) };
        trials.push(Trial::test(name, move || {
            let answer = engine::post(&case.route, &case.request);
            Ok(expectation::check(&case.expect, answer)?)
        }));
    }
    let mut arguments = Arguments::from_args();
    // A line for each of so many would bury the rest of the run.
    arguments.quiet |= arguments.filter.is_none() && arguments.format.is_none();
    libtest_mimic::run(&arguments, trials).exit_code()
}
