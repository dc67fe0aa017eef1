//! What in a plan trips `failOn`.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Action, ResourcePlan, TargetPlan};
use crate::kube::Resource;
use crate::strategy::Strategy;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    ToSchema,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum FailOn {
    /// Applying overwrites someone's edit, or that cannot be ruled out.
    Conflict,
    /// A live object was edited by hand.
    Drift,
    /// An object is deleted.
    Delete,
    /// An immutable field changes.
    Replace,
    /// A target needs a progressive rollout.
    Pipeline,
    /// Anything changes.
    Change,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Violation {
    pub rule: FailOn,
    pub target: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource: Option<Resource>,
    pub message: String,
}

impl FailOn {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    fn offence(self, plan: &ResourcePlan) -> Option<String> {
        match self {
            Self::Conflict if plan.conflicts.is_empty() => {
                plan.blind_spot.map(|why| format!("{why}, so conflicts cannot be seen"))
            }
            Self::Conflict => {
                Some(format!("has an edit at {} that applying overwrites", plan.conflicts[0].path))
            }
            Self::Drift => {
                plan.drift.first().map(|drift| format!("has drifted at {}", drift.change.path))
            }
            Self::Delete => (plan.action == Action::Delete).then(|| "is deleted".into()),
            Self::Replace => plan
                .immutable_fields
                .first()
                .map(|path| format!("has to be replaced, as {path} is immutable")),
            Self::Change => plan.action.is_change().then(|| "changes".into()),
            Self::Pipeline => None,
        }
    }
}

pub fn find(targets: &[TargetPlan], fail_on: &[FailOn]) -> Vec<Violation> {
    let mut found = Vec::new();
    for &rule in fail_on.iter().collect::<std::collections::BTreeSet<_>>() {
        for TargetPlan { decision, resources, .. } in targets {
            let mut add = |resource, message| {
                found.push(Violation { rule, target: decision.name.clone(), resource, message })
            };
            if rule == FailOn::Pipeline && decision.strategy == Strategy::PipelineSync {
                add(None, decision.summary.clone());
            }
            for plan in resources {
                rule.offence(plan).inspect(|offence| {
                    add(Some(plan.resource.clone()), format!("{} {offence}.", plan.resource))
                });
            }
        }
    }
    found
}
