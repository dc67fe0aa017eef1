//! Tells what people put into a cluster from what the cluster makes by itself.

use crate::apiserver::ownership;
use crate::data::value::items;
use crate::deployer::{author_of, is_persons_client, is_tracked};
use crate::kube::{Identity, Object, is_byproduct};

/// Groups that only hold measurements, reports and a controller's own state.
const CHURNING_GROUPS: [&str; 11] = [
    "acme.cert-manager.io",
    "aquasecurity.github.io",
    "coordination.k8s.io",
    "custom.metrics.k8s.io",
    "events.k8s.io",
    "external.metrics.k8s.io",
    "internal.apiserver.k8s.io",
    "metrics.k8s.io",
    "openreports.io",
    "reports.kyverno.io",
    "wgpolicyk8s.io",
];

const CHURNING_KINDS: [(&str, &str); 14] = [
    ("", "ComponentStatus"),
    ("", "Event"),
    ("", "Node"),
    ("apps", "ControllerRevision"),
    ("certificates.k8s.io", "CertificateSigningRequest"),
    ("certificates.k8s.io", "PodCertificateRequest"),
    ("cilium.io", "CiliumEndpoint"),
    ("cilium.io", "CiliumIdentity"),
    ("cilium.io", "CiliumNode"),
    ("networking.k8s.io", "IPAddress"),
    ("resource.k8s.io", "ResourceSlice"),
    ("storage.k8s.io", "CSINode"),
    ("storage.k8s.io", "CSIStorageCapacity"),
    ("storage.k8s.io", "VolumeAttachment"),
];

/// People deploy these too, but controllers make most of them. Nothing refers to one by its name.
const MOSTLY_CHURNING_KINDS: [(&str, &str); 5] = [
    ("", "Endpoints"),
    ("", "Pod"),
    ("apps", "ReplicaSet"),
    ("batch", "Job"),
    ("discovery.k8s.io", "EndpointSlice"),
];

/// Whether objects of this kind come and go, and are nobody's manifests.
pub fn is_churning_kind(group: &str, kind: &str) -> bool {
    CHURNING_GROUPS.contains(&group) || CHURNING_KINDS.contains(&(group, kind))
}

/// The same for one object.
pub fn is_churn(object: &Object) -> bool {
    let Identity { group, kind, .. } = object.resource.identity();
    is_churning_kind(group, kind)
        || (MOSTLY_CHURNING_KINDS.contains(&(group, kind)) && is_byproduct(object))
}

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
    let Some(author) = author_of(&owners, None).or(owners.first()) else {
        // An account has no field that anyone could own, and each built-in controller has one here.
        let is_systems =
            resource.is("", "ServiceAccount") && metadata["namespace"] == "kube-system";
        return (!is_systems).then_some(HandMade { manager: None });
    };
    // Any program can be a controller, so only the clients that people use can be listed.
    is_persons_client(author.manager()).then(|| HandMade { manager: Some(author.manager().into()) })
}
