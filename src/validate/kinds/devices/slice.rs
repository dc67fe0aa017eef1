//! ResourceSlices.

use super::ATTRIBUTE;
use crate::diagnostic::RefusalCode;
use crate::validate::at::At;
use crate::validate::kinds::common::CSI_DRIVER;
use crate::validate::rule::Rule::*;
use crate::validate::rule::Type;
use crate::validate::syntax::*;

pub const TYPES: &[Type] = &[
    Type::kind("resource.v1.ResourceSlice", DNS_SUBDOMAIN),
    Type::named("resource.v1.ResourceSliceSpec")
        .fields(&[
            ("driver", CSI_DRIVER),
            ("nodeName", &[Is(DNS_SUBDOMAIN)]),
            ("devices", &[MaxItems(128), UniqueBy("name")]),
        ])
        .and(nodes),
    Type::named("resource.v1.ResourcePool").fields(&[
        ("name", &[Required, MaxBytes(253), Is(POOL_NAME)]),
        ("generation", &[AtLeast(0)]),
        ("resourceSliceCount", &[AtLeast(1)]),
    ]),
    Type::named("resource.v1.Device")
        .fields(&[
            ("name", &[Required, Is(DNS_LABEL)]),
            ("attributes", &[Keys(ATTRIBUTE)]),
            ("capacity", &[Keys(ATTRIBUTE)]),
        ])
        .and(few_attributes),
    Type::named("resource.v1.DeviceAttribute")
        .fields(&[("string", &[MaxBytes(64)]), ("version", &[MaxBytes(64), Is(SEMANTIC_VERSION)])])
        .and(|attribute| attribute.exactly_one_of(&["bool", "int", "string", "version"])),
];

const POOL_NAME: Syntax = Syntax {
    test: |text| text.split('/').all(is_dns_subdomain),
    demand: "must be one or more lower-case domains with `/` between them",
};

const SEMANTIC_VERSION: Syntax =
    Syntax { test: is_semantic_version, demand: "must be a semantic version, such as `1.2.3`" };

fn is_semantic_version(text: &str) -> bool {
    let is_word = |part: &str| !part.is_empty() && is_alphanumeric_or(part, "-");
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let is_padded = |part: &str| part.len() > 1 && part.starts_with('0') && is_digits(part);
    let (version, build) = text.split_once('+').unwrap_or((text, "0"));
    let (release, preview) = version.split_once('-').unwrap_or((version, "0"));
    release.split('.').count() == 3
        && release.split('.').all(is_digits)
        && release.split('.').chain(preview.split('.')).all(|it| is_word(it) && !is_padded(it))
        && build.split('.').all(is_word)
}

fn nodes(spec: At) {
    if !spec.has("perDeviceNodeSelection") {
        spec.exactly_one_of(&["nodeName", "nodeSelector", "allNodes"]);
    }
    if spec.field("allNodes").is_false() {
        spec.field("allNodes").invalid("must be true or left out");
    }
    spec.path("nodeSelector.nodeSelectorTerms").check(&[MaxItems(1)]);
}

fn few_attributes(device: At) {
    if device.field("attributes").len() + device.field("capacity").len() > 32 {
        let message =
            "A device can have at most 32 entries in `attributes` and `capacity` together.";
        device.field("attributes").refuse(RefusalCode::Invalid, message);
    }
}
