//! Runs the shell steps of `docs/ci.md` in a real repository, against a mock of each forge.

use std::process::Command;
use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::http::{Method, Uri};
use axum::{Json, Router};
use serde_json::{Value, json};

use super::shell;
use crate::harness::{Service, text};
use crate::support::engine::read_yaml;
use crate::support::project;

/// The comments, and the method and path of each write.
type Forge = Arc<Mutex<(Vec<Value>, Vec<String>)>>;

async fn comments(
    State(forge): State<Forge>,
    method: Method,
    uri: Uri,
    body: String,
) -> Json<Value> {
    let (comments, writes) = &mut *forge.lock().unwrap();
    if method != Method::GET {
        let body: Value = serde_json::from_str(&body).unwrap();
        comments.truncate(1);
        comments.push(
            json!({"id": 7, "body": body["body"], "user": {"type": "Bot"}, "author": {"id": 1}}),
        );
        writes.push(format!("{method} {}", uri.path()));
    }
    Json(if uri.path() == "/user" { json!({"id": 1}) } else { json!(comments) })
}

/// Runs a recipe twice on a change that deletes a claim, and gives the forge's writes.
fn run(recipe: usize, script_at: &str) -> Vec<String> {
    let service = Service::start();
    let page = std::fs::read_to_string(project("docs/ci.md")).unwrap();
    let workflow =
        read_yaml(page.split("```yaml\n").nth(recipe).unwrap().split("```").next().unwrap());
    let script = workflow.pointer(script_at).unwrap().as_str().unwrap();

    let quoting = json!({"id": 3, "body": "<!-- driftgate:plan -->", "user": {"type": "User"}, "author": {"id": 2}});
    let (runtime, forge) =
        (tokio::runtime::Runtime::new().unwrap(), Forge::new((vec![quoting], Vec::new()).into()));
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let api = format!("http://{}", listener.local_addr().unwrap());
    runtime.spawn(
        axum::serve(listener, Router::new().fallback(comments).with_state(forge.clone()))
            .into_future(),
    );

    let folder = tempfile::TempDir::new().unwrap();
    let commit = |side: &str| {
        let rendered = project("examples/shop/rendered").join(side);
        let git = "git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm a && git rev-parse HEAD";
        shell(
            folder.path(),
            &format!("rm -rf rendered && cp -R '{}' rendered && {git}", rendered.display()),
        )
    };
    let (base, _) = (commit("before"), commit("after"));
    for _ in 0..2 {
        let mut step = Command::new("bash");
        step.args(["-eo", "pipefail", "-c", script])
            .current_dir(folder.path())
            .env("DRIFTGATE", &service.url)
            .env("no_proxy", "*");
        step.envs([
            ("GITHUB_API_URL", &*api),
            ("GITHUB_REPOSITORY", "o/r"),
            ("PULL_REQUEST", "5"),
            ("BASE", base.trim()),
        ]);
        step.envs([
            ("CI_API_V4_URL", &*api),
            ("CI_PROJECT_ID", "9"),
            ("CI_MERGE_REQUEST_IID", "5"),
            ("CI_MERGE_REQUEST_DIFF_BASE_SHA", base.trim()),
        ]);
        let output = step.output().unwrap();
        assert_eq!((output.status.code(), text(&output.stderr)), (Some(1), String::new()));
    }
    let (comments, writes) = forge.lock().unwrap().clone();
    assert!(comments[1]["body"].as_str().unwrap().starts_with("### Driftgate: rejected (delete)"));
    writes
}

#[test]
fn github_actions_comments_once_and_then_edits() {
    assert_eq!(
        run(1, "/jobs/plan/steps/1/run"),
        ["POST /repos/o/r/issues/5/comments", "PATCH /repos/o/r/issues/comments/7"]
    );
}

#[test]
fn gitlab_ci_comments_once_and_then_edits() {
    assert_eq!(
        run(2, "/plan/script/0"),
        ["POST /projects/9/merge_requests/5/notes", "PUT /projects/9/merge_requests/5/notes/7"]
    );
}
