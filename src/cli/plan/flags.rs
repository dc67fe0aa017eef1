//! The flags of `driftgate plan`, which become the same request that the route takes.

use std::convert::Infallible;
use std::path::PathBuf;

use clap::ValueEnum;
use serde::Serialize;
use serde_json::Value;

use crate::api::has_side;
use crate::api::requests::MIN_COMMENT_BYTES;
use crate::cli::folder::is_standard_input;
use crate::cli::forge::{Forge, comment_key};
use crate::cli::git::Range;
use crate::cli::live::{LiveFields, LiveOptions};
use crate::cli::options::{
    Read, read_context, read_fields, read_mapping, read_objects, read_rules, target,
};
use crate::cli::render::Renderer;
use crate::deployer::Deployer;
use crate::fleet::{Side, TargetInput, WorkloadInput};
use crate::kube::schema::ClusterVersion;
use crate::merge::Mode;
use crate::plan::FailOn;
use crate::report::bytes_for_key;
use crate::strategy::RuleSet;

const USAGE: &str = "\
driftgate plan [OPTIONS] <RUNNING> <DESIRED>
       driftgate plan [OPTIONS] --git <BASE[..HEAD]> [FOLDER]";

const EXAMPLES: &str = "\
Exits 0, 1 if --fail-on trips, and 2 on an error.

Examples:
  driftgate plan old/ new/
  driftgate plan --git origin/main --render auto --targets-from 'clusters/*' --comment github
  helm template shop ./chart | driftgate plan old/ - --deployer helm
  driftgate plan old/ new/ --targets-from 'clusters/*' --fail-on delete,replace --output markdown
  driftgate plan old/ new/ --output html > plan.html
  kubectl get deploy,svc,cm -o yaml --show-managed-fields > live.yaml
  driftgate plan old/ new/ --live live.yaml --mode server-side --fail-on conflict
  driftgate plan old/ new/ --live-cluster
  driftgate plan old/ new/ --server https://driftgate.example.com --live-stored --cluster eu-1 --fail-on drift";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, override_usage = USAGE)]
