//! Reads a cluster, with `get` and `list` alone.

mod capture;
mod connection;
mod direct;
mod discovery;

pub use capture::{Capture, Scope, capture};
pub use connection::Cluster;
pub use direct::Direct;

/// Requests under way at once. An API server is shared, so this stays modest.
const AT_ONCE: usize = 8;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The server answers, but does not give this. The rest can still be read.
    #[error("{0}")]
    Unreadable(String),
    /// Nothing that is read now can be trusted to be complete.
    #[error("{0}")]
    Outage(String),
    /// In the flags, so trying again cannot help.
    #[error("{0}")]
    Mistake(String),
}
