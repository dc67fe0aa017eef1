//! The changes that the API server refuses, so that the object has to be replaced.

use crate::data::path::FieldPath;
use crate::data::value::{Value, items};
use crate::diff::{self, Change};
use crate::kube::quantity;
use crate::kube::schema::{Kind, Origin, Shape};
use crate::redaction::{ListNames, PathBudget, Redaction, Screened, Trail};

/// The refused fields, given the changes from `old`, whose status that is, to `new`, as stored.
pub fn immutable_fields(
    (old, status): (&Value, &Value),
    new: &Value,
    changes: &[Change],
    kind: Kind,
    redaction: &Redaction,
) -> Vec<FieldPath> {
    if kind.origin == Origin::BuiltIn {
        let refused =
            |change: &&Change| is_refused(kind.shape.type_name(), &change.path, old, status, new);
        return changes.iter().filter(refused).map(|change| change.path.clone()).collect();
    }
    let (paths, mut found) = (PathBudget::default(), Vec::new());
    let new = redaction.screen(new);
    frozen_by_crd(old, new.root(), kind.shape, Trail::Root, &mut |trail| {
        found.push(paths.path(trail))
    });
    found
}

/// Reports each changed field that a CRD freezes with `self == oldSelf`. Such a rule only applies
/// where both objects have a value.
fn frozen_by_crd(
    old: &Value,
    new: Screened,
    shape: Shape,
    trail: Trail,
    report: &mut impl FnMut(Trail),
) {
    if old.is_null() || new.raw().is_null() || old == new.raw() {
        return;
    }
    let is_frozen = shape.constraints().is_immutable;
    if let (Value::Array(old_items), Value::Array(new_items), Some(keyer)) =
        (old, new.raw(), shape.keyer())
    {
        let partners = keyer.pair(new_items, old_items);
        // To CEL, keyed lists and sets are equal in any order.
        let is_kept = |(item, partner): (&Value, &Option<usize>)| {
            partner.is_some_and(|at| old_items[at] == *item)
        };
        let is_equal =
            || old_items.len() == new_items.len() && new_items.iter().zip(&partners).all(is_kept);
        if is_frozen && !is_equal() {
            return report(trail);
        }
        let names = ListNames::new(keyer, new, old_items);
        for (position, partner) in partners.into_iter().enumerate() {
            if let Some(at) = partner {
                let trail = Trail::Item(&trail, &names, position);
                frozen_by_crd(&old_items[at], new.item(position), keyer.item, trail, report);
            }
        }
    } else if is_frozen && !diff::same(old, new.raw(), shape) {
        report(trail);
    } else {
        for (name, field) in new.fields() {
            frozen_by_crd(&old[name], field, shape.field(name), Trail::Field(&trail, name), report);
        }
    }
}

