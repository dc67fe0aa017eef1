//! Jobs.

use super::fields::{fill, get, inherit_template_labels, maps_in};
use super::{Context, Defaults, Family, KnownKind};
use crate::apiserver::filled_in::{FilledIn, is_zero};
use crate::apiserver::immutable::Edit;
use crate::data::value::{Map, map_at};

pub(super) const FAMILY: Family = Family {
    kinds: &[KnownKind {
        filled_in: &[
            FilledIn::once(r#"metadata.annotations["batch.kubernetes.io/*"]"#),
            FilledIn::once(r#"metadata.labels["batch.kubernetes.io/*"]"#),
            FilledIn::once("metadata.labels.controller-uid"),
            FilledIn::once("metadata.labels.job-name"),
            FilledIn::once("spec.selector"),
            FilledIn::once(r#"spec.template.metadata.labels["batch.kubernetes.io/*"]"#),
            FilledIn::once("spec.template.metadata.labels.controller-uid"),
            FilledIn::once("spec.template.metadata.labels.job-name"),
        ],
        immutable: &[
            "spec.backoffLimitPerIndex",
            "spec.completionMode",
            "spec.managedBy",
            "spec.podFailurePolicy",
            "spec.selector",
            "spec.successPolicy",
        ],
        refuses: |edit| refuses_completions(edit) || refuses_template(edit),
        expires: |job| !job["spec"]["ttlSecondsAfterFinished"].is_null(),
        ..KnownKind::named("batch", "Job", "batch.v1.Job")
    }],
    // They are the Job's and not its spec's, because a CronJob's job template gets none of them.
    defaults: &[Defaults { type_name: "batch.v1.Job", fill: job }],
};

fn job(job: &mut Map, _: Context) {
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
    // From 1.34 on, a job template gets this default too, and so the table has it.
    if has_policy {
        for rule in maps_in(map_at(spec, "podFailurePolicy"), "rules") {
            for pattern in maps_in(rule, "onPodConditions") {
                if is_zero(get(pattern, "status")) {
                    pattern.insert("status".into(), "True".into());
                }
            }
        }
    }
}

/// Only an indexed Job may change its completions, and only in step with its parallelism.
fn refuses_completions(edit: &Edit) -> bool {
    let spec = edit.new_spec();
    let is_elastic =
        spec["completionMode"] == "Indexed" && spec["completions"] == spec["parallelism"];
    edit.is_under(&["spec.completions"]) && !is_elastic
}

/// Where a suspended Job's Pods are to run may change until it first starts.
fn refuses_template(edit: &Edit) -> bool {
    const PLACEMENT: &[&str] = &[
        "spec.template.metadata.annotations",
        "spec.template.metadata.labels",
        "spec.template.spec.nodeSelector",
        "spec.template.spec.schedulingGates",
        "spec.template.spec.tolerations",
    ];
    let has_not_started =
        edit.old_spec()["suspend"] == true && edit.status()["startTime"].is_null();
    let is_placement =
        edit.is_under(PLACEMENT) || edit.is_of_node_affinity(&["spec", "template", "spec"]);
    edit.is_under(&["spec.template"]) && !(has_not_started && is_placement)
}
