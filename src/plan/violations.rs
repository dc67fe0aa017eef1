//! What in a plan trips `failOn`.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{EnumIter, EnumMessage, IntoStaticStr};
use utoipa::ToSchema;

use super::resource::BlindSpot;
use super::{Action, ResourcePlan, TargetPlan};
use crate::budget;
use crate::diagnostic::{WarningCode, with_meanings};
use crate::kube::Resource;
use crate::strategy::Strategy;
use crate::warning::Warning;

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
    EnumIter,
    EnumMessage,
    IntoStaticStr,
    clap::ValueEnum,
)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
#[schema(description = with_meanings::<Self>("A gate that rejects a plan."))]
pub enum FailOn {
    /// Applying overwrites someone's edit, or that cannot be ruled out.
    Conflict,
    /// A live object was edited by hand, `live` lacks a running object, or a snapshot does not cover
    /// an object.
    Drift,
    /// An object is deleted.
    Delete,
    /// An object is deleted and created again.
    Replace,
    /// A target needs a progressive rollout.
    Pipeline,
    /// Anything changes.
    Change,
    /// An object gains a privilege, as the warning `PrivilegeGained` says.
    Privilege,
    /// The API server would refuse an object, or its Pods, as the warning `PodsRefused` says.
    Refusal,
    /// An object needs something that the cluster will not have, as the warning `DanglingReference` says.
    Dangling,
    /// A person has made an object in a target's namespaces, and no manifest is for it. Or a snapshot
    /// does not cover one of those namespaces.
    Unmanaged,
}

/// What a plan is held to.
#[derive(Default)]
pub struct Gates {
    pub fail_on: Vec<FailOn>,
    /// The kinds that may pass the gates on edits unseen.
    pub allow_uncovered: Vec<String>,
    pub lists_unmanaged: bool,
}

impl Gates {
    pub fn has_one_on_edits(&self) -> bool {
        self.fail_on.iter().any(|gate| matches!(gate, FailOn::Conflict | FailOn::Drift))
    }
}

/// Something in a plan that trips `failOn`.
#[derive(Debug, Serialize, ToSchema)]
pub struct Violation {
    /// The gate that it trips.
    pub rule: FailOn,
    /// The name of the target that it is in.
    pub target: String,
    /// The object that trips the gate. Absent if a whole target does, as for `pipeline`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource: Option<Resource>,
    /// What trips the gate, for people.
    pub message: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: in {}: {}", self.rule.name(), self.target, self.message)
    }
}

impl FailOn {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// How the resource trips this gate, to end a sentence that starts with its name.
    fn offence(self, plan: &ResourcePlan) -> Option<String> {
        match self {
            Self::Conflict | Self::Drift if plan.blind_spot == Some(BlindSpot::NotCovered) => {
                Some(format!(
                    "is not covered by the snapshot, so edits cannot be seen. Cover {}, or name it in `allowUncovered`",
                    plan.resource.identity().qualified_kind()
                ))
            }
            Self::Conflict => match (plan.conflicts.first(), plan.blind_spot) {
                (Some(conflict), _) => {
                    Some(format!("has an edit at {} that applying overwrites", conflict.path))
                }
                (None, Some(BlindSpot::NotInSnapshot)) => {
                    Some("is not in the live snapshot, so conflicts cannot be seen".into())
                }
                (None, Some(BlindSpot::NoBaseline)) => Some(
                    "has no record of what was applied last, so conflicts cannot be seen".into(),
                ),
                (None, _) => None,
            },
            Self::Drift if plan.is_missing() => Some("is missing from the live snapshot".into()),
            Self::Drift => Some(format!("has drifted at {}", plan.drift.first()?.change.path)),
            Self::Delete => (plan.action == Action::Delete).then(|| "is deleted".into()),
            Self::Replace => match plan.immutable_fields.first() {
                Some(path) => Some(format!("has to be replaced, as {path} is immutable")),
                None => {
                    (plan.action == Action::Replace).then(|| "is marked to be made anew".into())
                }
            },
            Self::Change => plan.action.is_change().then(|| "changes".into()),
            Self::Privilege => Some(format!("newly {}", plan.privileges_gained.first()?.what)),
            Self::Refusal => Some(match &plan.refusals.first()?.path {
                Some(path) => format!("would be refused at {path}"),
                None => "would be refused".into(),
            }),
            // A whole target trips the first, and the others can be about objects that are not planned.
            Self::Pipeline | Self::Dangling | Self::Unmanaged => None,
        }
    }
}

/// By gate, in the order of [`FailOn`], and then by target.
pub fn find(targets: &[TargetPlan], warnings: &[Warning], fail_on: &[FailOn]) -> Vec<Violation> {
    let gates: BTreeSet<FailOn> = fail_on.iter().copied().collect();
    let mut found = Vec::new();
    for gate in gates {
        if gate == FailOn::Dangling {
            found.extend(of_warnings(gate, warnings, WarningCode::DanglingReference));
        }
        for target in targets {
            let violation = |resource, message| Violation {
                rule: gate,
                target: target.name().into(),
                resource,
                message,
            };
            if gate == FailOn::Pipeline && target.verdict.strategy == Strategy::PipelineSync {
                found.push(violation(None, target.verdict.summary()));
            }
            for found_there in
                target.unmanaged.iter().flatten().filter(|_| gate == FailOn::Unmanaged)
            {
                let resource = &found_there.resource;
                budget::make_room_in(&found, 1);
                let message = format!("{resource} was made by hand, and no manifest is for it.");
                found.push(violation(Some(resource.clone()), message));
            }
            for namespace in
                target.unsearched_namespaces.iter().filter(|_| gate == FailOn::Unmanaged)
            {
                let message = format!(
                    "The snapshot does not cover the namespace {namespace}, so unmanaged objects cannot be seen."
                );
                found.push(violation(None, message));
            }
            for plan in &target.resources {
                if let Some(offence) = gate.offence(plan) {
                    budget::make_room_in(&found, 1);
                    found.push(violation(
                        Some(plan.resource.clone()),
                        format!("{} {offence}.", plan.resource),
                    ));
                }
            }
        }
        if gate == FailOn::Refusal {
            let mut of_pods: Vec<_> =
                of_warnings(gate, warnings, WarningCode::PodsRefused).collect();
            of_pods.dedup_by(|it, first| {
                (&it.target, &it.resource) == (&first.target, &first.resource)
            });
            for violation in &mut of_pods {
                let workload =
                    violation.resource.as_ref().map(Resource::to_string).unwrap_or_default();
                violation.message = format!("{workload} is accepted. {}", violation.message);
            }
            found.append(&mut of_pods);
        }
    }
    found
}

fn of_warnings(
    rule: FailOn,
    warnings: &[Warning],
    code: WarningCode,
) -> impl Iterator<Item = Violation> {
    warnings.iter().filter(move |warning| warning.code == code).map(move |warning| {
        budget::make_room(0);
        Violation {
            rule,
            target: warning.target.clone().unwrap_or_default(),
            resource: warning.resource.clone(),
            message: warning.message.clone(),
        }
    })
}
