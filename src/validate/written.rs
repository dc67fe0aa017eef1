//! The few rules that need the manifest as it is written, since storing it hides their cause.

use super::at::{At, Setting};
use super::{Candidate, Refusal};
use crate::diagnostic::Result;

pub(super) fn check(candidate: &Candidate) -> Result<Vec<Refusal>> {
    let setting = Setting::of(candidate);
    let manifest = At::root(candidate.manifest, &setting);
    if candidate.is_server_side {
        copied_from_a_cluster(manifest.field("metadata"));
    }
    if candidate.resource.is("autoscaling", "HorizontalPodAutoscaler") {
        scaling_policies(manifest.path("spec.behavior"));
    }
    let shape = candidate.kind.shape;
    Ok(setting.findings.explain(candidate.manifest, shape, candidate.redaction)?.refusals)
}

fn copied_from_a_cluster(metadata: At) {
    metadata.field("managedFields").forbid("in a server-side apply");
    if metadata.is_creation() && !metadata.field("uid").is_empty() {
        metadata.field("uid").forbid("when a server-side apply creates the object");
    }
}

/// An absent list gets the default policies, and an empty one does not.
fn scaling_policies(behavior: At) {
    for (_, rules) in behavior.entries() {
        let policies = rules.field("policies");
        if policies.value().is_array() && policies.is_empty() {
            policies.missing();
        }
    }
}
