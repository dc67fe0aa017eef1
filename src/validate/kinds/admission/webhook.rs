//! Mutating and validating webhook configurations.

use super::client::REVIEW_VERSIONS;
use super::matching::{CONDITIONS, FAILURE_POLICY, MATCHING};
use super::scope;
use crate::validate::at::At;
use crate::validate::expression::{self, Wanted};
use crate::validate::rule::Rule::{self, *};
use crate::validate::rule::Type;
use crate::validate::syntax::*;

pub const TYPES: &[Type] = &[
    Type::kind("admissionregistration.v1.MutatingWebhookConfiguration", DNS_SUBDOMAIN)
        .fields(&[("webhooks", &[UniqueBy("name")])]),
    Type::kind("admissionregistration.v1.ValidatingWebhookConfiguration", DNS_SUBDOMAIN)
        .fields(&[("webhooks", &[UniqueBy("name")])]),
    Type::named("admissionregistration.v1.MutatingWebhook").fields(WEBHOOK).and(|mutating| {
        mutating.field("reinvocationPolicy").check(&[OneOf(&["Never", "IfNeeded"])]);
        matching(mutating);
    }),
    Type::named("admissionregistration.v1.ValidatingWebhook").fields(WEBHOOK).and(matching),
];

const WEBHOOK: &[(&str, &[Rule])] = &[
    ("name", &[Required, Is(DNS_SUBDOMAIN), Is(THREE_PARTS)]),
    ("admissionReviewVersions", REVIEW_VERSIONS),
    ("failurePolicy", FAILURE_POLICY),
    ("matchConditions", CONDITIONS),
    ("sideEffects", &[Required, OneOf(&["None", "NoneOnDryRun"])]),
    ("timeoutSeconds", &[Between(1, 30)]),
];

const THREE_PARTS: Syntax = Syntax {
    test: |text| text.matches('.').count() >= 2,
    demand: "must have at least three parts, such as `check.example.com`",
};

fn matching(webhook: At) {
    for (name, rules) in MATCHING {
        webhook.field(name).check(rules);
    }
    let variables = scope::with_authorizer(scope::of_request());
    for condition in webhook.field("matchConditions").items() {
        expression::require(condition.field("expression"), &variables, Wanted::Bool);
    }
}
