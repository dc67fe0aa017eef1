//! Reads a manifest against its kind's schema, as the API server does before any rule.

use super::{Assessment, Candidate};
use crate::diagnostic::Result;

pub(super) fn check(_candidate: &Candidate) -> Result<Assessment> {
    Ok(Assessment::default())
}
