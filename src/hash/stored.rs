//! Takes the objects to hash from a cluster's stored snapshot.

use std::sync::Arc;

use super::refs::MatchedRef;
use super::{Found, TemplateResourceRef};
use crate::diagnostic::{Error, ErrorCode, Result, WarningCode};
use crate::kube::Identity;
use crate::snapshot::{ClusterRef, Clusters, Head, Snapshot, WITHHELD, Want};
use crate::warning::Warning;

pub struct Stored {
    pub clusters: Arc<dyn Clusters>,
    pub cluster: String,
}

impl Stored {
    /// The refs have their namespaces. Without any, all objects are hashed.
    pub(super) fn read(&self, refs: &[TemplateResourceRef]) -> Result<Snapshot> {
        let mut wants = Vec::from_iter(refs.is_empty().then_some(Want::Everything));
        for named in refs {
            let identity = named.resource.identity();
            // A custom kind counts as namespaced here, whatever it is.
            wants.extend([identity, Identity { namespace: "", ..identity }].map(Want::object));
            if named.optional {
                wants.push(Want::Named {
                    kind: identity.qualified_kind(),
                    name: identity.name.into(),
                });
            }
        }
        let cluster = ClusterRef { name: &self.cluster, is_implied: false };
        let mut snapshot = self.clusters.read(cluster, &wants)?;
        if refs.is_empty() && snapshot.objects.is_empty() {
            return Err(
                Error::new(ErrorCode::NothingToHash, "it has no objects").at_pointer("/snapshot")
            );
        }
        snapshot
            .objects
            .sort_by(|left, right| left.resource.identity().cmp(&right.resource.identity()));
        Ok(snapshot)
    }
}

/// An optional ref must not read as missing only because its kind could not be read. Where the
/// snapshot does not state what it covers, the last object of a kind takes that kind with it, so there
/// this is only a warning.
pub(super) fn check_coverage(refs: &[MatchedRef], head: &Head) -> Result<Vec<Warning>> {
    let missing = refs.iter().filter(|it| it.snapshot.is_none()).map(|it| &it.named.resource);
    let mut warnings = Vec::new();
    for resource in missing.filter(|resource| !head.covers.has(resource.identity())) {
        if head.states_covers {
            let message =
                format!("the snapshot does not cover {resource}, so it may be there or not");
            return Err(Error::new(ErrorCode::ResourceNotFound, message).at_pointer("/snapshot"));
        }
        let message = "The snapshot has nothing of this kind or in this namespace, so the object may have been left out.";
        warnings.push(Warning::new(WarningCode::NotCovered, message).about(resource.clone()));
    }
    Ok(warnings)
}

/// Such a hash would stay the same whatever became of the value.
pub(super) fn refuse_withheld(found: &Found) -> Result<()> {
    if !found.json.contains(&format!("\"{WITHHELD}\"")) {
        return Ok(());
    }
    let message = format!(
        "the snapshot withholds a watched value of {}; watch its metadata.resourceVersion instead",
        found.resource
    );
    Err(Error::new(ErrorCode::ValueWithheld, message).at_pointer("/snapshot"))
}
