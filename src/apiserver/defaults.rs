//! The defaults that depend on other fields. The generated table has all the rest.
//!
//! A rule sees its type after everything inside it has been normalised.

use super::normalise::empty;
use crate::data::value::{Map, Value, items, json, map_at, text};
use crate::kube::Image;
use crate::kube::schema::Shape;

pub(super) fn apply(map: &mut Map, shape: Shape, is_root: bool) {
    if let Some(names) = aliases(shape)
        && let Some(value) = names.iter().find_map(|&name| map.get(name)).cloned()
    {
        map.extend(names.map(|name| (name.into(), value.clone())));
    }
    match shape.type_name() {
        "apiextensions.v1.CustomResourceDefinitionNames" => crd_names(map),
        "apiextensions.v1.CustomResourceDefinitionSpec" => {
            fill(map, "conversion", json!({"strategy": "None"}))
        }
        "apiextensions.v1.ServiceReference" | "apiregistration.v1.ServiceReference" => {
            fill(map, "port", 443)
        }
        "apps.v1.DaemonSetUpdateStrategy" | "apps.v1.DeploymentStrategy"
            if get(map, "type") == "RollingUpdate" =>
        {
            map.get_or_insert_with("rollingUpdate", || empty(shape.field("rollingUpdate")));
        }
        "apps.v1.StatefulSetSpec" => each(map, "volumeClaimTemplates", |claim| {
            claim.insert("apiVersion".into(), "v1".into());
            claim.insert("kind".into(), "PersistentVolumeClaim".into());
        }),
        "apps.v1.StatefulSetUpdateStrategy" => stateful_set_strategy(map),
        "autoscaling.v2.HorizontalPodAutoscalerBehavior" => scaling_behavior(map),
        "autoscaling.v2.HorizontalPodAutoscalerSpec" => {
            let target = json!({"type": "Utilization", "averageUtilization": 80});
            fill(
                map,
                "metrics",
                json!([{"type": "Resource", "resource": {"name": "cpu", "target": target.as_json()}}]),
            );
        }
        "batch.v1.Job" => job(map),
        "core.v1.Container" | "core.v1.EphemeralContainer" => {
            pull_policy(map, "image", "imagePullPolicy")
        }
        "core.v1.ImageVolumeSource" => pull_policy(map, "reference", "pullPolicy"),
        "core.v1.LimitRangeItem" if get(map, "type") == "Container" => {
            fill_entries(map, "default", "max");
            fill_entries(map, "defaultRequest", "default");
            fill_entries(map, "defaultRequest", "min");
        }
        "core.v1.Namespace" => namespace(map),
        "core.v1.PersistentVolume" => {
            fill(map_at(map, "spec"), "persistentVolumeReclaimPolicy", "Retain");
            fill(map_at(map, "spec"), "volumeMode", "Filesystem");
        }
        "core.v1.PersistentVolumeClaim" if is_root => data_source(map_at(map, "spec")),
        "core.v1.Pod" => pod(map_at(map, "spec")),
        "core.v1.ReplicationController" => {
            if let Some(labels) = inherit_template_labels(map) {
                fill(map_at(map, "spec"), "selector", labels);
            }
        }
        "core.v1.ServiceAccount" => {
            each(map, "secrets", |secret| secret.retain(|key, _| key == "name"))
        }
        "core.v1.ServicePort" if is_zero(get(map, "targetPort")) => {
            map.insert("targetPort".into(), get(map, "port").clone());
        }
        "core.v1.ServiceSpec" => service(map),
        "core.v1.Volume" if map.keys().all(|key| key == "name") => fill(map, "emptyDir", json!({})),
        "discovery.v1.Endpoint" => drop(map.remove("deprecatedTopology")),
        "networking.v1.NetworkPolicySpec" => {
            let both = map.contains_key("egress");
            fill(map, "policyTypes", json!(["Ingress", "Egress"][..=usize::from(both)]));
        }
        "rbac.v1.Subject" if matches!(text(get(map, "kind")), "User" | "Group") => {
            fill(map, "apiGroup", "rbac.authorization.k8s.io");
        }
        "resource.v1.DeviceSubRequest" | "resource.v1.ExactDeviceRequest"
            if get(map, "allocationMode") == "ExactCount" =>
        {
            fill(map, "count", 1);
        }
        _ => {}
    }
}

/// Two names that this type has for one field, the stronger first.
pub fn aliases(shape: Shape) -> Option<[&'static str; 2]> {
    (shape.type_name() == "core.v1.PodSpec").then_some(["serviceAccountName", "serviceAccount"])
}

pub(super) fn get<'a>(map: &'a Map, key: &str) -> &'a Value {
    map.get(key).unwrap_or(&Value::Null)
}

pub(super) fn is_zero(value: &Value) -> bool {
    value.is_null()
        || value == ""
        || value.as_i64() == Some(0)
        || value.as_array().is_some_and(Vec::is_empty)
}

fn fill(map: &mut Map, key: &str, value: impl Into<Value>) {
    if !map.contains_key(key) {
        map.insert(key.into(), value.into());
    }
}

pub(super) fn each(map: &mut Map, list: &str, change: impl FnMut(&mut Map)) {
    let items = map.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten();
    items.filter_map(Value::as_object_mut).for_each(change);
}

/// Gives the map at `to` the entries it lacks from the map at `from`.
fn fill_entries(map: &mut Map, to: &str, from: &str) {
    if let Some(mut entries) = get(map, from).as_object().cloned() {
        entries.extend(std::mem::take(map_at(map, to)));
        map.insert(to.into(), entries.into());
    }
}

