//! Objects that a cluster holds though nobody deployed them.

use super::{LAST_APPLIED, Object};
use crate::data::value::{Value, items};

/// Whether Kubernetes, a controller or Helm made this object from a cluster for its own use, so that no
/// deployer would prune it.
pub fn is_byproduct(object: &Object) -> bool {
    let (resource, metadata) = (&object.resource, &object.value["metadata"]);
    if !metadata["annotations"][LAST_APPLIED].is_null() {
        return false;
    }
    let was_applied = items(&metadata["managedFields"]).iter().any(|it| it["operation"] == "Apply");
    let is_named = |kind, name| resource.is("", kind) && resource.name == name && !was_applied;
    has_controller(&object.value)
        || metadata["labels"]["endpoints.kubernetes.io/managed-by"] == "endpoint-controller"
        || is_named("ConfigMap", "kube-root-ca.crt")
        || is_named("ServiceAccount", "default")
        || (is_named("Service", "kubernetes") && metadata["namespace"] == "default")
        || (resource.is("", "Secret") && object.value["type"] == "helm.sh/release.v1")
}

pub fn has_controller(object: &Value) -> bool {
    items(&object["metadata"]["ownerReferences"]).iter().any(|owner| owner["controller"] == true)
}
