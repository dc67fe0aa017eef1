//! ValidatingAdmissionPolicies and their bindings, as objects. Nothing here evaluates a policy.

use foldhash::HashSet;

use super::matching::{CONDITIONS, FAILURE_POLICY};
use super::scope;
use crate::validate::at::At;
use crate::validate::expression::{self, IDENTIFIER, MESSAGE, Sort, Variable, Wanted};
use crate::validate::kinds::crd::KIND;
use crate::validate::metadata::SELECTOR;
use crate::validate::rule::Rule::*;
use crate::validate::rule::Type;
use crate::validate::syntax::*;

pub const TYPES: &[Type] = &[
    Type::kind("admissionregistration.v1.ValidatingAdmissionPolicy", DNS_SUBDOMAIN).and(audit_keys),
    Type::named("admissionregistration.v1.ValidatingAdmissionPolicySpec")
        .fields(&[
            ("auditAnnotations", &[MaxItems(20), UniqueBy("key")]),
            ("failurePolicy", FAILURE_POLICY),
            ("matchConditions", CONDITIONS),
            ("matchConstraints", &[Required, With(has_resource_rules)]),
        ])
        .and(|spec| {
            if !spec.has("auditAnnotations") {
                spec.field("validations").require("unless there are `auditAnnotations`");
            }
            expressions(spec);
        }),
    Type::named("admissionregistration.v1.ParamKind")
        .fields(&[("apiVersion", &[Required, Is(API_VERSION)]), ("kind", &[Required, Is(KIND)])]),
    Type::named("admissionregistration.v1.Variable")
        .fields(&[("name", &[Required, Is(IDENTIFIER)])]),
    Type::named("admissionregistration.v1.Validation").fields(&[
        ("message", &[Is(MESSAGE)]),
        ("reason", &[OneOf(&["Forbidden", "Invalid", "RequestEntityTooLarge"])]),
    ]),
    Type::kind("admissionregistration.v1.ValidatingAdmissionPolicyBinding", DNS_SUBDOMAIN),
    Type::named("admissionregistration.v1.ValidatingAdmissionPolicyBindingSpec").fields(&[
        ("policyName", &[Required, Is(DNS_SUBDOMAIN)]),
        ("validationActions", &[Required, Unique, Each(&[OneOf(ACTIONS)]), With(deny_or_warn)]),
    ]),
    Type::named("admissionregistration.v1.ParamRef")
        .fields(&[
            ("name", &[Is(PATH_SEGMENT)]),
            ("selector", &[SELECTOR]),
            ("parameterNotFoundAction", &[Required, OneOf(&["Allow", "Deny"])]),
        ])
        .and(|reference| reference.exactly_one_of(&["name", "selector"])),
];

const ACTIONS: &[&str] = &["Deny", "Warn", "Audit"];

const MAX_AUDIT_EXPRESSION_BYTES: usize = 5 << 10;

const API_VERSION: Syntax = Syntax {
    test: |text| {
        let (group, version) = text.split_once('/').unwrap_or(("", text));
        (group.is_empty() || is_dns_subdomain(group)) && DNS_LABEL_WITH_LETTER.accepts(version)
    },
    demand: "must be a version after an optional group, such as `v1` or `example.com/v1`",
};

fn has_resource_rules(constraints: At) {
    constraints.field("resourceRules").check(&[Required]);
}

fn deny_or_warn(actions: At) {
    let has = |wanted| actions.items().any(|action| action.is(wanted));
    if has("Deny") && has("Warn") {
        actions.invalid("cannot have both Deny and Warn");
    }
}

/// In the audit log, a key stands after the policy's name and a `/`.
fn audit_keys(policy: At) {
    for annotation in policy.path("spec.auditAnnotations").items() {
        annotation.field("key").check(&[Required, Is(LABEL_VALUE)]);
    }
}

fn expressions(spec: At) {
    let mut given = scope::of_request();
    if spec.has("paramKind") {
        given.push(Variable { name: "params", sort: Sort::Dynamic });
    }
    let for_conditions = scope::with_authorizer(given.clone());
    for condition in spec.field("matchConditions").items() {
        expression::require(condition.field("expression"), &for_conditions, Wanted::Bool);
    }

    // Each of the policy's variables sees those before it.
    let mut declared = HashSet::default();
    for variable in spec.field("variables").items() {
        let visible = scope::with_authorizer(with_variables(&given, &declared));
        expression::require(variable.field("expression"), &visible, Wanted::Anything);
        declared.insert(variable.field("name").text());
    }

    let for_messages = with_variables(&given, &declared);
    let all = scope::with_authorizer(for_messages.clone());
    for validation in spec.field("validations").items() {
        expression::require(validation.field("expression"), &all, Wanted::Bool);
        if validation.has("messageExpression") {
            expression::require(validation.field("messageExpression"), &for_messages, Wanted::Text);
        }
    }
    for annotation in spec.field("auditAnnotations").items() {
        let value = annotation.field("valueExpression");
        if value.text().trim().len() > MAX_AUDIT_EXPRESSION_BYTES {
            value.check(&[MaxBytes(MAX_AUDIT_EXPRESSION_BYTES)]);
        }
        expression::require(value, &all, Wanted::TextOrNull);
    }
}

fn with_variables<'a>(given: &[Variable<'a>], names: &'a HashSet<&'a str>) -> Vec<Variable<'a>> {
    [given, &[Variable { name: "variables", sort: Sort::Record(names) }]].concat()
}
