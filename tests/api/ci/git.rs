//! `--git`.

use serde_json::json;

use super::{NOTHING, Repository, Run};
use crate::support::objects::{config_map, deployment};

const FLEET: &str = "k8s --targets-from *";

#[test]
fn running_is_the_merge_base_and_desired_is_head_or_the_working_tree() {
    let repository = Repository::with_change();
    repository.sh("git checkout -q main && git rm -q k8s/us/claim.yaml && git commit -qm other && git checkout -q change");
    repository.write("k8s/us/new file é.yaml", config_map("new", json!({})));
    repository.write("k8s/us/ignored.yaml", "not: a manifest");
    repository.write(".git/info/exclude", "ignored.yaml");
    repository.sh("rm k8s/eu/claim.yaml");
    for range in ["main..HEAD", "main...change", "main.."] {
        assert_eq!(repository.plan(&format!("--git {range} {FLEET}")).changes(), ["eu update web"]);
    }
    assert_eq!(
        repository.plan(&format!("--git main {FLEET}")).changes(),
        ["eu delete uploads", "eu update web", "us create new"]
    );
}

#[test]
fn it_writes_nothing_and_runs_no_hook_or_filter() {
    let repository = Repository::with_change();
    repository.write(".gitattributes", "k8s/eu/* export-ignore filter=spy");
    repository.commit();
    repository.sh("for key in filter.spy.smudge filter.spy.clean core.fsmonitor; do git config $key \"touch $PWD/ran\"; done; mkdir .git/tmp; touch k8s/eu/web.yaml");
    let everything = "find . -type f -exec cksum {} + | sort";
    let before = repository.sh(everything);
    for range in ["main", "main..HEAD"] {
        let mut plan = repository.driftgate(&format!("plan -o json --git {range} {FLEET}"));
        let run = Run::of(plan.env("TMPDIR", repository.path().join(".git/tmp")));
        assert_eq!(run.changes(), ["eu update web"]);
    }
    assert_eq!(repository.sh(everything), before);
}

#[test]
fn the_folder_starts_at_the_working_directory() {
    let repository = Repository::with_change();
    let absolute = repository.path().join("k8s/eu").display().to_string();
    for (folder, words) in
        [("k8s/eu", ""), ("k8s/us", "../eu/"), ("k8s", "eu/web.yaml"), ("/", &absolute)]
    {
        let mut plan = repository.driftgate(&format!("plan -o json --git main..HEAD {words}"));
        let run = Run::of(plan.current_dir(repository.path().join(folder)));
        assert_eq!(run.changes(), ["default update web"]);
    }
}

#[test]
fn a_folder_may_be_new_but_not_missing_or_silently_gone() {
    let repository = Repository::with_change();
    repository.write("apps/cart/web.yaml", deployment("cart:1"));
    repository.sh("rm -r k8s/us");
    assert_eq!(repository.plan("--git main apps --targets-from *").changes(), ["cart create web"]);
    repository.plan("--git main aps").fails_with("git has no file in aps");
    repository.plan("--git main k8s/us").fails_with("EmptyTarget");
}

#[test]
fn a_forges_merge_commit_holds_only_the_pull_request() {
    let repository = Repository::with_change();
    let lagging = repository.sh("git rev-parse main");
    let merge = repository.merge_into_a_main_that_moved();
    assert_eq!(repository.plan(&format!("--git main..HEAD {FLEET}")).changes(), ["eu update web"]);

    repository.write(".git/event", json!({"pull_request": {"base": {"sha": lagging}}}));
    let github = [
        ("GITHUB_REF", "refs/pull/5/merge"),
        ("GITHUB_SHA", &merge),
        ("GITHUB_EVENT_PATH", ".git/event"),
    ];
    let gitlab = [
        ("CI_MERGE_REQUEST_EVENT_TYPE", "merged_result"),
        ("CI_COMMIT_SHA", &merge),
        ("CI_MERGE_REQUEST_DIFF_BASE_SHA", &lagging),
    ];
    let changes = |base: &str, variables: &[(&str, &str)]| {
        let mut plan = repository.driftgate(&format!("plan -o json --git {base} {FLEET}"));
        Run::of(plan.envs(variables.iter().copied())).changes()
    };
    assert_eq!(changes(&lagging, &github), ["eu update web"]);
    assert_eq!(changes(&lagging, &gitlab), ["eu update web"]);
    // Any other merge may be the author's own, and a tag is meant as it is given.
    repository.sh(&format!("git tag deployed {lagging}"));
    assert_eq!(changes(&lagging, &[]), ["eu update web", "us delete uploads"]);
    assert_eq!(changes("deployed", &github), ["eu update web", "us delete uploads"]);
}

#[test]
fn a_shallow_clone_is_told_a_command_that_cures_it() {
    let (origin, clone) = (Repository::with_change(), Repository::empty());
    clone
        .sh(&format!("rm -rf .git && git clone -q --depth 1 file://{} .", origin.path().display()));
    let words = format!("--git origin/main {FLEET}");
    clone.plan(&words).fails_with("shallow and lacks origin/main");
    clone.sh("git fetch -q --depth 1 origin main:refs/remotes/origin/main");
    let run = clone.plan(&words);
    run.fails_with("shallow and lacks the commit where");
    clone.sh(run.said.split('`').nth(1).unwrap());
    assert_eq!(clone.plan(&words).changes(), ["eu update web"]);
    clone.plan("--git main").fails_with("but there is origin/main");
}

