//! The request for a plan.

use serde::Deserialize;
use url::Url;
use utoipa::ToSchema;

use super::StrategyRequest;
use super::live::{Live, LiveInput, Reach};
use super::strategy::{ClusterFields, FilesInput};
use crate::api::answers::PlanResponse;
use crate::api::{Problem, Submission, Uploads};
use crate::data::null_as_empty;
use crate::data::value::Value;
use crate::deployer::{Applying, Deployer};
use crate::diagnostic::limits::{self, MAX_RULES};
use crate::diagnostic::{Error, ErrorCode, Result};
use crate::filters::{IgnoreRule, RedactRule};
use crate::fleet::{RenderedInput, Side, TargetInput, WorkloadInput};
use crate::kube::Manifests;
use crate::kube::schema::ClusterVersion;
use crate::merge::{FieldManager, Mode};
use crate::plan::{self, ApplyOptions, FailOn, Gates, Plan, Reader};
use crate::report;
use crate::strategy::RuleSet;

/// Room for the verdict and for saying what was left out.
pub const MIN_COMMENT_BYTES: usize = 400;
/// Enough for a signed link to an object store.
const MAX_URL_BYTES: usize = 4096;

/// The manifests before and after a change, and how they are applied.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PlanRequest {
    /// What is deployed now.
    running: FilesInput,
    /// What is to be deployed.
    desired: FilesInput,
    /// Files or folders for the targets that name none. The default is all.
    #[serde(default, deserialize_with = "null_as_empty")]
    paths: Vec<String>,
    /// The clusters, or whatever else is deployed to on its own, each with its files. Without it
    /// there is one target, named `default`, or those of a PipeCD config.
    targets: Option<Vec<TargetInput>>,
    /// Instead of `targets`: one target for each folder that matches, such as `clusters/*`.
    targets_from: Option<String>,
    /// Which files a renderer made for each target, and which it read. `--render` fills this in.
    rendered: Option<RenderedInput>,
    /// What counts as a workload. The default depends on `rules`.
    #[serde(default, deserialize_with = "null_as_empty")]
    workloads: Vec<WorkloadInput>,
    /// The namespace of objects that name none. The default is `default`.
    namespace: Option<String>,
    /// The version of the clusters that name none. The default is the latest that Driftgate knows.
    kubernetes_version: Option<ClusterVersion>,
    /// Which set of verdicts to judge by.
    #[serde(default)]
    rules: RuleSet,
    /// The tool that applies the manifests, so that its hooks and annotations are followed.
    deployer: Option<Deployer>,
    /// For the `commitMatcher` of a PipeCD config, under `rules: pipecd`.
    commit_message: Option<String>,
    /// Let a target lose all its objects.
    #[serde(default)]
    allow_empty: bool,
    /// Fields or objects to leave as they are, and never to report.
    #[serde(default, deserialize_with = "null_as_empty")]
    ignore: Vec<IgnoreRule>,
    /// More values to hide, beside those of Secrets.
    #[serde(default, deserialize_with = "null_as_empty")]
    redact: Vec<RedactRule>,
    /// What the clusters hold now: dumps, divided among the targets by the same paths, or the snapshots
    /// that the service has stored.
    live: Option<LiveInput>,
    /// The cluster of the targets that name none. The default is each target's own name.
    cluster: Option<String>,
    /// Kinds, such as `CronJob.batch`, that pass `conflict` and `drift` in `failOn` though a snapshot does
    /// not cover them.
    #[serde(default, deserialize_with = "null_as_empty")]
    allow_uncovered: Vec<String>,
    /// List the live objects in each target's namespaces that a person made and no manifest is for.
    #[serde(default)]
    unmanaged: bool,
    /// How each object is applied. The default is the deployer's way, or else `three-way`.
    mode: Option<Mode>,
    /// Who applies, in server-side mode. The default is the deployer's manager, or else `kubectl`.
    field_manager: Option<String>,
    /// CustomResourceDefinitions whose schemas apply, beside those among the manifests.
    crds: Option<Manifests>,
    /// Other objects in the clusters, beside those among the manifests: Namespaces, LimitRanges, admission policies, their bindings
    /// and params, webhook configurations and CRDs.
    context: Option<Manifests>,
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
    /// The largest size of the Markdown comment, in bytes.
    #[serde(default = "default_comment_bytes")]
    #[schema(default = 60000, minimum = 400)]
    max_comment_bytes: usize,
    /// Where the whole plan can be read, such as the page among a job's artifacts. The comment links to it.
    details_url: Option<String>,
}

