//! The JSON answers about a fleet. What only a report needs stays in the engine's own types.

use std::sync::{Arc, Mutex};

use serde::ser::Error;
use serde::{Serialize, Serializer};
use utoipa::ToSchema;

use crate::fleet::Stamp;
use crate::kube::Resource;
use crate::locking::Locking;
use crate::plan::{self, Counts, Decision, ResourcePlan};
use crate::strategy::{Reason, Strategy, Verdict, Version, overall_strategy, overall_summary};
use crate::warning::Warning;

/// Whether a change needs a progressive rollout, and why.
#[derive(Debug, Serialize, ToSchema)]
pub struct StrategyResponse {
    /// The verdict on the whole change: `PipelineSync` if any target's is.
    pub strategy: Strategy,
    /// Whether the manifests of any target change.
    changed: bool,
    /// One sentence for people.
    summary: String,
    /// The verdict on each target.
    targets: Vec<TargetDecision>,
    /// Each distinct image of the desired side, sorted by `url`.
    versions: Vec<Version>,
    /// What the answer does not cover, or what deserves a person's look.
    warnings: Vec<Warning>,
}

/// The verdict on one target.
#[derive(Debug, Serialize, ToSchema)]
struct TargetDecision {
    /// The target's name.
    name: String,
    /// How the change should be rolled out to this target.
    strategy: Strategy,
    /// Whether its manifests change. In a plan, whether some action is neither `unchanged` nor
    /// `orphan`.
    changed: bool,
    /// One sentence for people.
    summary: String,
    /// Every reason for the verdict.
    #[schema(value_type = Vec<Reason>)]
    reasons: Vec<Arc<Reason>>,
}

/// The images that the desired side runs.
#[derive(Debug, Serialize, ToSchema)]
pub struct VersionsResponse {
    /// Each distinct image of the desired side, sorted by `url`.
    versions: Vec<Version>,
    /// What the answer does not cover, or what deserves a person's look.
    warnings: Vec<Warning>,
}

/// What a change does to each object of each target.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Plan)]
pub struct PlanResponse {
    /// The verdict on the whole change: `PipelineSync` if any target's is.
    strategy: Strategy,
    /// Some action is neither `unchanged` nor `orphan`.
    changed: bool,
    /// One sentence for people.
    summary: String,
    /// How many objects have each action, over all targets.
    counts: Counts,
    /// How many objects the API server would refuse, over all targets.
    refused: usize,
    /// The plan for each target.
    #[schema(value_type = Vec<TargetPlan>)]
    targets: WrittenOnce<TargetPlan>,
    /// Each distinct image of the desired side, sorted by `url`.
    versions: Vec<Version>,
    /// What the answer does not cover, or what deserves a person's look.
    warnings: Vec<Warning>,
}

/// The verdict on one target, and what happens to its objects.
#[derive(Debug, Serialize, ToSchema)]
struct TargetPlan {
    #[serde(flatten)]
    decision: TargetDecision,
    /// How many of its objects have each action.
    counts: Counts,
    /// How many of its objects the API server would refuse.
    refused: usize,
    /// What happens to each of its objects.
    #[schema(value_type = Vec<ResourcePlan>)]
    resources: Vec<Arc<ResourcePlan>>,
    /// The snapshot that it was planned against, if there was one.
    #[serde(skip_serializing_if = "Option::is_none")]
    snapshot: Option<Stamp>,
    /// If asked for: the live objects in its namespaces that a person made and no manifest is for.
    #[serde(skip_serializing_if = "Option::is_none")]
    unmanaged: Option<Vec<Resource>>,
}

/// A list that drops each item as it is written, so that a plan and its text are never both whole.
#[derive(Debug)]
struct WrittenOnce<T>(Mutex<Option<Vec<T>>>);

impl<T> WrittenOnce<T> {
    fn new(items: Vec<T>) -> Self {
        Self(Some(items).into())
    }
}

impl<T: Serialize> Serialize for WrittenOnce<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let items = self.0.locked().take();
        serializer.collect_seq(items.ok_or_else(|| S::Error::custom("the list has been written"))?)
    }
}

impl From<Decision> for StrategyResponse {
    fn from(decision: Decision) -> Self {
        let verdicts: Vec<&Verdict> = decision.verdicts.iter().collect();
        Self {
            strategy: overall_strategy(&verdicts),
            changed: verdicts.iter().any(|verdict| verdict.is_change()),
            summary: overall_summary(&verdicts),
            targets: decision.verdicts.into_iter().map(TargetDecision::from).collect(),
            versions: decision.versions,
            warnings: decision.warnings,
        }
    }
}

impl From<Verdict> for TargetDecision {
    fn from(verdict: Verdict) -> Self {
        Self {
            changed: verdict.is_change(),
            summary: verdict.summary(),
            name: verdict.target,
            strategy: verdict.strategy,
            reasons: verdict.reasons,
        }
    }
}

impl From<Decision> for VersionsResponse {
    fn from(decision: Decision) -> Self {
        Self { versions: decision.versions, warnings: decision.warnings }
    }
}

impl From<plan::Plan> for PlanResponse {
    fn from(plan: plan::Plan) -> Self {
        Self {
            strategy: plan.strategy(),
            changed: plan.changes_objects(),
            summary: plan.summary(),
            counts: plan.counts(),
            refused: plan.refused(),
            targets: WrittenOnce::new(plan.targets.into_iter().map(TargetPlan::from).collect()),
            versions: plan.versions,
            warnings: plan.warnings,
        }
    }
}

impl From<plan::TargetPlan> for TargetPlan {
    fn from(target: plan::TargetPlan) -> Self {
        Self {
            counts: target.counts(),
            refused: target.refused(),
            decision: TargetDecision {
                changed: target.changes_objects(),
                summary: target.summary(),
                name: target.verdict.target,
                strategy: target.verdict.strategy,
                reasons: target.verdict.reasons,
            },
            resources: target.resources,
            snapshot: target.snapshot,
            unmanaged: target.unmanaged.map(|all| all.into_iter().map(|it| it.resource).collect()),
        }
    }
}
