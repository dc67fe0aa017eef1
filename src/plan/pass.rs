//! The loop over targets and their resources.
//!
//! Each step takes a subject and returns a value, and knows nothing of the other steps.

use std::collections::BTreeSet;

use super::apply::Applier;
use super::{Proposal, ResourcePlan, TargetPlan, warnings};
use crate::diagnostic::limits::{MAX_ANSWER_VALUES, Tally};
use crate::diagnostic::{Error, ErrorCode, Result};
use crate::fleet::{LoadedTarget, Pair, Subject};
use crate::kube::Resource;
use crate::strategy::{Judge, Judgement, Verdict, Version, versions_by_image};
use crate::warning::Warning;

pub struct FleetFindings {
    pub targets: Vec<TargetPlan>,
    pub versions: Vec<Version>,
    pub warnings: Vec<Warning>,
}

struct Pass<'a> {
    proposal: &'a Proposal,
    judge: Judge<'a>,
    /// None where only the strategy is asked for.
    applier: Option<Applier<'a>>,
    answer: &'a Tally,
}

/// What the steps found in one resource.
struct Findings {
    judgement: Judgement,
    plan: Option<ResourcePlan>,
    warnings: Vec<Warning>,
}

struct TargetFindings {
    plan: TargetPlan,
    images: BTreeSet<String>,
    /// The entries of `workloads` that select a desired object here, by position.
    named_workloads: BTreeSet<usize>,
    warnings: Vec<Warning>,
}

pub fn run(proposal: &Proposal, applier: Option<Applier>) -> Result<FleetFindings> {
    let Proposal { fleet, filters, rule_set } = proposal;
    // Files that many targets share make an answer that is many times its request.
    let answer = &Tally::new("values in the answer", MAX_ANSWER_VALUES + fleet.weight() / 4);
    let judge =
        Judge { rule_set: *rule_set, workloads: &fleet.workloads, work: &filters.work, answer };
    let pass = Pass { proposal, judge, applier, answer };

    let found = fleet.map_targets(|target| pass.target(&target))?;
    let named_workloads =
        found.iter().flat_map(|target| &target.named_workloads).copied().collect();
    pass.judge.require_named_workloads(&named_workloads)?;

    let versions =
        versions_by_image(found.iter().map(|target| (target.plan.name(), &target.images)));
    let (mut targets, mut warnings) = (Vec::with_capacity(found.len()), Vec::new());
    for target in found {
        warnings.extend(
            target.warnings.into_iter().map(|warning| warning.in_target(target.plan.name())),
        );
        targets.push(target.plan);
    }
    warnings.extend(fleet.unclaimed_changes());
    warnings.extend(filters.unused());
    Ok(FleetFindings { targets, versions, warnings })
}

impl Pass<'_> {
    fn target(&self, loaded: &LoadedTarget) -> Result<TargetFindings> {
        let target = loaded.target;
        let mut warnings = loaded.warnings.clone();
        let (mut judgements, mut resources) = (Vec::with_capacity(loaded.pairs.len()), Vec::new());
        let (mut images, mut named_workloads) = (BTreeSet::new(), BTreeSet::new());
        for pair in &loaded.pairs {
            let found = self.resource(loaded, pair);
            let found = found.map_err(|error| in_resource(error, &target.name, &pair.resource))?;
            let Some(mut found) = found else { continue };
            warnings.extend(
                found.warnings.into_iter().map(|warning| warning.about(pair.resource.clone())),
            );
            images.extend(found.judgement.images.drain(..));
            named_workloads.extend(found.judgement.named_by.drain(..));
            judgements.push(found.judgement);
            resources.extend(found.plan);
        }
        warnings.extend(warnings::about_target(target));
        let verdict = Verdict::of(target, judgements, self.proposal.rule_set);
        let plan = TargetPlan { verdict, namespace: target.namespace().into(), resources };
        Ok(TargetFindings { plan, images, named_workloads, warnings })
    }

    /// None for an object that only the live side has.
    fn resource(&self, target: &LoadedTarget, pair: &Pair) -> Result<Option<Findings>> {
        let Some(subject) = Subject::new(target, pair, &self.proposal.filters)? else {
            return Ok(None);
        };
        let mut judgement = self.judge.judge(&subject)?;
        let mut warnings = std::mem::take(&mut judgement.warnings);

        let mut plan = None;
        if let Some(applier) = &self.applier
            && let Some(applied) = applier.apply(&subject)?
        {
            self.answer.add(applied.plan.size())?;
            warnings.extend(applied.warnings);
            plan = Some(applied.plan);
        }
        Ok(Some(Findings { judgement, plan, warnings }))
    }
}

/// Most limits count over the whole request, so the resource that passes one is not to blame.
fn in_resource(mut error: Error, target: &str, resource: &Resource) -> Error {
    if error.code != ErrorCode::LimitExceeded {
        error.detail = format!("{resource} in target {target}: {}", error.detail);
    }
    error
}
