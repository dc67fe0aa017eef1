//! `--render` with a command, and what holds for any renderer.

use serde_json::json;

use super::{NOTHING, Repository, Run};
use crate::harness::Service;
use crate::support::objects::{claim, deployment};

const TEMPLATE: &str = "sed \"s/IMAGE/$DRIFTGATE_TARGET:$(cat tag)/\" ../../web.template";

/// No target has a manifest file. The working tree gives `eu` a new tag.
fn templated() -> Repository {
    let repository = Repository::empty();
    repository.write("web.template", deployment("IMAGE"));
    repository.write("clusters/eu/tag", "1");
    repository.write("clusters/us/tag", "1");
    repository.commit();
    repository.write("clusters/eu/tag", "2");
    repository
}

fn plan(repository: &Repository, command: &str, words: &str) -> Run {
    let words = format!("plan -o json --git HEAD --targets-from clusters/* {words}");
    let mut plan = repository.driftgate(&words);
    Run::of(plan.args(["--render", command]).env("GITHUB_TOKEN", "a").env("DRIFTGATE_TOKEN", "b"))
}

#[test]
fn a_command_runs_in_each_targets_folder_here_and_for_a_service() {
    let (repository, service) = (templated(), Service::start());
    let run = plan(&repository, &format!("touch litter; {TEMPLATE}"), "");
    assert_eq!(run.changes(), ["eu update web"]);
    assert!(run.output.contains("eu:2"));
    assert_eq!(repository.sh("git status --short"), "M clusters/eu/tag");
    assert_eq!(
        plan(&repository, TEMPLATE, &format!("--server {}", service.url)).json(),
        run.json()
    );
}

#[test]
fn only_a_changed_file_that_the_command_does_not_name_warns() {
    let repository = templated();
    repository.write("web.template", format!("# edited\n{}", deployment("IMAGE")));
    repository.write("staging/tag", "3");
    assert_eq!(plan(&repository, TEMPLATE, "").unclaimed(), ["staging/tag"]);
}

#[test]
fn shared_paths_and_live_files_are_read_as_without_a_renderer() {
    let repository = templated();
    repository.write("shared/claim.yaml", claim());
    repository.write(".git/live/clusters/eu/dump.yaml", deployment("eu:2"));
    repository.write(".git/live/clusters/us/dump.yaml", deployment("edited"));
    assert_eq!(
        plan(&repository, TEMPLATE, "--paths shared --live .git/live").changes(),
        ["eu create uploads", "us create uploads", "us update web"]
    );
    plan(&repository, TEMPLATE, "--paths shard").fails_with("PathNotFound");
}

#[test]
fn a_failure_anywhere_in_the_command_stops_the_plan_with_its_message() {
    let repository = templated();
    for failing in ["cat missing; echo", "cat missing | cat", "cat ../../web.template missing"] {
        let run = plan(&repository, failing, "--allow-empty");
        run.fails_with("cannot render target eu on the desired side: the --render command failed");
        run.fails_with("\n  cat: missing: No such file");
    }
    plan(&repository, "no-such-renderer", "").fails_with("no-such-renderer: command not found");
    plan(&repository, "echo ::error::x >&2; false", "").fails_with("\n  \\::error::x");
    plan(&repository, &format!("grep -q 2 tag || {TEMPLATE}"), "").fails_with("EmptyTarget");
    repository
        .plan("--git HEAD --paths web.template --render false")
        .fails_with("no target has a folder");
    plan(&repository, "echo Building", "").fails_with("clusters/eu (rendered for eu)");
}

#[test]
fn targets_render_side_by_side_and_without_credentials() {
    let repository = templated();
    let meeting = repository.path().join(".git/meeting");
    let command = format!(
        "test -z \"$GITHUB_TOKEN$DRIFTGATE_TOKEN\"; touch {0}.$DRIFTGATE_TARGET
        until [[ -e {0}.eu && -e {0}.us ]]; do ((SECONDS < 90)); sleep 0.05; done; {TEMPLATE}",
        meeting.display()
    );
    assert_eq!(plan(&repository, &command, "").changes(), ["eu update web"]);
}

#[test]
fn auto_needs_no_renderer_for_plain_manifests_and_names_a_missing_one() {
    let repository = Repository::with_change();
    let plan = || {
        let mut plan = repository.driftgate("plan k8s k8s -o json --targets-from * --render auto");
        Run::of(plan.env("PATH", "/nowhere"))
    };
    repository.write("k8s/eu/eu.yaml", "# Nothing yet.\n---\n");
    assert_eq!(plan().changes(), NOTHING);
    repository.write("k8s/us/Chart.yaml", "name: shop");
    plan().fails_with("cannot render target us on the desired side: helm is not installed");
    repository.write("k8s/eu/kustomization.yaml", "resources: [web.yaml]");
    plan().fails_with("cannot render target eu on the desired side: kustomize is not installed");
}

#[test]
fn validate_renders_too() {
    let repository = templated();
    let validate = |command: &str| {
        Run::of(repository.driftgate("validate . --targets-from clusters/* --render").arg(command))
    };
    assert_eq!(validate(TEMPLATE).output, "2 objects: 0 refused, 2 accepted, 0 unchecked.\n");
    let run = validate(&format!("{TEMPLATE} | sed s/selector/selecter/"));
    assert!(
        run.code == 1 && run.output.starts_with("clusters/eu (rendered for eu):1: error"),
        "{run:?}"
    );
    Run::of(&mut repository.driftgate("validate web.template --render auto"))
        .fails_with("needs a folder");
}

#[test]
fn the_service_takes_what_was_rendered_and_renders_nothing() {
    let side = |image| json!({"files": {"kustomization.yaml": image, "out": deployment(image)}});
    let mut request = json!({"running": side("web:1"), "desired": side("web:2")});
    let service = Service::start();
    service.post("/v1/strategy", &request).refused(422, "NotRendered");
    let rendering = json!({"targets": {"default": ["out"]}, "inputs": ["kustomization.yaml"]});
    request["rendered"] = json!({"running": rendering, "desired": rendering});
    let answer = service.post("/v1/strategy", &request).ok();
    assert_eq!((&answer["strategy"], &answer["warnings"]), (&json!("PipelineSync"), &json!([])));
    request["rendered"]["desired"]["targets"]["default"] = json!(["gone"]);
    service.post("/v1/strategy", &request).refused(422, "PathNotFound");
}
