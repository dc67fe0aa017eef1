//! Pods, and the types that pod templates share with them.

use foldhash::HashSet;

use super::fields::{fill, fill_entries, get, maps_in};
use super::{Context, Defaults, Family, KnownKind};
use crate::apiserver::filled_in::FilledIn;
use crate::apiserver::immutable::Edit;
use crate::data::path::FieldPath;
use crate::data::value::{Map, Value, items, map_at, text};
use crate::kube::Image;
use crate::kube::schema::Shape;

const POD_SPEC: &str = "core.v1.PodSpec";
/// The field's name, and then its deprecated one.
pub const SERVICE_ACCOUNT: [&str; 2] = ["serviceAccountName", "serviceAccount"];
/// A container's name follows.
pub const APP_ARMOR_ANNOTATION: &str = "container.apparmor.security.beta.kubernetes.io/";

pub(super) const FAMILY: Family = Family {
    kinds: &[KnownKind {
        filled_in: &[
            // Admission takes these from a LimitRange and from the Pod's ServiceAccount.
            FilledIn::once(r#"metadata.annotations["kubernetes.io/limit-ranger"]"#),
            FilledIn::once("spec.containers[*].resources"),
            FilledIn::once("spec.initContainers[*].resources"),
            FilledIn::once("spec.imagePullSecrets"),
            FilledIn::once(
                r#"spec.containers[*].volumeMounts[mountPath="/var/run/secrets/kubernetes.io/*"]"#,
            ),
            FilledIn::once(
                r#"spec.initContainers[*].volumeMounts[mountPath="/var/run/secrets/kubernetes.io/*"]"#,
            ),
            FilledIn::outlives_empty("spec.nodeName"),
            FilledIn::returns("spec.preemptionPolicy"),
            FilledIn::once("spec.overhead"),
            FilledIn::returns("spec.priority"),
            FilledIn::once("spec.priorityClassName"),
            FilledIn::outlives_empty("spec.serviceAccount"),
            FilledIn::outlives_empty("spec.serviceAccountName"),
            FilledIn::once(r#"spec.volumes[name="kube-api-access-*"]"#),
        ],
        admitted_list: Some("tolerations"),
        readmit: keep_default_tolerations,
        refuses: |edit| {
            edit.is_of_annotation(APP_ARMOR_ANNOTATION)
                || (edit.is_under(&["spec"]) && !may_change(edit))
        },
        ..KnownKind::named("", "Pod", "core.v1.Pod")
    }],
    defaults: &[
        Defaults { type_name: "core.v1.Container", fill: container },
        Defaults { type_name: "core.v1.EphemeralContainer", fill: container },
        Defaults { type_name: "core.v1.ImageVolumeSource", fill: image_volume },
        Defaults { type_name: "core.v1.Pod", fill: pod },
        Defaults { type_name: POD_SPEC, fill: pod_spec },
        Defaults { type_name: "core.v1.Volume", fill: volume },
    ],
};

/// Two names that this type has for one field, the stronger first.
pub fn aliases(shape: Shape) -> Option<[&'static str; 2]> {
    (shape.type_name() == POD_SPEC).then_some(SERVICE_ACCOUNT)
}

/// The way from a whole object to the spec of its pod template, if it has one.
pub fn template_spec_fields(shape: Shape) -> Option<&'static [&'static str]> {
    const POD_SPECS: [&[&str]; 3] = [
        &["template", "spec"],
        &["spec", "template", "spec"],
        &["spec", "jobTemplate", "spec", "template", "spec"],
    ];
    let leads_to_pod_spec = |fields: &&[&str]| {
        fields.iter().fold(shape, |shape, field| shape.field(field)).type_name() == POD_SPEC
    };
    POD_SPECS.into_iter().find(leads_to_pod_spec)
}

/// The path of a `serviceAccountName` that `new` drops to no effect, since it keeps the field's
/// deprecated name.
pub fn account_left_behind(old: &Value, new: &Value, shape: Shape) -> Option<FieldPath> {
    let [name, alias] = SERVICE_ACCOUNT;
    let fields = template_spec_fields(shape)?;
    let (was, is) = (old.at(fields), new.at(fields));
    let is_left = !was[name].is_null() && is[name].is_null() && is[alias] == was[name];
    is_left.then(|| FieldPath::of_fields(&[fields, &[name]].concat()))
}

/// When a feature gate drops a volume from a pod spec, the server drops its mounts too.
pub fn drop_mounts_of_lost_volumes(spec: &mut Map, former_volumes: &[Value]) {
    let mut lost: HashSet<&str> = former_volumes.iter().map(|it| text(&it["name"])).collect();
    for volume in items(get(spec, "volumes")) {
        lost.remove(text(&volume["name"]));
    }
    for list in ["containers", "initContainers", "ephemeralContainers"] {
        for container in maps_in(spec, list) {
            let Some(Value::Array(mounts)) = container.get_mut("volumeMounts") else { continue };
            mounts.retain(|mount| !lost.contains(text(&mount["name"])));
            if mounts.is_empty() {
                container.remove("volumeMounts");
            }
        }
    }
}

/// The server stores the service account under both of its names.
fn pod_spec(spec: &mut Map, _: Context) {
    if let Some(account) = SERVICE_ACCOUNT.iter().find_map(|name| spec.get(name)).cloned() {
        for name in SERVICE_ACCOUNT {
            spec.insert(name.into(), account.clone());
        }
    }
}

fn container(container: &mut Map, _: Context) {
    let policy = Image::parse(text(get(container, "image"))).default_pull_policy();
    fill(container, "imagePullPolicy", policy);
}

fn image_volume(source: &mut Map, _: Context) {
    let policy = Image::parse(text(get(source, "reference"))).default_pull_policy();
    fill(source, "pullPolicy", policy);
}

fn volume(volume: &mut Map, _: Context) {
    let has_source = volume.keys().any(|key| key != "name");
    if !has_source {
        fill(volume, "emptyDir", Map::new());
    }
}

/// The defaults that a Pod gets and a pod template does not.
fn pod(pod: &mut Map, _: Context) {
    let spec = map_at(pod, "spec");
    fill(spec, "enableServiceLinks", true);
    let is_on_host_network = get(spec, "hostNetwork") == true;
    for list in ["containers", "initContainers"] {
        for container in maps_in(spec, list) {
            fill_entries(map_at(container, "resources"), "requests", "limits");
            if is_on_host_network {
                for port in maps_in(container, "ports") {
                    fill(port, "hostPort", get(port, "containerPort").clone());
                }
            }
        }
    }
}

/// Admission gives every Pod these two tolerations again, unless it has its own.
fn keep_default_tolerations(merged: &mut Value, live: &Value) {
    for key in ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"] {
        let own = items(&merged["spec"]["tolerations"]);
        let is_default =
            |item: &&Value| item["key"] == key && item["tolerationSeconds"].as_i64() == Some(300);
        let admitted = items(&live["spec"]["tolerations"]).iter().find(is_default);
        if admitted.is_some() && !own.iter().any(|item| item["key"] == key) {
            merged["spec"]["tolerations"] = own.iter().chain(admitted).cloned().collect();
        }
    }
}

