//! Services.

use core::net::IpAddr;

use foldhash::HashSet;

use super::common::*;
use crate::diagnostic::WarningCode;
use crate::validate::at::At;
use crate::validate::metadata::LABELS;
use crate::validate::rule::Rule::*;
use crate::validate::rule::Type;
use crate::validate::syntax::*;

const SOURCE_RANGES: &str = "service.beta.kubernetes.io/load-balancer-source-ranges";
const ONLY_BALANCED: &str = "unless `type` is LoadBalancer";

pub(super) const TYPES: &[Type] = &[
    Type::kind("core.v1.Service", DNS_LABEL_WITH_LETTER).and(annotations),
    Type::named("core.v1.ServiceSpec")
        .fields(&[
            ("clusterIPs", &[MaxItems(2)]),
            ("externalIPs", &[Each(&[Is(IP), Is(REACHABLE_IP)])]),
            ("externalTrafficPolicy", &[OneOf(&["Cluster", "Local"])]),
            ("healthCheckNodePort", &[PORT, With(warn_of_range)]),
            ("internalTrafficPolicy", &[OneOf(&["Cluster", "Local"])]),
            ("ipFamilies", &[Unique, Each(&[OneOf(&["IPv4", "IPv6"])])]),
            ("ipFamilyPolicy", &[OneOf(&["SingleStack", "PreferDualStack", "RequireDualStack"])]),
            ("loadBalancerClass", &[Is(QUALIFIED_NAME)]),
            ("loadBalancerSourceRanges", &[Each(&[Is(PADDED_CIDR)])]),
            ("ports", &[UniqueBy("name"), With(named_if_several)]),
            ("selector", LABELS),
            ("sessionAffinity", &[OneOf(&["None", "ClientIP"])]),
            (
                "trafficDistribution",
                &[
                    Before(34, &[OneOf(&["PreferClose"])]),
                    OneOf(&["PreferClose", "PreferSameZone", "PreferSameNode"]),
                ],
            ),
            ("type", &[OneOf(&["ClusterIP", "NodePort", "LoadBalancer", "ExternalName"])]),
        ])
        .and(spec),
    Type::named("core.v1.ServicePort")
        .fields(&[
            ("appProtocol", &[Is(QUALIFIED_NAME)]),
            ("name", &[Is(DNS_LABEL)]),
            ("nodePort", &[PORT, With(warn_of_range)]),
            ("port", &[PORT]),
            ("protocol", PROTOCOL),
        ])
        .and(target_port),
    Type::named("core.v1.ClientIPConfig").fields(&[("timeoutSeconds", &[Between(1, 86400)])]),
];

const PADDED_CIDR: Syntax = Syntax { test: |text| CIDR.accepts(text.trim()), demand: CIDR.demand };

const HOST_NAME: Syntax =
    Syntax { test: |text| is_dns_subdomain(without_root(text)), demand: DNS_SUBDOMAIN.demand };

/// A cluster may be set up with another range, so this is no refusal.
fn warn_of_range(port: At) {
    if port.int().is_some_and(|number| !(30000..=32767).contains(&number)) {
        let predicate =
            "is outside 30000 to 32767, so only a cluster with a wider range accepts it";
        port.warn(WarningCode::NotChecked, predicate);
    }
}

/// It defaults to `port`, whose faults need no second telling.
fn target_port(port: At) {
    if port.field("targetPort").value() != port.field("port").value() {
        port.field("targetPort").check(PORT_OR_NAME);
    }
}

fn spec(spec: At) {
    let kind = spec.field("type");
    if kind.is("ExternalName") {
        spec.field("externalName").check(&[Required, Is(HOST_NAME)]);
        for name in ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"] {
            spec.field(name).forbid("when `type` is ExternalName");
        }
    } else {
        addresses(spec);
    }
    if !kind.is("LoadBalancer") {
        for name in
            ["allocateLoadBalancerNodePorts", "loadBalancerClass", "loadBalancerSourceRanges"]
        {
            spec.field(name).forbid(ONLY_BALANCED);
        }
    }
    let has_node_ports = kind.is("NodePort") || kind.is("LoadBalancer");
    let policy = spec.field("externalTrafficPolicy");
    if !(has_node_ports || (kind.is("ClusterIP") && spec.has("externalIPs"))) {
        policy.forbid("unless the Service has node ports or `externalIPs`");
    }
    if !(kind.is("LoadBalancer") && policy.is("Local")) {
        let condition = "unless `type` is LoadBalancer and `externalTrafficPolicy` is Local";
        spec.field("healthCheckNodePort").forbid(condition);
    }
    if has_node_ports && spec.field("clusterIP").is("None") {
        spec.field("clusterIP").invalid("is not allowed when `type` is NodePort or LoadBalancer");
    }
    ports(spec);
}

