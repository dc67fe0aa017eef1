//! Kubernetes objects: how they arrive, and what names them.

pub mod go_json;
mod manifests;
mod resource;

pub use resource::{Identity, Resource, group_of};

/// The annotation in which kubectl keeps what it applied last.
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
