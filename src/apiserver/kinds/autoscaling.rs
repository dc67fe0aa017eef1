//! Autoscalers.

use std::ops::RangeInclusive;

use super::fields::{fill, maps_in};
use super::{Context, Defaults, Family, KnownKind};
use crate::apiserver::filled_in::FilledIn;
use crate::data::value::{Map, Value, items, json, map_at, text};

const KIND: &str = "HorizontalPodAutoscaler";
const V1: &str = "autoscaling/v1";
const V2: &str = "autoscaling/v2";
/// All that v1 has in place of `metrics`.
const CPU_TARGET: &str = "targetCPUUtilizationPercentage";
/// v1 gives what it has no fields for in annotations that start with this.
const OVERFLOW: &str = "autoscaling.alpha.kubernetes.io/";

pub(super) const FAMILY: Family = Family {
    kinds: &[KnownKind {
        filled_in: &[
            FilledIn::once(r#"metadata.annotations["autoscaling.alpha.kubernetes.io/conditions"]"#),
            FilledIn::once(
                r#"metadata.annotations["autoscaling.alpha.kubernetes.io/current-metrics"]"#,
            ),
        ],
        ..KnownKind::named("autoscaling", KIND, "autoscaling.v1.HorizontalPodAutoscaler")
    }],
    defaults: &[
        Defaults { type_name: "autoscaling.v2.HorizontalPodAutoscalerBehavior", fill: behavior },
        Defaults { type_name: "autoscaling.v2.HorizontalPodAutoscalerSpec", fill: metrics },
    ],
};

/// The workload that an autoscaler controls, in the autoscaler's own namespace.
pub struct ScaleTarget<'a> {
    pub kind: &'a str,
    pub name: &'a str,
    /// The counts that the autoscaler may set.
    pub replicas: RangeInclusive<i64>,
}

impl<'a> ScaleTarget<'a> {
    /// None unless the object is a HorizontalPodAutoscaler or KEDA's ScaledObject.
    pub fn of(kind: &str, object: &'a Value) -> Option<Self> {
        let spec = &object["spec"];
        let count = |field: &str| spec[field].as_i64();
        let replicas = match kind {
            KIND => count("minReplicas").unwrap_or(1)..=count("maxReplicas").unwrap_or(i64::MAX),
            "ScaledObject" => {
                let least = count("idleReplicaCount").or(count("minReplicaCount"));
                least.unwrap_or(0)..=count("maxReplicaCount").unwrap_or(100)
            }
            _ => return None,
        };
        let reference = &spec["scaleTargetRef"];
        let kind = reference["kind"].as_str().unwrap_or("Deployment");
        Some(Self { kind, name: text(&reference["name"]), replicas })
    }
}

fn cpu_metric(percentage: Value) -> Value {
    let mut metric =
        json!({"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization"}}});
    metric["resource"]["target"]["averageUtilization"] = percentage;
    metric
}

/// Converts a HorizontalPodAutoscaler between v1 and v2, with its managedFields. It leaves alone any
/// other object, and one in v1 whose annotations hold more than status.
pub fn convert_autoscaler(object: &mut Value, to: &str) {
    let is_known = |api_version: &str| matches!(api_version, V1 | V2);
    if object["kind"] != KIND || !is_known(to) || !is_known(text(&object["apiVersion"])) {
        return;
    }
    let overflows =
        |name| !object["metadata"]["annotations"][&format!("{OVERFLOW}{name}")].is_null();
    if object["apiVersion"] != to {
        if overflows("metrics") || overflows("behavior") {
            return;
        }
        object["apiVersion"] = to.into();
        if let Some(Value::Object(annotations)) = object.at_mut(&["metadata", "annotations"]) {
            annotations.retain(|key, _| !key.starts_with(OVERFLOW));
        }
        if let Some(Value::Object(spec)) = object.get_mut("spec") {
            if to == V1 { spec_to_v1(spec) } else { spec_to_v2(spec) }
        }
    }
    if let Some(Value::Object(metadata)) = object.get_mut("metadata") {
        maps_in(metadata, "managedFields").for_each(|entry| convert_owner(entry, to));
    }
}

fn spec_to_v2(spec: &mut Map) {
    if let Some(percentage) = spec.remove(CPU_TARGET).filter(|value| !value.is_null()) {
        spec.insert("metrics".into(), vec![cpu_metric(percentage)].into());
    }
}

/// What v1 cannot say stays under its v2 name, where it shows as a difference.
fn spec_to_v1(spec: &mut Map) {
    let Some(metrics) = spec.get("metrics") else { return };
    let percentage = metrics[0]["resource"]["target"]["averageUtilization"].clone();
    if items(metrics) == [cpu_metric(percentage.clone())] {
        spec.remove("metrics");
        spec.insert(CPU_TARGET.into(), percentage);
    }
}

fn convert_owner(entry: &mut Map, to: &str) {
    let (in_v1, in_v2) = (format!("f:{CPU_TARGET}"), "f:metrics".to_owned());
    let (old, new) = if to == V1 { (in_v2, in_v1) } else { (in_v1, in_v2) };
    entry.insert("apiVersion".into(), to.into());
    if let Some(Value::Object(spec)) =
        entry.get_mut("fieldsV1").and_then(|set| set.get_mut("f:spec"))
        && let Some(owned) = spec.remove(&old)
    {
        spec.insert(new.into(), owned);
    }
}

fn metrics(spec: &mut Map, _: Context) {
    fill(spec, "metrics", vec![cpu_metric(80.into())]);
}

fn behavior(behavior: &mut Map, _: Context) {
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
