//! `driftgate plan`: the flags become the same request that the route takes.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ValueEnum;
use serde_json::{Value, json};

use super::folder::{is_standard_input, read_file, read_side};
use super::{Outcome, note, print};
use crate::api::envelope;
use crate::diagnostic::{Code, Place};
use crate::fleet::{Files, FilesInput};
use crate::merge::Mode;
use crate::plan::{FailOn, PlanRequest};
use crate::report;
use crate::server::Problem;
use crate::strategy::RuleSet;

const EXAMPLES: &str = "\
Exits 0, 1 if --fail-on trips, and 2 on an error.

Examples:
  driftgate plan old/ new/
  helm template shop ./chart | driftgate plan old/ -
  driftgate plan old/ new/ --targets-from 'clusters/*' --fail-on delete,replace --output markdown
  kubectl get deploy,svc,cm -o yaml --show-managed-fields > live.yaml
  driftgate plan old/ new/ --live live.yaml --mode server-side --fail-on conflict";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// What is deployed now: a folder, a file, a tar archive, or - for standard input
    running: PathBuf,
    /// What is to be deployed, in the same forms
    desired: PathBuf,
    /// Snapshots of the clusters, in the same forms
    #[arg(long, value_name = "PATH")]
    live: Option<PathBuf>,
    /// Make a target of each folder that matches, such as 'clusters/*'
    #[arg(long, value_name = "PATTERN")]
    targets_from: Option<String>,
    /// A target and its files or folders; may repeat
    #[arg(long, visible_alias = "target", value_name = "NAME=PATH,…")]
    targets: Vec<String>,
    /// Files or folders for targets that name none [default: all]
    #[arg(long, visible_alias = "path", value_delimiter = ',', value_name = "PATH")]
    paths: Vec<String>,
    /// What counts as a workload
    #[arg(long, visible_alias = "workload", value_delimiter = ',', value_name = "KIND[/NAME]")]
    workloads: Vec<String>,
    /// For objects that name none [default: default]
    #[arg(long, short)]
    namespace: Option<String>,
    /// Whose verdicts to give [default: standard]
    #[arg(long)]
    rules: Option<RuleSet>,
    /// Let a target lose all its objects
    #[arg(long)]
    allow_empty: bool,
    /// How objects are applied [default: three-way]
    #[arg(long)]
    mode: Option<Mode>,
    /// Who applies, in server-side mode [default: kubectl]
    #[arg(long, value_name = "NAME")]
    field_manager: Option<String>,
    /// A file or folder of CustomResourceDefinitions; may repeat
    #[arg(long, value_name = "PATH")]
    crds: Vec<PathBuf>,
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
    /// The request's other fields, as JSON or YAML. Flags win, and add to its lists
    #[arg(long, value_name = "FILE")]
    options: Option<PathBuf>,
    #[arg(long, short, default_value = "text")]
    output: Output,
}

#[derive(Clone, Copy, ValueEnum)]
enum Output {
    /// For people, in colour on a terminal unless NO_COLOR is set
    Text,
    /// What POST /v1/plan answers
    Json,
    /// A pull-request comment
    Markdown,
}

type Read<T> = Result<T, Box<dyn std::error::Error>>;

fn read_mapping(path: &Path) -> Read<Value> {
    Ok(envelope::to_value(&read_file(path)?)
        .map_err(|error| format!("{}: {error}", path.display()))?)
}

fn read_crds(path: &Path) -> Read<Vec<Value>> {
    let files = Files::new("crds", Some(read_side("crds", path)?))?;
    let mut crds = Vec::new();
    for position in files.at("") {
        let origin = Place { pointer: None, ..files.origin(position) };
        crds.extend(
            files.entries[position]
                .1
                .objects(&origin)?
                .into_iter()
                .map(|object| object.value.into()),
        );
    }
    Ok(crds)
}

fn name_of(value: &impl ValueEnum) -> Value {
    value.to_possible_value().map(|value| value.get_name().to_owned()).into()
}

