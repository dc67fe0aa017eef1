//! Services, whose addresses and ports the server allocates.

use foldhash::{HashMap, HashSet};

use super::fields::{fill, get, maps_in};
use super::{Context, Defaults, Family, KnownKind};
use crate::apiserver::filled_in::{FilledIn, is_zero};
use crate::apiserver::immutable::Edit;
use crate::data::value::{Map, Value, items, map_at, text};

pub(super) const FAMILY: Family = Family {
    kinds: &[KnownKind {
        filled_in: &[
            // `None` makes a Service headless, which only a person asks for.
            FilledIn::returns("spec.clusterIP").but_never("None"),
            FilledIn::returns("spec.clusterIPs"),
            FilledIn::returns("spec.healthCheckNodePort"),
            FilledIn::returns("spec.ipFamilies"),
            FilledIn::returns("spec.ipFamilyPolicy"),
            FilledIn::once("spec.ports[*].nodePort"),
        ],
        is_filled_into: |service| service["spec"]["type"] != "ExternalName",
        on_update: follow_type,
        refuses,
        ..KnownKind::named("", "Service", "core.v1.Service")
    }],
    defaults: &[
        Defaults { type_name: "core.v1.ServicePort", fill: port },
        Defaults { type_name: "core.v1.ServiceSpec", fill: spec },
    ],
};

fn has_cluster_ip(spec: &Map) -> bool {
    get(spec, "type") != "ExternalName"
}

fn is_load_balancer(spec: &Map) -> bool {
    get(spec, "type") == "LoadBalancer"
}

fn has_node_ports(spec: &Map) -> bool {
    get(spec, "type") == "NodePort" || is_load_balancer(spec)
}

fn allocates_node_ports(spec: &Map) -> bool {
    let declines = is_load_balancer(spec) && get(spec, "allocateLoadBalancerNodePorts") == false;
    has_node_ports(spec) && !declines
}

fn has_health_check(spec: &Map) -> bool {
    is_load_balancer(spec) && get(spec, "externalTrafficPolicy") == "Local"
}

fn is_reachable_from_outside(spec: &Map) -> bool {
    let has_external_ips = !items(get(spec, "externalIPs")).is_empty();
    has_node_ports(spec) || (get(spec, "type") == "ClusterIP" && has_external_ips)
}

fn port(port: &mut Map, _: Context) {
    if is_zero(get(port, "targetPort")) {
        port.insert("targetPort".into(), get(port, "port").clone());
    }
}

fn spec(spec: &mut Map, _: Context) {
    if get(spec, "sessionAffinity") == "ClientIP" {
        fill(map_at(map_at(spec, "sessionAffinityConfig"), "clientIP"), "timeoutSeconds", 10800);
    } else {
        spec.remove("sessionAffinityConfig");
    }
    if is_reachable_from_outside(spec) {
        fill(spec, "externalTrafficPolicy", "Cluster");
    }
    if is_load_balancer(spec) {
        fill(spec, "allocateLoadBalancerNodePorts", true);
    }
    if has_cluster_ip(spec) {
        fill(spec, "internalTrafficPolicy", "Cluster");
        if let Some(address) = spec.get("clusterIP").cloned() {
            fill(spec, "clusterIPs", vec![address]);
        }
        let is_bare = get(spec, "clusterIP") == "None" && !spec.contains_key("selector");
        fill(spec, "ipFamilyPolicy", if is_bare { "RequireDualStack" } else { "SingleStack" });
    }
}

/// Fields that only some types of Service have.
struct Dependent {
    is_needed: fn(spec: &Map) -> bool,
    fields: &'static [&'static str],
}

const DEPENDENT: [Dependent; 4] = [
    Dependent {
        is_needed: has_cluster_ip,
        fields: &["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"],
    },
    Dependent {
        is_needed: is_load_balancer,
        fields: &["allocateLoadBalancerNodePorts", "loadBalancerClass"],
    },
    Dependent { is_needed: has_health_check, fields: &["healthCheckNodePort"] },
    Dependent { is_needed: is_reachable_from_outside, fields: &["externalTrafficPolicy"] },
];

/// Allocated values stay while the Service's type needs them, and go once it does not, unless the
/// update changes them too.
fn follow_type(new: &mut Value, old: &Value) {
    let (Some(Value::Object(new)), Value::Object(old)) = (new.get_mut("spec"), &old["spec"]) else {
        return;
    };
    if allocates_node_ports(old) && allocates_node_ports(new) {
        keep_node_ports(new, old);
    } else if has_node_ports(old)
        && !has_node_ports(new)
        && node_ports(new).is_subset(&node_ports(old))
    {
        for port in maps_in(new, "ports") {
            port.remove("nodePort");
        }
    }
    for Dependent { is_needed, fields } in DEPENDENT {
        if is_needed(old) && !is_needed(new) {
            new.retain(|key, value| !(fields.contains(&key.as_str()) && value == get(old, key)));
        }
    }
    if !has_cluster_ip(new) {
        new.remove("internalTrafficPolicy");
    }
}

fn node_ports(spec: &Map) -> HashSet<i64> {
    let numbers = items(get(spec, "ports")).iter().filter_map(|port| port["nodePort"].as_i64());
    numbers.filter(|&number| number != 0).collect()
}

/// A port that asks for no node port keeps that of its namesake, unless another port claims it.
fn keep_node_ports(new: &mut Map, old: &Map) {
    let claimed = node_ports(new);
    let allocated: HashMap<&str, i64> = items(get(old, "ports"))
        .iter()
        .filter_map(|port| Some((text(&port["name"]), port["nodePort"].as_i64()?)))
        .collect();
    for port in maps_in(new, "ports") {
        if is_zero(get(port, "nodePort"))
            && let Some(&number) = allocated.get(text(get(port, "name")))
            && !claimed.contains(&number)
        {
            port.insert("nodePort".into(), number.into());
        }
    }
}

fn refuses(edit: &Edit) -> bool {
    let (old, new) = (edit.old_spec(), edit.new_spec());
    if edit.is_under(&["spec.clusterIP", "spec.clusterIPs", "spec.ipFamilies"]) {
        old["type"] != "ExternalName"
            && new["type"] != "ExternalName"
            && moves_primary_address(old, new)
    } else if edit.is_under(&["spec.healthCheckNodePort"]) {
        edit.was_set() && !new["healthCheckNodePort"].is_null()
    } else {
        edit.is_under(&["spec.loadBalancerClass"]) && old["type"] == new["type"]
    }
}

/// A second address may come and go. A headless Service has none, so its family may change.
fn moves_primary_address(old: &Value, new: &Value) -> bool {
    let (old_family, new_family) = (&old["ipFamilies"][0], &new["ipFamilies"][0]);
    let changes_family = !old_family.is_null() && old_family != new_family;
    old["clusterIP"] != new["clusterIP"] || (changes_family && new["clusterIP"] != "None")
}
