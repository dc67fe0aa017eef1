//! Namespaces, nodes, leases, and the classes of priority and of runtime.

use foldhash::HashSet;

use super::common::*;
use super::resources;
use crate::validate::at::At;
use crate::validate::metadata::{KNOWN_FINALIZER, LABELS};
use crate::validate::rule::Rule::*;
use crate::validate::rule::Type;
use crate::validate::syntax::*;

pub(super) const TYPES: &[Type] = &[
    Type::kind("core.v1.Namespace", DNS_LABEL),
    Type::named("core.v1.NamespaceSpec")
        .fields(&[("finalizers", &[Each(&[Is(QUALIFIED_NAME), Is(KNOWN_FINALIZER)])])]),
    Type::kind("core.v1.Node", DNS_SUBDOMAIN).and(|node| {
        let annotations = node.path("metadata.annotations");
        annotations.field("scheduler.alpha.kubernetes.io/taints").check(&[Is(JSON_LIST)]);
    }),
    Type::named("core.v1.NodeSpec")
        .fields(&[
            ("podCIDR", &[Is(CIDR)]),
            ("taints", &[With(|taints| distinct(taints, &["key", "effect"]))]),
        ])
        .and(pod_networks),
    Type::named("core.v1.Taint").fields(&[
        ("effect", &[Required, TAINT_EFFECT]),
        ("key", &[Required, Is(QUALIFIED_NAME)]),
        ("value", &[Is(LABEL_VALUE)]),
    ]),
    Type::kind("coordination.v1.Lease", DNS_SUBDOMAIN),
    Type::named("coordination.v1.LeaseSpec")
        .fields(&[("leaseDurationSeconds", &[AtLeast(1)]), ("leaseTransitions", NOT_NEGATIVE)]),
    Type::kind("scheduling.v1.PriorityClass", DNS_SUBDOMAIN)
        .fields(&[("preemptionPolicy", PREEMPTION_POLICY)])
        .and(priority_class),
    Type::kind("node.v1.RuntimeClass", DNS_SUBDOMAIN)
        .fields(&[("handler", &[Required, Is(DNS_LABEL)])]),
    Type::named("node.v1.Overhead").fields(&[("podFixed", &[With(resources::overhead)])]),
    Type::named("node.v1.Scheduling").fields(&[
        ("nodeSelector", LABELS),
        ("tolerations", &[With(|list| distinct(list, &["key", "operator", "value", "effect"]))]),
    ]),
];

/// No two items agree in all of these fields.
fn distinct(list: At, fields: &[&str]) {
    let mut seen = HashSet::default();
    for item in list.items() {
        if !seen.insert(Vec::from_iter(fields.iter().map(|&name| &item.value()[name]))) {
            item.repeated();
        }
    }
}

/// Where the two fields disagree, the server goes by the older one alone.
fn pod_networks(spec: At) {
    let (first, all) = (spec.field("podCIDR"), spec.field("podCIDRs"));
    if !first.is_set() || all.value()[0] == *first.value() {
        all.check(&[Each(&[Is(CIDR)]), With(one_of_each_family)]);
    }
}

fn priority_class(class: At) {
    let (name, value) = (class.path("metadata.name"), class.field("value"));
    let fixed = match name.text() {
        "system-cluster-critical" => 2_000_000_000,
        "system-node-critical" => 2_000_001_000,
        other if other.starts_with("system-") => {
            return name.invalid("cannot start with `system-`, which Kubernetes keeps for itself");
        }
        _ => {
            if value.int().is_some_and(|value| value > 1_000_000_000) {
                value.invalid("must be at most 1000000000");
            }
            return;
        }
    };
    if value.int() != Some(fixed) {
        value.invalid(format!("must be {fixed} in this built-in class"));
    }
    class.field("globalDefault").forbid("in a built-in class");
}
