//! The annotations of a Pod that the server reads.

use foldhash::HashMap;

use super::Pod;
use crate::validate::at::At;
use crate::validate::syntax::PATH_BELOW;

const APP_ARMOR: &str = "container.apparmor.security.beta.kubernetes.io/";
const POD_SECCOMP: &str = "seccomp.security.alpha.kubernetes.io/pod";
const CONTAINER_SECCOMP: &str = "container.seccomp.security.alpha.kubernetes.io/";

pub(super) fn check(pod: Pod) {
    let annotations = pod.metadata.field("annotations");
    if annotations.is_empty() {
        return;
    }
    let containers: HashMap<&str, At> =
        pod.containers().map(|container| (container.field("name").text(), container)).collect();
    for (key, value) in annotations.entries() {
        if let Some(name) = key.strip_prefix(APP_ARMOR) {
            app_armor(value, containers.get(name).copied(), pod);
        } else if let Some(name) = key.strip_prefix(CONTAINER_SECCOMP) {
            seccomp(value, containers.get(name).copied());
        } else if key == POD_SECCOMP {
            seccomp(value, Some(pod.spec));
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

fn app_armor(annotation: At, container: Option<At>, pod: Pod) {
    let text = annotation.text();
    if !matches!(text, "" | "runtime/default" | "unconfined") && !text.starts_with("localhost/") {
        annotation.invalid("must be runtime/default, unconfined or localhost/PROFILE");
    }
    let Some(container) = container else {
        return annotation.invalid_key("must end in the name of one of the Pod's containers");
    };
    let own = container.path("securityContext.appArmorProfile");
    // A Pod's container takes its own profile from the annotation. A template's does not.
    let inherits = !own.is_set() && pod.is_template;
    agrees(
        annotation,
        if inherits { pod.spec.path("securityContext.appArmorProfile") } else { own },
    );
}

/// `holder` is the container or the Pod's spec that the annotation is about.
fn seccomp(annotation: At, holder: Option<At>) {
    let is_valid = match annotation.text().strip_prefix("localhost/") {
        Some(path) => PATH_BELOW.accepts(path),
        None => matches!(annotation.text(), "runtime/default" | "docker/default" | "unconfined"),
    };
    if !is_valid {
        annotation.invalid("must be runtime/default, unconfined or localhost/ and a relative path");
    } else if let Some(holder) = holder {
        agrees(annotation, holder.path("securityContext.seccompProfile"));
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
