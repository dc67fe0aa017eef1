//! The addresses behind a Service.

use foldhash::HashSet;

use super::common::*;
use crate::validate::at::At;
use crate::validate::rule::Rule::{self, *};
use crate::validate::rule::Type;
use crate::validate::syntax::*;

const HINTS: &[Rule] = &[MaxItems(8), UniqueBy("name")];

pub(super) const TYPES: &[Type] = &[
    Type::kind("core.v1.Endpoints", DNS_SUBDOMAIN),
    Type::named("core.v1.EndpointSubset")
        .fields(&[("ports", &[With(named_if_several)])])
        .and(|subset| subset.at_least_one_of(&["addresses", "notReadyAddresses"])),
    Type::named("core.v1.EndpointAddress").fields(&[
        ("hostname", &[Is(DNS_LABEL)]),
        ("ip", &[Required, Is(IP), Is(REACHABLE_IP)]),
        ("nodeName", &[Is(DNS_SUBDOMAIN)]),
    ]),
    Type::named("core.v1.EndpointPort").fields(&[
        ("appProtocol", &[Is(QUALIFIED_NAME)]),
        ("name", &[Is(DNS_LABEL)]),
        ("port", &[PORT]),
        ("protocol", PROTOCOL),
    ]),
    Type::kind("discovery.v1.EndpointSlice", DNS_SUBDOMAIN)
        .fields(&[
            ("addressType", &[Required, OneOf(&["IPv4", "IPv6", "FQDN"])]),
            ("endpoints", &[MaxItems(1000)]),
            ("ports", &[MaxItems(20_000), With(distinct_names)]),
        ])
        .and(addresses),
    Type::named("discovery.v1.Endpoint").fields(&[
        ("addresses", &[Required, MaxItems(100)]),
        ("hostname", &[Is(DNS_LABEL)]),
        ("nodeName", &[Is(DNS_SUBDOMAIN)]),
    ]),
    Type::named("discovery.v1.EndpointHints").fields(&[("forNodes", HINTS), ("forZones", HINTS)]),
    Type::named("discovery.v1.EndpointPort").fields(&[
        ("appProtocol", &[Is(QUALIFIED_NAME)]),
        ("name", &[UnlessEmpty(&[Is(DNS_LABEL)])]),
        ("protocol", PROTOCOL),
    ]),
    Type::named("discovery.v1.ForNode").fields(&[("name", &[Is(DNS_SUBDOMAIN)])]),
    Type::named("discovery.v1.ForZone").fields(&[("name", &[Is(LABEL_VALUE)])]),
];

const IPV4: Syntax = Syntax {
    test: |text| parse_ip(text).is_some_and(|address| address.is_ipv4()),
    demand: "must be an IPv4 address, as `addressType` says",
};

const IPV6: Syntax = Syntax {
    test: |text| parse_ip(text).is_some_and(|address| address.is_ipv6()),
    demand: "must be an IPv6 address, as `addressType` says",
};

const FULL_DOMAIN: Syntax = Syntax {
    test: |text| {
        let domain = without_root(text);
        domain.len() <= 253 && domain.contains('.') && domain.split('.').all(is_dns_label)
    },
    demand: "must be a lower-case domain of at least two parts, as `addressType` says",
};

/// Two ports without a name have the same one.
fn distinct_names(ports: At) {
    let mut seen = HashSet::default();
    for name in ports.items().map(|port| port.field("name")) {
        if !seen.insert(name.text()) {
            name.repeated();
        }
    }
}

fn addresses(slice: At) {
    let rules: &[Rule] = match slice.field("addressType").text() {
        "IPv4" => &[Is(IPV4), Is(REACHABLE_IP)],
        "IPv6" => &[Is(IPV6), Since(33, &[Is(USUAL_IP)]), Is(REACHABLE_IP)],
        "FQDN" => &[Is(FULL_DOMAIN)],
        _ => return,
    };
    for endpoint in slice.field("endpoints").items() {
        for address in endpoint.field("addresses").items() {
            address.check(rules);
        }
    }
}
