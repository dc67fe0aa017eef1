//! Pods, and the pod templates of every workload.

mod annotations;
pub(super) mod container;
mod dns;
pub(super) mod env;
mod mounts;
mod pod_resources;
mod ports;
pub(super) mod scheduling;
pub(super) mod security;
pub(super) mod volumes;

use super::common::PREEMPTION_POLICY;
use super::resources;
use crate::validate::at::{At, refuse_repeats};
use crate::validate::metadata::{self, LABELS};
use crate::validate::rule::Rule::*;
use crate::validate::rule::Type;
use crate::validate::syntax::*;

pub(super) const TYPES: &[Type] = &[
    Type::kind("core.v1.Pod", DNS_SUBDOMAIN).and(pod),
    Type::kind("core.v1.PodTemplate", DNS_SUBDOMAIN).and(|it| template(it.field("template"))),
    Type::named("core.v1.PodSpec").fields(&[
        ("activeDeadlineSeconds", &[Between(1, i32::MAX as i64)]),
        ("containers", &[Required]),
        ("dnsPolicy", &[OneOf(&["ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"])]),
        ("nodeName", &[Is(DNS_SUBDOMAIN)]),
        ("nodeSelector", LABELS),
        ("overhead", &[With(resources::overhead)]),
        ("preemptionPolicy", PREEMPTION_POLICY),
        ("priorityClassName", &[Is(DNS_SUBDOMAIN)]),
        ("resourceClaims", &[UniqueBy("name")]),
        ("restartPolicy", &[OneOf(&["Always", "OnFailure", "Never"])]),
        ("runtimeClassName", &[Is(DNS_SUBDOMAIN)]),
        ("schedulingGates", &[UniqueBy("name")]),
        ("serviceAccountName", &[Is(DNS_SUBDOMAIN)]),
        ("volumes", &[UniqueBy("name")]),
    ]),
    Type::named("core.v1.HostAlias")
        .fields(&[("hostnames", &[Each(&[Is(DNS_SUBDOMAIN)])]), ("ip", &[Required, Is(IP)])]),
    Type::named("core.v1.PodOS").fields(&[("name", &[Required, OneOf(&["linux", "windows"])])]),
    Type::named("core.v1.PodReadinessGate")
        .fields(&[("conditionType", &[Required, Is(QUALIFIED_NAME)])]),
    Type::named("core.v1.PodResourceClaim")
        .fields(&[
            ("name", &[Required, Is(DNS_LABEL)]),
            ("resourceClaimName", &[Is(DNS_SUBDOMAIN)]),
            ("resourceClaimTemplateName", &[Is(DNS_SUBDOMAIN)]),
        ])
        .and(|claim| claim.exactly_one_of(&["resourceClaimName", "resourceClaimTemplateName"])),
    Type::named("core.v1.PodSchedulingGate").fields(&[("name", &[Required, Is(QUALIFIED_NAME)])]),
];

/// A Pod or a pod template, for the rules that look across its spec.
#[derive(Clone, Copy)]
struct Pod<'a> {
    metadata: At<'a>,
    spec: At<'a>,
    is_template: bool,
    /// A StatefulSet's `volumeClaimTemplates`, each of which gives its Pods a volume.
    claim_templates: Option<At<'a>>,
}

impl<'a> Pod<'a> {
    fn of(holder: At<'a>) -> Self {
        let (metadata, spec) = (holder.field("metadata"), holder.field("spec"));
        Self { metadata, spec, is_template: false, claim_templates: None }
    }

    fn containers(self) -> impl Iterator<Item = At<'a>> + Clone {
        self.spec.field("containers").items().chain(self.spec.field("initContainers").items())
    }

    fn check(self) {
        refuse_repeats(self.containers().map(|container| container.field("name")));
        // A StatefulSet gives its Pods these names itself.
        if self.claim_templates.is_none() {
            self.spec.field("hostname").check(&[Is(DNS_LABEL)]);
            self.spec.field("subdomain").check(&[Is(DNS_LABEL)]);
        }
        annotations::check(self);
        annotations::check_profile_fields(self);
        container::check_roles(self);
        dns::check(self.spec);
        mounts::check(self);
        pod_resources::check(self);
        ports::check(self);
        scheduling::check_label_keys(self);
        security::check(self);
    }
}

pub(super) fn template(template: At) {
    template_with_claims(template, None);
}

pub(super) fn template_with_claims(template: At, claim_templates: Option<At>) {
    let pod = Pod { is_template: true, claim_templates, ..Pod::of(template) };
    metadata::labels_and_annotations(pod.metadata);
    pod.spec.field("ephemeralContainers").forbid("in a pod template");
    pod.check();
}

/// For where the server does not look into a template's spec.
pub(super) fn template_metadata(template: At) {
    let pod = Pod { is_template: true, ..Pod::of(template) };
    metadata::labels_and_annotations(pod.metadata);
    annotations::check(pod);
}

fn pod(object: At) {
    let pod = Pod::of(object);
    pod.check();
    for image in pod.containers().map(|container| container.field("image")) {
        if image.text().trim() != image.text() {
            image.invalid("cannot start or end with a space");
        }
    }
    if object.is_creation() {
        new_pod(pod.spec);
    }
}

fn new_pod(spec: At) {
    spec.field("ephemeralContainers").forbid("when a Pod is created");
    if spec.has("schedulingGates") {
        spec.field("nodeName").forbid("while the Pod has `schedulingGates`");
    }
    // Admission fills these in from the classes, and refuses a Pod that says otherwise.
    if !spec.has("runtimeClassName") {
        spec.field("overhead").forbid("without the `runtimeClassName` that it comes from");
    }
    if !spec.has("priorityClassName") {
        const WITHOUT_CLASS: &str = "without the `priorityClassName` that it comes from";
        if spec.field("priority").int().is_some_and(|priority| priority != 0) {
            spec.field("priority").forbid(WITHOUT_CLASS);
        }
        if spec.field("preemptionPolicy").is("Never") {
            spec.field("preemptionPolicy").forbid(WITHOUT_CLASS);
        }
    }
}
