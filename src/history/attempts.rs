//! How each try at acting on a revision went.
//!
//! A lease is noted on its revision when it is given, as one that expires. A report replaces that
//! note, and readers do not see it until its time has come. So nothing has to happen when a lease ends.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::{EnumIter, EnumMessage};
use utoipa::ToSchema;

use super::LeaseResult;
use crate::data::go_json;
use crate::diagnostic::with_meanings;

/// A bot that fails for weeks must not make a revision grow without end.
const KEPT: usize = 100;

/// One lease on a revision, and how it ended.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Attempt {
    /// How it ended.
    result: AttemptResult,
    /// The name of the token that reported it or, if it expired, that held it.
    #[serde(skip_serializing_if = "Option::is_none")]
    actor: Option<String>,
    /// When it was reported, or when it expired.
    #[schema(value_type = String, format = DateTime)]
    at: Timestamp,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, EnumIter, EnumMessage,
)]
#[serde(rename_all = "lowercase")]
#[schema(description = with_meanings::<Self>("How a lease ended."))]
enum AttemptResult {
    /// Its holder reported success.
    Succeeded,
    /// Its holder reported failure.
    Failed,
    /// Its time ran out without a report.
    Expired,
}

/// Those of one revision, oldest first. This is a stored format. Times are milliseconds.
#[derive(Default)]
pub struct Attempts(Vec<Attempt>);

impl Attempts {
    pub fn read(json: &str) -> Self {
        Self(serde_json::from_str(json).unwrap_or_default())
    }

    pub fn to_json(&self) -> String {
        go_json::to_string(&self.0)
    }

    pub fn begin(&mut self, actor: Option<&str>, expires_at: i64) {
        self.push(AttemptResult::Expired, actor, expires_at);
    }

    /// For the latest lease, which is the last here. A repeated report changes nothing, and a success stands.
    pub fn report(&mut self, reported: LeaseResult, actor: Option<&str>, now: i64) {
        let result = match reported {
            LeaseResult::Succeeded => AttemptResult::Succeeded,
            LeaseResult::Failed => AttemptResult::Failed,
        };
        match self.0.last().map(|last| last.result) {
            Some(last) if last == result || last == AttemptResult::Succeeded => return,
            _ => drop(self.0.pop()),
        }
        self.push(result, actor, now);
    }

    /// Without a lease that is still held.
    pub fn ended_by(mut self, now: i64) -> Vec<Attempt> {
        self.0.pop_if(|it| it.result == AttemptResult::Expired && it.at.as_millisecond() > now);
        self.0
    }

    fn push(&mut self, result: AttemptResult, actor: Option<&str>, at: i64) {
        let at = Timestamp::from_millisecond(at).unwrap_or_default();
        self.0.push(Attempt { result, actor: actor.map(String::from), at });
        self.0.drain(..self.0.len().saturating_sub(KEPT));
    }
}
