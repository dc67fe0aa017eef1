//! The one pass over a fleet, and what comes of it: the strategy alone, or the whole plan.

mod admission;
mod alike;
mod apply;
mod containers;
mod contexts;
mod coverage;
mod dangling;
mod drift;
mod edits;
mod hook;
mod marks;
mod method;
mod neighbours;
mod pass;
mod privilege;
mod refusals;
mod resource;
mod unmanaged;
mod unnamed;
mod validation;
mod violations;
mod warnings;
mod written;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use drift::Drift;
pub use method::{ApplyOptions, Reader};
pub use privilege::Gain;
pub use resource::{Action, Counts, ResourcePlan};
pub use unmanaged::Unmanaged;
pub use validation::{Validation, ValidationCounts, validate};
pub use violations::{FailOn, Gates, Violation};

use foldhash::HashSet;

use crate::budget;
use crate::diagnostic::{Result, WarningCode};
use crate::filters::Filters;
use crate::fleet::{Fleet, Stamp};
use crate::strategy::{RuleSet, Strategy, Verdict, Version, overall_strategy, overall_summary};
use crate::validate::SharedContext;
use crate::warning::Warning;
use apply::Applier;

const ONLY_BY_APPLYING: &str =
    "QuickSync: the manifests do not change, but applying them changes objects.";

/// A change to a fleet, and how to look at it.
pub struct Proposal {
    pub fleet: Fleet,
    pub filters: Filters,
    pub context: SharedContext,
    pub rule_set: RuleSet,
    pub commit_message: Option<String>,
}

impl Proposal {
    /// `work` is told how many threads it may use. Patterns are compiled as they are first needed, up
    /// to a limit, so past that limit only a single thread checks the same objects each time.
    fn repeatably<T>(&self, work: impl Fn(usize) -> Result<T>) -> Result<T> {
        let made = work(budget::threads_for_a_request());
        if !self.fleet.is_spread_over_threads() || !self.context.forget_patterns_if_spent() {
            return made;
        }
        drop(made);
        work(1)
    }
}

/// The strategy, which goes by the manifests alone.
pub struct Decision {
    pub verdicts: Vec<Verdict>,
    pub versions: Vec<Version>,
    pub warnings: Vec<Warning>,
}

/// The strategy, and what applying does to each object of each target.
pub struct Plan {
    pub targets: Vec<TargetPlan>,
    pub versions: Vec<Version>,
    pub warnings: Vec<Warning>,
    /// What trips `failOn`.
    pub violations: Vec<Violation>,
}

pub struct TargetPlan {
    pub verdict: Verdict,
    /// Where its objects go that name no namespace.
    pub namespace: String,
    /// Targets that make the same change share one.
    pub resources: Vec<Arc<ResourcePlan>>,
    pub cluster: String,
    pub snapshot: Option<Stamp>,
    /// None unless they are asked for.
    pub unmanaged: Option<Vec<Unmanaged>>,
    /// Where unmanaged objects could not be looked for.
    pub unsearched_namespaces: Vec<String>,
    /// The kinds' names that several API groups use here, so that a report has to name the group.
    pub ambiguous_kinds: BTreeSet<String>,
}

pub fn decide(proposal: &Proposal) -> Result<Decision> {
    let pass::FleetFindings { targets, versions, warnings } = pass::run(proposal, None)?;
    let verdicts = targets.into_iter().map(|target| target.verdict).collect();
    Ok(Decision { verdicts, versions, warnings })
}

pub fn plan(proposal: &Proposal, options: &ApplyOptions, gates: &Gates) -> Result<Plan> {
    let applier = Applier { options, gates };
    let pass::FleetFindings { targets, versions, warnings } = pass::run(proposal, Some(applier))?;
    let violations = violations::find(&targets, &warnings, &gates.fail_on);
    Ok(Plan { targets, versions, warnings, violations })
}

impl Plan {
    fn verdicts(&self) -> Vec<&Verdict> {
        self.targets.iter().map(|target| &target.verdict).collect()
    }

    pub fn resources(&self) -> impl Iterator<Item = &ResourcePlan> {
        self.targets.iter().flat_map(TargetPlan::resources)
    }

    pub fn strategy(&self) -> Strategy {
        overall_strategy(&self.verdicts())
    }

    pub fn changes_objects(&self) -> bool {
        self.targets.iter().any(TargetPlan::changes_objects)
    }

    pub fn counts(&self) -> Counts {
        self.resources().collect()
    }

    pub fn has_drift(&self) -> bool {
        self.resources().any(|resource| !resource.drift.is_empty())
    }

    /// How many objects the API server would refuse.
    pub fn refused(&self) -> usize {
        self.targets.iter().map(TargetPlan::refused).sum()
    }

    /// How many workloads the server would accept, and then refuse the Pods of.
    pub fn without_pods(&self) -> usize {
        let warnings = self.warnings.iter().filter(|it| it.code == WarningCode::PodsRefused);
        warnings.map(|it| (&it.target, &it.resource)).collect::<HashSet<_>>().len()
    }

    pub fn summary(&self) -> String {
        let has_reasons = self.targets.iter().any(|target| !target.verdict.reasons.is_empty());
        if self.changes_objects() && !has_reasons {
            ONLY_BY_APPLYING.into()
        } else {
            overall_summary(&self.verdicts())
        }
    }
}

impl TargetPlan {
    pub fn name(&self) -> &str {
        &self.verdict.target
    }

    pub fn resources(&self) -> impl Iterator<Item = &ResourcePlan> {
        self.resources.iter().map(Arc::as_ref)
    }

    /// This can differ from the verdict, since the cluster need not match the running side.
    pub fn changes_objects(&self) -> bool {
        self.resources.iter().any(|resource| resource.action.is_change())
    }

    pub fn counts(&self) -> Counts {
        self.resources().collect()
    }

    pub fn refused(&self) -> usize {
        self.resources.iter().filter(|resource| !resource.refusals.is_empty()).count()
    }

    pub fn summary(&self) -> String {
        if self.changes_objects() && self.verdict.reasons.is_empty() {
            ONLY_BY_APPLYING.into()
        } else {
            self.verdict.summary()
        }
    }
}
