//! Targets that share a cluster. One's manifests account for what another finds there, or misses there.

use foldhash::HashMap;

use super::dangling::Absence;
use super::{Action, TargetPlan};
use crate::budget;
use crate::kube::Identity;
use crate::warning::Warning;

/// Takes out of the unmanaged objects, and of each target's absences, those that another target in the
/// same cluster accounts for. Gives the warnings of the absences that are left.
pub fn settle(targets: &mut [TargetPlan], absences: Vec<Vec<Absence>>) -> Vec<Warning> {
    let mut lists: Vec<_> = targets.iter_mut().map(|target| target.unmanaged.take()).collect();
    let (neighbours, mut warnings) = (Neighbours::among(targets), Vec::new());
    for ((target, list), mut absences) in targets.iter().zip(&mut lists).zip(absences) {
        if let Some(list) = list {
            list.retain(|it| {
                neighbours.actions_on(it.resource.identity(), target).next().is_none()
            });
        }
        let brings_it =
            |action| matches!(action, Action::Create | Action::Update | Action::Replace);
        absences.retain(|it| !neighbours.actions_on(it.object(), target).any(brings_it));
        warnings.extend(absences.into_iter().map(|it| it.warning.in_target(target.name())));
    }
    for (target, list) in targets.iter_mut().zip(lists) {
        target.unmanaged = list;
    }
    warnings
}

/// What the targets' manifests are for, in the clusters that several targets share.
struct Neighbours<'a>(HashMap<(&'a str, Identity<'a>), Vec<Claim<'a>>>);

struct Claim<'a> {
    target: &'a str,
    action: Action,
}

impl<'a> Neighbours<'a> {
    fn among(targets: &'a [TargetPlan]) -> Self {
        let mut counts: HashMap<&str, usize> = HashMap::default();
        for target in targets {
            *counts.entry(&target.cluster).or_default() += 1;
        }
        let mut claims: HashMap<_, Vec<_>> = HashMap::default();
        for target in targets.iter().filter(|target| counts[&*target.cluster] > 1) {
            for plan in &target.resources {
                budget::make_room(0);
                let claim = Claim { target: target.name(), action: plan.action };
                claims.entry((&*target.cluster, plan.resource.identity())).or_default().push(claim);
            }
        }
        Self(claims)
    }

    /// What the other targets in its cluster do to an object.
    fn actions_on<'s>(
        &'s self,
        object: Identity<'s>,
        of: &'s TargetPlan,
    ) -> impl Iterator<Item = Action> {
        let by_object: &HashMap<(&str, Identity), _> = &self.0;
        let claims = by_object.get(&(&*of.cluster, object)).into_iter().flatten();
        claims.filter(|claim| claim.target != of.name()).map(|claim| claim.action)
    }
}
