//! PersistentVolumes, and their attachments to nodes.

use super::claim::{ACCESS_MODES, VOLUME_MODE};
use super::sources::{initiator_fits, names_a_secret};
use crate::validate::at::At;
use crate::validate::kinds::common::*;
use crate::validate::kinds::resources::positive;
use crate::validate::rule::Rule::{self, *};
use crate::validate::rule::Type;
use crate::validate::syntax::*;

const SOURCES: &[&str] = &[
    "csi",
    "hostPath",
    "local",
    "nfs",
    "awsElasticBlockStore",
    "azureDisk",
    "azureFile",
    "cephfs",
    "cinder",
    "fc",
    "flexVolume",
    "flocker",
    "gcePersistentDisk",
    "glusterfs",
    "iscsi",
    "photonPersistentDisk",
    "portworxVolume",
    "quobyte",
    "rbd",
    "scaleIO",
    "storageos",
    "vsphereVolume",
];

const SECRET: &[Rule] = &[With(|reference| {
    names_a_secret(reference);
    reference.field("namespace").check(&[Required, Is(DNS_LABEL)]);
})];

pub const TYPES: &[Type] = &[
    Type::kind("core.v1.PersistentVolume", DNS_SUBDOMAIN).and(volume),
    Type::named("core.v1.PersistentVolumeSpec")
        .fields(&[
            ("accessModes", ACCESS_MODES),
            ("persistentVolumeReclaimPolicy", &[OneOf(&["Retain", "Delete", "Recycle"])]),
            ("storageClassName", &[Is(DNS_SUBDOMAIN)]),
            ("volumeMode", VOLUME_MODE),
        ])
        .and(spec),
    Type::named("core.v1.CSIPersistentVolumeSource").fields(&[
        ("controllerExpandSecretRef", SECRET),
        ("controllerPublishSecretRef", SECRET),
        ("driver", CSI_DRIVER),
        ("nodeExpandSecretRef", SECRET),
        ("nodePublishSecretRef", SECRET),
        ("volumeHandle", REQUIRED),
    ]),
    Type::named("core.v1.LocalVolumeSource").fields(&[("path", &[Required, Is(NO_STEP_UP)])]),
    Type::named("core.v1.VolumeNodeAffinity").fields(&[("required", REQUIRED)]),
    Type::kind("storage.v1.VolumeAttachment", DNS_SUBDOMAIN),
    Type::named("storage.v1.VolumeAttachmentSpec")
        .fields(&[("attacher", CSI_DRIVER), ("nodeName", &[Required, Is(DNS_SUBDOMAIN)])]),
    Type::named("storage.v1.VolumeAttachmentSource")
        .fields(&[
            ("inlineVolumeSpec", &[With(inline_spec)]),
            ("persistentVolumeName", &[NotEmpty, Is(DNS_SUBDOMAIN)]),
        ])
        .and(|source| source.exactly_one_of(&["persistentVolumeName", "inlineVolumeSpec"])),
];

fn spec(spec: At) {
    spec.at_most_one_of(SOURCES);
    if !SOURCES.iter().any(|source| spec.has(source)) {
        spec.invalid("needs a source, such as `csi`, `hostPath`, `local` or `nfs`");
    }
    if spec.has("local") {
        spec.field("nodeAffinity").require("for a local volume");
    }
    let path = spec.path("hostPath.path").text();
    let is_root = path.starts_with('/') && path.split('/').all(|part| matches!(part, "" | "."));
    let policy = spec.field("persistentVolumeReclaimPolicy");
    if is_root && policy.is("Recycle") {
        policy.invalid("is not allowed for the host's root folder");
    }
}

fn volume(volume: At) {
    let spec = volume.field("spec");
    spec.path("capacity.storage").check(&[Required, With(positive)]);
    for (name, quantity) in spec.field("capacity").entries() {
        if name != "storage" {
            quantity.invalid_key("must be `storage`");
        }
    }
    initiator_fits(spec.field("iscsi"), volume.path("metadata.name"));
    attributes_class(spec);
}

/// Its feature gate is off before 1.34, and the server then takes any name, but only on creation.
fn attributes_class(spec: At) {
    const NAME: &str = "volumeAttributesClassName";
    let class = spec.field(NAME);
    let old_class = spec.old_object().map(|old| &old["spec"][NAME]);
    if spec.minor() < 34 {
        if old_class.is_some_and(|old| old.is_null()) {
            class.forbid("on a volume that exists, before Kubernetes 1.34");
        }
    } else if class.is_set() {
        class.check(&[NotEmpty, Is(DNS_SUBDOMAIN)]);
        spec.field("csi").require("when `volumeAttributesClassName` is set");
    } else if old_class.is_some_and(|old| !old.is_null()) {
        class.require("once the volume has had one");
    }
}

fn inline_spec(spec: At) {
    for name in ["capacity", "claimRef", "nodeAffinity", "storageClassName"] {
        spec.field(name).forbid("in an inline volume");
    }
    spec.field("csi").require("in an inline volume");
    spec.field("persistentVolumeReclaimPolicy").check(&[OneOf(&["Retain"])]);
    spec.field("volumeMode").check(&[OneOf(&["Filesystem"])]);
}
