//! The controllers that keep Pods running, and the budgets that limit their disruption.

use super::common::*;
use super::pod;
use crate::validate::at::At;
use crate::validate::metadata::{self, SELECTOR};
use crate::validate::rule::Rule::{self, *};
use crate::validate::rule::Type;
use crate::validate::syntax::*;

const RETENTION: &[Rule] = &[OneOf(&["Retain", "Delete"])];

pub(super) const TYPES: &[Type] = &[
    Type::kind("apps.v1.Deployment", DNS_SUBDOMAIN),
    Type::named("apps.v1.DeploymentSpec")
        .fields(&[
            ("minReadySeconds", NOT_NEGATIVE),
            ("progressDeadlineSeconds", NOT_NEGATIVE),
            ("replicas", NOT_NEGATIVE),
            ("revisionHistoryLimit", NOT_NEGATIVE),
        ])
        .and(deployment),
    Type::named("apps.v1.DeploymentStrategy")
        .fields(&[("type", &[OneOf(&["RollingUpdate", "Recreate"])])])
        .and(deployment_strategy),
    Type::kind("apps.v1.DaemonSet", DNS_SUBDOMAIN),
    Type::named("apps.v1.DaemonSetSpec")
        .fields(&[("minReadySeconds", NOT_NEGATIVE), ("revisionHistoryLimit", NOT_NEGATIVE)])
        .and(controller),
    Type::named("apps.v1.DaemonSetUpdateStrategy")
        .fields(&[("type", &[OneOf(&["RollingUpdate", "OnDelete"])])])
        .and(daemon_set_strategy),
    Type::kind("apps.v1.ReplicaSet", DNS_SUBDOMAIN),
    Type::named("apps.v1.ReplicaSetSpec")
        .fields(&[("minReadySeconds", NOT_NEGATIVE), ("replicas", NOT_NEGATIVE)])
        .and(controller),
    Type::kind("core.v1.ReplicationController", DNS_SUBDOMAIN),
    Type::named("core.v1.ReplicationControllerSpec")
        .fields(&[
            ("minReadySeconds", NOT_NEGATIVE),
            ("replicas", NOT_NEGATIVE),
            ("selector", REQUIRED),
            ("template", &[Required, With(pod::template), With(runs_for_ever)]),
        ])
        .and(|spec| {
            metadata::has_labels(spec.path("template.metadata.labels"), spec.field("selector"))
        }),
    // Its name becomes part of its Pods' host names.
    Type::kind("apps.v1.StatefulSet", DNS_LABEL),
    Type::named("apps.v1.StatefulSetSpec")
        .fields(&[
            ("minReadySeconds", NOT_NEGATIVE),
            ("podManagementPolicy", &[OneOf(&["OrderedReady", "Parallel"])]),
            ("replicas", NOT_NEGATIVE),
            ("serviceName", &[Since(33, &[UnlessEmpty(&[Is(DNS_LABEL)])])]),
        ])
        .and(stateful_set)
        .skipping(is_unchecked_in_stateful_set),
    Type::named("apps.v1.StatefulSetOrdinals").fields(&[("start", NOT_NEGATIVE)]),
    Type::named("apps.v1.StatefulSetPersistentVolumeClaimRetentionPolicy")
        .fields(&[("whenDeleted", RETENTION), ("whenScaled", RETENTION)]),
    Type::named("apps.v1.StatefulSetUpdateStrategy")
        .fields(&[("type", &[OneOf(&["RollingUpdate", "OnDelete"])])])
        .and(rolls_only_if_told),
    Type::named("apps.v1.RollingUpdateStatefulSetStrategy").fields(&[("partition", NOT_NEGATIVE)]),
    Type::kind("apps.v1.ControllerRevision", DNS_SUBDOMAIN)
        .fields(&[("revision", NOT_NEGATIVE)])
        .and(revision_data),
    Type::kind("policy.v1.PodDisruptionBudget", PATH_SEGMENT),
    Type::named("policy.v1.PodDisruptionBudgetSpec")
        .fields(&[
            ("maxUnavailable", COUNT_OR_SHARE),
            ("minAvailable", COUNT_OR_SHARE),
            ("selector", &[SELECTOR]),
            ("unhealthyPodEvictionPolicy", &[OneOf(&["IfHealthyBudget", "AlwaysAllow"])]),
        ])
        .and(|spec| spec.at_most_one_of(&["minAvailable", "maxUnavailable"])),
];

