//! The request to validate manifests.

use serde::Deserialize;
use utoipa::ToSchema;

use super::StrategyRequest;
use super::live::{Live, Reach, StoredInput};
use super::strategy::{ClusterFields, FilesInput, refuse_upload};
use crate::api::{Submission, Uploads};
use crate::data::null_as_empty;
use crate::data::value::Value;
use crate::deployer::Deployer;
use crate::diagnostic::Result;
use crate::filters::RedactRule;
use crate::fleet::{RenderedInput, Side, TargetInput};
use crate::kube::Manifests;
use crate::kube::schema::ClusterVersion;
use crate::merge::Mode;
use crate::plan::{self, ApplyOptions, Reader, Validation};
use crate::strategy::RuleSet;

/// Manifests, and the clusters that they are for.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ValidateRequest {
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
    /// The namespace of objects that name none. The default is `default`.
    namespace: Option<String>,
    /// The version of the clusters that name none. The default is the latest that Driftgate knows.
    kubernetes_version: Option<ClusterVersion>,
    /// The tool that applies the manifests, so that its hooks and annotations are followed.
    deployer: Option<Deployer>,
    /// How each object is applied. The default is the deployer's way, or else `three-way`.
    mode: Option<Mode>,
    /// CustomResourceDefinitions whose schemas apply, beside those among the manifests.
    crds: Option<Manifests>,
    /// Other objects in the clusters, beside those among the manifests: Namespaces, LimitRanges, admission policies, their bindings
    /// and params, webhook configurations and CRDs.
    context: Option<Manifests>,
    /// Take each cluster's version, CRDs and context from its stored snapshot.
    live: Option<StoredInput>,
    /// The cluster of the targets that name none. The default is each target's own name.
    cluster: Option<String>,
    /// An OpenAPI v2 or v3 document whose schemas apply.
    #[schema(value_type = Option<Object>)]
    openapi: Option<Value>,
    /// More values to hide, beside those of Secrets.
    #[serde(default, deserialize_with = "null_as_empty")]
    redact: Vec<RedactRule>,
}

impl ValidateRequest {
    pub const REQUIRED_SIDES: &[Side] = &[Side::Desired];

    pub fn run(self, uploads: Uploads, reach: &Reach) -> Result<Validation> {
        let options = ApplyOptions {
            mode: self.mode,
            field_manager: None,
            ignore_converged: true,
            prune: true,
            reader: Reader::Program,
        };
        let cluster =
            ClusterFields { crds: self.crds, openapi: self.openapi, context: self.context };
        let shared = StrategyRequest::<Option<FilesInput>> {
            running: None,
            desired: self.desired,
            paths: self.paths,
            targets: self.targets,
            targets_from: self.targets_from,
            rendered: self.rendered,
            workloads: Vec::new(),
            namespace: self.namespace,
            kubernetes_version: self.kubernetes_version,
            rules: RuleSet::default(),
            deployer: self.deployer,
            commit_message: None,
            allow_empty: false,
            ignore: Vec::new(),
            redact: self.redact,
        };
        let live = Live::new(self.live.and_then(StoredInput::into_live), self.cluster, reach)?;
        plan::validate(&shared.into_proposal(live, uploads, cluster)?, &options)
    }
}

pub fn validate(submission: Submission, reach: &Reach) -> Result<Validation> {
    refuse_upload(&submission, Side::Live, "only a plan takes an upload of `live`")?;
    refuse_upload(&submission, Side::Running, "validating takes `desired` alone")?;
    let (request, uploads): (ValidateRequest, _) =
        submission.read(ValidateRequest::REQUIRED_SIDES)?;
    request.run(uploads, reach)
}
