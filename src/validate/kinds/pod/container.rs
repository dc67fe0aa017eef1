//! Containers, their probes and their hooks.

use super::Pod;
use crate::validate::at::At;
use crate::validate::kinds::common::*;
use crate::validate::kinds::resources::{self, CONTAINER_RESOURCE};
use crate::validate::rule::Rule::{self, *};
use crate::validate::rule::Type;
use crate::validate::syntax::*;

pub const PULL_POLICY: &[Rule] = &[OneOf(&["Always", "IfNotPresent", "Never"])];
const PROBES: [&str; 3] = ["livenessProbe", "readinessProbe", "startupProbe"];

pub const TYPES: &[Type] = &[
    Type::named("core.v1.Container").fields(&[
        ("env", &[With(super::env::warn_of_repeats)]),
        ("image", REQUIRED),
        ("imagePullPolicy", PULL_POLICY),
        ("livenessProbe", &[With(succeeds_at_once)]),
        ("name", &[Required, Is(DNS_LABEL)]),
        ("ports", &[UniqueBy("name")]),
        ("readinessProbe", &[With(kills_nothing)]),
        ("resizePolicy", &[UniqueBy("resourceName")]),
        ("resources", &[With(|it| resources::requirements(it, CONTAINER_RESOURCE))]),
        ("startupProbe", &[With(succeeds_at_once)]),
        ("terminationMessagePolicy", &[OneOf(&["File", "FallbackToLogsOnError"])]),
        ("volumeDevices", &[UniqueBy("name"), UniqueBy("devicePath")]),
        ("volumeMounts", &[UniqueBy("mountPath")]),
    ]),
    // Only a subresource adds these, so a live Pod's are not a manifest's doing.
    Type::named("core.v1.EphemeralContainer").opaque(),
    Type::named("core.v1.ContainerPort").fields(&[
        ("containerPort", &[PORT]),
        ("hostPort", &[PORT]),
        ("name", &[Is(PORT_NAME)]),
        ("protocol", PROTOCOL),
    ]),
    Type::named("core.v1.ContainerResizePolicy").fields(&[
        ("resourceName", &[Required, OneOf(&["cpu", "memory"])]),
        ("restartPolicy", &[Required, OneOf(&["NotRequired", "RestartContainer"])]),
    ]),
    Type::named("core.v1.Probe")
        .fields(&[
            ("failureThreshold", NOT_NEGATIVE),
            ("initialDelaySeconds", NOT_NEGATIVE),
            ("periodSeconds", NOT_NEGATIVE),
            ("successThreshold", NOT_NEGATIVE),
            ("terminationGracePeriodSeconds", &[AtLeast(1)]),
            ("timeoutSeconds", NOT_NEGATIVE),
        ])
        .and(|probe| probe.exactly_one_of(&["exec", "httpGet", "tcpSocket", "grpc"])),
    Type::named("core.v1.LifecycleHandler").and(handler),
    Type::named("core.v1.ExecAction").fields(&[("command", REQUIRED)]),
    Type::named("core.v1.GRPCAction").fields(&[("port", &[PORT])]),
    Type::named("core.v1.HTTPGetAction")
        .fields(&[("port", PORT_OR_NAME), ("scheme", &[OneOf(&["HTTP", "HTTPS"])])]),
    Type::named("core.v1.HTTPHeader").fields(&[("name", &[Required, Is(HEADER_NAME)])]),
    Type::named("core.v1.SleepAction")
        .fields(&[("seconds", &[Before(33, &[AtLeast(1)]), AtLeast(0)])]),
    Type::named("core.v1.TCPSocketAction").fields(&[("port", PORT_OR_NAME)]),
    Type::named("core.v1.VolumeDevice")
        .fields(&[("devicePath", &[Required, Is(NO_STEP_UP)]), ("name", REQUIRED)]),
    Type::named("core.v1.VolumeMount")
        .fields(&[
            ("mountPath", REQUIRED),
            ("mountPropagation", &[OneOf(&["None", "HostToContainer", "Bidirectional"])]),
            ("name", REQUIRED),
            ("recursiveReadOnly", &[OneOf(&["Disabled", "IfPossible", "Enabled"])]),
            ("subPath", &[Is(PATH_BELOW)]),
            ("subPathExpr", &[Is(PATH_BELOW)]),
        ])
        .and(super::mounts::mount),
];

const HEADER_NAME: Syntax = Syntax {
    test: |text| is_alphanumeric_or(text, "-"),
    demand: "must be letters, digits and `-`",
};

fn succeeds_at_once(probe: At) {
    let threshold = probe.field("successThreshold");
    if threshold.int().is_some_and(|count| count > 1) {
        threshold.invalid("must be 1 in a liveness or startup probe");
    }
}

fn kills_nothing(probe: At) {
    probe.field("terminationGracePeriodSeconds").forbid("in a readiness probe");
}

fn handler(handler: At) {
    // On 1.29 a gate drops `sleep`, unless the object has had one, so it is no choice to offer.
    if handler.minor() < 30 && !handler.has("sleep") {
        handler.exactly_one_of(&["exec", "httpGet", "tcpSocket"]);
    } else {
        handler.exactly_one_of(&["exec", "httpGet", "tcpSocket", "sleep"]);
    }
}

/// What depends on whether a container is an ordinary one, an init container or a sidecar.
pub(super) fn check_roles(pod: Pod) {
    for container in pod.spec.field("containers").items() {
        container.field("restartPolicy").forbid("except on an init container");
    }
    for container in pod.spec.field("initContainers").items() {
        container.field("restartPolicy").check(&[OneOf(&["Always"])]);
        if !is_sidecar(container) {
            for name in PROBES.into_iter().chain(["lifecycle"]) {
                container
                    .field(name)
                    .forbid("on an init container without `restartPolicy: Always`");
            }
        }
    }
    for container in pod.containers() {
        sleeps_within_grace(container, pod.spec);
        if pod.spec.field("restartPolicy").is("Never") {
            let policies = container.field("resizePolicy").items();
            for policy in policies.map(|policy| policy.field("restartPolicy")) {
                if policy.is("RestartContainer") {
                    policy.invalid("must be NotRequired in a Pod that never restarts");
                }
            }
        }
    }
}

pub(super) fn is_sidecar(init_container: At) -> bool {
    init_container.field("restartPolicy").is("Always")
}

fn sleeps_within_grace(container: At, spec: At) {
    let Some(grace) = spec.field("terminationGracePeriodSeconds").int() else { return };
    for (_, handler) in container.field("lifecycle").entries() {
        let seconds = handler.path("sleep.seconds");
        if seconds.int().is_some_and(|seconds| seconds > grace) {
            seconds.invalid("cannot be more than the Pod's `terminationGracePeriodSeconds`");
        }
    }
}
