//! `driftgate validate`: the paths become the desired side of the request that the route takes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ValueEnum;
use serde_json::{Map, Value};

use super::folder::read_side;
use super::live::LiveOptions;
use super::options::{Read, json_line};
use super::render::Location;
use super::request::RequestOptions;
use super::service::{Service, Upload, runtime};
use super::{Outcome, print};
use crate::api::requests::ValidateRequest;
use crate::api::{Uploads, has_side, read_beside_uploads};
use crate::diagnostic::{Code, Error, ErrorCode};
use crate::fleet::{Side, Source, clean_name};
use crate::plan::Validation;
use crate::report;

const EXAMPLES: &str = "\
Exits 0, 1 if an object is refused, and 2 on an error.

Examples:
  driftgate validate manifests/ extra.yaml
  helm template shop ./chart | driftgate validate - --deployer helm --kubernetes-version 1.31
  driftgate validate . --render auto --targets-from 'clusters/*'
  driftgate validate rendered/ --targets-from 'clusters/*' --output json
  driftgate validate manifests/ --server https://driftgate.example.com --live-stored --cluster eu-1";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// Folders, files, tar archives, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    request: RequestOptions,
    #[arg(long, short, default_value = "text")]
    output: Output,
    #[command(flatten)]
    source: LiveOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Output {
    /// A line for each refusal, which starts with its file and line
    Text,
    /// What POST /v1/validate answers
    Json,
}

impl Options {
    fn fields(&self, desired: &Desired) -> Read<Value> {
        let mut fields = self.request.fields(&self.source, Map::new())?;
        if has_side(&fields, Side::Desired) {
            return Err("the manifests are arguments, not options".into());
        }
        if ["paths", "targets", "targetsFrom"].iter().all(|field| fields[field].is_null()) {
            fields["paths"] = desired.paths.clone().into();
        }
        Ok(fields)
    }
}

/// All the arguments as one side. A single folder's files are named from there, as in a plan.
/// Those of several arguments are named from the working directory.
struct Desired {
    source: Source,
    /// Where each of several arguments is in the side. A file that is named counts whatever it is called.
    paths: Vec<String>,
    /// The paths that lead to the side's files from the working directory.
    on_disk: BTreeMap<String, String>,
}

impl Desired {
    fn read(inputs: &[PathBuf]) -> Read<Self> {
        if let [only] = inputs {
            let source = read_side(Side::Desired.name(), only)?;
            let mut on_disk = BTreeMap::new();
            if let Source::Files(files) = &source {
                on_disk.extend(files.keys().map(|name| (clean_name(name), inside(only, name))));
            }
            return Ok(Self { source, paths: Vec::new(), on_disk });
        }
        let (mut files, mut paths) = (BTreeMap::new(), Vec::new());
        let mut on_disk: BTreeMap<String, String> = BTreeMap::new();
        for input in inputs {
            let found: Vec<_> = match read_side(Side::Desired.name(), input)? {
                Source::Files(found) => {
                    paths.push(input.to_string_lossy().into());
                    found.into_iter().map(|(name, file)| (inside(input, &name), file)).collect()
                }
                Source::Manifests { content, label } => {
                    paths.extend(label.clone());
                    vec![(label.unwrap_or_default(), content)]
                }
            };
            for (path, content) in found {
                let name = clean_name(&path);
                if let Some(other) = on_disk.insert(name.clone(), path.clone())
                    && Path::new(&other).is_absolute() != Path::new(&path).is_absolute()
                {
                    return Err(format!("{path} and {other} cannot be told apart").into());
                }
                files.insert(name, content);
            }
        }
        Ok(Self { source: Source::Files(files), paths, on_disk })
    }
}

/// The folder that the names of the side's files start at.
fn top_of(inputs: &[PathBuf]) -> Read<&Path> {
    match inputs {
        [only] => Ok(only),
        _ if inputs.iter().all(|path| path.is_relative()) => Ok(Path::new(".")),
        _ if inputs.iter().all(|path| path.is_absolute()) => Ok(Path::new("/")),
        _ => Err("with --render, give the paths either all relative or all absolute".into()),
    }
}

fn inside(folder: &Path, name: &str) -> String {
    let path = folder.join(name);
    path.strip_prefix(".").unwrap_or(&path).to_string_lossy().into()
}

pub fn run(options: &Options) -> Outcome {
    options.request.check_inputs(&options.inputs, &options.source)?;
    let desired = Desired::read(&options.inputs)?;
    let mut fields = options.fields(&desired)?;
    let mut uploads = Uploads { desired: Some(desired.source), ..Uploads::default() };
    if let Some(renderer) = &options.request.render {
        let location = Location::of_folder(Side::Desired, top_of(&options.inputs)?);
        renderer.render(&[location], &mut uploads, &mut fields)?;
    }
    let mut validation = match &options.source.server {
        Some(url) => ask_service(&Service::new(url, &options.source.sign_in)?, &fields, uploads)?,
        None => {
            let request: ValidateRequest =
                read_beside_uploads(fields, ValidateRequest::REQUIRED_SIDES, |_| true)?;
            request.run(uploads, &options.source.reach()?).map_err(|error| explain(&error))?
        }
    };
    for file in validation.refusals.iter_mut().filter_map(|it| it.refusal.file.as_mut()) {
        if let Some(path) = desired.on_disk.get(file) {
            file.clone_from(path);
        }
    }
    print(&match options.output {
        Output::Text => report::validation(&validation),
        Output::Json => json_line(&validation)?,
    })?;
    Ok(if validation.valid { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn ask_service(service: &Service, fields: &Value, uploads: Uploads) -> Read<Validation> {
    let answer = runtime()?.block_on(service.post(
        "validate",
        &Upload::new(fields, uploads)?,
        "application/json",
    ))?;
    let mut validation: Validation =
        serde_json::from_str(&answer.text).map_err(|_| answer.complaint())?;
    // The answer does not count its targets, so they are named wherever the request has some.
    let has_targets = !fields["targets"].is_null() || !fields["targetsFrom"].is_null();
    validation.targets = if has_targets { usize::MAX } else { 1 };
    Ok(validation)
}

fn explain(error: &Error) -> String {
    let hint = match error.code {
        ErrorCode::DuplicateResource => ". If they are for different clusters, use --targets-from",
        _ => "",
    };
    format!("{error}{hint} [{}]", error.code.name())
}
