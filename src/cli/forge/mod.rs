//! `--comment`: one comment on the pull request, which each run edits.

mod failure;
mod github;
mod gitlab;
mod thread;

use std::fs::File;
use std::io::Write;

use url::Url;

use super::note;
use super::options::{Read, variable};
use super::service::runtime;
use crate::report::{self, printable};
use failure::Failure;
use thread::{Absent, Thread};

pub use github::{TOKEN_VARIABLE as GITHUB_TOKEN, checkout_without_the_change};
pub use gitlab::TOKEN_VARIABLE as GITLAB_TOKEN;

const MAX_KEY_BYTES: usize = 200;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Forge {
    /// In GitHub Actions, with GITHUB_TOKEN
    Github,
    /// In GitLab CI, with GITLAB_TOKEN
    Gitlab,
}

/// What a job is told of the pull request that it runs for.
struct Job {
    /// Or why there is nowhere to post.
    thread: Result<Thread, String>,
    /// Where its log is.
    url: Option<Url>,
}

/// The merge of a pull request into its base that a forge has made for this job.
pub struct TrialMerge {
    pub commit: String,
    pub stated_base: String,
}

pub fn trial_merge() -> Option<TrialMerge> {
    github::trial_merge().or_else(gitlab::trial_merge)
}

/// For clap.
pub fn comment_key(text: &str) -> Result<String, String> {
    let is_key = text.len() <= MAX_KEY_BYTES;
    is_key.then(|| text.into()).ok_or(format!("a key has at most {MAX_KEY_BYTES} bytes"))
}

pub struct Comment {
    job: Job,
    key: Option<String>,
}

impl Comment {
    pub fn new(forge: Forge, key: Option<&str>) -> Read<Self> {
        let job = match forge {
            Forge::Github => github::job()?,
            Forge::Gitlab => gitlab::job()?,
        };
        Ok(Self { job, key: key.map(String::from) })
    }

    /// Where it may not post, as from a fork, that is no error.
    pub fn publish(&self, markdown: &str) -> Read<()> {
        let markdown = report::comment_with_key(markdown, self.key.as_deref());
        let Err(failure) = self.put(&markdown, Absent::Post) else { return Ok(()) };
        let instead =
            if write_summary(&markdown) { "; the plan is in the job summary" } else { "" };
        let complaint = format!("the comment is not posted: {failure}{instead}");
        if matches!(failure, Failure::Denied(_)) {
            note(&printable(&format!("warning: {complaint}")));
            return Ok(());
        }
        if matches!(failure, Failure::Unfit(_)) {
            self.replace_with_notice("the plan could not be posted");
        }
        Err(complaint.into())
    }

    /// For a plan that failed.
    pub fn withdraw(&self) {
        if self.job.thread.is_ok() {
            self.replace_with_notice("the plan failed");
        }
    }

    /// An earlier plan no longer holds. The cause stays in the log, since a renderer's message may
    /// quote a Secret.
    fn replace_with_notice(&self, what_happened: &str) {
        let notice = report::notice_comment(what_happened, self.job.url.as_ref());
        let notice = report::comment_with_key(&notice, self.key.as_deref());
        if let Err(failure) = self.put(&notice, Absent::Skip) {
            note(&printable(&format!("warning: any earlier comment is out of date: {failure}")));
        }
    }

    fn put(&self, markdown: &str, absent: Absent) -> Result<(), Failure> {
        let thread = self.job.thread.as_ref().map_err(|why| Failure::Denied(why.clone()))?;
        let runtime = runtime().map_err(|error| Failure::Refused(error.to_string()))?;
        runtime.block_on(thread.put(markdown, &report::marker(self.key.as_deref()), absent))
    }
}

/// False if the job has none, as on GitLab.
fn write_summary(markdown: &str) -> bool {
    let Some(path) = variable("GITHUB_STEP_SUMMARY") else { return false };
    let summary = File::options().create(true).append(true).open(path);
    summary.and_then(|mut summary| writeln!(summary, "{markdown}")).is_ok()
}

fn required(name: &str, system: &str) -> Result<String, String> {
    variable(name).ok_or_else(|| format!("--comment needs {name}, which {system} sets in a job"))
}

fn api_url(name: &str, system: &str) -> Result<Url, String> {
    super::service::service_url(&required(name, system)?).map_err(|why| format!("{name}: {why}"))
}
