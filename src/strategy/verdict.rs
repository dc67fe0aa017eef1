//! The verdict on one target, and on all of them together.

use std::sync::Arc;

use super::{Judgement, Reason, RuleSet, Strategy};
use crate::diagnostic::ReasonCode;
use crate::fleet::{Compared, Target};

const NOTHING_CHANGES: &str = "Nothing changes.";

pub struct Verdict {
    pub target: String,
    pub strategy: Strategy,
    pub reasons: Vec<Arc<Reason>>,
    /// A config can call for its pipeline even where this is false.
    changes_manifests: bool,
}

impl Verdict {
    /// `ruling` is the reason that an application config gives, if it decides.
    pub fn of(
        target: &Target,
        judgements: Vec<Judgement>,
        rule_set: RuleSet,
        ruling: Option<Reason>,
    ) -> Self {
        let has_workloads = has_workloads(&judgements, rule_set);
        let mut reasons: Vec<Arc<Reason>> =
            judgements.into_iter().flat_map(|judgement| judgement.reasons).collect();
        for reason in &mut reasons {
            soften(reason, has_workloads, rule_set);
        }
        let changes_manifests = target.is_removed || !reasons.is_empty();
        let strategy = match overriding_reason(target, &reasons, has_workloads, ruling) {
            Some(overriding) => {
                reasons.insert(0, overriding.into());
                reasons[0].strategy
            }
            None => {
                reasons.iter().map(|reason| reason.strategy).max().unwrap_or(Strategy::QuickSync)
            }
        };
        reasons.shrink_to_fit();
        Self { target: target.name.clone(), strategy, reasons, changes_manifests }
    }

    pub fn is_change(&self) -> bool {
        self.changes_manifests
    }

    /// The reason by which an application config decides, if it does.
    pub fn ruling(&self) -> Option<&Reason> {
        use ReasonCode::{AlwaysUsePipeline, CommitMatched, NoPipeline};
        let first = self.reasons.first().map(Arc::as_ref);
        first.filter(|reason| matches!(reason.code, NoPipeline | AlwaysUsePipeline | CommitMatched))
    }

    /// One sentence for people.
    pub fn summary(&self) -> String {
        if self.reasons.is_empty() {
            NOTHING_CHANGES.into()
        } else {
            format!("{}: {}.", self.strategy.name(), self.cause())
        }
    }

    /// The reason that says most about the verdict, and how many others there are.
    fn cause(&self) -> String {
        let deciding = || {
            self.reasons.iter().map(Arc::as_ref).filter(|reason| reason.strategy == self.strategy)
        };
        let new_image = deciding().find(|reason| reason.code == ReasonCode::ImageChanged);
        let leading =
            self.ruling().or(new_image).or(deciding().next()).map_or("", |it| &it.message);
        match self.reasons.len() {
            ..=1 => leading.into(),
            2 => format!("{leading}, and 1 more reason"),
            count => format!("{leading}, and {} more reasons", count - 1),
        }
    }
}

/// Whether the target has any workload before the change, and any after it.
fn has_workloads(judgements: &[Judgement], rule_set: RuleSet) -> Compared<bool> {
    let running = judgements.iter().any(|judgement| judgement.runs.running);
    let desired = judgements.iter().any(|judgement| judgement.runs.desired);
    // Renaming the only named workload must not pass for a first deployment. To PipeCD it is one.
    let is_renamed = rule_set == RuleSet::Standard
        && desired
        && judgements.iter().any(|judgement| judgement.may_be_renamed);
    Compared { running: running || is_renamed, desired }
}

/// Takes back a call for a rollout where the rest of the target leaves nothing to roll out.
fn soften(reason: &mut Arc<Reason>, has_workloads: Compared<bool>, rule_set: RuleSet) {
    let adds_workload = reason.code == ReasonCode::WorkloadAdded;
    let has_none = !has_workloads.running && !has_workloads.desired;
    if adds_workload && !has_workloads.running {
        let reason = Arc::make_mut(reason);
        reason.code = ReasonCode::ResourceAdded;
        reason.strategy = Strategy::QuickSync;
    } else if rule_set == RuleSet::Pipecd && (adds_workload || has_none) {
        Arc::make_mut(reason).strategy = Strategy::QuickSync;
    }
}

/// A reason that decides the target whatever its other reasons are.
fn overriding_reason(
    target: &Target,
    reasons: &[Arc<Reason>],
    has_workloads: Compared<bool>,
    ruling: Option<Reason>,
) -> Option<Reason> {
    if target.is_removed {
        return Some(Reason::new(ReasonCode::TargetRemoved, "the target is removed"));
    }
    if reasons.is_empty() {
        return ruling.filter(|ruling| ruling.strategy == Strategy::PipelineSync);
    }
    if ruling.is_some() {
        return ruling;
    }
    match has_workloads {
        Compared { running: false, desired: true } => Some(Reason::new(
            ReasonCode::NoRunningWorkloads,
            "no workload runs yet, so nothing can roll out progressively",
        )),
        Compared { running: true, desired: false } => Some(Reason::new(
            ReasonCode::NoDesiredWorkloads,
            "no workload is left, so nothing can roll out progressively",
        )),
        _ => None,
    }
}

/// PipelineSync if any target's is.
pub fn overall_strategy(verdicts: &[&Verdict]) -> Strategy {
    verdicts.iter().map(|verdict| verdict.strategy).max().unwrap_or(Strategy::QuickSync)
}

/// One sentence for people, which names the first target that decides.
pub fn overall_summary(verdicts: &[&Verdict]) -> String {
    if let [only] = verdicts {
        return only.summary();
    }
    let strategy = overall_strategy(verdicts);
    let deciding: Vec<_> = verdicts
        .iter()
        .filter(|verdict| !verdict.reasons.is_empty() && verdict.strategy == strategy)
        .collect();
    let Some(first) = deciding.first() else { return NOTHING_CHANGES.into() };
    format!(
        "{} for {} of {} targets: in {}, {}.",
        strategy.name(),
        deciding.len(),
        verdicts.len(),
        first.target,
        first.cause()
    )
}
