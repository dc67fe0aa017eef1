//! Why a reported lease is refused. A watch keeps only its latest lease, so one that was replaced
//! cannot be told from a well-formed one that was never given.

use super::Watch;
use crate::diagnostic::{Error, ErrorCode};

/// A lease is this many random bytes, in lower-case hex.
pub const LEASE_BYTES: usize = 16;

const HOW_TO_GET_ONE: &str =
    "An evaluation with `leaseSeconds` gives one when `reevaluate` is true, except in a dry run";

pub(super) fn refusal(watch: &Watch, lease: &str) -> Error {
    let digits = 2 * LEASE_BYTES;
    let is_well_formed = lease.len() == digits
        && lease.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    let revision = watch.lease_revision;
    let message = if !is_well_formed {
        format!(
            "this lease was never given: a lease is {digits} hex digits, to be sent exactly as it \
             came. {HOW_TO_GET_ONE}"
        )
    } else if revision == 0 {
        format!(
            "this watch has no record of ever giving a lease; check the watch's name. {HOW_TO_GET_ONE}"
        )
    } else if watch.lease.is_empty() {
        format!(
            "this watch has no lease now: its last, for revision {revision}, was forgotten at an \
             evaluation without `leaseSeconds` or at the watch's deletion. Evaluate again to see \
             whether a change is still due"
        )
    } else {
        format!(
            "this lease is not the watch's latest, which is for revision {revision}: either it \
             ended and a later evaluation got a new one, or this watch never gave it. Check the \
             watch's name, and evaluate again to see whether a change is still due"
        )
    };
    Error::new(ErrorCode::LeaseLost, message)
}
