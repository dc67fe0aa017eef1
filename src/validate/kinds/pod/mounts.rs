//! What containers mount, against the volumes that their Pod has.

use foldhash::{HashMap, HashSet};

use super::Pod;
use crate::validate::at::At;
use crate::validate::syntax::is_dns_subdomain;

const NO_SUCH_VOLUME: &str = "must be the name of one of the Pod's `volumes`";

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Claim,
    Other,
}

pub(super) fn check(pod: Pod) {
    let mut volumes = HashMap::default();
    for volume in pod.spec.field("volumes").items() {
        let is_claim = volume.has("persistentVolumeClaim") || volume.has("ephemeral");
        let source = if is_claim { Source::Claim } else { Source::Other };
        volumes.insert(volume.field("name").text(), source);
    }
    for claim in pod.claim_templates.into_iter().flat_map(At::items) {
        volumes.insert(claim.path("metadata.name").text(), Source::Claim);
    }
    for container in pod.containers() {
        mounts(container, &volumes);
        devices(container, &volumes);
    }
    if !pod.is_template {
        ephemeral_claims(pod);
    }
}

/// The rules across one mount's own fields.
pub(super) fn mount(mount: At) {
    mount.at_most_one_of(&["subPath", "subPathExpr"]);
    let recursive = mount.field("recursiveReadOnly");
    if recursive.is("Enabled") || recursive.is("IfPossible") {
        let propagation = mount.field("mountPropagation");
        if !mount.field("readOnly").is_true() {
            recursive.invalid("needs `readOnly: true`");
        } else if propagation.is_set() && !propagation.is("None") {
            recursive.invalid("needs `mountPropagation` to be None");
        }
    }
}

fn mounts(container: At, volumes: &HashMap<&str, Source>) {
    let is_privileged = container.path("securityContext.privileged").is_true();
    for mount in container.field("volumeMounts").items() {
        let name = mount.field("name");
        if !name.is_empty() && !volumes.contains_key(name.text()) {
            name.invalid(NO_SUCH_VOLUME);
        }
        let propagation = mount.field("mountPropagation");
        if propagation.is("Bidirectional") && !is_privileged {
            propagation.invalid("is allowed only in a privileged container");
        }
    }
}

fn devices(container: At, volumes: &HashMap<&str, Source>) {
    if !container.has("volumeDevices") {
        return;
    }
    let mounted = |field| -> HashSet<&str> {
        container.field("volumeMounts").items().map(|mount| mount.field(field).text()).collect()
    };
    let (names, paths) = (mounted("name"), mounted("mountPath"));
    for device in container.field("volumeDevices").items() {
        let (name, path) = (device.field("name"), device.field("devicePath"));
        match volumes.get(name.text()) {
            None => name.invalid(NO_SUCH_VOLUME),
            Some(Source::Other) => name.invalid("must name a claim or an ephemeral volume"),
            Some(Source::Claim) if names.contains(name.text()) => {
                name.invalid("cannot be in `volumeMounts` too");
            }
            Some(Source::Claim) => {}
        }
        if paths.contains(path.text()) {
            path.invalid("cannot be a `mountPath` too");
        }
    }
}

/// An ephemeral volume's claim is named after the Pod and the volume.
fn ephemeral_claims(pod: Pod) {
    let pod_name = pod.metadata.field("name").text();
    if !is_dns_subdomain(pod_name) {
        return;
    }
    let volumes = pod.spec.field("volumes").items();
    let mut claims = HashSet::default();
    for name in volumes.clone().filter(|it| it.has("ephemeral")).map(|it| it.field("name")) {
        let claim = format!("{pod_name}-{}", name.text());
        if claim.len() > 253 {
            name.invalid("must be at most 252 bytes together with the Pod's name");
        }
        claims.insert(claim);
    }
    for name in volumes.map(|volume| volume.path("persistentVolumeClaim.claimName")) {
        if claims.contains(name.text()) {
            name.invalid("cannot be the claim of one of the Pod's own ephemeral volumes");
        }
    }
}