pub struct Options {
    /// What is deployed now: a folder, a file, a tar archive, or - for standard input. With --git, the folder to plan [default: .]
    #[arg(required_unless_present = "git")]
    pub(super) running: Option<PathBuf>,
    /// What is to be deployed, in the same forms
    #[arg(required_unless_present = "git", conflicts_with = "git")]
    pub(super) desired: Option<PathBuf>,
    /// Take running from the merge base of BASE and HEAD, and desired from HEAD or else the working tree
    #[arg(long, value_name = "BASE[..HEAD]")]
    pub(super) git: Option<Range>,
    /// Render each target first: auto runs kustomize or helm where a folder needs it. Any other text is a command, which bash runs in each target's folder with DRIFTGATE_TARGET set
    #[arg(long, value_name = "auto|COMMAND")]
    pub(super) render: Option<Renderer>,
    /// Post the plan on the job's pull request, or edit the comment of an earlier run
    #[arg(long, value_name = "FORGE")]
    pub(super) comment: Option<Forge>,
    /// Keep a comment of its own under this name, where a pull request has several plans
    #[arg(long, requires = "comment", value_name = "KEY", value_parser = comment_key)]
    comment_key: Option<String>,
    /// What the clusters hold, in the same forms: dumps, or what `driftgate snapshot` prints
    #[arg(long, value_name = "PATH", conflicts_with_all = ["live_stored", "live_cluster"])]
    pub(super) live: Option<PathBuf>,
    /// Make a target of each folder that matches, such as 'clusters/*'
    #[arg(long, value_name = "PATTERN")]
    targets_from: Option<String>,
    /// A target and its files or folders; may repeat
    #[arg(long, visible_alias = "target", value_name = "NAME=PATH,…", value_parser = target)]
    targets: Vec<TargetInput>,
    /// Files or folders for targets that name none [default: all]
    #[arg(long, visible_alias = "path", value_delimiter = ',', value_name = "PATH")]
    paths: Vec<String>,
    /// What counts as a workload
    #[arg(long, visible_alias = "workload", value_delimiter = ',', value_name = "KIND[/NAME]", value_parser = workload)]
    workloads: Vec<WorkloadInput>,
    /// For objects that name none [default: default]
    #[arg(long, short)]
    namespace: Option<String>,
    /// The version that the clusters run, such as 1.31 [default: the latest that is known]
    #[arg(long, value_name = "VERSION")]
    kubernetes_version: Option<ClusterVersion>,
    /// Whose verdicts to give [default: standard]
    #[arg(long)]
    rules: Option<RuleSet>,
    /// The tool that applies the manifests, whose marks and ways then count
    #[arg(long)]
    deployer: Option<Deployer>,
    /// For the commitMatcher of a PipeCD config, with --rules pipecd
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    commit_message: Option<String>,
    /// Let a target lose all its objects
    #[arg(long)]
    allow_empty: bool,
    /// How objects are applied [default: the deployer's way, or three-way]
    #[arg(long)]
    mode: Option<Mode>,
    /// Who applies, in server-side mode [default: the deployer's, or kubectl]
    #[arg(long, value_name = "NAME")]
    field_manager: Option<String>,
    /// A file or folder of CustomResourceDefinitions; may repeat
    #[arg(long, value_name = "PATH")]
    crds: Vec<PathBuf>,
    /// A file or folder of other objects in the clusters, such as Namespaces and policies; may repeat
    #[arg(long, value_name = "PATH")]
    context: Vec<PathBuf>,
    /// An OpenAPI v2 or v3 document
    #[arg(long, value_name = "FILE")]
    openapi: Option<PathBuf>,
    /// Drop the conflicts where desired already equals live [default: true]
    #[arg(long, require_equals = true, num_args = 0..=1, default_missing_value = "true", value_name = "BOOL")]
    ignore_converged: Option<bool>,
    /// Delete what desired no longer has [default: true]
    #[arg(long, require_equals = true, num_args = 0..=1, default_missing_value = "true", value_name = "BOOL")]
    prune: Option<bool>,
    /// An ignore rule in YAML, such as '{kind: Deployment, paths: [spec.replicas]}'; may repeat
    #[arg(long, value_name = "RULE")]
    ignore: Vec<String>,
    /// A redact rule in YAML; may repeat
    #[arg(long, value_name = "RULE")]
    redact: Vec<String>,
    /// Exit 1 if the plan has any of these
    #[arg(long, value_delimiter = ',', value_name = "WHAT")]
    fail_on: Vec<FailOn>,
    /// The most that the Markdown may take [default: 60000]
    #[arg(long, value_name = "BYTES")]
    max_comment_bytes: Option<usize>,
    /// Where the whole plan can be read, for the Markdown to link to
    #[arg(long, value_name = "URL")]
    details_url: Option<String>,
    /// The request's other fields, as JSON or YAML. Flags win, and add to its lists
    #[arg(long, value_name = "FILE")]
    options: Option<PathBuf>,
    #[arg(long, short, default_value = "text")]
    pub(super) output: Output,
    #[command(flatten)]
    pub(super) source: LiveOptions,
    /// A kind that passes --fail-on conflict,drift though the snapshot does not cover it, such as CronJob.batch
    #[arg(long, value_delimiter = ',', value_name = "KIND")]
    allow_uncovered: Vec<String>,
    /// List the live objects in the targets' namespaces that a person made and no manifest is for
    #[arg(long)]
    unmanaged: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Output {
    /// For people, in colour on a terminal unless NO_COLOR is set
    Text,
    /// What POST /v1/plan answers
    Json,
    /// A pull-request comment
    Markdown,
    /// The whole plan as one page, which fetches nothing
    Html,
}

fn workload(text: &str) -> Result<WorkloadInput, Infallible> {
    Ok(match text.split_once('/') {
        Some((kind, name)) => WorkloadInput { kind: Some(kind.into()), name: Some(name.into()) },
        None => WorkloadInput { kind: Some(text.into()), name: None },
    })
}

/// The fields of a [`PlanRequest`] that the flags set. They are laid over the options file before
/// anything is checked, so that a mistake reads the same here as it does from the route.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FlagFields<'a> {
    targets_from: Option<&'a str>,
    targets: &'a [TargetInput],
    paths: &'a [String],
    workloads: &'a [WorkloadInput],
    namespace: Option<&'a str>,
    kubernetes_version: Option<ClusterVersion>,
    rules: Option<RuleSet>,
    deployer: Option<Deployer>,
    commit_message: Option<&'a str>,
    allow_empty: Option<bool>,
    mode: Option<Mode>,
    field_manager: Option<&'a str>,
    openapi: Option<Value>,
    crds: Vec<Value>,
    context: Vec<Value>,
    ignore_converged: Option<bool>,
    prune: Option<bool>,
    ignore: Vec<Value>,
    redact: Vec<Value>,
    fail_on: &'a [FailOn],
    max_comment_bytes: Option<usize>,
    details_url: Option<&'a str>,
    #[serde(flatten)]
    live: LiveFields<'a>,
    allow_uncovered: &'a [String],
    unmanaged: Option<bool>,
}

