//! The controllers that keep Pods running: Deployments, StatefulSets, DaemonSets and their kin.

use super::fields::{fill, get, inherit_template_labels, maps_in};
use super::{Context, Defaults, Family, KnownKind};
use crate::apiserver::filled_in::FilledIn;
use crate::apiserver::normalise::only_defaults;
use crate::data::value::{Map, Value, map_at, text};
use crate::diff;
use crate::kube::schema::{KubernetesVersion, Shape};

const DAEMON_SET: &str = "apps.v1.DaemonSet";

pub(super) const FAMILY: Family = Family {
    kinds: &[
        KnownKind {
            immutable: &["data"],
            ..KnownKind::named("apps", "ControllerRevision", "apps.v1.ControllerRevision")
        },
        KnownKind {
            filled_in: &[FilledIn::returns(
                r#"metadata.annotations["deprecated.daemonset.template.generation"]"#,
            )],
            immutable: &["spec.selector"],
            ..KnownKind::named("apps", "DaemonSet", DAEMON_SET)
        },
        KnownKind {
            filled_in: &[FilledIn::returns(
                r#"metadata.annotations["deployment.kubernetes.io/revision"]"#,
            )],
            immutable: &["spec.selector"],
            ..KnownKind::named("apps", "Deployment", "apps.v1.Deployment")
        },
        KnownKind {
            immutable: &["spec.selector"],
            ..KnownKind::named("apps", "ReplicaSet", "apps.v1.ReplicaSet")
        },
        KnownKind {
            immutable: &[
                "spec.podManagementPolicy",
                "spec.selector",
                "spec.serviceName",
                "spec.volumeClaimTemplates",
            ],
            immutable_until: &[("spec.revisionHistoryLimit", KubernetesVersion::V1_32)],
            data_loss: claims_lost,
            ..KnownKind::named("apps", "StatefulSet", "apps.v1.StatefulSet")
        },
    ],
    defaults: &[
        Defaults { type_name: "apps.v1.DaemonSetUpdateStrategy", fill: rolling_update },
        Defaults { type_name: "apps.v1.DeploymentStrategy", fill: rolling_update },
        Defaults { type_name: "apps.v1.StatefulSetSpec", fill: claim_templates },
        Defaults { type_name: "apps.v1.StatefulSetUpdateStrategy", fill: stateful_set_strategy },
        Defaults { type_name: "core.v1.ReplicationController", fill: replication_controller },
    ],
};

fn rolling_update(strategy: &mut Map, context: Context) {
    if get(strategy, "type") == "RollingUpdate" && !strategy.contains_key("rollingUpdate") {
        fill(strategy, "rollingUpdate", only_defaults(context.shape.field("rollingUpdate")));
    }
}

fn claim_templates(spec: &mut Map, _: Context) {
    for claim in maps_in(spec, "volumeClaimTemplates") {
        claim.insert("apiVersion".into(), "v1".into());
        claim.insert("kind".into(), "PersistentVolumeClaim".into());
    }
}

fn stateful_set_strategy(strategy: &mut Map, _: Context) {
    // Only a strategy with no type at all gains `rollingUpdate`.
    if !strategy.contains_key("type") {
        fill(strategy, "type", "RollingUpdate");
        fill(strategy, "rollingUpdate", Map::new());
    }
    if get(strategy, "type") == "RollingUpdate" && strategy.contains_key("rollingUpdate") {
        fill(map_at(strategy, "rollingUpdate"), "partition", 0);
    }
}

fn replication_controller(controller: &mut Map, _: Context) {
    if let Some(labels) = inherit_template_labels(controller) {
        fill(map_at(controller, "spec"), "selector", labels);
    }
}

fn claims_lost(stateful_set: &Value) -> Option<&'static str> {
    let policy = &stateful_set["spec"]["persistentVolumeClaimRetentionPolicy"];
    (policy["whenDeleted"] == "Delete").then_some("deletes its PersistentVolumeClaims")
}

/// The server numbers a DaemonSet's templates in an annotation. Call this after the changes have
/// been listed, since it is nobody's change.
pub fn count_template_change(new: &mut Value, old: &Value, shape: Shape) {
    const GENERATION: &str = "deprecated.daemonset.template.generation";
    let (was, is) = (&old["spec"]["template"], &new["spec"]["template"]);
    if shape.type_name() == DAEMON_SET
        && !diff::same(was, is, shape.pod_template())
        && let Ok(generation) = text(&old["metadata"]["annotations"][GENERATION]).parse::<u32>()
        && let Some(Value::Object(annotations)) = new["metadata"].get_mut("annotations")
    {
        annotations.insert(GENERATION.into(), (u64::from(generation) + 1).to_string().into());
    }
}
