//! The flags of `driftgate plan`, which become the same request that the route takes.

use std::convert::Infallible;
use std::path::PathBuf;

use clap::ValueEnum;
use serde::Serialize;
use serde_json::Value;

use crate::api::has_side;
use crate::api::requests::MIN_COMMENT_BYTES;
use crate::cli::forge::{Forge, comment_key};
use crate::cli::git::Range;
use crate::cli::live::LiveOptions;
use crate::cli::options::{Read, read_rules};
use crate::cli::request::RequestOptions;
use crate::fleet::{Side, WorkloadInput};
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
    /// Post the plan on the job's pull request, or edit the comment of an earlier run
    #[arg(long, value_name = "FORGE")]
    pub(super) comment: Option<Forge>,
    /// Keep a comment of its own under this name, where a pull request has several plans
    #[arg(long, requires = "comment", value_name = "KEY", value_parser = comment_key)]
    comment_key: Option<String>,
    /// What the clusters hold, in the same forms: dumps, or what `driftgate snapshot` prints
    #[arg(long, value_name = "PATH", conflicts_with_all = ["live_stored", "live_cluster"])]
    pub(super) live: Option<PathBuf>,
    #[command(flatten)]
    pub(super) request: RequestOptions,
    /// What counts as a workload
    #[arg(long, visible_alias = "workload", value_delimiter = ',', value_name = "KIND[/NAME]", value_parser = workload)]
    workloads: Vec<WorkloadInput>,
    /// The rules that choose the rollout strategy [default: standard]
    #[arg(long)]
    rules: Option<RuleSet>,
    /// For the commitMatcher of a PipeCD config, with --rules pipecd
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    commit_message: Option<String>,
    /// Let a target lose all its objects
    #[arg(long)]
    allow_empty: bool,
    /// Who applies, in server-side mode [default: the deployer's, or kubectl]
    #[arg(long, value_name = "NAME")]
    field_manager: Option<String>,
    /// Drop the conflicts where desired already equals live [default: true]
    #[arg(long, require_equals = true, num_args = 0..=1, default_missing_value = "true", value_name = "BOOL")]
    ignore_converged: Option<bool>,
    /// Delete what desired no longer has [default: true]
    #[arg(long, require_equals = true, num_args = 0..=1, default_missing_value = "true", value_name = "BOOL")]
    prune: Option<bool>,
    /// An ignore rule in YAML, such as '{kind: Deployment, paths: [spec.replicas]}'; may repeat
    #[arg(long, value_name = "RULE")]
    ignore: Vec<String>,
    /// Exit 1 if the plan has any of these
    #[arg(long, value_delimiter = ',', value_name = "WHAT")]
    fail_on: Vec<FailOn>,
    /// The largest size of the Markdown comment [default: 60000]
    #[arg(long, value_name = "BYTES")]
    max_comment_bytes: Option<usize>,
    /// Where the whole plan can be read, for the Markdown to link to
    #[arg(long, value_name = "URL")]
    details_url: Option<String>,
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

/// The fields that only the flags of a plan set.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FlagFields<'a> {
    workloads: &'a [WorkloadInput],
    rules: Option<RuleSet>,
    commit_message: Option<&'a str>,
    allow_empty: Option<bool>,
    field_manager: Option<&'a str>,
    ignore_converged: Option<bool>,
    prune: Option<bool>,
    ignore: Vec<Value>,
    fail_on: &'a [FailOn],
    max_comment_bytes: Option<usize>,
    details_url: Option<&'a str>,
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
            workloads: &self.workloads,
            rules: self.rules,
            commit_message: self.commit_message.as_deref(),
            allow_empty: self.allow_empty.then_some(true),
            field_manager: self.field_manager.as_deref(),
            ignore_converged: self.ignore_converged,
            prune: self.prune,
            ignore: read_rules("ignore", &self.ignore)?,
            fail_on: &self.fail_on,
            max_comment_bytes: self.max_comment_bytes,
            details_url: self.details_url.as_deref(),
            allow_uncovered: &self.allow_uncovered,
            unmanaged: self.unmanaged.then_some(true),
        })
    }

    pub(super) fn fields(&self) -> Read<Value> {
        let sides = [&self.running, &self.desired, &self.live].into_iter().flatten();
        self.request.check_inputs(sides, &self.source)?;
        let mut fields = self.request.fields(&self.source, self.flag_fields()?)?;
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
}