impl Options {
    /// An empty one, as from an unset variable, is none.
    pub(super) fn comment_key(&self) -> Option<&str> {
        self.comment_key.as_deref().filter(|key| !key.is_empty())
    }

    fn flag_fields(&self) -> Read<FlagFields<'_>> {
        Ok(FlagFields {
            targets_from: self.targets_from.as_deref(),
            targets: &self.targets,
            paths: &self.paths,
            workloads: &self.workloads,
            namespace: self.namespace.as_deref(),
            kubernetes_version: self.kubernetes_version,
            rules: self.rules,
            deployer: self.deployer,
            commit_message: self.commit_message.as_deref(),
            allow_empty: self.allow_empty.then_some(true),
            mode: self.mode,
            field_manager: self.field_manager.as_deref(),
            openapi: self.openapi.as_deref().map(read_mapping).transpose()?,
            crds: read_objects("crds", &self.crds)?,
            context: read_context(&self.context)?,
            ignore_converged: self.ignore_converged,
            prune: self.prune,
            ignore: read_rules("ignore", &self.ignore)?,
            redact: read_rules("redact", &self.redact)?,
            fail_on: &self.fail_on,
            max_comment_bytes: self.max_comment_bytes,
            details_url: self.details_url.as_deref(),
            live: self.source.fields(),
            allow_uncovered: &self.allow_uncovered,
            unmanaged: self.unmanaged.then_some(true),
        })
    }

    pub(super) fn fields(&self) -> Read<Value> {
        if self.inputs().filter(|path| is_standard_input(path)).count() > 1 {
            return Err("only one input can be -, standard input".into());
        }
        self.source.check_context(&self.context)?;
        let mut fields = read_fields(self.options.as_deref(), self.flag_fields()?)?;
        if has_side(&fields, Side::Running) || has_side(&fields, Side::Desired) {
            return Err("running and desired are arguments, not options".into());
        }
        if self.live.is_some() && fields["live"]["stored"] == true {
            return Err("give either --live or stored snapshots".into());
        }
        // The key is added to the comment afterwards, and has to fit too.
        let least = MIN_COMMENT_BYTES as u64;
        if let Some(most) = fields["maxCommentBytes"].as_u64().filter(|&most| most > least) {
            let for_key = bytes_for_key(self.comment_key());
            fields["maxCommentBytes"] = most.saturating_sub(for_key as u64).max(least).into();
        }
        Ok(fields)
    }

    fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        let optional = [&self.running, &self.desired, &self.live, &self.options, &self.openapi];
        optional.into_iter().flatten().chain(&self.crds).chain(&self.context)
    }
}
