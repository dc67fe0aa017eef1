//! Admission: what the other objects in a cluster make the API server refuse.

mod context;
mod limit_range;
mod matching;
mod params;
mod pod_security;
mod pods;
mod policy;
mod review;
mod seen;
mod webhooks;

pub use context::{Context, Given, Known, Standing, Wanted};

use super::{Assessment, Candidate};
use crate::diagnostic::{Result, WarningCode};
use review::{Operation, Review};

/// For a creation or an update.
pub(super) fn check(candidate: &Candidate) -> Result<Assessment> {
    let operation = if candidate.old.is_some() { Operation::Update } else { Operation::Create };
    let mut found = pod_security::namespace_labels(candidate)?;
    found.append(run(&Review::new(candidate, operation))?);
    Ok(found)
}

/// For deleting the candidate's old object.
pub fn assess_deletion(candidate: &Candidate) -> Result<Assessment> {
    run(&Review::new(candidate, Operation::Delete))
}

/// What the policies, labels and limits that a plan adds or changes hold against an object that it
/// leaves as it is. The refusals are those of applying it again.
pub fn assess_against_news(candidate: &Candidate) -> Result<Assessment> {
    let mut found = run(&Review::new(candidate, Operation::Update).heeding_only_news())?;
    found.warnings.retain(|warning| warning.code == WarningCode::PodsRefused);
    Ok(found)
}

fn run(review: &Review) -> Result<Assessment> {
    if review.candidate.context.is_empty() {
        return Ok(Assessment::default());
    }
    let mut found = policy::check(review)?;
    found.warnings.extend(webhooks::warnings(review)?);
    if review.operation != Operation::Delete {
        found.append(pods::check(review)?);
    }
    Ok(found)
}
