//! Bounds on what one request may ask of the engines. `docs/operations.md` lists them.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Error, ErrorCode, Result};
use crate::budget;

/// Levels of nesting in a document. Every walk recurses, so this is what protects the stack.
pub const MAX_DEPTH: usize = 120;
/// Values in one text, or on one side of one target. A value takes far more memory than its text.
pub const MAX_VALUES: usize = 1_000_000;
/// Values that aliases may copy, for each byte of the text.
pub const ALIAS_VALUES_PER_BYTE: usize = 4;
/// Files on one side.
pub const MAX_FILES: usize = 200_000;
pub const MAX_TARGETS: usize = 10_000;
/// Objects summed over the targets and sides: a shared file counts for each target that uses it.
pub const MAX_TARGET_OBJECTS: usize = 1_000_000;
/// Bytes of manifests, summed in the same way.
pub const MAX_TARGET_BYTES: usize = 1 << 30;
/// Bytes in a file's name, or in a path to files. Linux takes no more.
pub const MAX_FILE_NAME_BYTES: usize = 4096;
/// Values in an answer, beyond one for every four bytes of the request's manifests.
pub const MAX_ANSWER_VALUES: usize = 1_000_000;
/// Entries in `ignore`, `redact`, `workloads` or `templateResourceRefs`, and paths in them.
pub const MAX_RULES: usize = 10_000;
/// Field paths times the values they are held against.
pub const MAX_PATH_WORK: usize = 200_000_000;
/// Bytes of memory in the paths reported for one object.
pub const MAX_PATH_BYTES: usize = 64 << 20;
/// Bytes in a name, kind, namespace or identifier, which an answer may repeat for every change.
pub const MAX_NAME_BYTES: usize = 1024;
/// Objects in one snapshot, which are all written in one transaction. Their digests are then in memory
/// outside any request's budget.
pub const MAX_SNAPSHOT_OBJECTS: usize = 100_000;
/// Bytes in the kinds and namespaces that a snapshot covers, which every plan reads.
pub const MAX_COVERS_BYTES: usize = 256 << 10;
pub const MAX_LIST_KEYS: usize = 16;
pub const MAX_MANAGERS: usize = 1_000;
/// Values that a schema's defaults may add to an object, for each value it has.
pub const DEFAULTS_PER_VALUE: usize = 20;

pub fn exceeded(what: &str, limit: usize) -> Error {
    Error::new(ErrorCode::LimitExceeded, format!("over the limit of {limit} {what}"))
}

/// A count that threads share. Whether it passes its limit does not depend on their order.
pub struct Tally {
    count: AtomicUsize,
    what: &'static str,
    limit: usize,
}

impl Tally {
    pub fn new(what: &'static str, limit: usize) -> Self {
        Self { count: 0.into(), what, limit }
    }

    /// An empty one with the same limit, for a part that is counted by itself.
    pub fn for_part(&self) -> Self {
        Self::new(self.what, self.limit)
    }

    pub fn into_count(self) -> usize {
        self.count.into_inner()
    }

    pub fn add(&self, more: usize) -> Result<()> {
        budget::check();
        check(self.count.fetch_add(more, Ordering::Relaxed) + more, self.what, self.limit)
    }
}

pub fn check(count: usize, what: &str, limit: usize) -> Result<()> {
    if count > limit { Err(exceeded(what, limit)) } else { Ok(()) }
}

/// Counts the work that multiplies: rules by objects, and paths by values.
pub struct PathWork(Tally);

impl Default for PathWork {
    fn default() -> Self {
        Self(Tally::new("paths times values", MAX_PATH_WORK))
    }
}

impl PathWork {
    /// This many paths cost no more than reading the object did, so they are not counted.
    const FREE_PATHS: usize = 16;

    pub fn spend(&self, paths: usize, values: impl FnOnce() -> usize) -> Result<()> {
        if paths <= Self::FREE_PATHS {
            return Ok(());
        }
        self.0.add(paths * values())
    }
}

/// As much of a user's text as a message may quote. Escapes can make it six times as long.
pub fn start_of(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_NAME_BYTES)]
}
