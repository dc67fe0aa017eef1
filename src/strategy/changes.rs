//! The reasons of an object that both sides have: what changed in it, and what kind of change each is.

use std::sync::Arc;

use super::judge::Standing;
use super::templates::{IMAGE_FIELDS, Templates, container_of, is_container_list};
use super::{Judge, Reason, RuleSet};
use crate::apiserver::kinds::is_config;
use crate::apiserver::{Body, Fidelity, normalised, pruned_change};
use crate::data::value::{Value, items, text};
use crate::deployer::is_release;
use crate::diagnostic::limits::Tally;
use crate::diagnostic::{ReasonCode, Result, WarningCode};
use crate::diff::{Change, Difference, Reading, changes_with_details};
use crate::filters::with_ignored_from;
use crate::fleet::Subject;
use crate::kube::Image;
use crate::kube::schema::{Origin, Shape};
use crate::redaction::{ListNames, PathBudget, Shown, Trail};
use crate::warning::Warning;

pub const NOT_A_WORKLOAD: &str = "What this runs changes, but it does not count as a workload. Name it in `workloads` to gate it.";

#[derive(Default)]
pub struct Reasons {
    pub reasons: Vec<Arc<Reason>>,
    pub warnings: Vec<Warning>,
}

pub fn between_manifests(
    judge: &Judge,
    subject: &Subject,
    standing: Standing,
    answer: &Tally,
) -> Result<Reasons> {
    let (resource, shape) = (subject.resource, subject.kind.shape);
    let (Some(running), Some(desired)) = (subject.running_body()?, subject.desired_body()?) else {
        return Ok(Reasons::default());
    };
    let desired = with_ignored_from(&running.sent, desired, &subject.ignored, shape)?;
    // A dump has every default, whether or not its author spelt it out.
    let compared_by = if subject.is_running_a_dump() { RuleSet::Standard } else { judge.rule_set };
    let before = as_compared(running, shape, compared_by)?;
    let after = as_compared(&desired, shape, compared_by)?;
    let images = |list: Difference, paths: &PathBudget| images_among_reordered(list, shape, paths);
    let mut changes =
        changes_with_details(Reading::Rollout, &before, &after, shape, &subject.redaction, images)?;
    // Fields come in alphabetical order, so a pull policy is right after its image, and `dedup_by`
    // gives the later of two neighbours first.
    changes.dedup_by(|policy, image| only_follows(policy, image));

    let classifier = Classifier {
        subject,
        standing,
        rule_set: judge.rule_set,
        templates: Templates::new(resource, &before, &after, shape),
    };
    let mut reasons = Vec::with_capacity(changes.len());
    let mut not_gated = None;
    for change in changes {
        let class = classifier.classify(&change);
        not_gated = class.not_gated.or(not_gated);
        answer.add(change.size() + (resource.name.len() + resource.kind.len()) / 32)?;
        reasons.push(Reason::of_change(resource, class.code, change).into());
    }

    let mut warnings = Vec::new();
    warnings.extend(Warning::version_mismatch(&before, &after));
    warnings.extend(pruned_change(&running.sent, &desired.sent, subject.kind, &subject.redaction));
    warnings.extend(unseen_status(subject));
    warnings.extend(not_gated.map(|message| Warning::new(WarningCode::NotGated, message)));
    Ok(Reasons { reasons, warnings })
}

/// PipeCD compares manifests without the server's defaults, so spelling one out is a change to it.
fn as_compared(body: &Body, shape: Shape, rule_set: RuleSet) -> Result<Value> {
    match rule_set {
        RuleSet::Standard => Ok(body.stored.clone()),
        RuleSet::Pipecd => normalised(&body.sent, &Value::Null, shape, Fidelity::WithoutDefaults),
    }
}

/// Tells the kinds of change apart, within one object.
struct Classifier<'a> {
    subject: &'a Subject<'a>,
    standing: Standing,
    rule_set: RuleSet,
    templates: Templates<'a>,
}

/// Where in an object a change is.
#[derive(Clone, Copy)]
struct Place {
    in_template: bool,
    in_spec: bool,
    /// In the image that a custom kind names outside any container.
    in_own_image: bool,
}

struct Class {
    code: ReasonCode,
    /// Why this change may restart Pods although it calls for no rollout.
    not_gated: Option<&'static str>,
}

impl Classifier<'_> {
    fn classify(&self, change: &Change) -> Class {
        let (resource, path) = (self.subject.resource, &change.path);
        let is_custom = !self.subject.kind.shape.storage().is_typed;
        let place = Place {
            in_template: self.templates.are_changed_at(path),
            in_spec: path.after(&["spec"]).is_some(),
            in_own_image: is_custom
                && IMAGE_FIELDS.iter().any(|field| path.after(&["spec", field]).is_some()),
        };
        // To PipeCD a config's labels and annotations are part of its content.
        let in_content = self.rule_set == RuleSet::Pipecd || path.after(&["metadata"]).is_none();
        let code = match self.workload_code(change, place) {
            Some(code) => code,
            None if is_config(resource) && in_content => ReasonCode::ConfigChanged,
            None => ReasonCode::ResourceChanged,
        };
        let changes_what_runs =
            place.in_template || place.in_own_image || (place.in_spec && is_release(resource));
        let not_gated = if !self.standing.is_workload() {
            changes_what_runs.then_some(NOT_A_WORKLOAD)
        } else if is_custom && place.in_spec && code == ReasonCode::ResourceChanged {
            Some("Its spec changes outside its pod template, and its controller may roll that out.")
        } else {
            None
        };
        Class { code, not_gated }
    }

    /// None unless this changes what a workload runs, or how many of it.
    fn workload_code(&self, change: &Change, place: Place) -> Option<ReasonCode> {
        let path = &change.path;
        let is_text = |side: &Option<Shown>| side.as_ref().is_none_or(|it| it.value().is_string());
        let gates_own_image = self.standing == Standing::Named || place.in_template;
        let is_own_image = place.in_own_image
            && path.0.len() == 2
            && is_text(&change.before)
            && is_text(&change.after);
        if !self.standing.is_workload() {
            None
        } else if path.after(&["spec", "replicas"]) == Some(&[]) {
            Some(ReasonCode::Scaled)
        } else if (is_own_image && gates_own_image)
            || (place.in_template && container_of(path, "image").is_some())
        {
            Some(ReasonCode::ImageChanged)
        } else if place.in_template {
            Some(ReasonCode::PodTemplateChanged)
        } else if place.in_spec && self.templates.is_empty() {
            Some(ReasonCode::SpecChanged)
        } else {
            None
        }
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
        let image = image.as_ref().map_or("", |image| text(image.value()));
        policy
            .as_ref()
            .is_some_and(|policy| policy.value() == Image::parse(image).default_pull_policy())
    };
    let container = container_of(&policy.path, "imagePullPolicy");
    container.is_some()
        && container == container_of(&image.path, "image")
        && is_default(&policy.before, &image.before)
        && is_default(&policy.after, &image.after)
}

/// Containers that change order are one change to their list, which must not hide a new image.
fn images_among_reordered(list: Difference, shape: Shape, paths: &PathBudget) -> Vec<Change> {
    if !is_container_list(list.trail) {
        return Vec::new();
    }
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
