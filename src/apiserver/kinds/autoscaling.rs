//! Autoscalers.

use super::fields::fill;
use super::{Context, Defaults, Family};
use crate::data::value::{Map, Value, json, map_at, text};

pub(super) const FAMILY: Family = Family {
    kinds: &[],
    defaults: &[
        Defaults { type_name: "autoscaling.v2.HorizontalPodAutoscalerBehavior", fill: behavior },
        Defaults { type_name: "autoscaling.v2.HorizontalPodAutoscalerSpec", fill: metrics },
    ],
};

/// The workload that an autoscaler controls, in the autoscaler's own namespace.
pub struct ScaleTarget<'a> {
    pub kind: &'a str,
    pub name: &'a str,
}

impl<'a> ScaleTarget<'a> {
    /// None unless the object is a HorizontalPodAutoscaler or KEDA's ScaledObject.
    pub fn of(kind: &str, object: &'a Value) -> Option<Self> {
        if !matches!(kind, "HorizontalPodAutoscaler" | "ScaledObject") {
            return None;
        }
        let reference = &object["spec"]["scaleTargetRef"];
        let kind = reference["kind"].as_str().unwrap_or("Deployment");
        Some(Self { kind, name: text(&reference["name"]) })
    }
}

fn metrics(spec: &mut Map, _: Context) {
    let cpu = json!({"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 80}});
    fill(spec, "metrics", json!([{"type": "Resource", "resource": cpu.as_json()}]));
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
