//! What a report says, in order of importance, whatever it is then written in.

use std::collections::BTreeMap;
use std::hash::Hash;

use foldhash::HashMap;

use super::lines::{self, Line, Mark};
use super::renames::steps;
use super::sentence::{NAMED, Sentence, Span, about_targets, listed, plural, prose};
use crate::diagnostic::{ReasonCode, WarningCode};
use crate::diff::{Change, Op};
use crate::kube::Resource;
use crate::plan::{Action, Counts, Plan, ResourcePlan, TargetPlan};
use crate::strategy::Strategy;

pub struct Outline<'a> {
    /// Short, and free of anything from a manifest.
    pub verdict: String,
    pub tally: String,
    pub dangers: Vec<Sentence>,
    pub warnings: Vec<Sentence>,
    /// The largest first.
    pub groups: Vec<Group<'a>>,
}

/// Targets whose changes are equal.
pub struct Group<'a> {
    pub headline: Sentence,
    pub counts: String,
    pub names: Vec<&'a str>,
    example: &'a TargetPlan,
}

/// Leaves out the target's own namespace, so that targets that differ only in it read the same.
fn label(resource: &Resource, target: &TargetPlan) -> String {
    match &resource.namespace {
        Some(namespace) if *namespace != target.decision.namespace => resource.to_string(),
        _ => format!("{} {}", resource.kind, resource.name),
    }
}

fn describe(counts: Counts) -> String {
    let Counts { create, update, replace, delete, orphan, unchanged } = counts;
    let parts = [
        (create, "to create"),
        (update, "to update"),
        (replace, "to replace"),
        (delete, "to delete"),
        (orphan, "orphaned"),
        (unchanged, "unchanged"),
    ];
    let parts: Vec<_> = parts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{count} {what}"))
        .collect();
    if parts.is_empty() { "no objects".into() } else { parts.join(", ") }
}

/// The distinct keys in order of first appearance, each with its values.
fn grouped<K: Hash + Eq, V>(pairs: impl IntoIterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let mut groups: HashMap<K, (usize, Vec<V>)> = HashMap::default();
    for (order, (key, value)) in pairs.into_iter().enumerate() {
        groups.entry(key).or_insert((order, Vec::new())).1.push(value);
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, (order, _))| *order);
    groups.into_iter().map(|(key, (_, values))| (key, values)).collect()
}

/// Each danger in a target, after its rank.
fn dangers(target: &TargetPlan) -> Vec<(u8, Sentence)> {
    let mut found = Vec::new();
    let name = |plan: &ResourcePlan| Span::Code(label(&plan.resource, target));
    let by = |manager: &Option<String>| {
        manager
            .iter()
            .flat_map(|name| [prose(" by "), Span::Code(name.clone())])
            .collect::<Sentence>()
    };
    for (plan, _) in steps(target) {
        if plan.action == Action::Delete {
            found.push((0, vec![Span::Strong("deletes".into()), prose(" "), name(plan)]));
        } else if plan.action == Action::Replace {
            let start = vec![
                Span::Strong("replaces".into()),
                prose(" "),
                name(plan),
                prose(" to change the immutable "),
            ];
            found.push((1, [start, listed(plan.immutable_fields.iter())].concat()));
        }
    }
    for plan in &target.resources {
        for (manager, paths) in
            grouped(plan.conflicts.iter().map(|conflict| (&conflict.manager, &conflict.path)))
        {
            let start = vec![Span::Strong("overwrites".into()), prose(" an edit")];
            found.push((
                2,
                [
                    start,
                    by(manager),
                    vec![prose(" to "), name(plan), prose(" at ")],
                    listed(paths.iter()),
                ]
                .concat(),
            ));
        }
        let told: foldhash::HashSet<_> =
            plan.conflicts.iter().map(|conflict| &conflict.path).collect();
        let untold = plan.drift.iter().filter(|drift| !told.contains(&drift.change.path));
        for (manager, paths) in grouped(untold.map(|drift| (&drift.manager, &drift.change.path))) {
            let start = vec![
                name(plan),
                prose(" has "),
                Span::Strong("drifted".into()),
                prose(" through an edit"),
            ];
            found.push((
                3,
                [start, by(manager), vec![prose(" at ")], listed(paths.iter())].concat(),
            ));
        }
    }
    found
}

