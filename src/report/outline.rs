//! What a report says, in order of importance, whatever it is then written in.

use foldhash::HashMap;

use super::dangers::dangers;
use super::group::{self, Group};
use super::grouped;
use super::sentence::{Sentence, Span, about_targets, describe, label, plural, prose};
use crate::diagnostic::WarningCode;
use crate::plan::{Plan, TargetPlan};
use crate::strategy::Strategy;
use crate::warning::Warning;

pub struct Outline<'a> {
    /// Short, and free of anything from a manifest.
    pub verdict: String,
    pub tally: String,
    pub dangers: Vec<Sentence>,
    pub warnings: Vec<Sentence>,
    /// The largest first.
    pub groups: Vec<Group<'a>>,
}

impl<'a> Outline<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let targets = plural(plan.targets.len(), "target");
        Self {
            verdict: verdict(plan),
            tally: format!("Objects in {targets}: {}.", describe(plan.counts())),
            dangers: dangers(plan),
            warnings: warnings(plan),
            groups: group::by_equal_changes(&plan.targets),
        }
    }
}

fn verdict(plan: &Plan) -> String {
    let total = plural(plan.targets.len(), "target");
    let count =
        |test: fn(&TargetPlan) -> bool| plan.targets.iter().filter(|target| test(target)).count();
    let verdict = match plan.strategy() {
        Strategy::PipelineSync => {
            let progressive = count(|target| target.verdict.strategy == Strategy::PipelineSync);
            format!("PipelineSync, a progressive rollout on {progressive} of {total}")
        }
        Strategy::QuickSync if plan.changes_objects() => {
            format!("QuickSync on {} of {total}", count(TargetPlan::changes_objects))
        }
        Strategy::QuickSync => "no changes".into(),
    };
    let mut tripped: Vec<&str> =
        plan.violations.iter().map(|violation| violation.rule.name()).collect();
    tripped.dedup();
    if tripped.is_empty() {
        verdict
    } else {
        format!("rejected ({}): {verdict}", tripped.join(", "))
    }
}

/// A warning as it reads in any target.
#[derive(PartialEq, Eq, Hash)]
struct Told {
    is_data_loss: bool,
    sentence: Sentence,
}

/// Each distinct warning once, with its targets. Those of lost data come first.
fn warnings(plan: &Plan) -> Vec<Sentence> {
    let targets: HashMap<&str, &TargetPlan> =
        plan.targets.iter().map(|target| (target.name(), target)).collect();
    let mut warnings = grouped(plan.warnings.iter().map(|warning| {
        let name = warning.target.as_deref();
        let target = name.and_then(|name| targets.get(name).copied());
        (tell(warning, target), name)
    }));
    warnings.sort_by_key(|told, _| !told.is_data_loss);
    let mut sentences = Vec::with_capacity(warnings.len());
    for (told, names) in warnings {
        let names: Vec<&str> = names.into_iter().flatten().collect();
        sentences.push([about_targets(&names), told.sentence].concat());
    }
    sentences
}

fn tell(warning: &Warning, target: Option<&TargetPlan>) -> Told {
    let mut sentence = Sentence::new();
    if let Some(resource) = &warning.resource {
        let name = target.map_or_else(|| resource.to_string(), |target| label(resource, target));
        sentence.extend([Span::Code(name), prose(": ")]);
    }
    if let Some(path) = &warning.path {
        sentence.extend([Span::Code(path.clone()), prose(": ")]);
    }
    sentence.push(prose(&warning.message));
    Told { is_data_loss: warning.code == WarningCode::DataLoss, sentence }
}
