//! The worked examples in the manual print what their pages show.

use super::shell;
use crate::harness::{Service, driftgate};
use crate::support::project;

/// Runs the `console` blocks of a page in a folder of examples, and tells how many there are.
fn run_examples(page: &str, folder: &str) -> usize {
    let (page, service) = (std::fs::read_to_string(project(page)).unwrap(), Service::start());
    // A refusal makes the program exit 1.
    let program = driftgate().get_program().display().to_string();
    let preamble = format!("driftgate() {{ '{program}' \"$@\" || (($? == 1)); }}");
    let blocks: Vec<&str> = page.split("```console\n$ ").skip(1).collect();
    for block in &blocks {
        let (command, shown) = block.split("```").next().unwrap().split_once('\n').unwrap();
        let command = command.replace("127.0.0.1:8080", &format!("--noproxy '*' {}", service.url));
        assert_eq!(shell(&project(folder), &format!("{preamble}; {command}")), shown, "{command}");
    }
    blocks.len()
}

#[test]
fn on_deployers() {
    assert_eq!(run_examples("docs/deployers.md", "examples/deployers"), 6);
}

#[test]
fn on_custom_resources_and_admission() {
    assert_eq!(run_examples("docs/custom-resources.md", "examples/admission"), 2);
    assert_eq!(run_examples("docs/admission.md", "examples/admission"), 3);
}
