//! What in a plan needs a reviewer's attention: deletions, replacements, conflicts and drift.

use foldhash::HashSet;

use super::grouped;
use super::renames::steps;
use super::sentence::{Sentence, Span, about_targets, label, listed, prose};
use crate::data::path::FieldPath;
use crate::plan::{Action, Plan, ResourcePlan, TargetPlan};

/// The gravest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Rank {
    Deletion,
    Replacement,
    Conflict,
    Drift,
}

#[derive(PartialEq, Eq, Hash)]
struct Danger {
    rank: Rank,
    sentence: Sentence,
}

/// Each distinct danger once, with the targets that have it.
pub fn dangers(plan: &Plan) -> Vec<Sentence> {
    let in_targets = plan
        .targets
        .iter()
        .flat_map(|target| in_target(target).into_iter().map(|danger| (danger, target.name())));
    let mut dangers = grouped(in_targets);
    dangers.sort_by_key(|danger, _| danger.rank);
    dangers
        .into_iter()
        .map(|(danger, names)| [about_targets(&names), danger.sentence].concat())
        .collect()
}

fn in_target(target: &TargetPlan) -> Vec<Danger> {
    let name = |plan: &ResourcePlan| Span::Code(label(&plan.resource, target));
    let mut found = Vec::new();
    // A deletion that is half of a rename is not among the steps.
    for step in steps(target) {
        match step.plan.action {
            Action::Delete => found.push(deletion(name(step.plan))),
            Action::Replace => {
                found.push(replacement(name(step.plan), &step.plan.immutable_fields))
            }
            _ => {}
        }
    }
    for plan in &target.resources {
        let conflicts =
            plan.conflicts.iter().map(|conflict| (conflict.manager.as_deref(), &conflict.path));
        for (manager, paths) in grouped(conflicts) {
            found.push(conflict(name(plan), manager, &paths));
        }
        let overwritten: HashSet<&FieldPath> =
            plan.conflicts.iter().map(|conflict| &conflict.path).collect();
        let untold = plan.drift.iter().filter(|drift| !overwritten.contains(&drift.change.path));
        for (manager, paths) in
            grouped(untold.map(|drift| (drift.manager.as_deref(), &drift.change.path)))
        {
            found.push(drift(name(plan), manager, &paths));
        }
    }
    found
}

fn deletion(name: Span) -> Danger {
    Danger {
        rank: Rank::Deletion,
        sentence: vec![Span::Strong("deletes".into()), prose(" "), name],
    }
}

fn replacement(name: Span, immutable_fields: &[FieldPath]) -> Danger {
    let mut sentence = vec![Span::Strong("replaces".into()), prose(" "), name];
    if immutable_fields.is_empty() {
        sentence.push(prose(", as its mark asks"));
    } else {
        sentence.push(prose(" to change the immutable "));
        sentence.extend(listed(immutable_fields.iter()));
    }
    Danger { rank: Rank::Replacement, sentence }
}

fn conflict(name: Span, manager: Option<&str>, paths: &[&FieldPath]) -> Danger {
    let mut sentence = vec![Span::Strong("overwrites".into()), prose(" an edit")];
    sentence.extend(by(manager));
    sentence.extend([prose(" to "), name, prose(" at ")]);
    sentence.extend(listed(paths.iter()));
    Danger { rank: Rank::Conflict, sentence }
}

fn drift(name: Span, manager: Option<&str>, paths: &[&FieldPath]) -> Danger {
    let mut sentence =
        vec![name, prose(" has "), Span::Strong("drifted".into()), prose(" through an edit")];
    sentence.extend(by(manager));
    sentence.push(prose(" at "));
    sentence.extend(listed(paths.iter()));
    Danger { rank: Rank::Drift, sentence }
}

fn by(manager: Option<&str>) -> Sentence {
    match manager {
        Some(name) => vec![prose(" by "), Span::Code(name.into())],
        None => Sentence::new(),
    }
}
