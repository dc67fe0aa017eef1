//! The sources of volumes that both Pods and PersistentVolumes can have, often as twin types.

use crate::validate::at::At;
use crate::validate::kinds::common::*;
use crate::validate::rule::Rule::{self, *};
use crate::validate::rule::Type;
use crate::validate::syntax::*;

type Fields = &'static [(&'static str, &'static [Rule])];

const BYTE: &[Rule] = &[Between(0, 255)];
const NAMED: &[Rule] = &[With(|reference| _ = reference.field("name").check(REQUIRED))];
const NAMED_AND_PLACED: &[Rule] = &[With(|reference| {
    reference.field("name").check(REQUIRED);
    reference.field("namespace").check(REQUIRED);
})];

const AZURE_FILE: Fields = &[("secretName", REQUIRED), ("shareName", REQUIRED)];
const CEPH_FS: Fields = &[("monitors", REQUIRED)];
const FLEX: Fields = &[("driver", REQUIRED), ("options", &[Keys(NOT_RESERVED)])];
const GLUSTER_FS: Fields = &[("endpoints", REQUIRED), ("path", REQUIRED)];
const ISCSI: Fields = &[
    ("initiatorName", &[Is(ISCSI_NAME)]),
    ("iqn", &[Required, Is(ISCSI_NAME)]),
    ("lun", BYTE),
    ("targetPortal", REQUIRED),
];
const RBD: Fields = &[("image", REQUIRED), ("monitors", REQUIRED)];
const SCALE_IO: Fields = &[("gateway", REQUIRED), ("system", REQUIRED), ("volumeName", REQUIRED)];

pub const TYPES: &[Type] = &[
    Type::named("core.v1.AWSElasticBlockStoreVolumeSource")
        .fields(&[("partition", BYTE), ("volumeID", REQUIRED)]),
    Type::named("core.v1.AzureDiskVolumeSource")
        .fields(&[
            ("cachingMode", &[OneOf(&["None", "ReadOnly", "ReadWrite"])]),
            ("diskName", REQUIRED),
            ("diskURI", REQUIRED),
            ("kind", &[OneOf(&["Shared", "Dedicated", "Managed"])]),
        ])
        .and(azure_disk),
    Type::named("core.v1.AzureFilePersistentVolumeSource")
        .fields(AZURE_FILE)
        .and(|file| _ = file.field("secretNamespace").check(&[NotEmpty])),
    Type::named("core.v1.AzureFileVolumeSource").fields(AZURE_FILE),
    Type::named("core.v1.CephFSPersistentVolumeSource").fields(CEPH_FS),
    Type::named("core.v1.CephFSVolumeSource").fields(CEPH_FS),
    Type::named("core.v1.CinderPersistentVolumeSource")
        .fields(&[("secretRef", NAMED_AND_PLACED), ("volumeID", REQUIRED)]),
    Type::named("core.v1.CinderVolumeSource")
        .fields(&[("secretRef", NAMED), ("volumeID", REQUIRED)]),
    Type::named("core.v1.FCVolumeSource").and(fibre_channel),
    Type::named("core.v1.FlexPersistentVolumeSource").fields(FLEX),
    Type::named("core.v1.FlexVolumeSource").fields(FLEX),
    Type::named("core.v1.FlockerVolumeSource")
        .fields(&[("datasetName", &[Is(NO_SLASH)])])
        .and(|flocker| flocker.exactly_one_of(&["datasetName", "datasetUUID"])),
    Type::named("core.v1.GCEPersistentDiskVolumeSource")
        .fields(&[("partition", BYTE), ("pdName", REQUIRED)]),
    Type::named("core.v1.GlusterfsPersistentVolumeSource")
        .fields(GLUSTER_FS)
        .and(|source| _ = source.field("endpointsNamespace").check(&[Is(DNS_LABEL)])),
    Type::named("core.v1.GlusterfsVolumeSource").fields(GLUSTER_FS),
    Type::named("core.v1.HostPathVolumeSource")
        .fields(&[("path", &[Required, Is(NO_STEP_UP)]), ("type", &[OneOf(HOST_PATH_TYPES)])]),
    Type::named("core.v1.ISCSIPersistentVolumeSource").fields(ISCSI).and(|source| {
        chap(source);
        source.field("secretRef").check(NAMED);
    }),
    Type::named("core.v1.ISCSIVolumeSource").fields(ISCSI).and(chap),
    Type::named("core.v1.NFSVolumeSource")
        .fields(&[("path", &[Required, Is(ABSOLUTE_PATH)]), ("server", REQUIRED)]),
    Type::named("core.v1.PhotonPersistentDiskVolumeSource").fields(&[("pdID", REQUIRED)]),
    Type::named("core.v1.PortworxVolumeSource").fields(&[("volumeID", REQUIRED)]),
    Type::named("core.v1.QuobyteVolumeSource").fields(&[
        ("registry", &[Required, Is(HOSTS_AND_PORTS)]),
        ("tenant", &[MaxBytes(64)]),
        ("volume", REQUIRED),
    ]),
    Type::named("core.v1.RBDPersistentVolumeSource").fields(RBD),
    Type::named("core.v1.RBDVolumeSource").fields(RBD),
    Type::named("core.v1.ScaleIOPersistentVolumeSource").fields(SCALE_IO),
    Type::named("core.v1.ScaleIOVolumeSource").fields(SCALE_IO),
    Type::named("core.v1.StorageOSPersistentVolumeSource")
        .fields(&[("secretRef", NAMED_AND_PLACED)])
        .and(storage_os),
    Type::named("core.v1.StorageOSVolumeSource").fields(&[("secretRef", NAMED)]).and(storage_os),
    Type::named("core.v1.VsphereVirtualDiskVolumeSource").fields(&[("volumePath", REQUIRED)]),
];

