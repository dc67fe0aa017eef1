//! The reasons that one resource gives: what changed in it, and what kind of change each is.

use super::Strategy::{self, PipelineSync, QuickSync};
use super::templates::{HELM_RELEASE, Templates, is_container_field, is_container_list};
use super::{Gate, Reason, RuleSet};
use crate::apiserver::{Body, Fidelity, normalise, pruned_change};
use crate::data::value::{Value, items, or_null, text};
use crate::diagnostic::{ReasonCode, Result, WarningCode};
use crate::diff::{Change, Difference, Op, Reading, each_difference};
use crate::filters::with_ignored_from;
use crate::fleet::Subject;
use crate::kube::schema::{Origin, Shape};
use crate::kube::{Image, Resource};
use crate::redaction::{ListNames, PathBudget, Redaction, Shown, Trail};
use crate::warning::Warning;

impl Reason {
    pub(super) fn new(code: ReasonCode, strategy: Strategy, message: String) -> Self {
        Self { code, strategy, message, resource: None, path: None, before: None, after: None }
    }
}

/// The reasons for an object that both sides have. The flag says whether it counts as a workload.
pub fn of_change(
    gate: &Gate,
    subject: &Subject,
    [running, desired]: [&Body; 2],
    is_workload: bool,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Reason>> {
    let (shape, resource, is_pipecd) =
        (subject.kind.shape, subject.resource, gate.rule_set == RuleSet::Pipecd);
    let desired = &*with_ignored_from(&running.sent, desired, &subject.ignored, shape)?;
    let without_defaults = |side: &Body| {
        let mut value = side.sent.clone();
        normalise(&mut value, shape, Fidelity::WithoutDefaults).map(|()| value)
    };
    let spelled = if is_pipecd {
        Some([without_defaults(running)?, without_defaults(desired)?])
    } else {
        None
    };
    let [before, after] =
        spelled.as_ref().map_or([&running.stored, &desired.stored], <[_; 2]>::each_ref);
    let templates = Templates::new([before, after], shape);
    let mut changes = differences(before, after, shape, &subject.redaction)?;
    changes.dedup_by(|policy, image| only_follows(policy, image));

    let mut ungated = None;
    let mut reasons = Vec::with_capacity(changes.len());
    for change in changes {
        let path = &change.path;
        let (in_template, in_spec) =
            (templates.are_changed_at(path), path.after(&["spec"]).is_some());
        let is_content = is_pipecd || path.after(&["metadata"]).is_none();
        let (code, strategy) = match is_workload {
            true if path.after(&["spec", "replicas"]) == Some(&[]) => {
                (ReasonCode::Scaled, QuickSync)
            }
            true if in_template && is_container_field(path, "image") => {
                (ReasonCode::ImageChanged, PipelineSync)
            }
            true if in_template => (ReasonCode::PodTemplateChanged, PipelineSync),
            true if in_spec && templates.is_empty() => (ReasonCode::SpecChanged, PipelineSync),
            _ if subject.is_config() && is_content => (ReasonCode::ConfigChanged, PipelineSync),
            _ => (ReasonCode::ResourceChanged, QuickSync),
        };
        if !is_workload && (in_template || (in_spec && resource.kind == HELM_RELEASE)) {
            ungated = Some(
                "What this runs changes, but it does not count as a workload. Name it in `workloads` to gate it.",
            );
        } else if is_workload
            && in_spec
            && code == ReasonCode::ResourceChanged
            && !shape.storage().is_typed
        {
            ungated = Some(
                "Its spec changes outside its pod template, and its controller may roll that out.",
            );
        }
        gate.answer.add(change.size() + (resource.name.len() + resource.kind.len()) / 32)?;
        let message = describe(resource, code, &change);
        let Change { path, before, after, .. } = change;
        reasons.push(Reason {
            code,
            strategy,
            message,
            resource: Some(resource.clone()),
            path: Some(path),
            before,
            after,
        });
    }
    let doubts = [
        Warning::version_mismatch(before, after),
        pruned_change(&running.sent, &desired.sent, subject.kind, &subject.redaction),
        unseen_status(subject),
        ungated.map(|message| Warning::new(WarningCode::NotGated, message)),
    ];
    warnings.extend(doubts.into_iter().flatten().map(|warning| warning.about(resource.clone())));
    Ok(reasons)
}

fn describe(
    resource: &Resource,
    code: ReasonCode,
    Change { path, op, before, after }: &Change,
) -> String {
    let plain = |shown: &Option<Shown>| match shown.as_ref().map(Shown::value) {
        Some(Value::String(text)) => text.to_string(),
        other => other.map_or("none".into(), |value| value.as_json().to_string()),
    };
    match (code, op) {
        (ReasonCode::ImageChanged, _) => {
            format!("{resource} changes image from {} to {}", plain(before), plain(after))
        }
        (ReasonCode::Scaled, _) => {
            format!("{resource} scales from {} to {}", plain(before), plain(after))
        }
        (_, Op::Add) => format!("{resource} adds {path}"),
        (_, Op::Replace) => format!("{resource} changes {path}"),
        (_, Op::Remove) => format!("{resource} removes {path}"),
    }
}

fn unseen_status(subject: &Subject) -> Option<Warning> {
    let (running, desired) = subject.running.zip(subject.desired)?;
    let message = "Its status differs. That only counts if its CRD, which is not known, has no status subresource.";
    let differs = subject.kind.origin == Origin::Unknown
        && running.value["status"] != desired.value["status"];
    differs.then(|| Warning::new(WarningCode::NoSchema, message).at("status"))
}

/// Whether this is a default pull policy that moves with its container's new tag.
fn only_follows(policy: &Change, image: &Change) -> bool {
    let is_default = |policy: &Option<Shown>, image: &Option<Shown>| {
        or_null(policy.as_ref().map(Shown::value))
            == Image::parse(text(or_null(image.as_ref().map(Shown::value)))).default_pull_policy()
    };
    is_container_field(&policy.path, "imagePullPolicy")
        && is_container_field(&image.path, "image")
        && policy.path.0.iter().rev().skip(1).eq(image.path.0.iter().rev().skip(1))
        && is_default(&policy.before, &image.before)
        && is_default(&policy.after, &image.after)
}

fn differences(
    before: &Value,
    after: &Value,
    shape: Shape,
    redaction: &Redaction,
) -> Result<Vec<Change>> {
    let (paths, mut changes) = (PathBudget::default(), Vec::new());
    let (before, after) = (redaction.screen(before), redaction.screen(after));
    each_difference(&before, &after, shape, Reading::Rollout, |difference| {
        changes.push(Change::new(difference, &paths));
        if is_container_list(difference.trail) {
            changes.extend(images_among_reordered(difference, shape, &paths));
        }
    });
    paths.check()?;
    Ok(changes)
}

/// Containers that change order are one change to their list, which must not hide a new image.
fn images_among_reordered(list: Difference, shape: Shape, paths: &PathBudget) -> Vec<Change> {
    let keyer = shape.pod_template().field("spec").field("containers").keyer();
    let (Some(old), Some(new), Some(keyer)) = (list.before, list.after, keyer) else {
        return Vec::new();
    };
    let names = ListNames::new(keyer, new, items(old.raw()));
    let partners = keyer.pair(items(new.raw()), items(old.raw()));
    let mut changes = Vec::new();
    for (position, partner) in partners.into_iter().enumerate() {
        let Some(partner) = partner else { continue };
        let (was, is) = (old.item(partner).field("image"), new.item(position).field("image"));
        if text(was.raw()) != text(is.raw()) {
            let container = Trail::Item(&list.trail, &names, position);
            let trail = Trail::Field(&container, "image");
            changes
                .push(Change::new(Difference { trail, before: Some(was), after: Some(is) }, paths));
        }
    }
    changes
}
