//! Ingresses and their classes.

use super::common::*;
use crate::validate::at::At;
use crate::validate::rule::Rule::{self, *};
use crate::validate::rule::Type;
use crate::validate::syntax::*;

const SEGMENT: &[Rule] = &[Required, Is(PATH_SEGMENT)];

pub(super) const TYPES: &[Type] = &[
    Type::kind("networking.v1.Ingress", DNS_SUBDOMAIN).and(one_class),
    Type::named("networking.v1.IngressSpec")
        .fields(&[("ingressClassName", &[Is(DNS_SUBDOMAIN)])])
        .and(|spec| spec.at_least_one_of(&["rules", "defaultBackend"])),
    Type::named("networking.v1.IngressRule").fields(&[("host", &[Is(HOST), Is(NOT_AN_IP)])]),
    Type::named("networking.v1.IngressTLS")
        .fields(&[("hosts", &[Each(&[Is(HOST)])]), ("secretName", &[Is(DNS_SUBDOMAIN)])]),
    Type::named("networking.v1.HTTPIngressRuleValue").fields(&[("paths", REQUIRED)]),
    Type::named("networking.v1.HTTPIngressPath")
        .fields(&[("pathType", &[Required, OneOf(&["Prefix", "Exact", "ImplementationSpecific"])])])
        .and(path),
    Type::named("networking.v1.IngressBackend")
        .fields(&[("resource", &[With(reference)])])
        .and(|backend| backend.exactly_one_of(&["service", "resource"])),
    Type::named("networking.v1.IngressServiceBackend")
        .fields(&[("name", &[Required, Is(DNS_LABEL_WITH_LETTER)])]),
    Type::named("networking.v1.ServiceBackendPort")
        .fields(&[("name", &[Is(PORT_NAME)]), ("number", &[PORT])])
        .and(|port| port.exactly_one_of(&["number", "name"])),
    Type::kind("networking.v1.IngressClass", DNS_SUBDOMAIN),
    Type::named("networking.v1.IngressClassSpec")
        .fields(&[("controller", &[Required, MaxBytes(250), Is(DOMAIN_AND_PATH)])]),
    Type::named("networking.v1.IngressClassParametersReference")
        .fields(&[("namespace", &[Is(DNS_LABEL)]), ("scope", &[OneOf(&["Cluster", "Namespace"])])])
        .and(|parameters| {
            reference(parameters);
            let is_namespaced = parameters.field("scope").is("Namespace");
            parameters.field("namespace").set_exactly_when(is_namespaced, "`scope` is Namespace");
        }),
];

const HOST: Syntax = Syntax {
    test: |text| text.len() <= 253 && is_dns_subdomain(text.strip_prefix("*.").unwrap_or(text)),
    demand: "must be a lower-case domain, with no scheme, port or path. It may start with `*.`",
};

const NOT_AN_IP: Syntax =
    Syntax { test: |text| parse_ip(text).is_none(), demand: "must be a name and not an address" };

const PLAIN_PATH: Syntax = Syntax {
    test: |text| {
        let has = |parts: &[&str]| parts.iter().any(|part| text.contains(part));
        !has(&["//", "%2f", "%2F"]) && !text.split('/').any(|part| matches!(part, "." | ".."))
    },
    demand: "cannot hold `//` or `%2F`, or have `.` or `..` as a part",
};

fn path(rule: At) {
    let rules: &[Rule] = match rule.field("pathType").text() {
        "Prefix" | "Exact" => &[Required, Is(ABSOLUTE_PATH), Is(PLAIN_PATH)],
        _ => &[Is(ABSOLUTE_PATH)],
    };
    rule.field("path").check(rules);
}

fn reference(reference: At) {
    reference.field("apiGroup").check(&[Is(DNS_SUBDOMAIN)]);
    reference.field("kind").check(SEGMENT);
    reference.field("name").check(SEGMENT);
}

fn one_class(ingress: At) {
    let annotation = ingress.path("metadata.annotations").field("kubernetes.io/ingress.class");
    let class = ingress.path("spec.ingressClassName");
    let differs = annotation.is_set() && class.is_set() && annotation.value() != class.value();
    if differs && ingress.is_creation() {
        annotation.invalid("must equal `spec.ingressClassName`");
    }
}
