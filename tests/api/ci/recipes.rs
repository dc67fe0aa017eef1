//! Runs the plain-curl recipes of `docs/ci.md` on a forge's merge commit.

use std::process::Command;

use super::forge::{Forge, SOMEONE};
use super::{Repository, Run};
use crate::harness::Service;
use crate::support::engine::read_yaml;
use crate::support::project;

/// The change deletes the claim of `eu`, and someone else has deleted that of `us` on main.
fn check(forge: &Forge, heading: &str, script_at: &str) {
    let page = std::fs::read_to_string(project("docs/ci.md")).unwrap();
    let (_, section) = page.split_once(heading).unwrap();
    let recipe = read_yaml(section.split("```").nth(1).unwrap().strip_prefix("yaml").unwrap());
    let script = recipe.pointer(script_at).unwrap().as_str().unwrap();

    let (repository, service) = (Repository::with_change(), Service::start());
    repository.sh("git rm -q k8s/eu/claim.yaml && git commit -qm more");
    let lagging = repository.sh("git rev-parse main");
    repository.merge_into_a_main_that_moved();
    let main = repository.sh("git update-ref refs/remotes/origin/main main && git rev-parse main");
    forge.add_comments(SOMEONE, "<!-- driftgate:plan -->", 1);
    for _ in 0..2 {
        let mut step = Command::new("bash");
        step.args(["-eo", "pipefail", "-c", &script.replace(":rendered", ":k8s")]);
        step.current_dir(repository.path()).envs(forge.variables()).envs([
            ("DRIFTGATE", &*service.url),
            ("no_proxy", "*"),
            ("PULL_REQUEST", "5"),
            ("GITHUB_BASE_REF", "main"),
            ("CI_MERGE_REQUEST_DIFF_BASE_SHA", &lagging),
            ("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", &main),
        ]);
        let run = Run::of(&mut step);
        assert_eq!((run.code, &*run.said), (1, ""));
    }
    let [comment] = &forge.own_comments()[..] else { panic!("{:?}", forge.own_comments()) };
    assert!(comment.starts_with("### Driftgate: rejected (delete)"), "{comment}");
    assert!(comment.contains(" 1 to delete"), "{comment}");
    assert_eq!(forge.0.state().writes, 2);
}

#[test]
fn github_actions_comments_once_and_then_edits() {
    check(&Forge::github(), "### On GitHub\n", "/jobs/plan/steps/1/run");
}

#[test]
fn gitlab_ci_comments_once_and_then_edits() {
    check(&Forge::gitlab(), "### On GitLab\n", "/plan/script/0");
}
