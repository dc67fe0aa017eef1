//! Networking apart from Services: ingress, policies, endpoints and address ranges.

use super::fields::fill;
use super::{Context, Defaults, Family, KnownKind};
use crate::apiserver::filled_in::FilledIn;
use crate::apiserver::immutable::Edit;
use crate::data::value::{Map, Value, items};

const GROUP: &str = "networking.k8s.io";

pub(super) const FAMILY: Family = Family {
    kinds: &[
        KnownKind {
            filled_in: &[FilledIn::once(r#"metadata.annotations["endpoints.kubernetes.io/*"]"#)],
            ..KnownKind::named("", "Endpoints", "core.v1.Endpoints")
        },
        KnownKind {
            immutable: &["addressType"],
            ..KnownKind::named("discovery.k8s.io", "EndpointSlice", "discovery.v1.EndpointSlice")
        },
        KnownKind {
            filled_in: &[FilledIn::once("spec.ingressClassName")],
            ..KnownKind::named(GROUP, "Ingress", "networking.v1.Ingress")
        },
        KnownKind {
            immutable: &["spec.controller"],
            ..KnownKind::named(GROUP, "IngressClass", "networking.v1.IngressClass")
        },
        KnownKind {
            immutable: &["spec"],
            ..KnownKind::named(GROUP, "IPAddress", "networking.v1.IPAddress")
        },
        KnownKind {
            refuses: service_cidr_refuses,
            ..KnownKind::named(GROUP, "ServiceCIDR", "networking.v1.ServiceCIDR")
        },
    ],
    defaults: &[
        Defaults { type_name: "discovery.v1.Endpoint", fill: endpoint },
        Defaults { type_name: "networking.v1.NetworkPolicySpec", fill: policy_types },
    ],
};

fn endpoint(endpoint: &mut Map, _: Context) {
    endpoint.remove("deprecatedTopology");
}

fn policy_types(spec: &mut Map, _: Context) {
    let mut types = vec![Value::from("Ingress")];
    if spec.contains_key("egress") {
        types.push("Egress".into());
    }
    fill(spec, "policyTypes", types);
}

/// Ranges can only be appended.
fn service_cidr_refuses(edit: &Edit) -> bool {
    let (old, new) = (items(&edit.old_spec()["cidrs"]), items(&edit.new_spec()["cidrs"]));
    edit.is_under(&["spec"]) && !new.starts_with(old)
}
