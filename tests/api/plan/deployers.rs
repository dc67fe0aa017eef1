//! The examples on the page about deployers.

use super::shell;
use crate::harness::{Service, driftgate};
use crate::support::project;

#[test]
fn every_tools_example_prints_what_the_page_shows() {
    let (page, service) =
        (std::fs::read_to_string(project("docs/deployers.md")).unwrap(), Service::start());
    let program = format!("'{}' plan", driftgate().get_program().display());
    let blocks: Vec<&str> = page.split("```console\n$ ").skip(1).collect();
    assert_eq!(blocks.len(), 6);
    for block in blocks {
        let (command, shown) = block.split("```").next().unwrap().split_once('\n').unwrap();
        let command = command
            .replace("driftgate plan", &program)
            .replace("127.0.0.1:8080", &format!("--noproxy '*' {}", service.url));
        assert_eq!(shell(&project("examples/deployers"), &command), shown, "{command}");
    }
}
