//! ResourceClaims, their templates, and DeviceClasses.

use foldhash::HashSet;

use super::ATTRIBUTE;
use crate::budget::Table;
use crate::data::go_json;
use crate::data::value::{Value, json};
use crate::validate::at::At;
use crate::validate::expression::{self, Sort, Variable, Wanted};
use crate::validate::kinds::common::CSI_DRIVER;
use crate::validate::metadata;
use crate::validate::rule::Rule::{self, *};
use crate::validate::rule::Type;
use crate::validate::syntax::*;

pub const TYPES: &[Type] = &[
    Type::kind("resource.v1.DeviceClass", DNS_SUBDOMAIN),
    Type::named("resource.v1.DeviceClassSpec")
        .fields(&[("selectors", &[MaxItems(32)]), ("config", &[MaxItems(32)])]),
    Type::named("resource.v1.DeviceClassConfiguration").fields(&[("opaque", &[Required])]),
    Type::kind("resource.v1.ResourceClaim", DNS_SUBDOMAIN),
    Type::kind("resource.v1.ResourceClaimTemplate", DNS_SUBDOMAIN),
    Type::named("resource.v1.ResourceClaimTemplateSpec")
        .fields(&[("metadata", &[With(template_metadata)])]),
    Type::named("resource.v1.DeviceClaim")
        .fields(&[
            ("requests", &[MaxItems(32), UniqueBy("name")]),
            ("constraints", &[MaxItems(32)]),
            ("config", &[MaxItems(32)]),
        ])
        .and(requests_exist),
    Type::named("resource.v1.DeviceRequest")
        .fields(&[("name", NAME), ("firstAvailable", &[MaxItems(8), UniqueBy("name")])])
        .and(|request| request.exactly_one_of(&["exactly", "firstAvailable"])),
    Type::named("resource.v1.ExactDeviceRequest").and(wanted_devices),
    Type::named("resource.v1.DeviceSubRequest").fields(&[("name", NAME)]).and(wanted_devices),
    Type::named("resource.v1.DeviceConstraint")
        .fields(&[("requests", REFERENCES), ("matchAttribute", &[Is(ATTRIBUTE), Is(WITH_DOMAIN)])])
        .and(|constraint| constraint.at_least_one_of(&["matchAttribute", "distinctAttribute"])),
    Type::named("resource.v1.DeviceClaimConfiguration")
        .fields(&[("requests", REFERENCES), ("opaque", &[Required])]),
    Type::named("resource.v1.OpaqueDeviceConfiguration")
        .fields(&[("driver", CSI_DRIVER), ("parameters", &[Required, With(parameters)])]),
    Type::named("resource.v1.DeviceToleration")
        .fields(&[
            ("key", &[Is(QUALIFIED_NAME)]),
            ("operator", &[OneOf(&["Equal", "Exists"])]),
            ("effect", &[OneOf(&["NoSchedule", "NoExecute"])]),
            ("value", &[Is(LABEL_VALUE)]),
        ])
        .and(toleration),
    Type::named("resource.v1.DeviceSelector").fields(&[("cel", &[Required])]),
    Type::named("resource.v1.CELDeviceSelector")
        .fields(&[("expression", &[Required, MaxBytes(MAX_BYTES), With(selects_device)])]),
];

/// Of an expression, and of a driver's parameters as JSON.
const MAX_BYTES: usize = 10 << 10;

const NAME: &[Rule] = &[Required, Is(DNS_LABEL)];
const REFERENCES: &[Rule] = &[MaxItems(32), Unique];

const WITH_DOMAIN: Syntax = Syntax {
    test: |text| text.contains('/'),
    demand: "must start with a domain and `/`, such as `gpu.example.com/model`",
};

fn template_metadata(template: At) {
    metadata::labels_and_annotations(template);
    for (name, field) in template.entries() {
        if !matches!(name, "labels" | "annotations") {
            field.forbid("in a claim's template, which takes only labels and annotations");
        }
    }
}

fn wanted_devices(request: At) {
    request.field("deviceClassName").check(&[Required, Is(DNS_SUBDOMAIN)]);
    request.field("selectors").check(&[MaxItems(32)]);
    let (mode, count) = (request.field("allocationMode"), request.field("count"));
    mode.check(&[OneOf(&["ExactCount", "All"])]);
    if mode.is("All") {
        count.forbid("when `allocationMode` is All");
    } else {
        count.check(&[AtLeast(1)]);
    }
}

fn toleration(toleration: At) {
    if toleration.field("operator").is("Exists") {
        toleration.field("value").forbid("when `operator` is Exists");
    }
}

fn requests_exist(claim: At) {
    let mut known = HashSet::default();
    for request in claim.field("requests").items() {
        let name = request.field("name").text();
        known.insert((name, None));
        let alternatives = request.field("firstAvailable").items();
        known.extend(alternatives.map(|inner| (name, Some(inner.field("name").text()))));
    }
    let users = claim.field("constraints").items().chain(claim.field("config").items());
    for reference in users.flat_map(|user| user.field("requests").items()) {
        let wanted = match reference.text().split_once('/') {
            Some((request, alternative)) => (request, Some(alternative)),
            None => (reference.text(), None),
        };
        if !known.contains(&wanted) {
            reference.invalid("must name one of the claim's requests, or be `request/subrequest`");
        }
    }
}

fn parameters(parameters: At) {
    if !parameters.value().is_object() {
        parameters.invalid("must be a map");
    } else if go_json::to_string(&parameters.value().as_json()).len() > MAX_BYTES {
        parameters.invalid("must take at most 10 KiB as JSON");
    }
}

fn selects_device(selector: At) {
    static DEVICE: Table<Value> = Table::new(|| {
        let by_domain = serde_json::json!({
            "type": "object",
            "additionalProperties": {"type": "object", "additionalProperties": {}},
        });
        json!({"type": "object", "properties": {
            "driver": {"type": "string"}, "attributes": by_domain, "capacity": by_domain,
            "allowMultipleAllocations": {"type": "boolean"},
        }})
    });
    let device = Variable { name: "device", sort: Sort::of(&DEVICE) };
    expression::require(selector, &[device], Wanted::Bool);
}
