//! The annotations of a Pod that the server reads.

use foldhash::HashSet;

use super::Pod;
use crate::apiserver::kinds::APP_ARMOR_ANNOTATION;
use crate::validate::at::At;
use crate::validate::kinds::common::JSON_LIST;
use crate::validate::rule::Rule::Is;
use crate::validate::syntax::{PATH_BELOW, Syntax};

const POD_SECCOMP: &str = "seccomp.security.alpha.kubernetes.io/pod";
const CONTAINER_SECCOMP: &str = "container.seccomp.security.alpha.kubernetes.io/";

const SECCOMP_PROFILE: Syntax = Syntax {
    test: |text| match text.strip_prefix("localhost/") {
        Some(path) => PATH_BELOW.accepts(path),
        None => matches!(text, "runtime/default" | "docker/default" | "unconfined"),
    },
    demand: "must be runtime/default, unconfined or localhost/ and a relative path",
};

pub(super) fn check(pod: Pod) {
    let annotations = pod.metadata.field("annotations");
    if annotations.is_empty() {
        return;
    }
    let names: HashSet<&str> = pod.containers().map(|it| it.field("name").text()).collect();
    for (key, value) in annotations.entries() {
        if let Some(name) = key.strip_prefix(APP_ARMOR_ANNOTATION) {
            app_armor(value, names.contains(name));
        } else if key == POD_SECCOMP || key.starts_with(CONTAINER_SECCOMP) {
            value.check(&[Is(SECCOMP_PROFILE)]);
        } else if key == "scheduler.alpha.kubernetes.io/tolerations" {
            value.check(&[Is(JSON_LIST)]);
        } else if key == "controller.kubernetes.io/pod-deletion-cost" {
            deletion_cost(value);
        } else if key == "kubernetes.io/config.mirror" {
            pod.spec.field("nodeName").require("in a mirror Pod");
        }
    }
}

fn deletion_cost(cost: At) {
    let text = cost.text();
    let is_padded = text.starts_with('+') || (text.starts_with('0') && text != "0");
    if is_padded || text.parse::<i32>().is_err() {
        cost.invalid("must be a 32-bit integer, without `+` or leading zeros");
    }
}

fn app_armor(annotation: At, has_container: bool) {
    let text = annotation.text();
    if !matches!(text, "" | "runtime/default" | "unconfined") && !text.starts_with("localhost/") {
        annotation.invalid("must be runtime/default, unconfined or localhost/PROFILE");
    }
    if !has_container {
        annotation.invalid_key("must end in the name of one of the Pod's containers");
    }
}

/// Where an annotation and a field both name a profile, they have to agree.
pub(super) fn check_profile_fields(pod: Pod) {
    const APP_ARMOR: &str = "securityContext.appArmorProfile";
    const SECCOMP: &str = "securityContext.seccompProfile";
    let annotations = pod.metadata.field("annotations");
    let names_a_profile = |key: &str| {
        key == POD_SECCOMP
            || key.starts_with(CONTAINER_SECCOMP)
            || key.starts_with(APP_ARMOR_ANNOTATION)
    };
    if !annotations.entries().any(|(key, _)| names_a_profile(key)) {
        return;
    }
    let compare = |key: &str, profile: At| {
        if annotations.has(key) {
            agrees(annotations.field(key), profile);
        }
    };
    compare(POD_SECCOMP, pod.spec.path(SECCOMP));
    for container in pod.containers() {
        let name = container.field("name").text();
        compare(&format!("{CONTAINER_SECCOMP}{name}"), container.path(SECCOMP));
        // A Pod's container takes its own profile from the annotation. A template's does not.
        let inherits = pod.is_template && !container.path(APP_ARMOR).is_set();
        let holder = if inherits { pod.spec } else { container };
        compare(&format!("{APP_ARMOR_ANNOTATION}{name}"), holder.path(APP_ARMOR));
    }
}

/// The annotations are the older way to name a profile.
fn agrees(annotation: At, profile: At) {
    let text = annotation.text();
    let is_same = match profile.field("type").text() {
        "Unconfined" => text == "unconfined",
        "RuntimeDefault" => matches!(text, "runtime/default" | "docker/default"),
        "Localhost" => {
            text.strip_prefix("localhost/") == Some(profile.field("localhostProfile").text())
        }
        _ => true,
    };
    if !is_same {
        profile.field("type").invalid("must name the same profile as the Pod's annotation");
    }
}
