//! What lets a bot find its comment again, and the comment that takes the place of a plan.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use url::Url;

use super::text;
use crate::report::sentence::{code, prose};

/// A line of its own. The key is escaped, so that it cannot end the HTML comment.
pub fn marker(key: Option<&str>) -> String {
    match key {
        Some(key) => {
            format!("<!-- driftgate:plan key={} -->", utf8_percent_encode(key, NON_ALPHANUMERIC))
        }
        None => "<!-- driftgate:plan -->".into(),
    }
}

pub(super) fn heading(verdict: impl std::fmt::Display) -> String {
    format!("### Driftgate: {verdict}\n{}\n", marker(None))
}

/// For a pull request that has several comments. Its readers are shown the key too.
pub fn comment_with_key(comment: &str, key: Option<&str>) -> String {
    let Some(key) = key else { return comment.into() };
    let shown = text::sentence(&[prose("For "), code(key), prose(".")]);
    comment.replacen(&marker(None), &format!("{}\n\n{shown}", marker(Some(key))), 1)
}

pub fn failure_comment(job_url: Option<&Url>) -> String {
    let log = "The job's log";
    let log = job_url.map_or(log.into(), |url| text::link(log, url));
    let heading = heading("the plan failed");
    format!(
        "{heading}\nThe earlier plan is out of date, and the latest change is not checked. {log} has the error.\n"
    )
}
