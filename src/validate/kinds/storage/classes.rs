//! Classes of storage, and what CSI drivers say of themselves.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use crate::validate::at::At;
use crate::validate::kinds::common::*;
use crate::validate::kinds::resources::not_negative;
use crate::validate::metadata::SELECTOR;
use crate::validate::rule::Rule::{self, *};
use crate::validate::rule::Type;
use crate::validate::syntax::*;

const PARAMETERS: Rule = With(parameters);

pub const TYPES: &[Type] = &[
    Type::kind("storage.v1.StorageClass", DNS_SUBDOMAIN).fields(&[
        ("allowedTopologies", &[With(distinct_topologies)]),
        ("parameters", &[PARAMETERS]),
        ("provisioner", &[Required, Is(QUALIFIED_NAME_IN_ANY_CASE)]),
        ("reclaimPolicy", &[UnlessEmpty(&[OneOf(&["Delete", "Retain"])])]),
        ("volumeBindingMode", &[OneOf(&["Immediate", "WaitForFirstConsumer"])]),
    ]),
    Type::named("core.v1.TopologySelectorTerm")
        .fields(&[("matchLabelExpressions", &[Required, UniqueBy("key")])]),
    Type::named("core.v1.TopologySelectorLabelRequirement")
        .fields(&[("key", &[Required, Is(QUALIFIED_NAME)]), ("values", &[Required, Unique])]),
    Type::kind("storage.v1.VolumeAttributesClass", DNS_SUBDOMAIN).fields(&[
        ("driverName", &[Required, Is(QUALIFIED_NAME_IN_ANY_CASE)]),
        ("parameters", &[Required, PARAMETERS]),
    ]),
    Type::kind("storage.v1.CSIDriver", DNS_SUBDOMAIN),
    Type::named("storage.v1.CSIDriverSpec").fields(&[
        ("fsGroupPolicy", &[OneOf(&["ReadWriteOnceWithFSType", "File", "None"])]),
        ("nodeAllocatableUpdatePeriodSeconds", &[AtLeast(10)]),
        ("tokenRequests", &[With(distinct_audiences)]),
        ("volumeLifecycleModes", &[Each(&[OneOf(&["Persistent", "Ephemeral"])])]),
    ]),
    Type::named("storage.v1.TokenRequest")
        .fields(&[("expirationSeconds", &[Between(600, 1 << 32)])]),
    Type::kind("storage.v1.CSINode", DNS_SUBDOMAIN),
    Type::named("storage.v1.CSINodeSpec").fields(&[("drivers", &[UniqueBy("name")])]),
    Type::named("storage.v1.CSINodeDriver").fields(&[
        ("name", CSI_DRIVER),
        ("nodeID", &[Required, MaxBytes(256)]),
        ("topologyKeys", &[Unique, Each(&[Is(QUALIFIED_NAME)])]),
    ]),
    Type::named("storage.v1.VolumeNodeResources").fields(&[("count", NOT_NEGATIVE)]),
    Type::kind("storage.v1.CSIStorageCapacity", DNS_SUBDOMAIN).fields(&[
        ("capacity", &[With(not_negative)]),
        ("nodeTopology", &[SELECTOR]),
        ("storageClassName", &[Required, Is(DNS_SUBDOMAIN)]),
    ]),
];

fn parameters(parameters: At) {
    parameters.check(&[MaxItems(512)]);
    if parameters.has("") {
        parameters.field("").invalid_key("cannot be empty");
    }
    if parameters.entries().map(|(key, value)| key.len() + value.len()).sum::<usize>() > 256 << 10 {
        parameters.invalid("must be at most 256 KiB in all");
    }
}

/// The order of a term's keys and values makes no difference.
fn distinct_topologies(terms: At) {
    let mut seen = HashSet::default();
    for term in terms.items() {
        let mut labels: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for label in term.field("matchLabelExpressions").items() {
            let values = label.field("values").items().map(At::text);
            labels.insert(label.field("key").text(), values.collect());
        }
        if !seen.insert(labels) {
            term.repeated();
        }
    }
}

/// The empty audience is the API server's, and counts like any other.
fn distinct_audiences(requests: At) {
    let mut seen = HashSet::default();
    for audience in requests.items().map(|request| request.field("audience")) {
        if !seen.insert(audience.text()) {
            audience.repeated();
        }
    }
}
