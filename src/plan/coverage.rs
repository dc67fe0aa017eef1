//! What a plan cannot see, because its snapshot does not cover it.

use std::collections::BTreeMap;

use super::ResourcePlan;
use super::resource::BlindSpot;
use crate::apiserver::kinds::is_secret;
use crate::deployer::Handling;
use crate::diagnostic::WarningCode;
use crate::fleet::{LoadedTarget, Subject};
use crate::kube::Resource;
use crate::validate::bears_on_admission;
use crate::warning::Warning;

/// Whether the plan would look at the object's live version, if the snapshot covered it.
pub fn is_uncovered(subject: &Subject) -> bool {
    let is_hook = matches!(subject.handling, Handling::Hook { .. });
    let needs_live = !is_hook && !subject.has_generated_name() && !subject.is_left_alone();
    subject.target.snapshot.is_some() && !subject.marked.has_snapshot && needs_live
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

/// For the kinds that decide what the cluster refuses, and that could not be read.
pub fn unread_context(target: &LoadedTarget) -> Option<Warning> {
    let matters = |name: &&String| {
        let (kind, group) = name.split_once('.').unwrap_or((name, ""));
        bears_on_admission(group, kind) || kind == "CustomResourceDefinition"
    };
    let unread = target.snapshot?.unread.iter().filter(matters);
    let kinds: Vec<String> = unread.map(|kind| format!("`{kind}`")).collect();
    let message = format!(
        "The cluster's {} could not be read, so it may refuse more than is told here.",
        kinds.join(", ")
    );
    (!kinds.is_empty()).then(|| Warning::new(WarningCode::NotChecked, message))
}
