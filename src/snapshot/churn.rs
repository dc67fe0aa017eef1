//! What comes and goes in a cluster, and is nobody's manifest.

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

pub fn is_churning_kind(group: &str, kind: &str) -> bool {
    CHURNING_GROUPS.contains(&group) || CHURNING_KINDS.contains(&(group, kind))
}

pub fn is_churn(object: &Object) -> bool {
    let Identity { group, kind, .. } = object.resource.identity();
    is_churning_kind(group, kind)
        || (MOSTLY_CHURNING_KINDS.contains(&(group, kind)) && is_byproduct(object))
}