const HOST_PATH_TYPES: &[&str] = &[
    "",
    "Directory",
    "DirectoryOrCreate",
    "File",
    "FileOrCreate",
    "Socket",
    "CharDevice",
    "BlockDevice",
];

const NO_SLASH: Syntax = Syntax { test: |text| !text.contains('/'), demand: "cannot hold `/`" };

const NOT_RESERVED: Syntax = Syntax {
    test: |key| {
        let domain = format!(".{}", key.split('/').next().unwrap_or_default().to_lowercase());
        !domain.ends_with(".kubernetes.io") && !domain.ends_with(".k8s.io")
    },
    demand: "cannot be in the domains kubernetes.io and k8s.io",
};

const HOSTS_AND_PORTS: Syntax = Syntax {
    test: |text| text.split(',').all(is_host_and_port),
    demand: "must be HOST:PORT, or several with commas between them",
};

fn is_host_and_port(text: &str) -> bool {
    let Some((host, port)) = text.rsplit_once(':') else { return false };
    let bracketed = host.strip_prefix('[').and_then(|host| host.strip_suffix(']'));
    let is_host = match bracketed {
        Some(address) => !address.contains(['[', ']']),
        None => !host.contains([':', '[', ']']),
    };
    is_host && !port.contains(['[', ']'])
}

const ISCSI_NAME: Syntax = Syntax {
    test: is_iscsi_name,
    demand: "must be an iSCSI name, such as `iqn.2001-04.com.example:disk`, or start with `eui.` or `naa.`",
};

fn is_iscsi_name(text: &str) -> bool {
    // Any one character may stand where the dot belongs.
    let has_id = |length| {
        let id: String = text.chars().skip(4).collect();
        id.len() == length && is_alphanumeric_or(&id, "")
    };
    match text.get(..3) {
        Some("eui") => has_id(16),
        Some("naa") => has_id(32),
        Some("iqn") => text.rsplit_once("iqn.").is_some_and(|(_, rest)| is_dated_name(rest)),
        _ => false,
    }
}

/// Such as `2001-04.com.example:disk`.
fn is_dated_name(text: &str) -> bool {
    let Some((date, rest)) = text.split_once('.') else { return false };
    let Some((year, month)) = date.split_once('-') else { return false };
    let Some((domain, name)) = rest.split_once(':') else { return false };
    let is_date = year.len() == 4 && is_digits(year) && month.len() == 2 && is_digits(month);
    let is_name = !name.contains(|c: char| ",;*&$|".contains(c) || c.is_ascii_whitespace());
    is_date && !domain.is_empty() && is_alphanumeric_or(domain, "-.") && !name.is_empty() && is_name
}

pub fn names_a_secret(reference: At) {
    reference.field("name").check(&[Required, Is(DNS_SUBDOMAIN)]);
}

/// With its own initiator, an iSCSI volume gets an interface named after it and its portal.
pub fn initiator_fits(iscsi: At, volume_name: At) {
    let portal = iscsi.field("targetPortal");
    if iscsi.has("initiatorName") && volume_name.len() + portal.len() > 63 {
        portal.invalid("must be at most 63 bytes together with the volume's name");
    }
}

fn chap(source: At) {
    if source.has("chapAuthDiscovery") || source.has("chapAuthSession") {
        source.field("secretRef").require("for CHAP");
    }
}

fn azure_disk(disk: At) {
    let start = if disk.field("kind").is("Managed") { "/subscriptions/" } else { "https://" };
    let uri = disk.field("diskURI");
    if !uri.is_empty() && !uri.text().starts_with(start) {
        uri.invalid(format!("must start with `{start}` for this `kind` of disk"));
    }
}

fn fibre_channel(source: At) {
    source.require_unless("targetWWNs", "wwids");
    source.at_most_one_of(&["targetWWNs", "wwids"]);
    if source.has("targetWWNs") {
        source.field("lun").check(&[Required, Between(0, 255)]);
    }
}

fn storage_os(source: At) {
    source.field("volumeName").check(&[Required, Is(DNS_LABEL)]);
    source.field("volumeNamespace").check(&[Is(DNS_LABEL)]);
}
