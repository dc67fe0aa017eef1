//! Namespaces, nodes, and the kinds that ration or record what runs on them.

use foldhash::HashSet;

use super::fields::{fill_entries, get, keep_old_spec};
use super::{Context, Defaults, Family, KnownKind};
use crate::apiserver::filled_in::FilledIn;
use crate::apiserver::immutable::Edit;
use crate::data::value::{Map, Value, items, map_at};

pub(super) const FAMILY: Family = Family {
    kinds: &[
        KnownKind {
            filled_in: &[FilledIn::returns("spec.finalizers")],
            // Apply cannot change a Namespace's spec: only its `finalize` subresource can.
            on_update: keep_old_spec,
            data_loss: |_| Some("deletes every object in it"),
            ..KnownKind::named("", "Namespace", "core.v1.Namespace")
        },
        KnownKind {
            filled_in: &[
                FilledIn::once(r#"metadata.annotations["node.alpha.kubernetes.io/ttl"]"#),
                FilledIn::once(r#"metadata.annotations["volumes.kubernetes.io/*"]"#),
                FilledIn::once(r#"metadata.labels["beta.kubernetes.io/*"]"#),
                FilledIn::outlives_empty("spec.podCIDR"),
                FilledIn::outlives_empty("spec.podCIDRs"),
            ],
            admitted_list: Some("taints"),
            immutable: &["spec.externalID"],
            refuses: |edit| {
                edit.is_under(&["spec.podCIDR", "spec.podCIDRs", "spec.providerID"])
                    && edit.was_set()
            },
            ..KnownKind::named("", "Node", "core.v1.Node")
        },
        KnownKind {
            refuses: quota_refuses,
            ..KnownKind::named("", "ResourceQuota", "core.v1.ResourceQuota")
        },
        KnownKind {
            immutable: &["preemptionPolicy", "value"],
            ..KnownKind::named("scheduling.k8s.io", "PriorityClass", "scheduling.v1.PriorityClass")
        },
        KnownKind {
            immutable: &["handler"],
            ..KnownKind::named("node.k8s.io", "RuntimeClass", "node.v1.RuntimeClass")
        },
        KnownKind {
            refuses: |edit| !edit.is_under(&["metadata", "series"]),
            ..KnownKind::named("events.k8s.io", "Event", "events.v1.Event")
        },
    ],
    defaults: &[
        Defaults { type_name: "core.v1.LimitRangeItem", fill: limit_range_item },
        Defaults { type_name: "core.v1.Namespace", fill: namespace },
    ],
};

fn namespace(namespace: &mut Map, _: Context) {
    let finalizers =
        map_at(namespace, "spec").get_or_insert_with("finalizers", || Vec::new().into());
    if let Value::Array(finalizers) = finalizers
        && !finalizers.iter().any(|finalizer| finalizer == "kubernetes")
    {
        finalizers.push("kubernetes".into());
    }
    let metadata = map_at(namespace, "metadata");
    if let Some(name) = metadata.get("name").cloned() {
        map_at(metadata, "labels").insert("kubernetes.io/metadata.name".into(), name);
    }
}

fn limit_range_item(limit: &mut Map, _: Context) {
    if get(limit, "type") == "Container" {
        fill_entries(limit, "default", "max");
        fill_entries(limit, "defaultRequest", "default");
        fill_entries(limit, "defaultRequest", "min");
    }
}

/// A quota's scopes may change their order, and nothing else.
fn quota_refuses(edit: &Edit) -> bool {
    fn scopes(spec: &Value) -> HashSet<&Value> {
        items(&spec["scopes"]).iter().collect()
    }
    edit.is_under(&["spec.scopes"]) && scopes(edit.old_spec()) != scopes(edit.new_spec())
}