fn crd_names(names: &mut Map) {
    let kind = text(get(names, "kind")).to_owned();
    fill(names, "singular", kind.to_lowercase());
    fill(names, "listKind", kind + "List");
}

fn stateful_set_strategy(strategy: &mut Map) {
    // Only a strategy with no type at all gains `rollingUpdate`.
    if !strategy.contains_key("type") {
        fill(strategy, "type", "RollingUpdate");
        fill(strategy, "rollingUpdate", json!({}));
    }
    if get(strategy, "type") == "RollingUpdate" && strategy.contains_key("rollingUpdate") {
        fill(map_at(strategy, "rollingUpdate"), "partition", 0);
    }
}

fn scaling_behavior(behavior: &mut Map) {
    let policy =
        |kind: &str, value: u32| json!({"type": kind, "value": value, "periodSeconds": 15});
    let up = map_at(behavior, "scaleUp");
    fill(up, "stabilizationWindowSeconds", 0);
    fill(up, "selectPolicy", "Max");
    fill(up, "policies", vec![policy("Pods", 4), policy("Percent", 100)]);
    let down = map_at(behavior, "scaleDown");
    fill(down, "selectPolicy", "Max");
    fill(down, "policies", vec![policy("Percent", 100)]);
}

fn inherit_template_labels(object: &mut Map) -> Option<Value> {
    let labels = get(object, "spec")["template"]["metadata"].get("labels")?.clone();
    fill(map_at(object, "metadata"), "labels", labels.clone());
    Some(labels)
}

/// A CronJob's job template gets none of these.
fn job(job: &mut Map) {
    inherit_template_labels(job);
    let spec = map_at(job, "spec");
    if !spec.contains_key("parallelism") {
        fill(spec, "completions", 1);
    }
    fill(spec, "parallelism", 1);
    let per_index = spec.contains_key("backoffLimitPerIndex");
    fill(spec, "backoffLimit", if per_index { i32::MAX } else { 6 });
    fill(spec, "completionMode", "NonIndexed");
    fill(spec, "suspend", false);
    fill(spec, "manualSelector", false);
    let has_policy = spec.contains_key("podFailurePolicy");
    fill(spec, "podReplacementPolicy", if has_policy { "Failed" } else { "TerminatingOrFailed" });
}

fn pull_policy(map: &mut Map, image: &str, policy: &str) {
    fill(map, policy, Image::parse(text(get(map, image))).default_pull_policy());
}

/// A claim, though not a claim template, has its source under both the old and the new field.
fn data_source(spec: &mut Map) {
    let source = get(spec, "dataSource").clone();
    let is_supported = matches!(
        (text(&source["apiGroup"]), text(&source["kind"])),
        ("", "PersistentVolumeClaim") | ("snapshot.storage.k8s.io", "VolumeSnapshot")
    );
    match spec.get("dataSourceRef").cloned() {
        Some(reference) if text(&reference["namespace"]).is_empty() => {
            fill(spec, "dataSource", reference)
        }
        Some(_) => {}
        None if is_supported => fill(spec, "dataSourceRef", source),
        None => drop(spec.remove("dataSource")),
    }
}

fn namespace(namespace: &mut Map) {
    let finalizers = map_at(namespace, "spec").get_or_insert_with("finalizers", || json!([]));
    if let Some(finalizers) =
        finalizers.as_array_mut().filter(|list| !list.contains(&json!("kubernetes")))
    {
        finalizers.push("kubernetes".into());
    }
    let metadata = map_at(namespace, "metadata");
    if let Some(name) = metadata.get("name").cloned() {
        map_at(metadata, "labels").insert("kubernetes.io/metadata.name".into(), name);
    }
}

/// A pod template gets none of these.
fn pod(spec: &mut Map) {
    fill(spec, "enableServiceLinks", true);
    let host_network = get(spec, "hostNetwork") == true;
    for list in ["containers", "initContainers"] {
        each(spec, list, |container| {
            fill_entries(map_at(container, "resources"), "requests", "limits");
            if host_network {
                each(container, "ports", |port| {
                    fill(port, "hostPort", get(port, "containerPort").clone())
                });
            }
        });
    }
}

fn service(spec: &mut Map) {
    if get(spec, "sessionAffinity") == "ClientIP" {
        fill(map_at(map_at(spec, "sessionAffinityConfig"), "clientIP"), "timeoutSeconds", 10800);
    } else {
        spec.remove("sessionAffinityConfig");
    }
    if is_reachable_from_outside(spec) {
        fill(spec, "externalTrafficPolicy", "Cluster");
    }
    if get(spec, "type") == "LoadBalancer" {
        fill(spec, "allocateLoadBalancerNodePorts", true);
    }
    if get(spec, "type") != "ExternalName" {
        fill(spec, "internalTrafficPolicy", "Cluster");
        if let Some(address) = spec.get("clusterIP").cloned() {
            fill(spec, "clusterIPs", vec![address]);
        }
        let is_bare = get(spec, "clusterIP") == "None" && !spec.contains_key("selector");
        fill(spec, "ipFamilyPolicy", if is_bare { "RequireDualStack" } else { "SingleStack" });
    }
}

pub(super) fn is_reachable_from_outside(spec: &Map) -> bool {
    match text(get(spec, "type")) {
        "NodePort" | "LoadBalancer" => true,
        "ClusterIP" => !items(get(spec, "externalIPs")).is_empty(),
        _ => false,
    }
}
