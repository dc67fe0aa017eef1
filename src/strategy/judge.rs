//! What one resource means for its target's strategy.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::charts::ChartUse;
use super::{Reason, RuleSet, changes, templates};
use crate::apiserver::kinds::is_config;
use crate::deployer::{Handling, is_release};
use crate::diagnostic::limits::{self, PathWork, Tally};
use crate::diagnostic::{Error, ErrorCode, ReasonCode, Result, WarningCode};
use crate::fleet::{Compared, Subject, WorkloadInput};
use crate::kube::Resource;
use crate::redaction::Screened;
use crate::warning::Warning;

const ADDED_UNGATED: &str = "This is new and runs Pods, but it does not count as a workload. Name it in `workloads` to gate it.";

pub struct Judge<'a> {
    pub rule_set: RuleSet,
    /// What each side names as its workloads. Where it names none, the rule set decides.
    pub workloads: &'a Compared<Vec<WorkloadInput>>,
    pub work: &'a PathWork,
    /// False where there is no running side, so that nothing is a change.
    pub compares: bool,
}

/// Whether an object is a workload, and by whose word.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standing {
    /// `workloads` names it.
    Named,
    /// By its kind, its pod template or its deployer.
    Presumed,
    NoWorkload,
}

impl Standing {
    pub fn is_workload(self) -> bool {
        self != Self::NoWorkload
    }
}

#[derive(Clone, Default)]
pub struct Judgement {
    /// They name no resource yet.
    pub warnings: Vec<Warning>,
    /// What the desired object runs.
    pub images: Vec<String>,
    /// The entries of desired's `workloads` that select the desired object, by position.
    pub named_by: Vec<usize>,
    pub(super) reasons: Vec<Arc<Reason>>,
    /// Whether it is a workload before the change, and whether it is one after it.
    pub(super) runs: Compared<bool>,
    /// It goes and has the kind of a named workload, so that workload may only be its new name.
    pub(super) may_be_renamed: bool,
    /// Where the desired object takes its chart from, if it has one.
    pub(super) chart: Option<ChartUse>,
}

impl Judgement {
    pub fn has_reasons(&self) -> bool {
        !self.reasons.is_empty()
    }
}

