//! What a plan cannot see, because its snapshot does not cover it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::resource::BlindSpot;
use super::{Action, ResourcePlan};
use crate::apiserver::kinds::is_secret;
use crate::deployer::Handling;
use crate::diagnostic::WarningCode;
use crate::fleet::{LoadedTarget, Subject};
use crate::kube::Resource;
use crate::snapshot::{OTHER_KINDS, decides_refusals};
use crate::warning::Warning;

/// Whether the plan would look at the object's live version, if the snapshot covered it.
pub fn is_uncovered(subject: &Subject) -> bool {
    let is_hook = matches!(subject.handling, Handling::Hook { .. });
    let needs_live = !is_hook && !subject.has_generated_name() && !subject.is_left_alone();
    subject.is_outside_snapshot && needs_live
}

/// One target's objects that are not covered, by kind.
#[derive(Default)]
pub struct Uncovered(BTreeMap<String, Resource>);

impl Uncovered {
    /// Few snapshots have Secrets, so a gate always lets those pass.
    pub fn note(&mut self, plan: &mut ResourcePlan, allowed_kinds: &[String]) {
        let kind = plan.resource.identity().qualified_kind();
        if !is_secret(&plan.resource) && !allowed_kinds.contains(&kind) {
            plan.blind_spot = Some(BlindSpot::NotCovered);
        }
        self.0.entry(kind).or_insert_with(|| plan.resource.clone());
    }

    pub fn warnings(self, target: &LoadedTarget) -> impl Iterator<Item = Warning> {
        self.0.into_iter().map(|(kind, first)| {
            let has_kind = target.snapshot.is_some_and(|head| head.covers.kinds.contains(&kind));
            let place = match &first.namespace {
                Some(namespace) if has_kind => format!(" in the namespace `{namespace}`"),
                _ => String::new(),
            };
            let message = format!(
                "The snapshot does not cover `{kind}`{place}, so hand edits to such objects go unseen."
            );
            Warning::new(WarningCode::NotCovered, message)
        })
    }
}

/// For the kinds that decide what the cluster refuses, and that were not read.
pub fn unread_context(target: &LoadedTarget) -> Option<Warning> {
    let kinds = unread(target, decides_refusals)?;
    let message = format!(
        "The cluster's objects of {kinds} were not read, so it may refuse more than is told here."
    );
    Some(Warning::new(WarningCode::NotChecked, message))
}

/// For the other kinds that were not read, where the plan looks for objects that only the cluster has.
pub fn unread_in_search(
    target: &LoadedTarget,
    plans: &[Arc<ResourcePlan>],
    lists_unmanaged: bool,
) -> Option<Warning> {
    let takes_away =
        |plan: &Arc<ResourcePlan>| plan.action == Action::Delete || !plan.keys_lost.is_empty();
    let sought = match (plans.iter().any(takes_away), lists_unmanaged) {
        (true, true) => "need what the plan removes, or be unmanaged",
        (true, false) => "need what the plan removes",
        (false, true) => "be unmanaged",
        (false, false) => return None,
    };
    let kinds = unread(target, |kind| !decides_refusals(kind))?;
    let message = format!("The cluster's objects of {kinds} were not read, and they may {sought}.");
    Some(Warning::new(WarningCode::NotChecked, message))
}

/// The first few, in words. None if there are none.
fn unread(target: &LoadedTarget, matters: impl Fn(&str) -> bool) -> Option<String> {
    const NAMED: usize = 5;
    let kinds: Vec<&String> = target.snapshot?.unread.iter().filter(|kind| matters(kind)).collect();
    let name = |kind: &&String| {
        if *kind == OTHER_KINDS { "uncovered kinds".into() } else { format!("`{kind}`") }
    };
    let named: Vec<String> = kinds.iter().take(NAMED).map(name).collect();
    match kinds.len() {
        0 => None,
        1..=NAMED => Some(named.join(", ")),
        count => Some(format!("{} and {} more kinds", named.join(", "), count - NAMED)),
    }
}
