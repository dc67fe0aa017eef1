//! Roles, their bindings, and service accounts.

use super::common::*;
use crate::validate::at::At;
use crate::validate::metadata::SELECTOR;
use crate::validate::rule::Rule::*;
use crate::validate::rule::Type;
use crate::validate::syntax::*;

const GROUP: &str = "rbac.authorization.k8s.io";

pub(super) const TYPES: &[Type] = &[
    Type::kind("core.v1.ServiceAccount", DNS_SUBDOMAIN),
    Type::kind("rbac.v1.Role", PATH_SEGMENT).and(role),
    Type::kind("rbac.v1.ClusterRole", PATH_SEGMENT),
    Type::named("rbac.v1.AggregationRule")
        .fields(&[("clusterRoleSelectors", &[Required, Each(&[SELECTOR])])]),
    Type::named("rbac.v1.PolicyRule").fields(&[("verbs", REQUIRED)]).and(rule),
    Type::kind("rbac.v1.RoleBinding", PATH_SEGMENT),
    Type::kind("rbac.v1.ClusterRoleBinding", PATH_SEGMENT).and(cluster_binding),
    Type::named("rbac.v1.RoleRef").fields(&[
        ("apiGroup", &[OneOf(&[GROUP])]),
        ("kind", &[Required, OneOf(&["Role", "ClusterRole"])]),
        ("name", &[Required, Is(PATH_SEGMENT)]),
    ]),
    Type::named("rbac.v1.Subject")
        .fields(&[
            ("kind", &[Required, OneOf(&["ServiceAccount", "User", "Group"])]),
            ("name", REQUIRED),
        ])
        .and(subject),
];

fn role(role: At) {
    for rule in role.field("rules").items() {
        rule.field("nonResourceURLs").forbid("in a Role. It takes a ClusterRole");
    }
}

fn rule(rule: At) {
    if rule.has("nonResourceURLs") {
        if ["apiGroups", "resources", "resourceNames"].iter().any(|name| rule.has(name)) {
            rule.field("nonResourceURLs").forbid("in a rule about resources. Give it its own rule");
        }
    } else {
        rule.field("apiGroups").require(r#"in a rule about resources. The core group is """#);
        rule.field("resources").require("unless the rule has `nonResourceURLs`");
    }
}

fn cluster_binding(binding: At) {
    let kind = binding.path("roleRef.kind");
    if kind.is("Role") {
        kind.invalid("must be ClusterRole in a ClusterRoleBinding");
    }
    for subject in binding.field("subjects").items() {
        if subject.field("kind").is("ServiceAccount") {
            subject.field("namespace").require("for a ServiceAccount in a ClusterRoleBinding");
        }
    }
}

fn subject(subject: At) {
    if subject.field("kind").is("ServiceAccount") {
        subject.field("name").check(&[UnlessEmpty(&[Is(DNS_SUBDOMAIN)])]);
        subject.field("apiGroup").forbid("for a ServiceAccount");
    } else {
        subject.field("apiGroup").check(&[OneOf(&[GROUP])]);
    }
}
