//! Volumes, the claims on them, and their classes and drivers.

use super::fields::{fill, get};
use super::{Context, Defaults, Family, KnownKind};
use crate::apiserver::filled_in::FilledIn;
use crate::apiserver::immutable::Edit;
use crate::data::value::{Map, Value, map_at, text};
use crate::kube::quantity;
use crate::kube::schema::KubernetesVersion;

const GROUP: &str = "storage.k8s.io";
const CLASS_ANNOTATION: &str = "volume.beta.kubernetes.io/storage-class";
const VOLUME_LOSS: &str = "can destroy the data on its volume";

pub(super) const FAMILY: Family = Family {
    kinds: &[
        KnownKind {
            filled_in: &[
                FilledIn::once(r#"metadata.annotations["pv.kubernetes.io/*"]"#),
                FilledIn::once(r#"metadata.finalizers[="external-attacher/*"]"#),
                FilledIn::once(
                    r#"metadata.finalizers[="external-provisioner.volume.kubernetes.io/*"]"#,
                ),
                FilledIn::once("spec.claimRef"),
            ],
            refuses: volume_refuses,
            data_loss: |_| Some(VOLUME_LOSS),
            ..KnownKind::named("", "PersistentVolume", "core.v1.PersistentVolume")
        },
        KnownKind {
            filled_in: &[
                FilledIn::once(r#"metadata.annotations["pv.kubernetes.io/*"]"#),
                FilledIn::once(
                    r#"metadata.annotations["volume.beta.kubernetes.io/storage-provisioner"]"#,
                ),
                FilledIn::once(r#"metadata.annotations["volume.kubernetes.io/*"]"#),
                FilledIn::once("spec.storageClassName"),
                FilledIn::outlives_empty("spec.volumeName"),
            ],
            refuses: claim_refuses,
            data_loss: |_| Some(VOLUME_LOSS),
            ..KnownKind::named("", "PersistentVolumeClaim", "core.v1.PersistentVolumeClaim")
        },
        KnownKind {
            immutable: &["spec.attachRequired", "spec.volumeLifecycleModes"],
            immutable_until: &[
                ("spec.fsGroupPolicy", KubernetesVersion::V1_29),
                ("spec.podInfoOnMount", KubernetesVersion::V1_29),
            ],
            ..KnownKind::named(GROUP, "CSIDriver", "storage.v1.CSIDriver")
        },
        KnownKind {
            immutable: &[
                "spec.drivers.allocatable",
                "spec.drivers.nodeID",
                "spec.drivers.topologyKeys",
            ],
            ..KnownKind::named(GROUP, "CSINode", "storage.v1.CSINode")
        },
        KnownKind {
            immutable: &["nodeTopology", "storageClassName"],
            ..KnownKind::named(GROUP, "CSIStorageCapacity", "storage.v1.CSIStorageCapacity")
        },
        KnownKind {
            immutable: &["parameters", "provisioner", "reclaimPolicy", "volumeBindingMode"],
            ..KnownKind::named(GROUP, "StorageClass", "storage.v1.StorageClass")
        },
        KnownKind {
            immutable: &["spec"],
            ..KnownKind::named(GROUP, "VolumeAttachment", "storage.v1.VolumeAttachment")
        },
        KnownKind {
            immutable: &["driverName", "parameters"],
            ..KnownKind::named(GROUP, "VolumeAttributesClass", "storage.v1.VolumeAttributesClass")
        },
    ],
    defaults: &[
        Defaults { type_name: "core.v1.PersistentVolume", fill: volume },
        Defaults { type_name: "core.v1.PersistentVolumeClaim", fill: claim },
    ],
};

fn volume(volume: &mut Map, _: Context) {
    let spec = map_at(volume, "spec");
    fill(spec, "persistentVolumeReclaimPolicy", "Retain");
    fill(spec, "volumeMode", "Filesystem");
}

/// A claim, though not a claim template, has its source under both the old and the new field.
fn claim(claim: &mut Map, context: Context) {
    if !context.is_root {
        return;
    }
    let spec = map_at(claim, "spec");
    if let Some(reference) = spec.get("dataSourceRef").cloned() {
        // The old field cannot name another namespace.
        if text(&reference["namespace"]).is_empty() {
            fill(spec, "dataSource", reference);
        }
        return;
    }
    let source = get(spec, "dataSource").clone();
    match (text(&source["apiGroup"]), text(&source["kind"])) {
        ("", "PersistentVolumeClaim") | ("snapshot.storage.k8s.io", "VolumeSnapshot") => {
            fill(spec, "dataSourceRef", source);
        }
        // The server drops any other source from the old field.
        _ => {
            spec.remove("dataSource");
        }
    }
}

fn volume_refuses(edit: &Edit) -> bool {
    const MUTABLE: &[&str] = &[
        "spec.accessModes",
        "spec.capacity",
        "spec.claimRef",
        "spec.mountOptions",
        "spec.persistentVolumeReclaimPolicy",
        "spec.storageClassName",
        "spec.volumeAttributesClassName",
    ];
    if edit.is_under(&["spec.nodeAffinity"]) {
        edit.was_set()
    } else if edit.is_under(&["spec.csi.controllerExpandSecretRef"]) {
        !edit.old_spec()["csi"]["controllerExpandSecretRef"].is_null()
    } else {
        edit.is_under(&["spec"]) && !edit.is_under(MUTABLE)
    }
}

fn claim_refuses(edit: &Edit) -> bool {
    // Without a status to say otherwise, a claim that has been running is taken to be bound.
    let is_unbound = edit.status()["phase"].as_str().is_some_and(|phase| phase != "Bound");
    if edit.is_under(&["spec.resources.requests.storage"]) {
        is_unbound || shrinks_too_far(edit)
    } else if edit.is_under(&["spec.volumeAttributesClassName"]) {
        is_unbound
    } else if edit.is_under(&["spec.storageClassName"]) || edit.is_of_annotation(CLASS_ANNOTATION) {
        refuses_class(edit)
    } else if edit.is_under(&["spec.volumeName"]) {
        edit.was_set()
    } else {
        edit.is_under(&["spec"])
    }
}

/// Since 1.32 a request may fall back after a failed expansion, but not to the volume's real size.
fn shrinks_too_far(edit: &Edit) -> bool {
    let size = |spec: &Value| quantity::amount(&spec["resources"]["requests"]["storage"]);
    let (old, new) = (size(edit.old_spec()), size(edit.new_spec()));
    let capacity = quantity::amount(&edit.status()["capacity"]["storage"]);
    let falls_back =
        edit.version >= KubernetesVersion::V1_32 && capacity.is_some() && new > capacity;
    new < old && !falls_back
}

/// A claim with no class may gain one, and a class may move from the annotation to the field.
fn refuses_class(edit: &Edit) -> bool {
    let [old_annotation, new_annotation] = [edit.old(), edit.new_object()]
        .map(|claim| text(&claim["metadata"]["annotations"][CLASS_ANNOTATION]));
    let has_no_field = edit.old_spec()["storageClassName"].is_null();
    let moves = has_no_field
        && !old_annotation.is_empty()
        && edit.new_spec()["storageClassName"] == old_annotation
        && (new_annotation.is_empty() || new_annotation == old_annotation);
    if edit.is_under(&["spec"]) {
        !(moves || (has_no_field && old_annotation.is_empty()))
    } else {
        !moves && old_annotation != new_annotation
    }
}
