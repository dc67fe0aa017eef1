//! GitLab, hosted or self-managed, by the variables of GitLab CI.

use http::Method;
use url::Url;

use super::thread::Thread;
use super::{Job, TrialMerge, api_url, required};
use crate::cli::options::variable;
use crate::web::below;

pub const TOKEN_VARIABLE: &str = "GITLAB_TOKEN";

pub fn job() -> Result<Job, String> {
    let api = api_url("CI_API_V4_URL", "GitLab CI")?;
    // The pipeline of a fork runs in another project than the one that has the merge request.
    let project = match variable("CI_MERGE_REQUEST_PROJECT_ID") {
        Some(project) => project,
        None => required("CI_PROJECT_ID", "GitLab CI")?,
    };
    let url = variable("CI_JOB_URL").and_then(|url| url.parse().ok());
    Ok(Job { thread: thread(&api, &project), url })
}

fn thread(api: &Url, project: &str) -> Result<Thread, String> {
    let number = variable("CI_MERGE_REQUEST_IID").ok_or("this job is not for a merge request")?;
    let token = variable(TOKEN_VARIABLE).ok_or(format!(
        "{TOKEN_VARIABLE} is not set; a fork's pipeline has none, and nor has an unprotected branch if the variable is protected"
    ))?;
    let notes = below(api, ["projects", project, "merge_requests", &number, "notes"]);
    Ok(Thread {
        comments: notes.clone(),
        by_id: notes,
        edit: Method::PUT,
        user: below(api, ["user"]),
        headers: vec![("private-token", token)],
        authorities: variable("CI_SERVER_TLS_CA_FILE").map(Into::into),
        needs: "the scope `api` and a role that may comment",
    })
}

pub fn trial_merge() -> Option<TrialMerge> {
    variable("CI_MERGE_REQUEST_EVENT_TYPE").filter(|kind| kind == "merged_result")?;
    Some(TrialMerge {
        commit: variable("CI_COMMIT_SHA")?,
        stated_base: variable("CI_MERGE_REQUEST_DIFF_BASE_SHA")?,
    })
}
