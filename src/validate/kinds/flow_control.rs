//! Priority and fairness: FlowSchemas and PriorityLevelConfigurations.

use super::admission::wildcard_alone;
use crate::data::value::{Value, json};
use crate::diagnostic::RefusalCode;
use crate::validate::at::At;
use crate::validate::rule::Rule::*;
use crate::validate::rule::Type;
use crate::validate::syntax::*;

/// The same rules hold in each version of the API.
macro_rules! types {
    ($version:literal) => {
        &[
            Type::kind(concat!($version, ".FlowSchema"), DNS_SUBDOMAIN).and(flow_schema),
            Type::named(concat!($version, ".FlowSchemaSpec"))
                .fields(&[("matchingPrecedence", &[Between(1, 10_000)])]),
            Type::named(concat!($version, ".FlowDistinguisherMethod"))
                .fields(&[("type", &[Required, OneOf(&["ByUser", "ByNamespace"])])]),
            Type::named(concat!($version, ".PriorityLevelConfigurationReference"))
                .fields(&[("name", &[Required, Is(DNS_SUBDOMAIN)])]),
            Type::named(concat!($version, ".PolicyRulesWithSubjects"))
                .fields(&[("subjects", &[Required])])
                .and(|rule| rule.at_least_one_of(&["resourceRules", "nonResourceRules"])),
            Type::named(concat!($version, ".Subject")).and(subject),
            Type::named(concat!($version, ".UserSubject")).fields(&[("name", &[Required])]),
            Type::named(concat!($version, ".GroupSubject")).fields(&[("name", &[Required])]),
            Type::named(concat!($version, ".ServiceAccountSubject")).fields(&[
                ("name", &[Required, Is(ACCOUNT_OR_ANY)]),
                ("namespace", &[Required, Is(DNS_LABEL)]),
            ]),
            Type::named(concat!($version, ".ResourcePolicyRule"))
                .fields(&[
                    ("verbs", &[Required, With(wildcard_alone), Each(&[OneOf(VERBS)])]),
                    ("apiGroups", &[Required, With(wildcard_alone)]),
                    ("resources", &[Required, With(wildcard_alone)]),
                    ("namespaces", &[With(wildcard_alone), Each(&[Is(NAMESPACE_OR_ANY)])]),
                ])
                .and(has_scope),
            Type::named(concat!($version, ".NonResourcePolicyRule")).fields(&[
                ("verbs", &[Required, With(wildcard_alone), Each(&[OneOf(VERBS)])]),
                ("nonResourceURLs", &[Required, With(wildcard_alone), Each(&[Is(URL_PATH)])]),
            ]),
            Type::kind(concat!($version, ".PriorityLevelConfiguration"), DNS_SUBDOMAIN)
                .and(priority_level),
            Type::named(concat!($version, ".ExemptPriorityLevelConfiguration")).fields(&[
                ("nominalConcurrencyShares", &[AtLeast(0)]),
                ("lendablePercent", &[Between(0, 100)]),
            ]),
            Type::named(concat!($version, ".LimitedPriorityLevelConfiguration")).fields(&[
                ("nominalConcurrencyShares", &[Before(30, &[AtLeast(1)]), AtLeast(0)]),
                ("lendablePercent", &[Between(0, 100)]),
                ("borrowingLimitPercent", &[AtLeast(0)]),
            ]),
            Type::named(concat!($version, ".LimitResponse")).and(limit_response),
            Type::named(concat!($version, ".QueuingConfiguration"))
                .fields(&[
                    ("queues", &[Between(1, 10_000_000)]),
                    ("handSize", &[AtLeast(1)]),
                    ("queueLengthLimit", &[AtLeast(1)]),
                ])
                .and(hand_fits_queues),
        ]
    };
}

pub(super) const TYPES: &[Type] = types!("flowcontrol.v1");
pub(super) const BETA_TYPES: &[Type] = types!("flowcontrol.v1beta3");

const VERBS: &[&str] = &[
    "get",
    "list",
    "watch",
    "create",
    "update",
    "patch",
    "delete",
    "deletecollection",
    "proxy",
    "*",
];

const ACCOUNT_OR_ANY: Syntax =
    Syntax { test: |text| text == "*" || is_dns_subdomain(text), demand: DNS_SUBDOMAIN.demand };

const NAMESPACE_OR_ANY: Syntax =
    Syntax { test: |text| text == "*" || is_dns_label(text), demand: DNS_LABEL.demand };