#[test]
fn a_wrong_range_is_named() {
    let repository = Repository::with_change();
    repository.plan("--git=").fails_with("expected BASE");
    repository.plan("--git ..HEAD").fails_with("expected BASE");
    repository.plan("--git main..nope").fails_with("there is no commit nope");
    repository.plan("--git=--output=file").fails_with("there is no commit --output=file");
    repository.plan("--git main old new").fails_with("cannot be used with");
    repository.sh("git checkout -q --orphan alone && git commit -qm alone");
    repository.plan("--git main").fails_with("no history in common");
    repository.sh("rm -rf .git");
    repository.plan("--git main").fails_with("not a git repository");
}

#[test]
fn links_are_followed_within_the_repository_and_no_further() {
    let (repository, elsewhere) = (Repository::empty(), Repository::with_change());
    repository.write("shared/web.yaml", deployment("web:1"));
    repository.sh("mkdir k8s && ln -s ../shared/web.yaml k8s/ && ln -s k8s current");
    repository.commit();
    repository.write("shared/web.yaml", deployment("web:2"));
    for folder in ["k8s", "current"] {
        assert_eq!(
            repository.plan(&format!("--git HEAD {folder}")).changes(),
            ["default update web"]
        );
    }
    repository.sh(&format!("ln -s {}/k8s/eu/claim.yaml k8s/", elsewhere.path().display()));
    repository.plan("--git HEAD k8s").fails_with("claim.yaml");
    repository.sh("mv k8s/claim.yaml k8s/python");
    assert_eq!(repository.plan("--git HEAD k8s").unclaimed(), ["python"]);
    repository.sh("ln -s gone k8s/more");
    repository.plan("--git HEAD k8s").fails_with("cannot read k8s/more: the link leads to nothing");
}

#[test]
fn a_link_may_take_the_place_of_a_folder_before_git_is_told() {
    let repository = Repository::with_change();
    repository.sh("rm -r k8s/us && ln -s eu k8s/us");
    assert_eq!(repository.plan("--git HEAD --targets-from k8s/*").changes(), ["us update web"]);
}

#[test]
fn a_sparse_checkout_deletes_nothing() {
    let repository = Repository::with_change();
    repository.sh("git sparse-checkout set k8s/eu && test ! -e k8s/us");
    assert_eq!(repository.plan(&format!("--git main {FLEET}")).changes(), ["eu update web"]);
}

#[test]
fn a_submodule_is_read_at_each_sides_commit_or_else_warns() {
    let (repository, inner) = (Repository::empty(), Repository::with_change());
    repository.write("settings.yaml", config_map("settings", json!({})));
    repository.sh(&format!(
        "git -c protocol.file.allow=always submodule -q add -b main {} fleet",
        inner.path().display()
    ));
    repository.commit();
    repository.sh("git -C fleet checkout -q origin/change");
    repository.commit();
    for range in ["HEAD~", "HEAD~..HEAD"] {
        let run = repository.plan(&format!("--git {range} --targets-from fleet/k8s/*"));
        assert_eq!(run.changes(), ["eu update web"]);
    }
    repository.sh("git submodule -q deinit fleet");
    let run = repository.plan("--git HEAD~");
    assert_eq!(run.changes(), NOTHING);
    assert_eq!(run.unclaimed(), ["fleet"]);
}

#[test]
fn line_ends_that_git_converts_are_no_change() {
    let repository = Repository::empty();
    repository.write(".gitattributes", "* text eol=crlf\n");
    repository.write("settings", "a\nb\n");
    repository.commit();
    repository.sh("rm settings && git checkout -q settings && grep -q $'\r' settings");
    let command = r#"jq -Rs '{apiVersion: "v1", kind: "ConfigMap", metadata: {name: "a"}, data: {k: .}}' settings"#;
    let plan = || Run::of(repository.driftgate("plan -o json --git HEAD --render").arg(command));
    assert_eq!(plan().changes(), NOTHING);
    repository.write("settings", "a\r\nc\r\n");
    assert_eq!(plan().changes(), ["default update a"]);
}

#[test]
fn a_partial_clone_fetches_its_files_together() {
    let (origin, clone) = (Repository::with_change(), Repository::empty());
    origin.sh(
        "git config uploadpack.allowFilter true; for n in {1..20}; do echo $n >k8s/$n.txt; done",
    );
    origin.commit();
    clone.sh(&format!(
        "rm -rf .git && git clone -qn --filter=blob:none file://{} .",
        origin.path().display()
    ));
    assert_eq!(
        clone.plan(&format!("--git origin/main..HEAD {FLEET}")).changes(),
        ["eu update web"]
    );
    assert_eq!(clone.sh("ls .git/objects/pack/*.pack").lines().count(), 3);
}

#[test]
fn a_job_that_has_not_checked_the_pull_request_out_does_not_pass() {
    let repository = Repository::with_change();
    let plan = || {
        let mut plan = repository.driftgate(&format!("plan -o json --git main {FLEET}"));
        Run::of(
            plan.env("GITHUB_EVENT_NAME", "pull_request_target")
                .env("GITHUB_SHA", repository.sh("git rev-parse main")),
        )
    };
    assert_eq!(plan().changes(), ["eu update web"]);
    repository.sh("git checkout -q main");
    plan().fails_with("check the change out first");
}
