//! What a report says, in order of importance, whatever it is then written in.

use std::cmp::Reverse;

use foldhash::HashSet;
use indexmap::IndexSet;

use super::causes::causes;
use super::dangers::dangers;
use super::diffs::{Diff, IN_HEADING, diffs};
use super::freshness::freshness;
use super::lines::{Line, Mark};
use super::place::{Label, Targets};
use super::refusals::refusals;
use super::roster::{Row, roster};
use super::sentence::{Remark, Sentence, Span, describe, listed, plural, prose};
use super::warnings::{ByObject, Kind, warnings};
use crate::budget;
use crate::plan::{Plan, TargetPlan};
use crate::strategy::Strategy;

pub const REFUSALS: &str = "The API server would refuse";
pub const CAUSES: &str = "Why";
pub const DANGERS: &str = "Needs attention";
pub const WARNINGS: &str = "Warnings";
pub const CHANGES: &str = "Changes";

/// How long a line of names may get.
const LINE_BYTES: usize = 100;

/// All that comes before the changes themselves.
pub struct Summary<'a> {
    /// Short, and free of anything from a manifest.
    pub verdict: String,
    pub tally: String,
    pub refusals: Vec<Remark<'a>>,
    pub causes: Vec<Remark<'a>>,
    pub dangers: Vec<Remark<'a>>,
    pub warnings: Vec<Kind<'a>>,
}

impl<'a> Summary<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let targets = match plan.targets.len() {
            1 => String::new(),
            count => format!(" in {count} targets"),
        };
        let dangers = dangers(plan, &ByObject::of(plan));
        let mut tally = format!("Objects{targets}: {}.", describe(plan.counts()));
        match dangers.len() {
            0 => {}
            1 => tally += " One item needs attention.",
            count => tally += &format!(" {count} items need attention."),
        }
        tally.extend(freshness(plan).map(|sentence| format!(" {sentence}")));
        Self {
            verdict: verdict(plan),
            tally,
            refusals: refusals(plan),
            causes: causes(plan),
            dangers,
            warnings: warnings(plan),
        }
    }
}

/// What happens on exactly these targets. One target's changes are those of all its sections.
pub struct Section<'a> {
    pub targets: Targets,
    /// Words that follow "on", unless the plan has only one target.
    pub scope: Option<Sentence<'static>>,
    pub rows: Vec<Row<'a>>,
    pub diffs: Vec<Diff<'a>>,
}

/// Those of the most targets first.
pub fn sections(plan: &Plan) -> Vec<Section<'_>> {
    let (mut rows, mut diffs) = (roster(plan), diffs(plan));
    let mut all: Vec<Targets> = rows.keys().cloned().collect();
    all.extend(diffs.keys().filter(|targets| !rows.contains_key(*targets)).cloned());
    all.sort_by_key(|targets| (Reverse(targets.len()), targets.positions().first().copied()));
    let section = |targets: Targets| Section {
        scope: targets.describe(plan),
        rows: rows.swap_remove(&targets).unwrap_or_default(),
        diffs: diffs.swap_remove(&targets).unwrap_or_default(),
        targets,
    };
    all.into_iter().map(section).collect()
}

impl<'a> Section<'a> {
    /// The objects in its diffs that a section of other targets names. None if there are none.
    pub fn further_objects(&self) -> Option<Sentence<'a>> {
        let named: HashSet<&Label> = self.rows.iter().flat_map(|row| &row.objects).collect();
        let in_diffs = self.diffs.iter().flat_map(|diff| &diff.objects);
        let further: IndexSet<Label> = in_diffs.filter(|it| !named.contains(it)).copied().collect();
        let names = listed(further.into_iter().map(Span::Object), IN_HEADING);
        (!names.is_empty()).then(|| [vec![prose("further changes to ")], names].concat())
    }

    /// Lines that name its targets, if its scope only counts them.
    pub fn target_lines(&self, plan: &Plan) -> Vec<Line> {
        let is_needed = self.targets.are_too_many_to_name(plan);
        if is_needed { name_lines("on", &self.targets.names(plan)) } else { Vec::new() }
    }
}

impl Diff<'_> {
    /// Lines that name the objects that its heading only counts.
    pub fn object_lines(&self) -> Vec<Line> {
        name_lines("also", self.objects.get(IN_HEADING..).unwrap_or_default())
    }
}

fn name_lines(opening: &str, names: &[impl ToString]) -> Vec<Line> {
    let mut lines: Vec<String> = Vec::new();
    for name in names.iter().map(ToString::to_string) {
        budget::make_room(0);
        match lines.last_mut() {
            Some(line) if line.len() + name.len() < LINE_BYTES => line.extend([", ", &name]),
            _ => lines.push(name),
        }
    }
    lines.iter().map(|names| Line::new(Mark::Context, format!("({opening} {names})"))).collect()
}

fn verdict(plan: &Plan) -> String {
    let on = |test: fn(&TargetPlan) -> bool| match plan.targets.len() {
        1 => String::new(),
        total => {
            let count = plan.targets.iter().filter(|target| test(target)).count();
            format!(" on {count} of {total} targets")
        }
    };
    let rollout = match plan.strategy() {
        Strategy::PipelineSync => {
            let progressive = on(|target| target.verdict.strategy == Strategy::PipelineSync);
            Some(format!("PipelineSync, a progressive rollout{progressive}"))
        }
        Strategy::QuickSync if plan.changes_objects() => {
            Some(format!("QuickSync{}", on(TargetPlan::changes_objects)))
        }
        Strategy::QuickSync => None,
    };
    let refused = Some(plan.refused()).filter(|&count| count > 0);
    let refused = refused.map(|count| format!("{} would be refused", plural(count, "object")));
    let podless = Some(plan.without_pods()).filter(|&count| count > 0);
    let podless = podless.map(|count| format!("{} would get no Pods", plural(count, "workload")));
    let parts: Vec<String> = [refused, podless, rollout].into_iter().flatten().collect();
    let verdict = if parts.is_empty() { "no changes".into() } else { parts.join("; ") };
    let mut tripped: Vec<&str> =
        plan.violations.iter().map(|violation| violation.rule.name()).collect();
    tripped.dedup();
    if tripped.is_empty() {
        verdict
    } else {
        format!("rejected ({}): {verdict}", tripped.join(", "))
    }
}