fn yes() -> bool {
    true
}

/// GitHub takes 65,536 characters.
fn default_comment_bytes() -> usize {
    60_000
}

impl PlanRequest {
    pub const REQUIRED_SIDES: &[Side] = &[Side::Running, Side::Desired];

    pub fn run(self, uploads: Uploads, reader: Reader, reach: &Reach) -> Result<Planned> {
        let options = ApplyOptions {
            mode: self.mode,
            field_manager: self.field_manager.map(FieldManager::new).transpose()?,
            ignore_converged: self.ignore_converged,
            prune: self.prune,
            reader,
        };
        if self.max_comment_bytes < MIN_COMMENT_BYTES {
            let message = format!("a comment needs at least {MIN_COMMENT_BYTES} bytes");
            return Err(
                Error::new(ErrorCode::InvalidRequest, message).at_pointer("/maxCommentBytes")
            );
        }
        let details_url = self.details_url.as_deref().map(web_address).transpose()?;
        limits::check(self.allow_uncovered.len(), "kinds in allowUncovered", MAX_RULES)?;
        let gates = Gates {
            lists_unmanaged: self.unmanaged || self.fail_on.contains(&FailOn::Unmanaged),
            fail_on: self.fail_on,
            allow_uncovered: self.allow_uncovered,
        };
        let applying = Applying {
            field_manager: options.field_manager.as_ref().map(|manager| manager.name().into()),
            mode: self.mode,
        };
        let live = Live { applying, ..Live::new(self.live, self.cluster, reach)? };
        if live.files.is_none() && live.clusters.is_none() && uploads.live.is_none() {
            refuse_what_needs_live(&gates)?;
        }
        let cluster =
            ClusterFields { crds: self.crds, openapi: self.openapi, context: self.context };
        let shared = StrategyRequest {
            running: self.running,
            desired: self.desired,
            paths: self.paths,
            targets: self.targets,
            targets_from: self.targets_from,
            rendered: self.rendered,
            workloads: self.workloads,
            namespace: self.namespace,
            kubernetes_version: self.kubernetes_version,
            rules: self.rules,
            deployer: self.deployer,
            commit_message: self.commit_message,
            allow_empty: self.allow_empty,
            ignore: self.ignore,
            redact: self.redact,
        };
        let proposal = shared.into_proposal(live, uploads, cluster)?;
        let plan = plan::plan(&proposal, &options, &gates)?;
        Ok(Planned { plan, max_comment_bytes: self.max_comment_bytes, details_url })
    }
}

fn refuse_what_needs_live(gates: &Gates) -> Result<()> {
    let (message, pointer) = if gates.has_one_on_edits() {
        ("conflicts and drift cannot be seen without `live`", "/failOn")
    } else if gates.lists_unmanaged {
        ("unmanaged objects cannot be seen without `live`", "/live")
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorCode::NoBaseline, message).at_pointer(pointer))
}

fn web_address(text: &str) -> Result<Url> {
    let refuse = |why: &str| Error::new(ErrorCode::InvalidRequest, why).at_pointer("/detailsUrl");
    if text.len() > MAX_URL_BYTES {
        return Err(refuse(&format!("a link may have at most {MAX_URL_BYTES} bytes")));
    }
    match Url::parse(text) {
        Ok(url) if !url.username().is_empty() || url.password().is_some() => {
            Err(refuse("the comment would publish this link's user name and password"))
        }
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        _ => Err(refuse("expected a whole URL that starts with https:// or http://")),
    }
}

pub fn make_plan(submission: Submission, reader: Reader, reach: &Reach) -> Result<Planned> {
    let (request, uploads): (PlanRequest, _) = submission.read(PlanRequest::REQUIRED_SIDES)?;
    request.run(uploads, reader, reach)
}

/// A plan, before its caller has chosen the form of the answer.
pub struct Planned {
    pub plan: Plan,
    max_comment_bytes: usize,
    details_url: Option<Url>,
}

impl Planned {
    pub fn is_rejected(&self) -> bool {
        !self.plan.violations.is_empty()
    }

    pub fn comment(&self) -> String {
        report::markdown(&self.plan, self.max_comment_bytes, self.details_url.as_ref())
    }

    /// The JSON answer, which is a problem if the plan trips `failOn`.
    pub fn into_answer(mut self) -> Result<PlanResponse, Problem> {
        let violations = std::mem::take(&mut self.plan.violations);
        let plan = PlanResponse::from(self.plan);
        if violations.is_empty() { Ok(plan) } else { Err(Problem::plan_rejected(plan, violations)) }
    }
}