const URL_PATH: Syntax = Syntax {
    test: |text| {
        let fixed = text.strip_suffix("/*").unwrap_or(text);
        text == "*" || text.starts_with('/') && !text.contains("//") && !fixed.contains([' ', '*'])
    },
    demand: "must be a path that starts with `/` and has no space or `//`, with `*` only as its whole last part",
};

/// The bits of a flow's hash from which its hand of queues is dealt.
const HASH_BITS: f64 = 60.0;

const IS_FIXED: &str = "cannot differ from what Kubernetes sets for the object of this name";

fn flow_schema(schema: At) {
    let (name, spec) = (schema.path("metadata.name"), schema.field("spec"));
    let precedence = spec.field("matchingPrecedence");
    if precedence.int() == Some(1) && !name.is("exempt") {
        precedence.invalid("must be at least 2, except in the FlowSchema named exempt");
    }
    if fixed_schema(name.text()).is_some_and(|fixed| fixed != *spec.value()) {
        spec.refuse_field(RefusalCode::Invalid, IS_FIXED);
    }
}

/// The spec of the two FlowSchemas that every cluster has.
fn fixed_schema(name: &str) -> Option<Value> {
    let (precedence, groups) = match name {
        "exempt" => (1, &["system:masters"][..]),
        "catch-all" => (10_000, &["system:unauthenticated", "system:authenticated"][..]),
        _ => return None,
    };
    let subject = |group| serde_json::json!({"kind": "Group", "group": {"name": group}});
    let mut spec = json!({
        "priorityLevelConfiguration": {"name": name},
        "matchingPrecedence": precedence,
        "rules": [{
            "subjects": Vec::from_iter(groups.iter().map(subject)),
            "resourceRules": [{
                "verbs": ["*"], "apiGroups": ["*"], "resources": ["*"], "namespaces": ["*"],
                "clusterScope": true,
            }],
            "nonResourceRules": [{"verbs": ["*"], "nonResourceURLs": ["*"]}],
        }],
    });
    if name == "catch-all" {
        spec["distinguisherMethod"] = json!({"type": "ByUser"});
    }
    Some(spec)
}

fn has_scope(rule: At) {
    if !rule.field("clusterScope").is_true() {
        rule.field("namespaces").require("unless `clusterScope` is true");
    }
}

fn subject(subject: At) {
    let kind = subject.field("kind");
    if kind.check(&[Required, OneOf(&["User", "Group", "ServiceAccount"])]) {
        subject.field("user").set_exactly_when(kind.is("User"), "`kind` is User");
        subject.field("group").set_exactly_when(kind.is("Group"), "`kind` is Group");
        let account = subject.field("serviceAccount");
        account.set_exactly_when(kind.is("ServiceAccount"), "`kind` is ServiceAccount");
    }
}

fn priority_level(level: At) {
    let (name, spec) = (level.path("metadata.name"), level.field("spec"));
    let sort = spec.field("type");
    if !sort.check(&[Required, OneOf(&["Limited", "Exempt"])]) {
        return;
    }
    if sort.is("Exempt") != name.is("exempt") {
        sort.invalid("must be Exempt in the level named exempt, and Limited in any other");
    }
    spec.field("limited").set_exactly_when(sort.is("Limited"), "`type` is Limited");
    if sort.is("Limited") {
        spec.field("exempt").forbid("unless `type` is Exempt");
    }
    if name.is("catch-all") {
        let fixed = json!({
            "nominalConcurrencyShares": 5, "lendablePercent": 0, "limitResponse": {"type": "Reject"},
        });
        if *spec.field("limited").value() != fixed {
            spec.refuse_field(RefusalCode::Invalid, IS_FIXED);
        }
    }
}

fn limit_response(response: At) {
    let sort = response.field("type");
    if sort.check(&[Required, OneOf(&["Queue", "Reject"])]) {
        response.field("queuing").set_exactly_when(sort.is("Queue"), "`type` is Queue");
    }
}

fn hand_fits_queues(queuing: At) {
    let hand_size = queuing.field("handSize");
    let (Some(hand), Some(queues @ 1..)) = (hand_size.int(), queuing.field("queues").int()) else {
        return;
    };
    if hand > queues {
        hand_size.invalid("cannot be more than `queues`");
    } else if (queues as f64).log2() * hand as f64 > HASH_BITS {
        hand_size.invalid("must be so small that `queues` to this power is at most 2 to the 60th");
    }
}
