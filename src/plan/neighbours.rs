//! Targets that share a cluster. One's manifests account for what another finds there, or misses there.

use foldhash::HashMap;

use super::dangling::Absence;
use super::{Action, ResourcePlan, TargetPlan};
use crate::budget;
use crate::diff::Change;
use crate::kube::Identity;
use crate::warning::Warning;

/// Takes out of the unmanaged objects, and of each target's absences, those that another target in the
/// same cluster accounts for. Gives the warnings of the absences that are left.
pub fn settle(targets: &mut [TargetPlan], absences: Vec<Vec<Absence>>) -> Vec<Warning> {
    let mut lists: Vec<_> = targets.iter_mut().map(|target| target.unmanaged.take()).collect();
    let (neighbours, mut warnings) = (Neighbours::among(targets), Vec::new());
    for ((target, list), mut absences) in targets.iter().zip(&mut lists).zip(absences) {
        if let Some(list) = list {
            list.retain(|it| neighbours.plans_of(it.resource.identity(), target).next().is_none());
        }
        absences
            .retain(|it| !neighbours.plans_of(it.object(), target).any(|plan| brings(plan, it)));
        warnings.extend(absences.into_iter().map(|it| it.warning.in_target(target.name())));
    }
    for (target, list) in targets.iter_mut().zip(lists) {
        target.unmanaged = list;
    }
    warnings
}

fn brings(plan: &ResourcePlan, absence: &Absence) -> bool {
    let Some(key) = &absence.key else { return plan.action == Action::Create };
    let adds_it = |change: &Change| {
        let Some(after) = &change.after else { return false };
        change.path.fields().last() == Some(key) || after.value().get(key).is_some()
    };
    plan.changes.iter().any(adds_it)
}

/// What the targets' manifests are for, in the clusters that several targets share.
struct Neighbours<'a>(HashMap<(&'a str, Identity<'a>), Vec<Claim<'a>>>);

struct Claim<'a> {
    target: &'a str,
    plan: &'a ResourcePlan,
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
                let claim = Claim { target: target.name(), plan };
                claims.entry((&*target.cluster, plan.resource.identity())).or_default().push(claim);
            }
        }
        Self(claims)
    }

    /// What the other targets in its cluster do to an object.
    fn plans_of<'s>(
        &'s self,
        object: Identity<'s>,
        of: &'s TargetPlan,
    ) -> impl Iterator<Item = &'a ResourcePlan> {
        let by_object: &HashMap<(&str, Identity), _> = &self.0;
        let claims = by_object.get(&(&*of.cluster, object)).into_iter().flatten();
        claims.filter(|claim| claim.target != of.name()).map(|claim| claim.plan)
    }
}
