//! What a forge's refusal means, and how long its documentation says to wait.

use std::time::Duration;

use http::{HeaderMap, StatusCode};
use serde_json::Value;

/// For a rate limit that does not say when it ends.
const RATE_LIMIT_PAUSE: Duration = Duration::from_secs(60);
const MAX_QUOTED_BYTES: usize = 200;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// This job may not do that.
    #[error("{0}")]
    Denied(String),
    /// The comment's text is not taken, as when it is too long.
    #[error("{0}")]
    Unfit(String),
    /// The address or the token is wrong.
    #[error("{0}")]
    Refused(String),
    /// It may work later. `wait` is the least that the forge asks for.
    #[error("{cause}")]
    Busy { cause: String, wait: Duration },
}

impl Failure {
    pub fn outage(cause: String) -> Self {
        Self::Busy { cause, wait: Duration::ZERO }
    }

    /// `needs` says what a token must have.
    pub fn of_answer(status: StatusCode, headers: &HeaderMap, body: &Value, needs: &str) -> Self {
        let message = reason_in(body);
        let message = &message[..message.floor_char_boundary(MAX_QUOTED_BYTES)];
        let cause = match message {
            "" => format!("the forge answers {status}"),
            _ => format!("the forge answers {status} ({message})"),
        };
        let asked = asked_wait(headers);
        // GitHub answers 403 both to a rate limit and to a token without the permission.
        let is_limited = asked.is_some() || message.to_lowercase().contains("rate limit");
        match status.as_u16() {
            403 if is_limited => Self::Busy { cause, wait: asked.unwrap_or(RATE_LIMIT_PAUSE) },
            429 => Self::Busy { cause, wait: asked.unwrap_or(RATE_LIMIT_PAUSE) },
            500.. => Self::Busy { cause, wait: asked.unwrap_or_default() },
            // Both forges hide what a token may not see.
            403 | 404 => Self::Denied(format!("{cause}; its token needs {needs}")),
            400 | 413 | 422 => Self::Unfit(cause),
            300..400 => Self::Refused(format!("{cause}, and redirects are not followed")),
            _ => Self::Refused(cause),
        }
    }
}

/// GitHub puts details in `errors`, and GitLab's `message` may be a mapping of them.
fn reason_in(body: &Value) -> String {
    let parts = ["message", "error", "errors"].into_iter().filter_map(|field| body.get(field));
    let as_text = |part: &Value| part.as_str().map_or_else(|| part.to_string(), String::from);
    parts.map(as_text).collect::<Vec<_>>().join(": ")
}

fn asked_wait(headers: &HeaderMap) -> Option<Duration> {
    let number = |name: &str| headers.get(name)?.to_str().ok()?.parse::<u64>().ok();
    // The first is GitHub's spelling, and the second GitLab's.
    let spent = ["x-ratelimit", "ratelimit"]
        .into_iter()
        .find(|prefix| number(&format!("{prefix}-remaining")) == Some(0));
    let until_reset = || {
        let now = jiff::Timestamp::now().as_second().unsigned_abs();
        Some(number(&format!("{}-reset", spent?))?.saturating_sub(now))
    };
    number("retry-after").or_else(until_reset).map(Duration::from_secs)
}
