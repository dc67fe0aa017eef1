//! What lets a bot find its comment again, and the comment that takes the place of a plan.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use url::Url;

use super::text;
use crate::report::sentence::{code, prose};

/// How every comment starts.
pub const TITLE: &str = "### Driftgate:";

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
    format!("{TITLE} {verdict}\n{}\n", marker(None))
}

/// For a pull request that has several comments. Its readers are shown the key too.
pub fn comment_with_key(comment: &str, key: Option<&str>) -> String {
    let Some(key) = key else { return comment.into() };
    let shown = text::sentence(&[prose("For "), code(key), prose(".")]);
    comment.replacen(&marker(None), &format!("{}\n\n{shown}", marker(Some(key))), 1)
}

/// The bytes that a key adds to a comment.
pub fn bytes_for_key(key: Option<&str>) -> usize {
    let plain = marker(None);
    comment_with_key(&plain, key).len() - plain.len()
}

pub fn notice_comment(what_happened: &str, job_url: Option<&Url>) -> String {
    let log = "The job's log";
    let log = job_url.map_or(log.into(), |url| text::link(log, url));
    let heading = heading(what_happened);
    format!("{heading}\nThe earlier plan is out of date. {log} has the error.\n")
}
