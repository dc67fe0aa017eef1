//! The request for a strategy, and for versions.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use utoipa::ToSchema;

use super::live::Live;
use crate::api::answers::{StrategyResponse, VersionsResponse};
use crate::api::{Submission, Uploads};
use crate::data::null_as_empty;
use crate::data::value::Value;
use crate::deployer::Deployer;
use crate::diagnostic::{Error, ErrorCode, Result};
use crate::filters::{Filters, IgnoreRule, RedactRule};
use crate::fleet::{
    BySide, Content, Files, Fleet, Layout, RenderedInput, Side, Source, TargetInput, WorkloadInput,
};
use crate::kube::schema::{ClusterVersion, Definitions, Schemas};
use crate::kube::{DEFAULT_NAMESPACE, Manifests};
use crate::plan::{self, Proposal};
use crate::strategy::RuleSet;
use crate::validate::SharedContext;

// `Running` is optional only in the request for versions, which takes a strategy's body as it is.
/// The manifests before and after a change.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(bound = "")]
pub struct StrategyRequest<Running = FilesInput> {
    /// What is deployed now. Required, except for versions.
    #[schema(value_type = Option<FilesInput>)]
    pub(super) running: Running,
    /// What is to be deployed.
    pub(super) desired: FilesInput,
    /// Files or folders for the targets that name none. The default is all.
    #[serde(default, deserialize_with = "null_as_empty")]
    pub(super) paths: Vec<String>,
    /// The clusters, or whatever else is deployed to on its own, each with its files. Without it
    /// there is one target, named `default`, or those of a PipeCD config.
    pub(super) targets: Option<Vec<TargetInput>>,
    /// Instead of `targets`: one target for each folder that matches, such as `clusters/*`.
    pub(super) targets_from: Option<String>,
    /// Which files a renderer made for each target, and which it read. `--render` fills this in.
    pub(super) rendered: Option<RenderedInput>,
    /// What counts as a workload. The default depends on `rules`.
    #[serde(default, deserialize_with = "null_as_empty")]
    pub(super) workloads: Vec<WorkloadInput>,
    /// The namespace of objects that name none. The default is `default`.
    pub(super) namespace: Option<String>,
    /// The version of the clusters that name none. The default is the latest that Driftgate knows.
    pub(super) kubernetes_version: Option<ClusterVersion>,
    /// Which set of verdicts to judge by.
    #[serde(default)]
    pub(super) rules: RuleSet,
    /// The tool that applies the manifests, so that its hooks and annotations are followed.
    pub(super) deployer: Option<Deployer>,
    /// For the `commitMatcher` of a PipeCD config, under `rules: pipecd`.
    pub(super) commit_message: Option<String>,
    /// Let a target lose all its objects.
    #[serde(default)]
    pub(super) allow_empty: bool,
    /// Fields or objects to leave as they are, and never to report.
    #[serde(default, deserialize_with = "null_as_empty")]
    pub(super) ignore: Vec<IgnoreRule>,
    /// More values to hide, beside those of Secrets.
    #[serde(default, deserialize_with = "null_as_empty")]
    pub(super) redact: Vec<RedactRule>,
}

/// One side: `files`, or with a single target `manifests`.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct FilesInput {
    /// File contents by path.
    #[schema(value_type = Option<BTreeMap<String, Manifests>>)]
    pub(super) files: Option<BTreeMap<String, Content>>,
    /// Instead of `files`: the objects themselves, as one object, an array or a string of YAML
    /// documents.
    #[schema(value_type = Option<Manifests>)]
    pub(super) manifests: Option<Content>,
}

/// The field that holds a side, which an upload of that side overrides.
pub(super) trait SideField {
    fn into_files(self, side: Side, upload: Option<Source>) -> Result<Files>;
}

impl SideField for FilesInput {
    fn into_files(self, side: Side, upload: Option<Source>) -> Result<Files> {
        let source = match (upload, self.files, self.manifests) {
            (Some(upload), _, _) => upload,
            (None, Some(files), None) => Source::Files(files),
            (None, None, Some(content)) => Source::Manifests { content, label: None },
            (None, _, _) => {
                let error =
                    Error::new(ErrorCode::InvalidRequest, "expected either `files` or `manifests`");
                return Err(error.at_pointer(format!("/{}", side.name())));
            }
        };
        Files::new(side.name(), source)
    }
}

