//! The loop over targets and their resources.
//!
//! Each step takes a subject and returns a value, and knows nothing of the other steps.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;

use super::alike::Precedents;
use super::apply::Applier;
use super::containers::Containers;
use super::contexts::Contexts;
use super::coverage::{self, Uncovered};
use super::dangling::{self, Absence, Afterwards, Survivor};
use super::refusals::Locator;
use super::{
    Action, Proposal, ResourcePlan, TargetPlan, marks, neighbours, unmanaged, unnamed, warnings,
};
use crate::budget;
use crate::data::value::Value;
use crate::deployer::Handling;
use crate::diagnostic::limits::{MAX_ANSWER_VALUES, Tally};
use crate::diagnostic::{Error, ErrorCode, Result, WarningCode};
use crate::fleet::{LoadedTarget, Needs, Pair, Side, Subject};
use crate::kube::Resource;
use crate::strategy::{
    Judge, Judgement, Planning, Verdict, Version, follow_chart_sources, versions_by_image,
};
use crate::warning::Warning;

pub struct FleetFindings {
    pub targets: Vec<TargetPlan>,
    pub versions: Vec<Version>,
    pub warnings: Vec<Warning>,
}

struct Pass<'a> {
    proposal: &'a Proposal,
    judge: Judge<'a>,
    planning: Planning<'a>,
    /// None where only the strategy is asked for.
    applier: Option<Applier<'a>>,
    answer: Tally,
    precedents: Precedents<Result<Option<Findings>>>,
}

/// What the steps found in one resource. Nothing in it says which target or file that is in.
#[derive(Clone, Default)]
struct Findings {
    judgement: Judgement,
    plan: Option<Arc<ResourcePlan>>,
    /// The plan's refusals are of the desired manifest, and not of a deletion.
    is_of_manifest: bool,
    warnings: Vec<Warning>,
    /// The tools under which the answer would differ, where no deployer is named.
    tools_that_matter: Vec<&'static str>,
    afterwards: Option<Afterwards>,
    is_uncovered: bool,
    /// How many values its reasons count as, against the limit on an answer.
    size_of_reasons: usize,
}

struct TargetFindings {
    plan: TargetPlan,
    images: BTreeSet<String>,
    /// The entries of `workloads` that select a desired object here, by position.
    named_workloads: BTreeSet<usize>,
    warnings: Vec<Warning>,
    absences: Vec<Absence>,
    /// About the first resource that naming a deployer would matter to.
    deployer_unknown: Option<Warning>,
}

pub fn run(proposal: &Proposal, applier: Option<Applier>) -> Result<FleetFindings> {
    proposal.repeatably(|threads| run_on(threads, proposal, applier))
}

fn run_on(threads: usize, proposal: &Proposal, applier: Option<Applier>) -> Result<FleetFindings> {
    let Proposal { fleet, filters, rule_set, commit_message, .. } = proposal;
    // Files that many targets share make an answer that is many times its request.
    let answer = Tally::new("values in the answer", MAX_ANSWER_VALUES + fleet.weight() / 4);
    let judge = Judge {
        rule_set: *rule_set,
        workloads: &fleet.workloads,
        work: &filters.work,
        compares: fleet.has_running(),
    };
    let planning = Planning::new(fleet, *rule_set, commit_message.as_deref())?;
    let pass = Pass { proposal, judge, planning, applier, answer, precedents: Precedents::new() };

    let needs = Needs { context: &proposal.context, hand_made: pass.lists_unmanaged() };
    let found = fleet.map_targets(needs, threads, |target| pass.target(&target))?;
    let named_workloads =
        found.iter().flat_map(|target| &target.named_workloads).copied().collect();
    pass.judge.require_named_workloads(&named_workloads)?;

    let versions =
        versions_by_image(found.iter().map(|target| (target.plan.name(), &target.images)));
    let (mut targets, mut warnings) = (Vec::with_capacity(found.len()), Vec::new());
    warnings.extend(found.iter().find_map(|target| target.deployer_unknown.clone()));
    let mut absences = Vec::new();
    for target in found {
        absences.push(target.absences);
        budget::make_room_in(&warnings, target.warnings.len());
        warnings.extend(
            target.warnings.into_iter().map(|warning| warning.in_target(target.plan.name())),
        );
        targets.push(target.plan);
    }
    warnings.extend(neighbours::settle(&mut targets, absences));
    warnings.extend(fleet.unclaimed_changes());
    warnings.extend(filters.unused());
    warnings.extend(pass.planning.unused());
    Ok(FleetFindings { targets, versions, warnings })
}