impl Judge<'_> {
    /// `answer` counts the values that its reasons add to an answer.
    pub fn judge(&self, subject: &Subject, answer: &Tally) -> Result<Judgement> {
        let (resource, named) = (subject.resource, self.workloads);
        self.work.spend(named.running.len() + named.desired.len(), || 1)?;
        let mut judgement = Judgement::default();

        let shape = subject.kind.shape;
        let mut has_template = false;
        if let Some(desired) = subject.desired {
            let positions = 0..named.desired.len();
            judgement.named_by =
                positions.filter(|&at| named.desired[at].selects(resource)).collect();
            let screen = subject.redaction.screen(&desired.value);
            for template in templates::find(resource, screen.root(), shape) {
                has_template = true;
                judgement.images.extend(template.images().map(String::from));
            }
            if !judgement.named_by.is_empty() && !shape.storage().is_typed {
                judgement.images.extend(templates::own_images(screen.root()).map(String::from));
            }
        }
        if !has_template
            && !subject.is_untouched
            && let Some(running) = subject.running
        {
            has_template =
                !templates::find(resource, Screened::hidden(&running.value), shape).is_empty();
        }

        let standing = self.standing(subject, &named.desired, has_template);
        let is_workload = standing.is_workload();
        let was_workload =
            is_workload || self.standing(subject, &named.running, has_template).is_workload();
        // An ignored object is never deleted.
        let stays = subject.desired.is_some() || subject.is_left_alone();
        let may_run_already = subject.handling == Handling::Adopted && subject.marked.may_exist();
        judgement.runs = Compared {
            running: was_workload && (subject.running.is_some() || may_run_already),
            desired: is_workload && stays,
        };
        judgement.may_be_renamed =
            !stays && named.desired.iter().any(|named| named.kind() == resource.kind);

        // A mark stops the deployer, but not the controller that follows a chart's source.
        judgement.chart =
            ChartUse::of(subject, is_workload).filter(|_| !subject.ignoring.whole_object);
        if subject.handling == Handling::LeftOut {
            let Judgement { named_by, chart, .. } = judgement;
            return Ok(Judgement { named_by, chart, ..Judgement::default() });
        }
        // A rule ignores an object that running has. A deployer may also leave one that only live has.
        let is_there = subject.running.is_some() || subject.handling == Handling::LeftAsItIs;
        if subject.is_left_alone() && is_there {
            return Ok(judgement);
        }
        match (subject.running, subject.desired) {
            _ if subject.is_untouched => {}
            (None, _) => {
                judgement.reasons.push(counted(addition(resource, is_workload), answer)?);
                if self.compares && !is_workload && (has_template || is_release(resource)) {
                    judgement.warnings.push(Warning::new(WarningCode::NotGated, ADDED_UNGATED));
                }
            }
            // No tool prunes a hook, so nothing happens in the cluster.
            (_, None) if matches!(subject.handling, Handling::Hook { .. }) => {}
            (_, None) => judgement.reasons.push(counted(removal(resource, was_workload), answer)?),
            _ => {
                let found = changes::between_manifests(self, subject, standing, answer)?;
                (judgement.reasons, judgement.warnings) = (found.reasons, found.warnings);
            }
        }
        // A large target keeps tens of thousands of judgements until its verdict.
        judgement.reasons.shrink_to_fit();
        Ok(judgement)
    }

    fn standing(&self, subject: &Subject, named: &[WorkloadInput], has_template: bool) -> Standing {
        let resource = subject.resource;
        if named.iter().any(|workload| workload.selects(resource)) {
            return Standing::Named;
        }
        let by_rules = match self.rule_set {
            RuleSet::Standard => has_template,
            RuleSet::Pipecd => resource.kind == "Deployment",
        };
        let by_deployer = subject.tool().is_some_and(|tool| (tool.is_release)(resource));
        if named.is_empty() && (by_rules || by_deployer) {
            Standing::Presumed
        } else {
            Standing::NoWorkload
        }
    }

    /// A misspelt entry of `workloads` would let its workload change without a rollout. `found`
    /// has the positions of the entries that select a desired object in some target.
    pub fn require_named_workloads(&self, found: &BTreeSet<usize>) -> Result<()> {
        let named = &self.workloads.desired;
        let Some(position) = (0..named.len()).find(|position| !found.contains(position)) else {
            return Ok(());
        };
        let kind = named[position].kind();
        let message = match &named[position].name {
            Some(name) => {
                format!("no target has a desired {kind} named {:?}", limits::start_of(name))
            }
            None => format!("no target has a desired {kind}"),
        };
        Err(Error::new(ErrorCode::WorkloadNotFound, message)
            .at_pointer(format!("/workloads/{position}")))
    }
}

fn counted(reason: Reason, answer: &Tally) -> Result<Arc<Reason>> {
    answer.add(1 + reason.message.len() / 32)?;
    Ok(reason.into())
}

fn addition(resource: &Resource, is_workload: bool) -> Reason {
    let code = if is_workload {
        ReasonCode::WorkloadAdded
    } else if is_config(resource) {
        ReasonCode::ConfigAdded
    } else {
        ReasonCode::ResourceAdded
    };
    Reason::about(resource, code, format_args!("is added"))
}

fn removal(resource: &Resource, was_workload: bool) -> Reason {
    let code = if was_workload {
        ReasonCode::WorkloadRemoved
    } else if is_config(resource) {
        ReasonCode::ConfigRemoved
    } else {
        ReasonCode::ResourceRemoved
    };
    Reason::about(resource, code, format_args!("is removed"))
}