fn is_refused(type_name: &str, path: &FieldPath, old: &Value, status: &Value, new: &Value) -> bool {
    // List items are left out, so `spec.containers.image` means any container's.
    let names: Vec<&str> = path.fields().collect();
    let under = |fields: &str| {
        fields.split(' ').any(|field| {
            let mut parts = field.split('.').enumerate();
            parts.all(|(depth, part)| names.get(depth) == Some(&part))
        })
    };
    let (old_spec, new_spec) = (&old["spec"], &new["spec"]);
    let was_set = || names.get(1).is_some_and(|field| !old_spec[field].is_null());
    match type_name {
        "apiextensions.v1.CustomResourceDefinition" => {
            under("spec.group spec.scope spec.names.kind spec.names.plural")
        }
        "apps.v1.ControllerRevision" => under("data"),
        "apps.v1.DaemonSet" | "apps.v1.Deployment" | "apps.v1.ReplicaSet" => under("spec.selector"),
        "apps.v1.StatefulSet" => under(
            "spec.podManagementPolicy spec.selector spec.serviceName spec.volumeClaimTemplates",
        ),
        "batch.v1.Job" if under("spec.completions") => {
            new_spec["completionMode"] != "Indexed"
                || new_spec["completions"] != new_spec["parallelism"]
        }
        // A suspended Job may be steered until it first starts, which only its status tells.
        "batch.v1.Job"
            if old_spec["suspend"] == true && status["startTime"].is_null() && under(STEERING) =>
        {
            false
        }
        "batch.v1.Job" => under(
            "spec.backoffLimitPerIndex spec.completionMode spec.managedBy spec.podFailurePolicy \
             spec.selector spec.successPolicy spec.template",
        ),
        "core.v1.ConfigMap" => old["immutable"] == true && under("binaryData data immutable"),
        "core.v1.Secret" => under("type") || (old["immutable"] == true && under("data immutable")),
        "core.v1.Node" => {
            under("spec.externalID")
                || (under("spec.podCIDR spec.podCIDRs spec.providerID") && was_set())
        }
        "core.v1.PersistentVolume" if under("spec.nodeAffinity") => was_set(),
        "core.v1.PersistentVolume" if under("spec.csi.controllerExpandSecretRef") => {
            !old_spec["csi"]["controllerExpandSecretRef"].is_null()
        }
        "core.v1.PersistentVolume" => {
            under("spec")
                && !under(
                    "spec.accessModes spec.capacity spec.claimRef spec.mountOptions \
                     spec.persistentVolumeReclaimPolicy spec.storageClassName spec.volumeAttributesClassName",
                )
        }
        "core.v1.PersistentVolumeClaim" if under("spec.resources.requests.storage") => {
            let storage =
                |spec: &Value| quantity::amount(&spec["resources"]["requests"]["storage"]);
            is_unbound(status) || storage(new_spec) < storage(old_spec)
        }
        "core.v1.PersistentVolumeClaim" if under("spec.volumeAttributesClassName") => {
            is_unbound(status)
        }
        "core.v1.PersistentVolumeClaim" if under("spec.storageClassName spec.volumeName") => {
            was_set()
        }
        "core.v1.PersistentVolumeClaim" => under("spec"),
        "core.v1.Pod" => under("spec") && !pod_allows(&under, old_spec, new_spec),
        "core.v1.ResourceQuota" => {
            let scopes = [old_spec, new_spec]
                .map(|spec| items(&spec["scopes"]).iter().collect::<foldhash::HashSet<_>>());
            under("spec.scopes") && scopes[0] != scopes[1]
        }
        "core.v1.Service" if under("spec.clusterIP spec.clusterIPs spec.ipFamilies") => {
            let first = |spec: &Value| (spec["clusterIP"].clone(), spec["ipFamilies"][0].clone());
            let ((old_address, old_family), (address, family)) = (first(old_spec), first(new_spec));
            let moves = old_address != address
                || (old_family != family && !old_family.is_null() && address != "None");
            moves && [old_spec, new_spec].iter().all(|spec| spec["type"] != "ExternalName")
        }
        "core.v1.Service" if under("spec.healthCheckNodePort") => {
            was_set() && !new_spec["healthCheckNodePort"].is_null()
        }
        "core.v1.Service" => {
            under("spec.loadBalancerClass") && old_spec["type"] == new_spec["type"]
        }
        "discovery.v1.EndpointSlice" => under("addressType"),
        "events.v1.Event" => !under("metadata series"),
        "networking.v1.IngressClass" => under("spec.controller"),
        "networking.v1.IPAddress"
        | "resource.v1.ResourceClaim"
        | "resource.v1.ResourceClaimTemplate"
        | "storage.v1.VolumeAttachment" => under("spec"),
        "networking.v1.ServiceCIDR" => {
            under("spec") && !items(&new_spec["cidrs"]).starts_with(items(&old_spec["cidrs"]))
        }
        "node.v1.RuntimeClass" => under("handler"),
        "rbac.v1.ClusterRoleBinding" | "rbac.v1.RoleBinding" => under("roleRef"),
        "resource.v1.ResourceSlice" => under("spec.driver spec.nodeName spec.pool.name"),
        "scheduling.v1.PriorityClass" => under("preemptionPolicy value"),
        "storage.v1.CSIDriver" => under("spec.attachRequired spec.volumeLifecycleModes"),
        "storage.v1.CSINode" => under("spec.drivers.nodeID spec.drivers.topologyKeys"),
        "storage.v1.CSIStorageCapacity" => under("nodeTopology storageClassName"),
        "storage.v1.StorageClass" => {
            under("parameters provisioner reclaimPolicy volumeBindingMode")
        }
        "storage.v1.VolumeAttributesClass" => under("driverName parameters"),
        _ => false,
    }
}

const STEERING: &str = "spec.template.metadata.annotations spec.template.metadata.labels \
    spec.template.spec.affinity.nodeAffinity spec.template.spec.nodeSelector \
    spec.template.spec.schedulingGates spec.template.spec.tolerations";

/// Without a status to say so, a claim that has been running is taken to be bound.
fn is_unbound(status: &Value) -> bool {
    status["phase"].as_str().is_some_and(|phase| phase != "Bound")
}

fn pod_allows(under: &impl Fn(&str) -> bool, old: &Value, new: &Value) -> bool {
    let keeps = |few: &Value, many: &Value, field: &str| {
        let identity = |item: &Value| {
            ["key", "name", "operator", "value", "effect"].map(|key| item[key].clone())
        };
        let many: foldhash::HashSet<_> = items(&many[field]).iter().map(identity).collect();
        items(&few[field]).iter().all(|item| many.contains(&identity(item)))
    };
    if under("spec.activeDeadlineSeconds") {
        let deadline = |spec: &Value| spec["activeDeadlineSeconds"].as_i64().unwrap_or(i64::MAX);
        deadline(new) <= deadline(old)
    } else if under("spec.tolerations") {
        keeps(old, new, "tolerations")
    } else if under("spec.schedulingGates") {
        keeps(new, old, "schedulingGates")
    } else {
        under("spec.containers.image spec.initContainers.image")
    }
}