impl SideField for Option<FilesInput> {
    fn into_files(self, side: Side, upload: Option<Source>) -> Result<Files> {
        match (self, upload) {
            (Some(field), upload) => field.into_files(side, upload),
            (None, Some(upload)) => Files::new(side.name(), upload),
            (None, None) => Ok(Files::absent(side.name())),
        }
    }
}

/// What a plan or a validation is told of its clusters.
#[derive(Default)]
pub(super) struct ClusterFields {
    pub crds: Option<Manifests>,
    pub openapi: Option<Value>,
    pub context: Option<Manifests>,
}

impl<Running> StrategyRequest<Running> {
    pub(super) fn into_proposal(
        self,
        live: Live,
        uploads: Uploads,
        cluster: ClusterFields,
    ) -> Result<Proposal>
    where
        Running: SideField,
    {
        let context = Manifests::objects_in(cluster.context, "/context")?;
        let definitions =
            Definitions { crds: cluster.crds, openapi: cluster.openapi, context: &context };
        let schemas = Schemas::read(self.kubernetes_version.unwrap_or_default(), definitions)?;
        let namespace = self.namespace.as_deref().unwrap_or(DEFAULT_NAMESPACE);
        let context = SharedContext::new(context, &schemas, namespace)?;
        let mut running = self.running.into_files(Side::Running, uploads.running)?;
        let live_files = live.files.into_files(Side::Live, uploads.live)?;
        let filters = Filters::new(self.ignore, self.redact)?;
        let mut desired = self.desired.into_files(Side::Desired, uploads.desired)?;
        if let Some(rendered) = self.rendered {
            running.rendering = rendered.running.filter(|_| running.is_given());
            desired.rendering = rendered.desired;
        }
        let layout = Layout {
            paths: self.paths,
            targets: self.targets,
            targets_from: self.targets_from,
            workloads: self.workloads,
            namespace: self.namespace,
            deployer: self.deployer,
            follows_pipecd: self.rules == RuleSet::Pipecd,
            allow_empty: self.allow_empty,
            schemas: schemas.into(),
            names_version: self.kubernetes_version.is_some(),
            cluster: live.cluster,
            applying: live.applying,
        };
        let fleet =
            Fleet::new(BySide { running, desired, live: live_files }, live.clusters, &layout)?;
        Ok(Proposal {
            fleet,
            filters,
            context,
            rule_set: self.rules,
            commit_message: self.commit_message,
        })
    }
}

pub fn decide_strategy(submission: Submission) -> Result<StrategyResponse> {
    let (request, uploads): (StrategyRequest, _) =
        read(submission, &[Side::Running, Side::Desired])?;
    let proposal = request.into_proposal(Live::default(), uploads, ClusterFields::default())?;
    plan::decide(&proposal).map(StrategyResponse::from)
}

pub fn list_versions(submission: Submission) -> Result<VersionsResponse> {
    let (mut request, mut uploads): (StrategyRequest<Option<FilesInput>>, _) =
        read(submission, &[Side::Desired])?;
    // Versions are desired's alone, so a running side is accepted and not read.
    request.running = None;
    uploads.running = None;
    let proposal = request.into_proposal(Live::default(), uploads, ClusterFields::default())?;
    plan::decide(&proposal).map(VersionsResponse::from)
}

fn read<T: DeserializeOwned>(submission: Submission, required: &[Side]) -> Result<(T, Uploads)> {
    refuse_upload(&submission, Side::Live, "only a plan takes `live`")?;
    submission.read(required)
}

/// For a side that the route does not take.
pub(super) fn refuse_upload(submission: &Submission, side: Side, message: &str) -> Result<()> {
    if submission.has_upload(side) {
        let pointer = format!("/{}", side.name());
        return Err(Error::new(ErrorCode::UnknownField, message).at_pointer(pointer));
    }
    Ok(())
}