fn ports(spec: At) {
    let kind = spec.field("type");
    if !kind.is("ExternalName") && !spec.field("clusterIP").is("None") {
        spec.field("ports").require("unless the Service is headless");
    }
    let mut taken = HashSet::default();
    for port in spec.field("ports").items() {
        for name in ["port", "nodePort"] {
            let number = port.field(name);
            if number.is_set()
                && !taken.insert((name, number.value(), port.field("protocol").text()))
            {
                number.repeated();
            }
        }
        if kind.is("LoadBalancer") && spec.minor() < 33 && port.field("port").int() == Some(10250) {
            port.field("port").invalid(
                "is the kubelet's, which a load balancer cannot expose before Kubernetes 1.33",
            );
        }
        let node_port = port.field("nodePort");
        if kind.is("ClusterIP") {
            node_port.forbid("when `type` is ClusterIP");
        } else if node_port.is_set()
            && node_port.value() == spec.field("healthCheckNodePort").value()
        {
            node_port.invalid("cannot be the `healthCheckNodePort` too");
        }
    }
}

fn addresses(spec: At) {
    let (primary, all) = (spec.field("clusterIP"), spec.field("clusterIPs"));
    if let Some(first) = all.items().next()
        && first.value() != primary.value()
        // An update that changes `clusterIP` is refused as immutable.
        && spec.old_object().is_none_or(|old| old["spec"]["clusterIP"] == *primary.value())
    {
        all.invalid("must start with the value of `clusterIP`");
    }
    let is_headless = primary.is("None") && all.len() == 1;
    if !is_headless {
        let is_repeat = all.len() == 1 && all.items().all(|only| only.value() == primary.value());
        if is_repeat {
            primary.check(&[Is(IP)])
        } else {
            all.check(&[Each(&[Is(IP)])])
        };
    }
    let parsed: Vec<Option<IpAddr>> = all.items().take(2).map(|it| parse_ip(it.text())).collect();
    if let [Some(first), Some(second)] = parsed[..]
        && first.is_ipv4() == second.is_ipv4()
    {
        all.invalid("can hold only one address of each family");
    }
    for (family, address) in spec.field("ipFamilies").items().zip(parsed) {
        if address.is_some_and(|address| family.is(if address.is_ipv4() { "IPv6" } else { "IPv4" }))
        {
            family.invalid("must be the family of its address in `clusterIPs`");
        }
    }
    // On an update, SingleStack drops the second family instead.
    let policy = spec.field("ipFamilyPolicy");
    let has_two = all.len() == 2 || spec.field("ipFamilies").len() == 2;
    if has_two && policy.is("SingleStack") && spec.is_creation() {
        policy.invalid("must be PreferDualStack or RequireDualStack for two families");
    }
}

fn annotations(service: At) {
    let annotations = service.path("metadata.annotations");
    let mode = annotations.field("service.kubernetes.io/topology-mode");
    let hints = annotations.field("service.kubernetes.io/topology-aware-hints");
    if mode.is_set() && hints.is_set() && mode.value() != hints.value() {
        mode.invalid("must equal the older annotation `topology-aware-hints`");
    }
    // The field, where it is set, takes the annotation's place.
    let ranges = annotations.field(SOURCE_RANGES);
    if !service.field("spec").has("loadBalancerSourceRanges") {
        if !service.path("spec.type").is("LoadBalancer") {
            ranges.forbid(ONLY_BALANCED);
        }
        let text = ranges.text().trim();
        if !text.is_empty() && !text.split(',').all(|range| PADDED_CIDR.accepts(range)) {
            ranges.invalid("must be networks with commas between them, such as `10.0.0.0/8`");
        }
    }
}
