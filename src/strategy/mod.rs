//! Whether a change needs a progressive rollout, on each target.

mod judge;
mod reasons;
mod templates;
mod versions;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use versions::{Version, VersionsResponse};

use crate::data::path::FieldPath;
use crate::diagnostic::limits::{MAX_ANSWER_VALUES, Tally};
use crate::diagnostic::{Code, Error, ErrorCode, ReasonCode, Result, WarningCode};
use crate::filters::{Filters, IgnoreRule, RedactRule};
use crate::fleet::{Files, FilesInput, Fleet, Layout, Subject, TargetInput, WorkloadInput};
use crate::kube::Resource;
use crate::kube::schema::{KubernetesVersion, Schemas};
use crate::redaction::Shown;
use crate::warning::Warning;
use judge::Judge;

/// Declares a request with the strategy request's fields and more; see `hash_request`.
macro_rules! strategy_request {
    ($(#[$meta:meta])* $name:ident { $($extra:tt)* }) => {
        $(#[$meta])*
        #[derive(Debug, serde::Deserialize, utoipa::ToSchema)]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        pub struct $name {
            /// What is deployed now. Required, except for versions.
            pub running: Option<FilesInput>,
            /// What is to be deployed.
            #[schema(required = true, nullable = false)]
            pub desired: Option<FilesInput>,
            /// Files or folders for the targets that name none. The default is all.
            #[serde(default, deserialize_with = "crate::api::envelope::null_as_empty")]
            paths: Vec<String>,
            /// Without it there is one target, named `default`, or those of a PipeCD config.
            targets: Option<Vec<TargetInput>>,
            /// Instead of `targets`: one for each folder that matches, such as `clusters/*`.
            targets_from: Option<String>,
            /// What counts as a workload. The default depends on `rules`.
            #[serde(default, deserialize_with = "crate::api::envelope::null_as_empty")]
            workloads: Vec<WorkloadInput>,
            /// For objects that name none. The default is `default`.
            namespace: Option<String>,
            #[serde(default)]
            rules: RuleSet,
            /// Let a target lose all its objects.
            #[serde(default)]
            allow_empty: bool,
            #[serde(default, deserialize_with = "crate::api::envelope::null_as_empty")]
            ignore: Vec<IgnoreRule>,
            #[serde(default, deserialize_with = "crate::api::envelope::null_as_empty")]
            redact: Vec<RedactRule>,
            $($extra)*
        }

        impl $name {
            fn take_gate(&mut self, running: Files, live: Files) -> Result<$crate::strategy::Gate> {
                use std::mem::take;
                let layout = $crate::fleet::Layout {
                    paths: take(&mut self.paths),
                    targets: self.targets.take(),
                    targets_from: self.targets_from.take(),
                    workloads: take(&mut self.workloads),
                    namespace: self.namespace.take(),
                    allow_empty: self.allow_empty,
                };
                let rules = $crate::filters::Filters::new(take(&mut self.ignore), take(&mut self.redact))?;
                let desired = Files::new("desired", self.desired.take())?;
                $crate::strategy::Gate::new([running, desired, live], &layout, rules, self.rules)
            }
        }
    };
}
pub(crate) use strategy_request;

strategy_request!(StrategyRequest {});

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum RuleSet {
    /// Every kind with a pod template is a workload, and objects compare as stored.
    #[default]
    Standard,
    /// The verdicts of PipeCD's planner.
    Pipecd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, ToSchema)]
pub enum Strategy {
    QuickSync,
    /// A progressive rollout.
    PipelineSync,
}

