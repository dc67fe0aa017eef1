//! What the API server changes in an update by looking at the object it replaces.

use foldhash::{HashMap, HashSet};

use super::defaults::{each, get, is_reachable_from_outside, is_zero};
use crate::data::value::{Map, Value, items, text};
use crate::diff;
use crate::kube::schema::Shape;

/// The server numbers a DaemonSet's templates in an annotation. That is no change of anyone's.
pub fn count_template_change(new: &mut Value, old: &Value, shape: Shape) {
    const GENERATION: &str = "deprecated.daemonset.template.generation";
    let (was, is) = (&old["spec"]["template"], &new["spec"]["template"]);
    if shape.type_name() == "apps.v1.DaemonSet"
        && !diff::same(was, is, shape.pod_template())
        && let Ok(generation) = text(&old["metadata"]["annotations"][GENERATION]).parse::<u32>()
        && let Some(Value::Object(annotations)) = new["metadata"].get_mut("annotations")
    {
        annotations.insert(GENERATION.into(), (u64::from(generation) + 1).to_string().into());
    }
}

/// Whether the server ignores every change to this kind's `spec`, which then has no owner.
pub fn has_unowned_spec(shape: Shape) -> bool {
    shape.type_name() == "certificates.v1.CertificateSigningRequest"
}

/// Both are as stored.
pub(super) fn prepare_update(new: &mut Value, old: &Value, shape: Shape) {
    let Some(object) = new.as_object_mut() else { return };
    match (shape.type_name(), object.get_mut("spec"), &old["spec"]) {
        ("core.v1.Service", Some(Value::Object(new)), Value::Object(old)) => service(new, old),
        // Only a subresource changes a Namespace's.
        (name, _, spec)
            if spec.is_object() && (name == "core.v1.Namespace" || has_unowned_spec(shape)) =>
        {
            object.insert("spec".into(), spec.clone());
        }
        _ => {}
    }
}

fn has_node_ports(spec: &Map) -> bool {
    matches!(text(get(spec, "type")), "NodePort" | "LoadBalancer")
}

/// Allocated values stay while the Service's type needs them, and go once it does not.
fn service(new: &mut Map, old: &Map) {
    let allocates = |spec: &Map| {
        let declined = get(spec, "type") == "LoadBalancer"
            && get(spec, "allocateLoadBalancerNodePorts") == false;
        has_node_ports(spec) && !declined
    };
    let old_ports = items(get(old, "ports"));
    let ports_in = |ports: &[Value]| -> HashSet<i64> {
        ports
            .iter()
            .filter_map(|port| port["nodePort"].as_i64())
            .filter(|&port| port != 0)
            .collect()
    };
    let claimed = ports_in(items(get(new, "ports")));
    if allocates(old) && allocates(new) {
        let by_name: HashMap<&str, i64> = old_ports
            .iter()
            .filter_map(|port| Some((text(&port["name"]), port["nodePort"].as_i64()?)))
            .collect();
        each(new, "ports", |port| {
            let kept = by_name.get(text(get(port, "name"))).filter(|kept| !claimed.contains(kept));
            if let (true, Some(&kept)) = (is_zero(get(port, "nodePort")), kept) {
                port.insert("nodePort".into(), kept.into());
            }
        });
    } else if has_node_ports(old) && !has_node_ports(new) && claimed.is_subset(&ports_in(old_ports))
    {
        each(new, "ports", |port| drop(port.remove("nodePort")));
    }

    type Need = fn(&Map) -> bool;
    let needs: [(Need, &[&str]); 4] = [
        (
            |spec| get(spec, "type") != "ExternalName",
            &["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"],
        ),
        (
            |spec| get(spec, "type") == "LoadBalancer",
            &["allocateLoadBalancerNodePorts", "loadBalancerClass"],
        ),
        (
            |spec| {
                get(spec, "type") == "LoadBalancer" && get(spec, "externalTrafficPolicy") == "Local"
            },
            &["healthCheckNodePort"],
        ),
        (is_reachable_from_outside, &["externalTrafficPolicy"]),
    ];
    for (is_needed, fields) in needs {
        if is_needed(old) && !is_needed(new) {
            new.retain(|key, value| !(fields.contains(&key.as_str()) && value == get(old, key)));
        }
    }
    if get(new, "type") == "ExternalName" {
        new.remove("internalTrafficPolicy");
    }
}
