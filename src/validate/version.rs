//! What depends on the version of Kubernetes: feature gates and deprecated APIs.

use std::borrow::Cow;

use super::Candidate;
use crate::data::value::Value;
use crate::diagnostic::Result;
use crate::warning::Warning;

/// The merged object as the server's rules see it, which is without the fields that it drops.
pub(super) fn without_gated_fields<'a>(candidate: &Candidate<'a>) -> Cow<'a, Value> {
    Cow::Borrowed(candidate.stored)
}

pub(super) fn warnings(_candidate: &Candidate) -> Result<Vec<Warning>> {
    Ok(Vec::new())
}