impl Pass<'_> {
    fn lists_unmanaged(&self) -> bool {
        self.applier.as_ref().is_some_and(|applier| applier.gates.lists_unmanaged)
    }

    fn target(&self, loaded: &LoadedTarget) -> Result<TargetFindings> {
        let target = loaded.target;
        let mut warnings = loaded.warnings.clone();
        let (mut judgements, mut resources) = (Vec::with_capacity(loaded.pairs.len()), Vec::new());
        let (mut images, mut named_workloads) = (BTreeSet::new(), BTreeSet::new());
        let (mut deployer_unknown, mut deleted) = (None, Containers::default());
        let (mut locator, mut survivors) = (Locator::default(), Vec::new());
        let mut uncovered = Uncovered::default();
        let contexts =
            self.applier.as_ref().map(|applier| Contexts::of(loaded, self.proposal, applier));
        let precedents = self.precedents.of(loaded, contexts.as_ref(), self.proposal);
        for pair in &loaded.pairs {
            budget::check();
            let found = precedents.get_or(pair, || self.resource(loaded, pair, contexts.as_ref()));
            let found = found.map_err(|error| in_resource(error, &target.name, &pair.resource))?;
            // What is not planned stays as the cluster has it.
            let planned = found.as_ref().filter(|found| found.plan.is_some());
            if let Some(afterwards) =
                planned.map_or(Some(Afterwards::Stays(Side::Live)), |found| found.afterwards)
            {
                budget::make_room_in(&survivors, 1);
                survivors.push(Survivor { pair, afterwards });
            }
            let Some(mut found) = found else { continue };
            budget::make_room_in(&warnings, found.warnings.len());
            warnings.extend(
                found.warnings.into_iter().map(|warning| warning.about(pair.resource.clone())),
            );
            if deployer_unknown.is_none() && !found.tools_that_matter.is_empty() {
                let warning = unnamed::deployer_unknown(&found.tools_that_matter);
                deployer_unknown = Some(warning.about(pair.resource.clone()));
            }
            images.extend(found.judgement.images.drain(..));
            named_workloads.extend(found.judgement.named_by.drain(..));
            judgements.push(found.judgement);
            self.answer.add(found.size_of_reasons)?;
            if let Some((mut plan, applier)) = found.plan.zip(self.applier.as_ref()) {
                if found.is_of_manifest && !plan.refusals.is_empty() {
                    locator.locate(&mut Arc::make_mut(&mut plan).refusals, loaded, pair);
                }
                if found.is_uncovered {
                    uncovered.note(Arc::make_mut(&mut plan), &applier.gates.allow_uncovered);
                }
                self.answer.add(plan.size())?;
                deleted.note(pair, plan.action);
                resources.push(plan);
            }
        }
        warnings.extend(uncovered.warnings(loaded));
        warnings.extend(coverage::unread_context(loaded));
        warnings.extend(deleted.take_orphans_along(&mut resources));
        let merge = |pair: &Pair| self.merged(loaded, pair);
        warnings.extend(dangling::find(
            loaded,
            &resources,
            &survivors,
            &self.proposal.filters,
            merge,
        )?);
        let absences =
            dangling::find_absent(loaded, &resources, &survivors, &self.proposal.filters)?;
        warnings.extend(coverage::unread_in_search(loaded, &resources, self.lists_unmanaged()));
        warnings.extend(follow_chart_sources(&mut judgements));
        warnings.extend(warnings::about_target(target));
        let verdict =
            Verdict::of(target, judgements, self.proposal.rule_set, self.planning.reason());
        warnings.extend(self.planning.doubt_about(&verdict));
        if target.deployer.is_none() && self.judge.workloads.desired.is_empty() {
            deployer_unknown = deployer_unknown.or_else(|| unnamed::ungated_release(&warnings));
        }
        let deployer_unknown = deployer_unknown.map(|warning| warning.in_target(&target.name));
        let of_absences = absences.iter().map(|absence| &absence.warning);
        self.answer.add(warnings.iter().chain(of_absences).map(Warning::size).sum())?;
        resources.shrink_to_fit();
        let unmanaged =
            self.lists_unmanaged().then(|| unmanaged::find(loaded, &self.proposal.filters));
        let plan = TargetPlan {
            namespace: target.namespace().into(),
            cluster: target.cluster().into(),
            snapshot: loaded.stamp(),
            unsearched_namespaces: if self.lists_unmanaged() {
                unmanaged::unsearched_namespaces(loaded)
            } else {
                Vec::new()
            },
            unmanaged: unmanaged.transpose()?,
            ambiguous_kinds: ambiguous_kinds(&resources),
            verdict,
            resources,
        };
        Ok(TargetFindings { plan, images, named_workloads, warnings, absences, deployer_unknown })
    }

    fn merged(&self, target: &LoadedTarget, pair: &Pair) -> Result<Option<Value>> {
        match (&self.applier, Subject::new(target, pair, &self.proposal.filters)?) {
            (Some(applier), Some(subject)) => applier.merged(&subject),
            _ => Ok(None),
        }
    }

    /// None for an object that no manifest is for.
    fn resource(
        &self,
        target: &LoadedTarget,
        pair: &Pair,
        contexts: Option<&Contexts>,
    ) -> Result<Option<Findings>> {
        let Some(subject) = Subject::new(target, pair, &self.proposal.filters)? else {
            return Ok(None);
        };
        let mut found = Findings::default();
        if self.judge.compares {
            found.warnings.extend(marks::about_handling(&subject));
        }
        let reasons = self.answer.for_part();
        found.judgement = self.judge.judge(&subject, &reasons)?;
        found.size_of_reasons = reasons.into_count();
        if subject.handling == Handling::LeftOut {
            return Ok(Some(found));
        }
        found.warnings.append(&mut found.judgement.warnings);

        if let Some((applier, contexts)) = self.applier.as_ref().zip(contexts)
            && let Some(applied) = applier.apply(&subject, contexts)?
        {
            found.is_of_manifest = subject.desired.is_some();
            found.is_uncovered = coverage::is_uncovered(&subject);
            found.afterwards = Afterwards::of(&subject, &applied.plan);
            found.warnings.extend(applied.warnings);
            // Any other warning tells why nothing happens.
            let is_silent = applied.plan.action == Action::Unchanged
                && applied.plan.refusals.is_empty()
                && found.warnings.iter().all(|warning| warning.code == WarningCode::NotGated);
            if is_silent && found.judgement.has_reasons() && !subject.is_live_ahead()? {
                found.warnings.push(warnings::without_effect());
            }
            found.plan = Some(applied.plan.compacted().into());
        }
        if self.judge.compares {
            let names_workloads = !self.judge.workloads.running.is_empty();
            found.tools_that_matter =
                unnamed::tools_that_matter(&subject, found.plan.as_deref(), names_workloads);
        }
        Ok(Some(found))
    }
}

fn ambiguous_kinds(plans: &[Arc<ResourcePlan>]) -> BTreeSet<String> {
    let mut groups: HashMap<&str, &str> = HashMap::default();
    let identities = plans.iter().map(|plan| plan.resource.identity());
    let others = identities.filter(|it| *groups.entry(it.kind).or_insert(it.group) != it.group);
    others.map(|identity| identity.kind.into()).collect()
}

/// Most limits count over the whole request, so the resource that passes one is not to blame.
pub(super) fn in_resource(mut error: Error, target: &str, resource: &Resource) -> Error {
    if error.code != ErrorCode::LimitExceeded {
        error.detail = format!("{resource} in target {target}: {}", error.detail);
    }
    error
}