impl Strategy {
    pub fn name(self) -> &'static str {
        match self {
            Self::QuickSync => "QuickSync",
            Self::PipelineSync => "PipelineSync",
        }
    }
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Reason {
    #[schema(schema_with = ReasonCode::openapi_schema)]
    pub code: ReasonCode,
    pub strategy: Strategy,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource: Option<Resource>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<FieldPath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Value>)]
    pub before: Option<Shown>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Value>)]
    pub after: Option<Shown>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct TargetDecision {
    pub name: String,
    pub strategy: Strategy,
    pub changed: bool,
    pub summary: String,
    pub reasons: Vec<Reason>,
    /// Where its objects go that name no namespace.
    #[serde(skip)]
    pub namespace: String,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct StrategyResponse {
    /// PipelineSync if any target's is.
    pub strategy: Strategy,
    pub changed: bool,
    /// One sentence for people.
    pub summary: String,
    pub targets: Vec<TargetDecision>,
    pub versions: Vec<Version>,
    pub warnings: Vec<Warning>,
}

pub fn decide(mut request: StrategyRequest) -> Result<StrategyResponse> {
    let running = Files::new("running", request.running.take())?;
    let gate = request.take_gate(running, Files::none("live"))?;
    Ok(gate
        .decide(&Schemas::new(KubernetesVersion::LATEST.built_in()).into(), |_, _| Ok(None::<()>))?
        .0)
}

pub fn versions(mut request: StrategyRequest) -> Result<VersionsResponse> {
    let gate = request.take_gate(Files::none("running"), Files::none("live"))?;
    let (StrategyResponse { versions, mut warnings, .. }, _) = gate
        .decide(&Schemas::new(KubernetesVersion::LATEST.built_in()).into(), |_, _| {
            Ok(None::<()>)
        })?;
    // With no running side, everything is new.
    warnings.retain(|warning| {
        ![WarningCode::FirstDeployment, WarningCode::UnclaimedChange].contains(&warning.code)
    });
    Ok(VersionsResponse { versions, warnings })
}

/// A request, checked and divided into targets.
pub struct Gate {
    fleet: Fleet,
    rules: Filters,
    rule_set: RuleSet,
    allow_empty: bool,
    /// Files that many targets share make an answer that is many times its request.
    pub answer: Tally,
}

impl Gate {
    pub fn new(
        sides: [Files; 3],
        layout: &Layout,
        rules: Filters,
        rule_set: RuleSet,
    ) -> Result<Self> {
        let fleet = Fleet::new(sides, layout)?;
        let answer = Tally::new("values in the answer", MAX_ANSWER_VALUES + fleet.weight() / 4);
        Ok(Self { fleet, rules, rule_set, allow_empty: layout.allow_empty, answer })
    }

    /// Decides, and in the same pass shows each resource to `also`, which may add warnings. What
    /// that gives comes back by target.
    pub fn decide<T: Send>(
        &self,
        schemas: &std::sync::Arc<Schemas>,
        also: impl Fn(&Subject, &mut Vec<Warning>) -> Result<Option<T>> + Sync,
    ) -> Result<(StrategyResponse, Vec<Vec<T>>)> {
        let judged = self.fleet.each_target(schemas, |target| {
            let mut judge = Judge::new(self, &target)?;
            let mut extras = Vec::new();
            for pair in &target.pairs {
                let mut see = || {
                    if let Some(subject) = Subject::new(&target, pair, &self.rules)? {
                        judge.see(&subject)?;
                        extras.extend(also(&subject, &mut judge.warnings)?);
                    }
                    Ok(())
                };
                see().map_err(|error| in_resource(error, &target.target.name, &pair.resource))?;
            }
            Ok((judge.finish(), extras))
        })?;
        let (mut verdicts, extras): (Vec<_>, Vec<_>) = judged.into_iter().unzip();
        for (index, workload) in self.fleet.workloads[1].iter().enumerate() {
            if !verdicts.iter().any(|verdict| verdict.found_workloads.contains(&index)) {
                let name = workload
                    .name
                    .as_deref()
                    .map(|name| format!(" named {name:?}"))
                    .unwrap_or_default();
                let message = format!("no target has a desired {}{name}", workload.kind());
                return Err(Error::new(ErrorCode::WorkloadNotFound, message)
                    .at_pointer(format!("/workloads/{index}")));
            }
        }
        let versions = versions::collect(
            verdicts.iter().map(|verdict| (&*verdict.decision.name, &verdict.images)),
        );
        let mut warnings: Vec<Warning> =
            verdicts.iter_mut().flat_map(|verdict| verdict.warnings.drain(..)).collect();
        warnings.extend(self.fleet.unclaimed_changes().into_iter().chain(self.rules.unused()));
        let targets: Vec<TargetDecision> =
            verdicts.into_iter().map(|verdict| verdict.decision).collect();
        let strategy =
            targets.iter().map(|target| target.strategy).max().unwrap_or(Strategy::QuickSync);
        let changed = targets.iter().any(|target| target.changed);
        Ok((
            StrategyResponse {
                strategy,
                changed,
                summary: summary(strategy, &targets),
                targets,
                versions,
                warnings,
            },
            extras,
        ))
    }
}

fn in_resource(mut error: Error, target: &str, resource: &Resource) -> Error {
    if error.code != ErrorCode::LimitExceeded {
        error.detail = format!("{resource} in target {target}: {}", error.detail);
    }
    error
}

fn summary(strategy: Strategy, targets: &[TargetDecision]) -> String {
    let deciding: Vec<_> =
        targets.iter().filter(|target| target.changed && target.strategy == strategy).collect();
    match (&deciding[..], targets) {
        ([], _) => "Nothing changes.".into(),
        (_, [only]) => only.summary.clone(),
        ([first, ..], _) => {
            let cause = judge::cause(strategy, &first.reasons);
            format!(
                "{} for {} of {} targets: in {}, {cause}.",
                strategy.name(),
                deciding.len(),
                targets.len(),
                first.name
            )
        }
    }
}
