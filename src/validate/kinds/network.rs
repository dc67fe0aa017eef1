//! Network policies, and the addresses that Services are given.

use super::common::*;
use crate::validate::at::At;
use crate::validate::metadata::SELECTOR;
use crate::validate::rule::Rule::*;
use crate::validate::rule::Type;
use crate::validate::syntax::*;

pub(super) const TYPES: &[Type] = &[
    Type::kind("networking.v1.NetworkPolicy", DNS_SUBDOMAIN),
    Type::named("networking.v1.NetworkPolicySpec").fields(&[
        ("podSelector", &[SELECTOR]),
        ("policyTypes", &[MaxItems(2), Each(&[OneOf(&["Ingress", "Egress"])])]),
    ]),
    Type::named("networking.v1.NetworkPolicyPeer")
        .fields(&[("namespaceSelector", &[SELECTOR]), ("podSelector", &[SELECTOR])])
        .and(peer),
    Type::named("networking.v1.NetworkPolicyPort")
        .fields(&[("endPort", &[PORT]), ("port", PORT_OR_NAME), ("protocol", PROTOCOL)])
        .and(port_range),
    Type::named("networking.v1.IPBlock")
        .fields(&[("cidr", &[Required, Is(CIDR)]), ("except", &[Each(&[Is(CIDR)])])])
        .and(exceptions),
    Type::kind("networking.v1.IPAddress", USUAL_IP),
    Type::named("networking.v1.IPAddressSpec").fields(&[("parentRef", REQUIRED)]),
    Type::named("networking.v1.ParentReference").fields(&[
        ("group", &[Is(DNS_SUBDOMAIN)]),
        ("name", &[Required, Is(PATH_SEGMENT)]),
        ("namespace", &[Is(PATH_SEGMENT)]),
        ("resource", &[Required, Is(PATH_SEGMENT)]),
    ]),
    Type::kind("networking.v1.ServiceCIDR", DNS_SUBDOMAIN),
    Type::named("networking.v1.ServiceCIDRSpec")
        .fields(&[("cidrs", &[Required, Each(&[Is(USUAL_CIDR)]), With(one_of_each_family)])]),
];

const USUAL_CIDR: Syntax = Syntax {
    test: |text| {
        Network::parse(text).is_some_and(|network| {
            let usual = format!("{}/{}", network.address.to_canonical(), network.prefix);
            usual == text && !network.has_host_bits()
        })
    },
    demand: "must be a network in its shortest, lower-case spelling, with no bits set beyond its prefix",
};

fn peer(peer: At) {
    peer.at_least_one_of(&["podSelector", "namespaceSelector", "ipBlock"]);
    peer.at_most_one_of(&["podSelector", "ipBlock"]);
    peer.at_most_one_of(&["namespaceSelector", "ipBlock"]);
}

fn port_range(range: At) {
    let end = range.field("endPort");
    match range.field("port").int() {
        None => end.forbid("unless `port` is a number"),
        Some(start) if end.int().is_some_and(|end| end < start) => {
            end.invalid("cannot be less than `port`");
        }
        Some(_) => {}
    }
}

fn exceptions(block: At) {
    let Some(whole) = Network::parse(block.field("cidr").text()) else { return };
    for exception in block.field("except").items() {
        if Network::parse(exception.text()).is_some_and(|part| !whole.surrounds(part)) {
            exception.invalid("must be a smaller network inside `cidr`");
        }
    }
}
