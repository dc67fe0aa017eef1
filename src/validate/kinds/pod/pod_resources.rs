//! What a Pod claims and requests as a whole, against what its containers do.

use foldhash::HashSet;

use super::Pod;
use super::container::is_sidecar;
use crate::validate::at::At;
use crate::validate::kinds::resources::{self, exceeds, is_huge_pages};
use crate::validate::rule::Rule::*;
use crate::validate::syntax::*;

const POD_RESOURCE: Syntax = Syntax {
    test: |name| matches!(name, "cpu" | "memory") || is_huge_pages(name),
    demand: "must be cpu, memory or hugepages-SIZE in the resources of a whole Pod",
};

pub(super) fn check(pod: Pod) {
    let claims = pod.spec.field("resourceClaims").items();
    let claims: HashSet<&str> = claims.map(|claim| claim.field("name").text()).collect();
    for container in pod.containers() {
        used_claims(container.path("resources.claims"), &claims);
    }
    if pod.spec.has("resources") {
        whole_pod(pod);
    }
}

fn used_claims(used: At, declared: &HashSet<&str>) {
    // A claim may be listed once for each of its requests, or else once as a whole.
    let (mut names, mut requests) = (HashSet::default(), HashSet::default());
    for claim in used.items() {
        let (name, request) = (claim.field("name"), claim.field("request"));
        request.check(&[Is(DNS_LABEL)]);
        if !name.check(&[Required]) {
            continue;
        }
        if !declared.contains(name.text()) {
            name.invalid("must be the name of one of the Pod's `resourceClaims`");
        }
        let is_new_name = names.insert(name.text());
        let has_whole = requests.contains(&(name.text(), ""));
        let is_new_request = requests.insert((name.text(), request.text()));
        if has_whole || !is_new_request || (!request.is_set() && !is_new_name) {
            name.repeated();
        }
    }
}

fn whole_pod(pod: Pod) {
    let own = pod.spec.field("resources");
    resources::requirements(own, POD_RESOURCE);
    own.field("claims").forbid("for a whole Pod");
    // Each of these takes a walk over the containers, and no Pod has more resources than this.
    const MOST: usize = 16;
    for (name, request) in own.field("requests").entries().take(MOST) {
        if request.amount().is_some_and(|amount| amount < peak(pod, "requests", name)) {
            request.invalid("cannot be less than what the Pod's containers request together");
        }
    }
    for (name, limit) in own.field("limits").entries().take(MOST) {
        for container in pod.spec.field("containers").items() {
            let inner = container.path("resources.limits").field(name);
            if exceeds(inner, limit) {
                inner.invalid("cannot be more than the limit of the whole Pod");
            }
        }
        let is_below = |list| limit.amount().is_some_and(|amount| amount < peak(pod, list, name));
        // A Pod that requests nothing is given its containers' requests. A template is not.
        let inherits = !pod.is_template && !own.field("requests").has(name);
        if (inherits && is_below("requests")) || (is_huge_pages(name) && is_below("limits")) {
            limit.invalid("cannot be less than what the Pod's containers need together");
        }
    }
}

/// The most of a resource that the containers ask for at one time, in `requests` or in `limits`.
fn peak(pod: Pod, list: &str, resource: &str) -> i128 {
    let amount = |container: At| {
        container.field("resources").field(list).field(resource).amount().unwrap_or(0)
    };
    let (mut running, mut peak) = (0_i128, 0);
    for container in pod.spec.field("initContainers").items() {
        let with_it = running.saturating_add(amount(container));
        peak = peak.max(with_it);
        if is_sidecar(container) {
            running = with_it;
        }
    }
    let containers = pod.spec.field("containers").items();
    peak.max(containers.map(amount).fold(running, i128::saturating_add))
}
