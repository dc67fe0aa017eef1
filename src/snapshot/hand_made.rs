//! Tells what people put into a cluster from what the cluster makes by itself.

use super::is_churn;
use crate::apiserver::ownership;
use crate::data::value::items;
use crate::deployer::{is_persons_client, is_tracked, likeliest_author};
use crate::kube::{Object, is_byproduct};

/// A person made the object, and not Kubernetes, a controller or a deployer.
pub struct HandMade {
    /// What they made it with, where managedFields tell.
    pub manager: Option<String>,
}

pub fn hand_made(object: &Object) -> Option<HandMade> {
    let (resource, metadata) = (&object.resource, &object.value["metadata"]);
    let has_owner = !items(&metadata["ownerReferences"]).is_empty();
    if has_owner || is_churn(object) || is_byproduct(object) || is_tracked(&object.value) {
        return None;
    }
    let owners = ownership::read(metadata.get("managedFields").cloned()).unwrap_or_default();
    let Some(author) = likeliest_author(&owners).or(owners.first()) else {
        // An account has no field that anyone could own, and each built-in controller has one here.
        let is_systems =
            resource.is("", "ServiceAccount") && metadata["namespace"] == "kube-system";
        return (!is_systems).then_some(HandMade { manager: None });
    };
    // Any program can be a controller, so only the clients that people use can be listed.
    is_persons_client(author.manager()).then(|| HandMade { manager: Some(author.manager().into()) })
}