/// A running Pod may change its images, shorten its deadline, gain tolerations and lose gates.
fn may_change(edit: &Edit) -> bool {
    let (old, new) = (edit.old_spec(), edit.new_spec());
    if edit.is_under(&["spec.activeDeadlineSeconds"]) {
        let deadline = |spec: &Value| spec["activeDeadlineSeconds"].as_i64().unwrap_or(i64::MAX);
        deadline(new) <= deadline(old)
    } else if edit.is_under(&["spec.tolerations"]) {
        identities(&old["tolerations"]).is_subset(&identities(&new["tolerations"]))
    } else if edit.is_under(&["spec.schedulingGates"]) {
        identities(&new["schedulingGates"]).is_subset(&identities(&old["schedulingGates"]))
    } else if edit.is_under(&["spec.nodeSelector"]) || edit.is_of_node_affinity(&["spec"]) {
        !old["schedulingGates"].is_null() && narrows_placement(old, new)
    } else {
        edit.is_under(&["spec.containers.image", "spec.initContainers.image"])
    }
}

/// A Pod that is still gated may add to what it requires of a node.
fn narrows_placement(old: &Value, new: &Value) -> bool {
    const TERMS: &[&str] = &[
        "affinity",
        "nodeAffinity",
        "requiredDuringSchedulingIgnoredDuringExecution",
        "nodeSelectorTerms",
    ];
    let mut labels = old["nodeSelector"].as_object().into_iter().flatten();
    let (old_terms, new_terms) = (items(old.at(TERMS)), items(new.at(TERMS)));
    let extends = |(was, is): (&Value, &Value)| {
        let lists = ["matchExpressions", "matchFields"];
        lists.iter().all(|list| items(&is[list]).starts_with(items(&was[list])))
    };
    labels.all(|(key, value)| new["nodeSelector"][key] == *value)
        && (old_terms.is_empty() || old_terms.len() == new_terms.len())
        && old_terms.iter().zip(new_terms).all(extends)
}

/// Tolerations or scheduling gates, each by all but its `tolerationSeconds`, which may change.
fn identities(list: &Value) -> HashSet<[&Value; 5]> {
    const FIELDS: [&str; 5] = ["key", "name", "operator", "value", "effect"];
    items(list).iter().map(|item| FIELDS.map(|field| &item[field])).collect()
}