fn revision_data(revision: At) {
    let data = revision.field("data");
    if !data.is_set() {
        data.missing();
    } else if data.minor() >= 31 && !data.value().is_object() {
        data.invalid("must be a map");
    }
}

fn controller(spec: At) {
    selects_its_pods(spec);
    pod::template(spec.field("template"));
    runs_for_ever(spec.field("template"));
}

fn selects_its_pods(spec: At) {
    let selector = spec.field("selector");
    if !selector.check(&[Required, SELECTOR]) {
        return;
    }
    if selector.is_empty() {
        selector.invalid("needs `matchLabels` or `matchExpressions`");
    }
    metadata::is_selected(spec.path("template.metadata.labels"), selector);
}

fn runs_for_ever(template: At) {
    let policy = template.path("spec.restartPolicy");
    if policy.is("OnFailure") || policy.is("Never") {
        policy.invalid("must be Always in this kind. Pods that finish belong in a Job");
    }
    template.path("spec.activeDeadlineSeconds").forbid("in a kind whose Pods keep running");
}

fn deployment(spec: At) {
    controller(spec);
    let deadline = spec.field("progressDeadlineSeconds");
    let ready_after = spec.field("minReadySeconds").int().unwrap_or(0);
    if deadline.int().is_some_and(|seconds| (0..=ready_after).contains(&seconds)) {
        deadline.invalid("must be more than `minReadySeconds`");
    }
}

fn rolls_only_if_told(strategy: At) {
    if matches!(strategy.field("type").text(), "Recreate" | "OnDelete") {
        strategy.field("rollingUpdate").forbid(
            "unless `type` is RollingUpdate. If only the live object has it, set it to null in a \
             client-side apply",
        );
    }
}

fn deployment_strategy(strategy: At) {
    rolls_only_if_told(strategy);
    let rolling = strategy.field("rollingUpdate");
    rolling.field("maxSurge").check(COUNT_OR_PERCENT);
    makes_progress(rolling);
}

fn daemon_set_strategy(strategy: At) {
    if !strategy.field("type").is("RollingUpdate") {
        return;
    }
    let rolling = strategy.field("rollingUpdate");
    makes_progress(rolling);
    let (surge, unavailable) = (rolling.field("maxSurge"), rolling.field("maxUnavailable"));
    if surge.check(COUNT_OR_SHARE) && !is_none_at_all(surge) && !is_none_at_all(unavailable) {
        surge.invalid("must be 0 unless `maxUnavailable` is 0");
    }
}

fn makes_progress(rolling: At) {
    let unavailable = rolling.field("maxUnavailable");
    unavailable.check(COUNT_OR_SHARE);
    if is_none_at_all(unavailable) && is_none_at_all(rolling.field("maxSurge")) {
        unavailable.invalid("is not allowed when `maxSurge` is 0 too");
    }
}

/// Older servers accept a StatefulSet's templates unread, and leave it to the controller to fail.
pub const READS_STATEFUL_TEMPLATES: u8 = 34;

fn is_unchecked_in_stateful_set(spec: At, field: &str) -> bool {
    spec.minor() < READS_STATEFUL_TEMPLATES && matches!(field, "template" | "volumeClaimTemplates")
}

fn stateful_set(spec: At) {
    selects_its_pods(spec);
    let template = spec.field("template");
    if is_unchecked_in_stateful_set(spec, "template") {
        pod::template_metadata(template);
    } else {
        let claims = spec.field("volumeClaimTemplates");
        pod::template_with_claims(template, Some(claims));
        for claim in claims.items() {
            // It becomes the name of a volume.
            claim.path("metadata.name").check(&[Required, Is(DNS_LABEL)]);
        }
    }
    runs_for_ever(template);
}
