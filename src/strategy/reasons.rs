//! The reasons that one resource gives: what changed in it, and what kind of change each is.

use serde_json::Value;

use super::templates::{Templates, is_container_field, is_container_list};
use super::{Reason, RuleSet, Strategy};
use crate::diff::{Change, Hidden, Op, Reading, Walk, or_null};
use crate::error::Result;
use crate::fleet::Subject;
use crate::object::{Image, items, text};
use crate::path::{PathTree, Trail};
use crate::rules::restore;
use crate::schema::{ListNames, Shape};
use crate::stored::{Fidelity, Side, normalise};
use crate::warning::Warning;

impl Reason {
    pub(super) fn new(code: &'static str, strategy: Strategy, message: String) -> Self {
        Self { code, strategy, message, resource: None, path: None, before: None, after: None }
    }
}

/// The reasons for an object that both sides have. The flag says whether it counts as a workload.
pub fn of_change(
    subject: &Subject,
    [running, desired]: [&Side; 2],
    is_workload: bool,
    rule_set: RuleSet,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Reason>> {
    let (shape, resource) = (subject.kind.shape, subject.resource);
    let fidelity =
        if rule_set == RuleSet::Pipecd { Fidelity::WithoutDefaults } else { Fidelity::AsStored };
    let read_anew = |side: &Side, ignored: &PathTree| {
        if ignored.is_empty() && fidelity == Fidelity::AsStored {
            return Ok(None);
        }
        let mut value = side.sent.clone();
        restore(ignored, &running.sent, &mut value, shape);
        normalise(&mut value, shape, fidelity).map(|()| Some(value))
    };
    let (before, after) =
        (read_anew(running, &PathTree::default())?, read_anew(desired, &subject.ignored)?);
    let (before, after) =
        (before.as_ref().unwrap_or(&running.stored), after.as_ref().unwrap_or(&desired.stored));
    let templates = Templates::new([before, after], shape);
    let mut changes =
        differences(before, after, shape, &Hidden::new(&subject.redacted, [before, after], shape));
    changes.dedup_by(|policy, image| only_follows(policy, image));
    warnings.extend(
        Warning::version_mismatch(before, after).map(|warning| warning.about(resource.clone())),
    );

    let mut is_ungated = false;
    let reason = |change: Change| {
        let in_template = templates.are_changed_at(&change.path);
        let in_spec = change.path.after(&["spec"]).is_some();
        is_ungated |= !is_workload && (in_template || (in_spec && resource.kind == "HelmRelease"));
        let is_content = rule_set == RuleSet::Pipecd || change.path.after(&["metadata"]).is_none();
        let (code, strategy) = match is_workload {
            true if change.path.after(&["spec", "replicas"]) == Some(&[]) => {
                ("Scaled", Strategy::QuickSync)
            }
            true if in_template && is_container_field(&change.path, "image") => {
                ("ImageChanged", Strategy::PipelineSync)
            }
            true if in_template => ("PodTemplateChanged", Strategy::PipelineSync),
            true if in_spec && templates.is_empty() => ("SpecChanged", Strategy::PipelineSync),
            _ if subject.is_config() && is_content => ("ConfigChanged", Strategy::PipelineSync),
            _ => ("ResourceChanged", Strategy::QuickSync),
        };
        let plain = |value: &Option<Value>| match value {
            Some(Value::String(text)) => text.clone(),
            other => other.as_ref().map_or("none".into(), Value::to_string),
        };
        let Change { path, op, before, after } = change;
        let message = match (code, op) {
            ("ImageChanged", _) => {
                format!("{resource} changes image from {} to {}", plain(&before), plain(&after))
            }
            ("Scaled", _) => {
                format!("{resource} scales from {} to {}", plain(&before), plain(&after))
            }
            (_, Op::Add) => format!("{resource} adds {path}"),
            (_, Op::Replace) => format!("{resource} changes {path}"),
            (_, Op::Remove) => format!("{resource} removes {path}"),
        };
        Reason {
            code,
            strategy,
            message,
            resource: Some(resource.clone()),
            path: Some(path),
            before,
            after,
        }
    };
    let reasons = changes.into_iter().map(reason).collect();
    if is_ungated {
        let message = "What this runs changes, but it does not count as a workload. Name it in `workloads` to gate it.";
        warnings.push(Warning::new("NotGated", message).about(resource.clone()));
    }
    Ok(reasons)
}

/// Whether this is a default pull policy that moves with its container's new tag.
fn only_follows(policy: &Change, image: &Change) -> bool {
    let is_default = |policy: &Option<Value>, image: &Option<Value>| {
        or_null(policy.as_ref())
            == Image::parse(text(or_null(image.as_ref()))).default_pull_policy()
    };
    is_container_field(&policy.path, "imagePullPolicy")
        && is_container_field(&image.path, "image")
        && policy.path.0.iter().rev().skip(1).eq(image.path.0.iter().rev().skip(1))
        && is_default(&policy.before, &image.before)
        && is_default(&policy.after, &image.after)
}

fn differences(before: &Value, after: &Value, shape: Shape, hidden: &Hidden) -> Vec<Change> {
    let mut changes = Vec::new();
    let mut report = |trail: Trail, before: Option<&Value>, after: Option<&Value>| {
        changes.push(Change::new(trail, before, after, hidden));
        // Containers that change order are one change, which must not hide a new image.
        let containers = is_container_list(trail)
            .then(|| Shape::pod_template().field("spec").field("containers"));
        let Some(keyer) = containers.and_then(Shape::keyer) else { return };
        let (old, new) = (items(or_null(before)), items(or_null(after)));
        let names = ListNames::new(keyer, new, old);
        for (position, partner) in keyer.pair(new, old).into_iter().enumerate() {
            let Some((was, is)) = partner.map(|at| (&old[at]["image"], &new[position]["image"]))
            else {
                continue;
            };
            if text(was) != text(is) {
                let trail = Trail::Field(&Trail::Item(&trail, &names, position), "image");
                changes.push(Change::new(trail, Some(was), Some(is), hidden));
            }
        }
    };
    Walk { reading: Reading::Rollout, report: &mut report }.compare(
        Some(before),
        Some(after),
        shape,
        Trail::Root,
    );
    changes
}
