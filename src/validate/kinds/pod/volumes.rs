//! A Pod's volumes, and the sources that only a Pod can have.

use super::container::PULL_POLICY;
use super::env::pod_field;
use crate::validate::at::{At, refuse_repeats};
use crate::validate::kinds::common::*;
use crate::validate::kinds::resources::not_negative;
use crate::validate::kinds::storage::{claim, sources};
use crate::validate::metadata;
use crate::validate::rule::Rule::{self, *};
use crate::validate::rule::Type;
use crate::validate::syntax::*;

const MODE: &[Rule] = &[With(file_mode)];
const FILE: &[Rule] = &[Required, Is(FILE_IN_VOLUME)];

pub const TYPES: &[Type] = &[
    Type::named("core.v1.Volume").fields(&[("name", &[Required, Is(DNS_LABEL)])]).and(volume),
    Type::named("core.v1.ConfigMapProjection").fields(&[("name", REQUIRED)]),
    Type::named("core.v1.ConfigMapVolumeSource")
        .fields(&[("defaultMode", MODE), ("name", REQUIRED)]),
    Type::named("core.v1.CSIVolumeSource").fields(&[
        ("driver", CSI_DRIVER),
        ("nodePublishSecretRef", &[With(sources::names_a_secret)]),
    ]),
    Type::named("core.v1.DownwardAPIVolumeFile")
        .fields(&[("mode", MODE), ("path", FILE)])
        .and(downward_file),
    Type::named("core.v1.DownwardAPIVolumeSource").fields(&[("defaultMode", MODE)]),
    Type::named("core.v1.EmptyDirVolumeSource").fields(&[("sizeLimit", &[With(not_negative)])]),
    Type::named("core.v1.EphemeralVolumeSource").fields(&[("volumeClaimTemplate", REQUIRED)]),
    Type::named("core.v1.GitRepoVolumeSource")
        .fields(&[("directory", &[Is(PATH_BELOW)]), ("repository", REQUIRED)]),
    Type::named("core.v1.ImageVolumeSource").fields(&[("pullPolicy", PULL_POLICY)]),
    Type::named("core.v1.KeyToPath").fields(&[("key", REQUIRED), ("mode", MODE), ("path", FILE)]),
    Type::named("core.v1.PersistentVolumeClaimTemplate").and(claim_template),
    Type::named("core.v1.PersistentVolumeClaimVolumeSource").fields(&[("claimName", REQUIRED)]),
    Type::named("core.v1.ProjectedVolumeSource").fields(&[("defaultMode", MODE)]).and(projected),
    Type::named("core.v1.SecretProjection").fields(&[("name", REQUIRED)]),
    Type::named("core.v1.SecretVolumeSource")
        .fields(&[("defaultMode", MODE), ("secretName", REQUIRED)]),
    Type::named("core.v1.ServiceAccountTokenProjection").fields(&[
        ("expirationSeconds", &[Between(600, 1 << 32)]),
        ("path", &[Required, Since(30, FILE)]),
    ]),
    Type::named("core.v1.VolumeProjection").and(|projection| {
        projection.at_most_one_of(&["configMap", "downwardAPI", "secret", "serviceAccountToken"]);
    }),
];

fn file_mode(mode: At) {
    if mode.int().is_some_and(|mode| !(0..=0o777).contains(&mode)) {
        mode.invalid("must be from 0 to 511, which is 0777. An octal mode needs its leading 0");
    }
}

fn volume(volume: At) {
    // Every field but the name is a source.
    let fields = || volume.entries().filter(|(_, field)| field.value().is_object());
    if fields().count() > 1 {
        fields().for_each(|(_, source)| source.forbid("together with another source"));
    }
    sources::initiator_fits(volume.field("iscsi"), volume.field("name"));
}

fn downward_file(file: At) {
    const FIELDS: &[&str] = &[
        "metadata.name",
        "metadata.namespace",
        "metadata.uid",
        "metadata.labels",
        "metadata.annotations",
    ];
    file.exactly_one_of(&["fieldRef", "resourceFieldRef"]);
    pod_field(file.field("fieldRef"), FIELDS);
    if file.has("resourceFieldRef") {
        file.path("resourceFieldRef.containerName").require("in a volume");
    }
}

fn claim_template(template: At) {
    metadata::labels_and_annotations(template.field("metadata"));
    for (name, field) in template.field("metadata").entries() {
        if !matches!(name, "labels" | "annotations") {
            field.forbid("in the template of an ephemeral volume's claim");
        }
    }
    claim::spec(template.field("spec"));
}

fn projected(volume: At) {
    let projections = volume.field("sources").items().flat_map(At::entries);
    let files = projections.flat_map(|(_, projection)| projection.field("items").items());
    refuse_repeats(files.map(|file| file.field("path")));
}
