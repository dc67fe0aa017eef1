//! The plan: the strategy, and what applying does to each object of each target.

mod cautions;
mod drift;
mod resource;
mod violations;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use drift::Drift;
pub use violations::{FailOn, Violation};

use crate::data::path::FieldPath;
use crate::data::value::Value;
use crate::diagnostic::{Error, ErrorCode, Result};
use crate::diff::Change;
use crate::filters::{IgnoreRule, RedactRule};
use crate::fleet::{Files, FilesInput, TargetInput, WorkloadInput};
use crate::kube::schema::{Definitions, KubernetesVersion, Schemas};
use crate::kube::{Manifests, Resource};
use crate::merge::{self, Conflict, Mode, default_field_manager};
use crate::strategy::{RuleSet, Strategy, TargetDecision, Version, strategy_request};
use crate::warning::Warning;
use resource::Planner;

/// Room for the verdict and for saying what was left out.
const MIN_COMMENT_BYTES: usize = 400;

fn yes() -> bool {
    true
}

/// GitHub takes 65,536 characters.
fn default_comment_bytes() -> usize {
    60_000
}

strategy_request!(PlanRequest {
    /// Snapshots of the clusters, divided among the targets by the same paths.
    pub live: Option<FilesInput>,
    #[serde(default)]
    mode: Mode,
    /// Who applies, in server-side mode.
    #[serde(default = "default_field_manager")]
    #[schema(default = "kubectl")]
    field_manager: String,
    /// CustomResourceDefinitions whose schemas apply, beside those among the manifests.
    crds: Option<Manifests>,
    /// An OpenAPI v2 or v3 document whose schemas apply.
    #[schema(value_type = Option<Object>)]
    openapi: Option<Value>,
    /// In three-way mode, drop the conflicts where desired already equals live.
    #[serde(default = "yes")]
    #[schema(default = true)]
    ignore_converged: bool,
    /// Delete what desired no longer has. Otherwise it is an `orphan`.
    #[serde(default = "yes")]
    #[schema(default = true)]
    prune: bool,
    /// Answer 409 if the plan has any of these.
    #[serde(default)]
    fail_on: Vec<FailOn>,
    /// The most that the Markdown comment may take.
    #[serde(default = "default_comment_bytes")]
    #[schema(default = 60000, minimum = 400)]
    max_comment_bytes: usize,
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Create,
    Update,
    /// An immutable field changes, so the object has to be deleted and created again.
    Replace,
    Delete,
    /// Desired no longer has it, and `prune` is off.
    Orphan,
    Unchanged,
}

impl Action {
    pub fn is_change(self) -> bool {
        !matches!(self, Self::Unchanged | Self::Orphan)
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, ToSchema)]
pub struct Counts {
    pub create: usize,
    pub update: usize,
    pub replace: usize,
    pub delete: usize,
    pub orphan: usize,
    pub unchanged: usize,
}

impl<'a> FromIterator<&'a ResourcePlan> for Counts {
    fn from_iter<I: IntoIterator<Item = &'a ResourcePlan>>(resources: I) -> Self {
        let mut counts = Self::default();
        for resource in resources {
            *match resource.action {
                Action::Create => &mut counts.create,
                Action::Update => &mut counts.update,
                Action::Replace => &mut counts.replace,
                Action::Delete => &mut counts.delete,
                Action::Orphan => &mut counts.orphan,
                Action::Unchanged => &mut counts.unchanged,
            } += 1;
        }
        counts
    }
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ResourcePlan {
    pub resource: Resource,
    pub action: Action,
    /// From the live object to what applying leaves.
    pub changes: Vec<Change>,
    pub conflicts: Vec<Conflict>,
    /// Hand edits: from what was applied last to the live object.
    pub drift: Vec<Drift>,
    /// What makes it a `replace`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    pub immutable_fields: Vec<FieldPath>,
    /// For a deleted ConfigMap or Secret, the changes that would create it, to read a rename by.
    #[serde(skip)]
    pub content: Vec<Change>,
    /// Why its conflicts, if it has any, cannot be seen.
    #[serde(skip)]
    blind_spot: Option<&'static str>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct TargetPlan {
    #[serde(flatten)]
    pub decision: TargetDecision,
    pub counts: Counts,
    pub resources: Vec<ResourcePlan>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Plan {
    /// PipelineSync if any target's is.
    pub strategy: Strategy,
    /// Some action is neither `unchanged` nor `orphan`.
    pub changed: bool,
    pub summary: String,
    pub counts: Counts,
    pub targets: Vec<TargetPlan>,
    pub versions: Vec<Version>,
    pub warnings: Vec<Warning>,
    /// What trips `failOn`.
    #[serde(skip)]
    pub violations: Vec<Violation>,
    #[serde(skip)]
    pub max_comment_bytes: usize,
}

pub fn plan(mut request: PlanRequest) -> Result<Plan> {
    merge::check_field_manager(&request.field_manager)?;
    if request.max_comment_bytes < MIN_COMMENT_BYTES {
        let message = format!("a comment needs at least {MIN_COMMENT_BYTES} bytes");
        return Err(Error::new(ErrorCode::InvalidRequest, message).at_pointer("/maxCommentBytes"));
    }
    let has_live = request.live.is_some();
    let gates_edits =
        request.fail_on.iter().any(|rule| matches!(rule, FailOn::Conflict | FailOn::Drift));
    if gates_edits && !has_live {
        return Err(merge::no_baseline(
            "conflicts and drift cannot be seen without `live`",
            "/failOn",
        ));
    }
    let definitions = Definitions { crds: request.crds.take(), openapi: request.openapi.take() };
    let schemas = Schemas::read(KubernetesVersion::LATEST, definitions)?.into();
    let running = Files::new("running", request.running.take())?;
    let live =
        if has_live { Files::new("live", request.live.take())? } else { Files::none("live") };
    let gate = request.take_gate(running, live)?;
    let PlanRequest { mode, ref field_manager, ignore_converged, prune, .. } = request;
    let planner = Planner { mode, field_manager, ignore_converged, prune, has_live, gates_edits };
    let (decided, resources) = gate.decide(&schemas, |subject, warnings| {
        let planned = planner.plan(subject, warnings)?;
        gate.answer.add(planned.as_ref().map_or(0, ResourcePlan::size))?;
        Ok(planned)
    })?;

    let target_plan = |(mut decision, resources): (TargetDecision, Vec<ResourcePlan>)| {
        let changed = resources.iter().any(|resource| resource.action.is_change());
        if changed && !decision.changed {
            decision.summary = ONLY_BY_APPLYING.into();
        }
        TargetPlan {
            decision: TargetDecision { changed, ..decision },
            counts: resources.iter().collect(),
            resources,
        }
    };
    let targets: Vec<TargetPlan> =
        decided.targets.into_iter().zip(resources).map(target_plan).collect();
    let changed = targets.iter().any(|target| target.decision.changed);
    Ok(Plan {
        strategy: decided.strategy,
        changed,
        summary: if changed && !decided.changed {
            ONLY_BY_APPLYING.into()
        } else {
            decided.summary
        },
        counts: targets.iter().flat_map(|target| &target.resources).collect(),
        violations: violations::find(&targets, &request.fail_on),
        targets,
        versions: decided.versions,
        warnings: decided.warnings,
        max_comment_bytes: request.max_comment_bytes,
    })
}

const ONLY_BY_APPLYING: &str =
    "QuickSync: the manifests do not change, but applying them changes objects.";

impl ResourcePlan {
    fn new(resource: &Resource, action: Action) -> Self {
        let (changes, conflicts, drift, immutable_fields, content) = Default::default();
        Self {
            resource: resource.clone(),
            action,
            changes,
            conflicts,
            drift,
            immutable_fields,
            content,
            blind_spot: None,
        }
    }

    fn size(&self) -> usize {
        let changes = self
            .changes
            .iter()
            .chain(&self.content)
            .chain(self.drift.iter().map(|drift| &drift.change));
        let values =
            self.conflicts.iter().flat_map(|c| [&c.recorded, &c.remote, &c.local]).flatten();
        self.resource.name.len() / 64
            + changes.map(Change::size).sum::<usize>()
            + values.map(|shown| crate::data::value::size(shown.value())).sum::<usize>()
    }
}
