//! The ports of all a Pod's containers together.

use foldhash::HashSet;

use super::Pod;
use crate::diagnostic::WarningCode;
use crate::validate::at::At;

pub(super) fn check(pod: Pod) {
    let ports = pod.spec.field("containers").items().flat_map(|it| it.field("ports").items());
    host_ports_differ(ports.clone());
    // Init containers run one at a time.
    for container in pod.spec.field("initContainers").items() {
        host_ports_differ(container.field("ports").items());
    }
    if pod.spec.field("hostNetwork").is_true() {
        for port in ports.clone() {
            let on_host = port.field("hostPort");
            if on_host.is_set() && on_host.value() != port.field("containerPort").value() {
                on_host.invalid("must equal `containerPort` on the host's network");
            }
        }
    }
    warn_of_repeats(ports);
}

fn host_ports_differ<'a>(ports: impl Iterator<Item = At<'a>>) {
    let mut taken = HashSet::default();
    for port in ports.filter(|port| port.has("hostPort")) {
        if !taken.insert(["hostIP", "hostPort", "protocol"].map(|name| port.field(name).value())) {
            port.field("hostPort").repeated();
        }
    }
}

fn warn_of_repeats<'a>(ports: impl Iterator<Item = At<'a>>) {
    const IDENTITY: [&str; 4] = ["containerPort", "protocol", "hostIP", "hostPort"];
    let mut seen = HashSet::default();
    for port in ports {
        if !seen.insert(IDENTITY.map(|name| port.field(name).value())) {
            let number = port.field("containerPort");
            number.warn(WarningCode::ServerWarning, "repeats an earlier port of this Pod");
        }
    }
}
