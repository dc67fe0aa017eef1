//! GitHub and GitHub Enterprise Server, by the variables of GitHub Actions.

use http::Method;
use serde_json::Value;
use url::Url;

use super::thread::Thread;
use super::{Job, TrialMerge, api_url, required};
use crate::cli::options::variable;
use crate::web::below;

pub const TOKEN_VARIABLE: &str = "GITHUB_TOKEN";

pub fn job() -> Result<Job, String> {
    let repository = required("GITHUB_REPOSITORY", "GitHub Actions")?;
    let api = api_url("GITHUB_API_URL", "GitHub Actions")?;
    Ok(Job { thread: thread(&api, &repository), url: run_url(&repository) })
}

fn thread(api: &Url, repository: &str) -> Result<Thread, String> {
    let number = pull_request_number().ok_or("this job is not for a pull request")?;
    let token = variable(TOKEN_VARIABLE).ok_or(format!("{TOKEN_VARIABLE} is not set"))?;
    let issues = below(api, ["repos"].into_iter().chain(repository.split('/')).chain(["issues"]));
    Ok(Thread {
        comments: below(&issues, [&number.to_string(), "comments"]),
        by_id: below(&issues, ["comments"]),
        edit: Method::PATCH,
        user: below(api, ["user"]),
        headers: vec![
            ("authorization", format!("Bearer {token}")),
            ("accept", "application/vnd.github+json".into()),
        ],
        authorities: None,
        needs: "the permission `pull-requests: write`, which a fork's job does not get",
    })
}

fn event() -> Value {
    let bytes = variable("GITHUB_EVENT_PATH").and_then(|path| std::fs::read(path).ok());
    serde_json::from_slice(&bytes.unwrap_or_default()).unwrap_or_default()
}

/// Only a job that runs on the pull request's trial merge has such a ref.
fn number_in_ref() -> Option<u64> {
    variable("GITHUB_REF")?.strip_prefix("refs/pull/")?.strip_suffix("/merge")?.parse().ok()
}

fn pull_request_number() -> Option<u64> {
    let event = event();
    let commented = event["issue"].get("pull_request").and(event["issue"]["number"].as_u64());
    let named = event["pull_request"]["number"].as_u64().or(event["number"].as_u64());
    named.or(commented).or_else(number_in_ref)
}

fn run_url(repository: &str) -> Option<Url> {
    let (server, run) = (variable("GITHUB_SERVER_URL")?, variable("GITHUB_RUN_ID")?);
    format!("{server}/{repository}/actions/runs/{run}").parse().ok()
}

pub fn trial_merge() -> Option<TrialMerge> {
    number_in_ref()?;
    let stated_base = event()["pull_request"]["base"]["sha"].as_str()?.into();
    Some(TrialMerge { commit: variable("GITHUB_SHA")?, stated_base })
}

/// The job's own commit, on the events where that is not the pull request's.
pub fn checkout_without_the_change() -> Option<String> {
    let event = variable("GITHUB_EVENT_NAME")?;
    variable("GITHUB_SHA").filter(|_| event == "pull_request_target" || event == "issue_comment")
}
