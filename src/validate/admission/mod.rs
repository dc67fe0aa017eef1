//! Admission: what the other objects in a cluster make the API server refuse.

mod context;
mod limit_range;
mod matching;
mod params;
mod plugins;
mod pod_security;
mod pods;
mod policy;
mod review;
mod seen;
mod webhooks;

pub use context::{ADMISSION_GROUP, BINDING, Context, Known, POLICY, SharedContext};

use super::{Assessment, Candidate};
use crate::diagnostic::Result;
use review::{Operation, Review};

/// Whether admission reads objects of this kind, other than as a policy's params.
pub fn bears_on_admission(group: &str, kind: &str) -> bool {
    matches!((group, kind), (ADMISSION_GROUP, _) | ("", "LimitRange" | "Namespace"))
        || plugins::CLASSES.iter().any(|class| (class.group, class.kind) == (group, kind))
}

/// For a creation or an update.
pub(super) fn check(candidate: &Candidate) -> Result<Assessment> {
    let mut found = pod_security::namespace_labels(candidate)?;
    found.warnings.extend(policy::unbound(candidate));
    if !candidate.context.is_empty() {
        let review = Review::of_writing(candidate);
        found.append(verdicts(&review)?);
        found.warnings.extend(webhooks::warnings(&review, webhooks::ALL)?);
    }
    Ok(found)
}

/// Only what policies, Pod Security and LimitRanges say to a creation or an update.
pub fn assess_admission(candidate: &Candidate) -> Result<Assessment> {
    verdicts(&Review::of_writing(candidate))
}

/// For deleting the candidate's old object.
pub fn assess_deletion(candidate: &Candidate) -> Result<Assessment> {
    let review = Review::new(candidate, Operation::Delete);
    let mut found = policy::check(&review)?;
    found.warnings.extend(webhooks::warnings(&review, webhooks::ALL)?);
    Ok(found)
}

fn verdicts(review: &Review) -> Result<Assessment> {
    let mut found = policy::check(review)?;
    let of_pods = pods::check(review, &found)?;
    found.append(of_pods);
    Ok(found)
}