impl Options {
    fn fields(&self) -> Read<Value> {
        let mut fields = self.options.as_deref().map_or(Ok(json!({})), read_mapping)?;
        let single = [
            ("targetsFrom", json!(self.targets_from)),
            ("namespace", json!(self.namespace)),
            ("rules", self.rules.as_ref().map(name_of).into()),
            ("allowEmpty", self.allow_empty.then_some(true).into()),
            ("mode", self.mode.as_ref().map(name_of).into()),
            ("fieldManager", json!(self.field_manager)),
            ("openapi", self.openapi.as_deref().map(read_mapping).transpose()?.into()),
            ("ignoreConverged", json!(self.ignore_converged)),
            ("prune", json!(self.prune)),
            ("maxCommentBytes", json!(self.max_comment_bytes)),
        ];
        single
            .into_iter()
            .filter(|(_, value)| !value.is_null())
            .for_each(|(name, value)| fields[name] = value);

        let target = |text: &String| match text.split_once('=') {
            Some((name, paths)) => {
                json!({"name": name, "paths": paths.split(',').collect::<Vec<_>>()})
            }
            None => json!({"name": text}),
        };
        let workload = |text: &String| {
            text.split_once('/')
                .map_or(json!({"kind": text}), |(kind, name)| json!({"kind": kind, "name": name}))
        };
        let rules = |flag: &str, texts: &[String]| -> Read<Vec<Value>> {
            let rule = |text: &String| {
                envelope::to_value(text.as_bytes()).map_err(|_| format!("--{flag} takes a YAML mapping, such as '{{kind: Deployment, paths: [spec.replicas]}}'"))
            };
            Ok(texts.iter().map(rule).collect::<Result<_, _>>()?)
        };
        let lists: [(&str, Vec<Value>); 7] = [
            ("targets", self.targets.iter().map(target).collect()),
            ("paths", self.paths.iter().map(|path| json!(path)).collect()),
            ("workloads", self.workloads.iter().map(workload).collect()),
            (
                "crds",
                self.crds.iter().map(|path| read_crds(path)).collect::<Read<Vec<_>>>()?.concat(),
            ),
            ("ignore", rules("ignore", &self.ignore)?),
            ("redact", rules("redact", &self.redact)?),
            ("failOn", self.fail_on.iter().map(name_of).collect()),
        ];
        for (name, more) in lists.into_iter().filter(|(_, more)| !more.is_empty()) {
            fields[name] = match fields[name].take() {
                Value::Null => more,
                Value::Array(given) => [given, more].concat(),
                given => [vec![given], more].concat(),
            }
            .into();
        }
        Ok(fields)
    }

    fn request(&self) -> Read<PlanRequest> {
        let inputs = [&self.running, &self.desired]
            .into_iter()
            .chain(&self.live)
            .chain(&self.options)
            .chain(&self.openapi)
            .chain(&self.crds);
        if inputs.filter(|path| is_standard_input(path)).count() > 1 {
            return Err("only one input can be -, standard input".into());
        }
        let mut request: PlanRequest = envelope::from_value(self.fields()?)?;
        if request.running.is_some() || request.desired.is_some() {
            return Err("running and desired are arguments, not options".into());
        }
        request.running = Some(read_side("running", &self.running)?);
        request.desired = Some(read_side("desired", &self.desired)?);
        let live: Option<FilesInput> =
            self.live.as_deref().map(|path| read_side("live", path)).transpose()?;
        request.live = live.or(request.live);
        Ok(request)
    }
}

pub fn run(options: &Options) -> Outcome {
    let plan = crate::plan::plan(options.request()?)
        .map_err(|error| format!("{error} [{}]", error.code.name()))?;
    let tripped = plan.violations.first().map(|first| {
        format!("--fail-on {}: in {}: {}", first.rule.name(), first.target, first.message)
    });
    print(&match options.output {
        Output::Text => report::terminal(&plan),
        Output::Markdown => report::markdown(&plan),
        Output::Json if tripped.is_some() => json_line(&Problem::rejection(plan))?,
        Output::Json => json_line(&plan)?,
    })?;
    Ok(tripped
        .inspect(|why| note(&report::printable(why)))
        .map_or(ExitCode::SUCCESS, |_| ExitCode::FAILURE))
}

/// With DEL escaped, which would be stripped along with the colours.
fn json_line(value: &impl serde::Serialize) -> serde_json::Result<String> {
    Ok(serde_json::to_string_pretty(value)?.replace('\x7f', "\\u007f") + "\n")
}
