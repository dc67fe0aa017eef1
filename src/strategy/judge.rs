//! What one resource means for its target's strategy.

use std::collections::BTreeSet;

use super::{Reason, RuleSet, changes, templates};
use crate::apiserver::kinds::is_config;
use crate::diagnostic::limits::PathWork;
use crate::diagnostic::limits::Tally;
use crate::diagnostic::{Error, ErrorCode, ReasonCode, Result};
use crate::fleet::{Compared, Subject, WorkloadInput};
use crate::kube::Resource;
use crate::redaction::Screened;
use crate::warning::Warning;

pub struct Judge<'a> {
    pub rule_set: RuleSet,
    /// What each side names as its workloads. Where it names none, the rule set decides.
    pub workloads: &'a Compared<Vec<WorkloadInput>>,
    pub work: &'a PathWork,
    /// The values in the answer so far.
    pub answer: &'a Tally,
}

#[derive(Default)]
pub struct Judgement {
    /// They name no resource yet.
    pub warnings: Vec<Warning>,
    /// What the desired object runs.
    pub images: Vec<String>,
    /// The entries of desired's `workloads` that select the desired object, by position.
    pub named_by: Vec<usize>,
    pub(super) reasons: Vec<Reason>,
    /// Whether it is a workload before the change, and whether it is one after it.
    pub(super) runs: Compared<bool>,
    /// It goes and has the kind of a named workload, so that workload may only be its new name.
    pub(super) may_be_renamed: bool,
}

impl Judge<'_> {
    pub fn judge(&self, subject: &Subject) -> Result<Judgement> {
        let (resource, named) = (subject.resource, self.workloads);
        self.work.spend(named.running.len() + named.desired.len(), || 1)?;
        let mut judgement = Judgement::default();

        let mut has_template = false;
        if let Some(desired) = subject.desired {
            let screen = subject.redaction.screen(&desired.value);
            for template in templates::find(screen.root(), subject.kind.shape) {
                has_template = true;
                judgement.images.extend(template.images().map(String::from));
            }
            let positions = 0..named.desired.len();
            judgement.named_by =
                positions.filter(|&at| named.desired[at].selects(resource)).collect();
        }
        if !has_template
            && !subject.is_untouched
            && let Some(running) = subject.running
        {
            has_template =
                !templates::find(Screened::hidden(&running.value), subject.kind.shape).is_empty();
        }

        let is_workload = self.counts_as_workload(resource, &named.desired, has_template);
        let was_workload =
            is_workload || self.counts_as_workload(resource, &named.running, has_template);
        // An ignored object is never deleted.
        let stays = subject.desired.is_some() || subject.filters.ignores_object;
        judgement.runs = Compared {
            running: was_workload && subject.running.is_some(),
            desired: is_workload && stays,
        };
        judgement.may_be_renamed =
            !stays && named.desired.iter().any(|named| named.kind() == resource.kind);

        let is_left_alone = subject.filters.ignores_object && subject.running.is_some();
        if subject.is_untouched || is_left_alone {
            return Ok(judgement);
        }
        match (subject.running, subject.desired) {
            (None, _) => judgement.reasons.push(self.counted(addition(resource, is_workload))?),
            (_, None) => judgement.reasons.push(self.counted(removal(resource, was_workload))?),
            _ => {
                let found = changes::between_manifests(self, subject, is_workload)?;
                (judgement.reasons, judgement.warnings) = (found.reasons, found.warnings);
            }
        }
        Ok(judgement)
    }

    fn counts_as_workload(
        &self,
        resource: &Resource,
        named: &[WorkloadInput],
        has_template: bool,
    ) -> bool {
        if !named.is_empty() {
            return named.iter().any(|workload| workload.selects(resource));
        }
        match self.rule_set {
            RuleSet::Standard => has_template,
            RuleSet::Pipecd => resource.kind == "Deployment",
        }
    }

    fn counted(&self, reason: Reason) -> Result<Reason> {
        self.answer.add(1 + reason.message.len() / 32)?;
        Ok(reason)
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
            Some(name) => format!("no target has a desired {kind} named {name:?}"),
            None => format!("no target has a desired {kind}"),
        };
        Err(Error::new(ErrorCode::WorkloadNotFound, message)
            .at_pointer(format!("/workloads/{position}")))
    }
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
