//! Where a Pod may run: affinities, tolerations and topology.

use foldhash::{HashMap, HashSet};

use super::Pod;
use crate::validate::at::At;
use crate::validate::kinds::common::*;
use crate::validate::metadata::SELECTOR;
use crate::validate::rule::Rule::{self, *};
use crate::validate::rule::Type;
use crate::validate::syntax::*;

const WEIGHT: &[Rule] = &[Between(1, 100)];
const LABEL_KEYS: &[Rule] = &[Each(&[Is(QUALIFIED_NAME)])];
const INCLUSION: &[Rule] = &[OneOf(&["Honor", "Ignore"])];

pub const TYPES: &[Type] = &[
    Type::named("core.v1.NodeSelector")
        .fields(&[("nodeSelectorTerms", &[Required, Since(33, &[Each(&[With(label_values)])])])]),
    Type::named("core.v1.NodeSelectorTerm").fields(&[
        ("matchExpressions", &[Each(&[With(node_label)])]),
        ("matchFields", &[Each(&[With(node_field)])]),
    ]),
    Type::named("core.v1.PreferredSchedulingTerm").fields(&[("weight", WEIGHT)]),
    Type::named("core.v1.WeightedPodAffinityTerm").fields(&[("weight", WEIGHT)]),
    Type::named("core.v1.PodAffinityTerm").fields(&[
        ("labelSelector", &[SELECTOR]),
        ("matchLabelKeys", LABEL_KEYS),
        ("mismatchLabelKeys", LABEL_KEYS),
        ("namespaceSelector", &[SELECTOR]),
        ("namespaces", &[Each(&[Is(DNS_LABEL)])]),
        ("topologyKey", &[Required, Is(QUALIFIED_NAME)]),
    ]),
    Type::named("core.v1.Toleration")
        .fields(&[
            ("effect", &[TAINT_EFFECT]),
            ("key", &[Is(QUALIFIED_NAME)]),
            ("operator", &[OneOf(&["Equal", "Exists"])]),
            ("value", &[Is(LABEL_VALUE)]),
        ])
        .and(toleration),
    Type::named("core.v1.TopologySpreadConstraint")
        .fields(&[
            ("labelSelector", &[SELECTOR]),
            ("matchLabelKeys", LABEL_KEYS),
            ("maxSkew", &[AtLeast(1)]),
            ("minDomains", &[AtLeast(1)]),
            ("nodeAffinityPolicy", INCLUSION),
            ("nodeTaintsPolicy", INCLUSION),
            ("topologyKey", REQUIRED),
            ("whenUnsatisfiable", &[Required, OneOf(&["DoNotSchedule", "ScheduleAnyway"])]),
        ])
        .and(|constraint| {
            if !constraint.field("whenUnsatisfiable").is("DoNotSchedule") {
                constraint
                    .field("minDomains")
                    .forbid("unless `whenUnsatisfiable` is DoNotSchedule");
            }
        }),
];

fn label_values(term: At) {
    for requirement in term.field("matchExpressions").items() {
        requirement.field("values").check(&[Each(&[Is(LABEL_VALUE)])]);
    }
}

fn node_label(requirement: At) {
    requirement.field("key").check(&[Required, Is(QUALIFIED_NAME)]);
    let (operator, values) = (requirement.field("operator"), requirement.field("values"));
    operator.check(&[Required, OneOf(&["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"])]);
    match operator.text() {
        "In" | "NotIn" => values.require("when `operator` is In or NotIn"),
        "Exists" | "DoesNotExist" => values.forbid("when `operator` is Exists or DoesNotExist"),
        "Gt" | "Lt" if values.len() != 1 => {
            values.invalid("must be exactly one when `operator` is Gt or Lt");
        }
        _ => {}
    }
}

fn node_field(requirement: At) {
    requirement.field("key").check(&[Required, OneOf(&["metadata.name"])]);
    requirement.field("operator").check(&[Required, OneOf(&["In", "NotIn"])]);
    requirement.field("values").check(&[Required, MaxItems(1), Each(&[Is(DNS_SUBDOMAIN)])]);
}

fn toleration(toleration: At) {
    if toleration.field("operator").is("Exists") {
        if toleration.has("value") {
            toleration.field("operator").invalid("must be Equal when there is a `value`");
        }
    } else if !toleration.has("key") {
        toleration.field("operator").invalid("must be Exists when there is no `key`");
    }
    if toleration.has("tolerationSeconds") && !toleration.field("effect").is("NoExecute") {
        toleration.field("effect").invalid("must be NoExecute when `tolerationSeconds` is set");
    }
}

/// The rules that need the whole list of constraints, or the Pod's own labels.
pub(super) fn check_label_keys(pod: Pod) {
    for name in ["podAffinity", "podAntiAffinity"] {
        let affinity = pod.spec.field("affinity").field(name);
        let required = affinity.field("requiredDuringSchedulingIgnoredDuringExecution").items();
        let preferred = affinity.field("preferredDuringSchedulingIgnoredDuringExecution").items();
        for term in required.chain(preferred.map(|weighted| weighted.field("podAffinityTerm"))) {
            label_keys(term, pod, Merging::IntoSelector);
        }
    }
    let mut seen = HashSet::default();
    for constraint in pod.spec.field("topologySpreadConstraints").items() {
        let merging = if pod.spec.minor() >= 34 { Merging::IntoSelector } else { Merging::Never };
        label_keys(constraint, pod, merging);
        let key = constraint.field("topologyKey");
        if !seen.insert((key.text(), constraint.field("whenUnsatisfiable").text())) {
            key.repeated();
        }
    }
}

/// What the server does with `matchLabelKeys` when it creates a Pod.
#[derive(Clone, Copy)]
enum Merging {
    /// It adds an expression for each key that the Pod has, and then refuses a repeated key.
    IntoSelector,
    Never,
}

fn label_keys(term: At, pod: Pod, merging: Merging) {
    let selector = term.field("labelSelector");
    if !selector.is_set() {
        term.field("matchLabelKeys").forbid("without a `labelSelector`");
        term.field("mismatchLabelKeys").forbid("without a `labelSelector`");
    }
    if !term.has("matchLabelKeys") {
        return;
    }
    let mut uses: HashMap<&str, usize> =
        selector.field("matchLabels").entries().map(|(key, _)| (key, 1)).collect();
    for expression in selector.field("matchExpressions").items() {
        *uses.entry(expression.field("key").text()).or_default() += 1;
    }
    let mismatched: HashSet<&str> = term.field("mismatchLabelKeys").items().map(At::text).collect();
    let is_new_pod = !pod.is_template && term.is_creation();
    for key in term.field("matchLabelKeys").items() {
        let uses = uses.entry(key.text()).or_default();
        let is_added = match merging {
            Merging::IntoSelector => is_new_pod && pod.metadata.field("labels").has(key.text()),
            Merging::Never => true,
        };
        if *uses + usize::from(is_added) > 1 {
            key.invalid("cannot be a key of `labelSelector` too");
        } else if mismatched.contains(key.text()) {
            key.invalid("cannot be in `mismatchLabelKeys` too");
        }
        if is_added && matches!(merging, Merging::IntoSelector) {
            *uses += 1;
        }
    }
}
