//! Autoscalers.

use super::common::*;
use super::resources::{CONTAINER_RESOURCE, not_negative, positive};
use crate::validate::at::At;
use crate::validate::rule::Rule::{self, *};
use crate::validate::rule::Type;
use crate::validate::syntax::*;

const SEGMENT: &[Rule] = &[Required, Is(PATH_SEGMENT)];
const REFERENCE: &[(&str, &[Rule])] = &[("kind", SEGMENT), ("name", SEGMENT)];

/// Each type of metric, and the field that describes it.
const SOURCES: [(&str, &str); 5] = [
    ("Resource", "resource"),
    ("ContainerResource", "containerResource"),
    ("Pods", "pods"),
    ("Object", "object"),
    ("External", "external"),
];

pub(super) const TYPES: &[Type] = &[
    Type::kind("autoscaling.v1.HorizontalPodAutoscaler", DNS_SUBDOMAIN),
    Type::named("autoscaling.v1.HorizontalPodAutoscalerSpec")
        .fields(&[("targetCPUUtilizationPercentage", &[AtLeast(1)])])
        .and(spec),
    Type::named("autoscaling.v1.CrossVersionObjectReference").fields(REFERENCE),
    Type::kind("autoscaling.v2.HorizontalPodAutoscaler", DNS_SUBDOMAIN),
    Type::named("autoscaling.v2.HorizontalPodAutoscalerSpec").and(spec),
    Type::named("autoscaling.v2.CrossVersionObjectReference").fields(REFERENCE),
    Type::named("autoscaling.v2.MetricSpec")
        .fields(&[(
            "type",
            &[Required, OneOf(&["Resource", "ContainerResource", "Pods", "Object", "External"])],
        )])
        .and(metric),
    Type::named("autoscaling.v2.ResourceMetricSource")
        .fields(&[("name", REQUIRED), ("target", &[With(of_each_pod)])]),
    Type::named("autoscaling.v2.ContainerResourceMetricSource").fields(&[
        ("container", &[Required, Is(DNS_LABEL)]),
        ("name", &[Required, Is(CONTAINER_RESOURCE)]),
        ("target", &[With(of_each_pod)]),
    ]),
    Type::named("autoscaling.v2.PodsMetricSource")
        .and(|source| source.path("target.averageValue").require("for a metric of Pods")),
    Type::named("autoscaling.v2.ObjectMetricSource").and(object_metric),
    Type::named("autoscaling.v2.ExternalMetricSource")
        .and(|source| one_target(source.field("target"), "averageValue", "value")),
    Type::named("autoscaling.v2.MetricIdentifier").fields(&[("name", SEGMENT)]),
    Type::named("autoscaling.v2.MetricTarget").fields(&[
        ("averageUtilization", &[AtLeast(1)]),
        ("averageValue", &[With(positive)]),
        ("type", &[Required, OneOf(&["Utilization", "Value", "AverageValue"])]),
        ("value", &[With(positive)]),
    ]),
    Type::named("autoscaling.v2.HPAScalingRules").fields(&[
        ("selectPolicy", &[OneOf(&["Max", "Min", "Disabled"])]),
        ("stabilizationWindowSeconds", &[Between(0, 3600)]),
        ("tolerance", &[With(not_negative)]),
    ]),
    Type::named("autoscaling.v2.HPAScalingPolicy").fields(&[
        ("periodSeconds", &[Between(1, 1800)]),
        ("type", &[Required, OneOf(&["Pods", "Percent"])]),
        ("value", &[AtLeast(1)]),
    ]),
];

const API_VERSION: Syntax = Syntax {
    test: |text| text.matches('/').count() <= 1,
    demand: "must be a version, after an optional group and `/`",
};

fn spec(spec: At) {
    let (least, most) = (spec.field("minReplicas"), spec.field("maxReplicas"));
    // Zero needs a gate that is off by default. An autoscaler that has it may keep it.
    least.check(&[AtLeast(1)]);
    if most.check(&[AtLeast(1)]) && most.int().is_some() && most.int() < least.int() {
        most.invalid("cannot be less than `minReplicas`");
    }
    if spec.minor() >= 34 {
        scale_target(spec.field("scaleTargetRef"));
    }
}

fn scale_target(target: At) {
    let api_version = target.field("apiVersion");
    let is_core = target.field("kind").is("ReplicationController");
    let is_valid = match api_version.text().split_once('/') {
        Some((group, version)) => !version.contains('/') && (is_core || !group.is_empty()),
        None => is_core,
    };
    if !is_valid {
        api_version.invalid("must be a group and a version, such as `apps/v1`");
    }
}

fn metric(metric: At) {
    let Some((kind, wanted)) = SOURCES.into_iter().find(|(kind, _)| metric.field("type").is(kind))
    else {
        return;
    };
    let condition = format!("when `type` is {kind}");
    for (_, name) in SOURCES {
        if name == wanted {
            metric.field(name).require(&condition);
        } else {
            metric.field(name).forbid(&condition);
        }
    }
}

fn of_each_pod(target: At) {
    one_target(target, "averageUtilization", "averageValue");
}

fn one_target<'a>(target: At<'a>, usual: &'a str, other: &'a str) {
    target.require_unless(usual, other);
    target.at_most_one_of(&[usual, other]);
}

fn object_metric(source: At) {
    source.field("target").require_unless("averageValue", "value");
    source.path("describedObject.apiVersion").check(&[Since(34, &[Is(API_VERSION)])]);
}
