//! Why the verdict is what it is: new images first, then the other reasons that bear on a rollout.

use foldhash::HashSet;

use super::images::{Images, NewImage, abbreviated};
use super::lines::{inline, is_block};
use super::place::Place;
use super::repeats::{Repeated, Wording, grouped, once_each, remarks};
use super::sentence::{NAMED, Remark, code, prose, strong};
use super::steps::steps;
use crate::apiserver::kinds::is_config;
use crate::data::path::FieldPath;
use crate::diagnostic::ReasonCode;
use crate::plan::{Plan, TargetPlan};
use crate::redaction::Shown;
use crate::strategy::{Reason, Strategy};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cause<'a> {
    Strategy(Strategy),
    /// A reason that decides a whole target.
    Ruling {
        strategy: Strategy,
        message: &'a str,
    },
    Image(NewImage<'a>),
    /// One value in the spec of a workload that has no pod template, such as a chart's version.
    Setting {
        path: &'a FieldPath,
        before: &'a Shown,
        after: &'a Shown,
    },
    Scaled {
        before: Option<&'a Shown>,
        after: Option<&'a Shown>,
    },
    /// Words that the objects follow.
    Other(&'static str),
}

pub fn causes(plan: &Plan) -> Vec<Remark<'_>> {
    let former_names: HashSet<Place> = steps(plan)
        .filter_map(|step| {
            let (position, old) = (step.place.target, step.renames?);
            Some(Place::of(position, &plan.targets[position], &old.resource))
        })
        .collect();
    let in_targets = plan.targets.iter().enumerate().flat_map(|(position, target)| {
        new_images(position, target).into_iter().chain(other_reasons(position, target))
    });
    let mut causes = once_each(in_targets.filter(|(_, place)| !former_names.contains(place)));
    let mut strategies = strategies(plan);
    let is_ruled = |strategy: &Repeated<Cause>| {
        let mut rulings = causes.iter().filter(|cause| matches!(cause.what, Cause::Ruling { .. }));
        rulings.any(|ruling| ruling.targets == strategy.targets)
    };
    strategies.retain(|strategy| !is_ruled(strategy));
    causes.extend(strategies);
    causes.sort_by_key(|cause| cause.what.rank());
    remarks(plan, causes, |cause| cause.wording(), NAMED)
}

/// Which targets get which strategy, unless all get the same.
fn strategies(plan: &Plan) -> Vec<Repeated<'_, Cause<'_>>> {
    let is_busy = |target: &TargetPlan| {
        target.verdict.strategy == Strategy::PipelineSync || target.changes_objects()
    };
    let busy = plan.targets.iter().enumerate().filter(|(_, target)| is_busy(target));
    let mut strategies = once_each(busy.map(|(position, target)| {
        (Cause::Strategy(target.verdict.strategy), Place { target: position, object: None })
    }));
    strategies.retain(|strategy| strategy.targets.len() < plan.targets.len());
    strategies
}

/// The reasons tell what the manifests change, and the plan's changes what the cluster gets.
fn new_images(position: usize, target: &TargetPlan) -> Vec<(Cause<'_>, Place<'_>)> {
    let in_reasons = target.verdict.reasons.iter().filter_map(|reason| {
        Some((reason.resource.as_ref()?, (reason.path.as_ref()?, &reason.before, &reason.after)))
    });
    let in_changes = target.resources.iter().flat_map(|plan| {
        plan.changes.iter().map(|it| (&plan.resource, (&it.path, &it.before, &it.after)))
    });
    let mut found = Vec::new();
    for (resource, changes) in grouped(in_reasons.chain(in_changes)) {
        if is_config(resource) {
            continue;
        }
        let mut images = Images::default();
        for (path, before, after) in changes {
            images.note(path, before.as_ref(), after.as_ref());
        }
        let place = Place::of(position, target, resource);
        found.extend(images.into_new().into_iter().map(|image| (Cause::Image(image), place)));
    }
    found
}

fn other_reasons(
    position: usize,
    target: &TargetPlan,
) -> impl Iterator<Item = (Cause<'_>, Place<'_>)> {
    target.verdict.reasons.iter().filter_map(move |reason| match &reason.resource {
        Some(resource) => Some((Cause::of(reason)?, Place::of(position, target, resource))),
        None => {
            let ruling = Cause::Ruling { strategy: reason.strategy, message: &reason.message };
            Some((ruling, Place { target: position, object: None }))
        }
    })
}

impl<'a> Cause<'a> {
    /// None for a reason that the list of changed objects tells just as well.
    fn of(reason: &'a Reason) -> Option<Self> {
        use ReasonCode::*;
        let (before, after) = (reason.before.as_ref(), reason.after.as_ref());
        let scalar = |side: Option<&'a Shown>| side.filter(|shown| !is_block(shown.value()));
        Some(match (reason.code, &reason.path, scalar(before), scalar(after)) {
            (Scaled, ..) => Self::Scaled { before, after },
            (SpecChanged, Some(path), Some(before), Some(after)) => {
                Self::Setting { path, before, after }
            }
            (SpecChanged, ..) if before.or(after).is_none() => Self::Other("another chart for "),
            (SpecChanged, ..) => Self::Other("the spec changes in "),
            (ImageChanged, ..) if after.is_none() => Self::Other("an image is dropped in "),
            (PodTemplateChanged, ..) => Self::Other("the pod template changes in "),
            (ConfigAdded | ConfigChanged | ConfigRemoved, ..) => {
                Self::Other("configuration changes in ")
            }
            (WorkloadAdded, ..) => Self::Other("a workload is new: "),
            _ => return None,
        })
    }

    fn rank(self) -> u8 {
        match self {
            Self::Strategy(Strategy::QuickSync) => 0,
            Self::Strategy(Strategy::PipelineSync) => 1,
            Self::Ruling { .. } => 2,
            Self::Image(NewImage { old: Some(_), .. }) => 3,
            Self::Other(_) => 4,
            Self::Setting { .. } => 5,
            Self::Image(NewImage { old: None, .. }) => 6,
            Self::Scaled { .. } => 7,
        }
    }

    fn wording(self) -> Wording {
        let value =
            |side: Option<&Shown>| side.map_or(prose("none"), |it| code(inline(it.value())));
        let (arrow, within) = (|| prose(" → "), || prose(" in "));
        let before = match self {
            Self::Strategy(strategy) => vec![strong(strategy.name())],
            Self::Ruling { strategy, message } => {
                let after = vec![prose(format!(" because {message}"))];
                return Wording { before: vec![strong(strategy.name())], after };
            }
            Self::Image(NewImage { old: Some(old), new }) => {
                let [old, new] = abbreviated(old, new);
                vec![code(old), arrow(), code(new), within()]
            }
            Self::Image(NewImage { old: None, new }) => {
                vec![prose("the new image "), code(new), within()]
            }
            Self::Setting { path, before, after } => {
                let (before, after) = (value(Some(before)), value(Some(after)));
                vec![code(path), prose(": "), before, arrow(), after, within()]
            }
            Self::Scaled { before, after } => {
                vec![prose("replicas "), value(before), arrow(), value(after), within()]
            }
            Self::Other(words) => vec![prose(words)],
        };
        Wording { before, ..Wording::default() }
    }
}