impl<'a> Outline<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let changing = plan.targets.iter().filter(|target| target.decision.changed).count();
        let progressive = plan
            .targets
            .iter()
            .filter(|target| target.decision.strategy == Strategy::PipelineSync)
            .count();
        let total = plural(plan.targets.len(), "target");
        let mut verdict = match plan.strategy {
            Strategy::PipelineSync => {
                format!("PipelineSync, a progressive rollout on {progressive} of {total}")
            }
            Strategy::QuickSync if plan.changed => format!("QuickSync on {changing} of {total}"),
            Strategy::QuickSync => "no changes".into(),
        };
        let mut rules: Vec<String> =
            plan.violations.iter().map(|violation| violation.rule.name()).collect();
        rules.dedup();
        if !rules.is_empty() {
            verdict = format!("rejected ({}): {verdict}", rules.join(", "));
        }

        let named = |target: &'a TargetPlan| {
            dangers(target).into_iter().map(|danger| (danger, &*target.decision.name))
        };
        let mut dangers = grouped(plan.targets.iter().flat_map(named));
        dangers.sort_by_key(|((rank, _), _)| *rank);
        let targets: HashMap<&str, &TargetPlan> =
            plan.targets.iter().map(|target| (&*target.decision.name, target)).collect();
        let mut warnings = grouped(plan.warnings.iter().map(|warning| {
            let target = warning.target.as_deref().and_then(|name| targets.get(name));
            let resource = warning.resource.as_ref().map(|resource| {
                target.map_or(resource.to_string(), |target| label(resource, target))
            });
            let subject = resource
                .into_iter()
                .chain(warning.path.clone())
                .flat_map(|name| [Span::Code(name), prose(": ")]);
            (
                (
                    warning.code != WarningCode::DataLoss,
                    subject.chain([prose(&warning.message)]).collect::<Sentence>(),
                ),
                warning.target.as_deref(),
            )
        }));
        warnings.sort_by_key(|((is_minor, _), _)| *is_minor);

        let content = |target: &'a TargetPlan| {
            let shown = target.resources.iter().filter(|plan| plan.action != Action::Unchanged);
            let mut shown: Vec<_> = shown
                .map(|plan| {
                    (label(&plan.resource, target), plan.action, &plan.changes, &plan.content)
                })
                .collect();
            shown.sort_by(|left, right| left.0.cmp(&right.0));
            (!shown.is_empty()).then_some(((target.decision.strategy, shown), target))
        };
        let mut groups: Vec<Group> = grouped(plan.targets.iter().filter_map(content))
            .into_iter()
            .map(|(_, targets)| Group::of(&targets))
            .collect();
        groups.sort_by_key(|group| std::cmp::Reverse(group.names.len()));
        Self {
            verdict,
            tally: format!("Objects in {total}: {}.", describe(plan.counts)),
            dangers: dangers
                .into_iter()
                .map(|((_, sentence), names)| [about_targets(&names), sentence].concat())
                .collect(),
            warnings: (warnings.into_iter())
                .map(|((_, sentence), names)| {
                    [about_targets(&Vec::from_iter(names.into_iter().flatten())), sentence].concat()
                })
                .collect(),
            groups,
        }
    }
}

impl<'a> Group<'a> {
    fn of(targets: &[&'a TargetPlan]) -> Self {
        let example = targets[0];
        let names: Vec<&str> = targets.iter().map(|target| &*target.decision.name).collect();
        let mut headline = about_targets(&names);
        headline.push(Span::Strong(example.decision.strategy.name().into()));
        let images = example
            .decision
            .reasons
            .iter()
            .filter(|reason| reason.code == ReasonCode::ImageChanged);
        let images = grouped(
            images.filter_map(|reason| Some((lines::inline(reason.after.as_ref()?.value()), ()))),
        );
        if !images.is_empty() {
            headline.push(prose(", rolling out "));
            headline.extend(listed(images.into_iter().map(|(image, _)| image)));
        }
        Self {
            headline,
            counts: describe(Counts { unchanged: 0, ..example.counts }),
            names,
            example,
        }
    }

    /// Whether the headline left some names out.
    pub fn has_unnamed_targets(&self) -> bool {
        self.names.len() > NAMED
    }

    /// What changes in each of these targets.
    pub fn diff(&self) -> Vec<Line> {
        let mut lines = Vec::new();
        for (plan, renamed) in steps(self.example) {
            let name = label(&plan.resource, self.example);
            let Some(old) = renamed else {
                lines.push((
                    Mark::Heading,
                    format!("{} {name}", format!("{:?}", plan.action).to_lowercase()),
                ));
                let is_identity = |change: &&Change| {
                    [&["apiVersion"][..], &["kind"], &["metadata", "name"]]
                        .iter()
                        .any(|path| change.path.after(path).is_some())
                };
                let shown = plan
                    .changes
                    .iter()
                    .filter(|change| plan.action != Action::Create || !is_identity(change));
                shown.for_each(|change| lines::of_change(change, &mut lines));
                continue;
            };
            lines.push((
                Mark::Heading,
                format!("rename {} to {}", label(&old.resource, self.example), plan.resource.name),
            ));
            let mut by_path: BTreeMap<String, Change> = BTreeMap::new();
            for change in &old.content {
                by_path.insert(
                    change.path.to_string(),
                    Change { before: change.after.clone(), after: None, ..change.clone() },
                );
            }
            for change in &plan.changes {
                by_path
                    .entry(change.path.to_string())
                    .or_insert_with(|| change.clone())
                    .after
                    .clone_from(&change.after);
            }
            let differing = by_path.into_values().filter(|change| {
                change.before != change.after && change.path.fields().next() != Some("metadata")
            });
            differing.for_each(|change| {
                lines::of_change(&Change { op: Op::Replace, ..change }, &mut lines)
            });
        }
        lines
    }
}
