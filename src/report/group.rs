//! Targets whose changes are equal, which a report shows once.

use std::cmp::Reverse;

use indexmap::IndexSet;

use super::grouped;
use super::lines::{self, Line, Mark};
use super::renames::{changes_in_rename, steps};
use super::sentence::{NAMED, Sentence, Span, about_targets, describe, label, listed, prose};
use crate::diagnostic::ReasonCode;
use crate::diff::Change;
use crate::plan::{Action, Counts, TargetPlan};
use crate::strategy::Strategy;

pub struct Group<'a> {
    pub headline: Sentence,
    pub counts: String,
    pub names: Vec<&'a str>,
    example: &'a TargetPlan,
}

/// All that a report shows of one target.
#[derive(PartialEq, Eq, Hash)]
struct Content<'a> {
    strategy: Strategy,
    /// Sorted by label, so that the order of the manifests does not matter.
    objects: Vec<ObjectContent<'a>>,
}

#[derive(PartialEq, Eq, Hash)]
struct ObjectContent<'a> {
    label: String,
    action: Action,
    changes: &'a [Change],
    former_content: &'a [Change],
}

impl<'a> Content<'a> {
    /// None if all its objects are unchanged.
    fn of(target: &'a TargetPlan) -> Option<Self> {
        let shown = target.resources.iter().filter(|plan| plan.action != Action::Unchanged);
        let mut objects: Vec<ObjectContent> = shown
            .map(|plan| ObjectContent {
                label: label(&plan.resource, target),
                action: plan.action,
                changes: &plan.changes,
                former_content: &plan.former_content,
            })
            .collect();
        objects.sort_by(|left, right| left.label.cmp(&right.label));
        (!objects.is_empty()).then_some(Self { strategy: target.verdict.strategy, objects })
    }
}

/// The largest group first.
pub fn by_equal_changes(targets: &[TargetPlan]) -> Vec<Group<'_>> {
    let by_content =
        grouped(targets.iter().filter_map(|target| Some((Content::of(target)?, target))));
    let mut groups: Vec<Group> = by_content.values().map(|targets| Group::of(targets)).collect();
    groups.sort_by_key(|group| Reverse(group.names.len()));
    groups
}

impl<'a> Group<'a> {
    fn of(targets: &[&'a TargetPlan]) -> Self {
        let example = targets[0];
        let names: Vec<&str> = targets.iter().map(|target| target.name()).collect();
        let mut headline = about_targets(&names);
        headline.push(Span::Strong(example.verdict.strategy.name().into()));
        if let Some(ruling) = example.verdict.ruling() {
            headline.push(prose(format!(" because {}", ruling.message)));
        }
        let images = new_images(example);
        if !images.is_empty() {
            headline.push(prose(", rolling out "));
            headline.extend(listed(images.into_iter()));
        }
        let counts = describe(Counts { unchanged: 0, ..example.counts() });
        Self { headline, counts, names, example }
    }

    /// Whether the headline left some names out.
    pub fn has_unnamed_targets(&self) -> bool {
        self.names.len() > NAMED
    }

    /// What changes in each of these targets.
    pub fn diff(&self) -> Vec<Line> {
        let mut lines = Vec::new();
        for step in steps(self.example) {
            let plan = step.plan;
            if let Some(old) = step.renames {
                let old_label = label(&old.resource, self.example);
                lines
                    .push((Mark::Heading, format!("rename {old_label} to {}", plan.resource.name)));
                for change in changes_in_rename(old, plan) {
                    lines::of_change(&change, &mut lines);
                }
                continue;
            }
            let label = label(&plan.resource, self.example);
            let role = if plan.is_hook { "the hook " } else { "" };
            lines.push((Mark::Heading, format!("{} {role}{label}", plan.action.name())));
            for change in &plan.changes {
                let is_in_heading = plan.action == Action::Create && sets_identity(change);
                if !is_in_heading {
                    lines::of_change(change, &mut lines);
                }
            }
        }
        lines
    }
}

fn new_images(target: &TargetPlan) -> IndexSet<String> {
    let reasons =
        target.verdict.reasons.iter().filter(|reason| reason.code == ReasonCode::ImageChanged);
    reasons
        .filter_map(|reason| reason.after.as_ref())
        .map(|image| lines::inline(image.value()))
        .collect()
}

fn sets_identity(change: &Change) -> bool {
    const IDENTITY: [&[&str]; 3] = [&["apiVersion"], &["kind"], &["metadata", "name"]];
    IDENTITY.iter().any(|field| change.path.after(field).is_some())
}
