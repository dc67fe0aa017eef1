//! The flags that `plan` and `validate` have in common, and the request that they become.

use std::convert::Infallible;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Map, Value};

use super::folder::{is_standard_input, read_file, read_side};
use super::live::{LiveFields, LiveOptions};
use super::options::{Read, read_rules};
use super::render::Renderer;
use crate::api::envelope;
use crate::data::yaml::Repeats;
use crate::deployer::Deployer;
use crate::diagnostic::Place;
use crate::fleet::{Files, TargetInput};
use crate::kube::schema::ClusterVersion;
use crate::merge::Mode;

#[derive(clap::Args)]
pub struct RequestOptions {
    /// Render each target first: auto runs kustomize or helm where a folder needs it. Any other text is a command, which bash runs in each target's folder with DRIFTGATE_TARGET set
    #[arg(long, value_name = "auto|COMMAND")]
    pub render: Option<Renderer>,
    /// Make a target of each folder that matches, such as 'clusters/*'
    #[arg(long, value_name = "PATTERN")]
    targets_from: Option<String>,
    /// A target and its files or folders; may repeat
    #[arg(long, visible_alias = "target", value_name = "NAME=PATH,…", value_parser = target)]
    targets: Vec<TargetInput>,
    /// Files or folders for targets that name none [default: all]
    #[arg(long, visible_alias = "path", value_delimiter = ',', value_name = "PATH")]
    paths: Vec<String>,
    /// The namespace of objects that name none [default: default]
    #[arg(long, short)]
    namespace: Option<String>,
    /// The version that the clusters run, such as 1.31 [default: the latest that is known]
    #[arg(long, value_name = "VERSION")]
    kubernetes_version: Option<ClusterVersion>,
    /// The tool that applies the manifests, so that its hooks and annotations are followed
    #[arg(long)]
    deployer: Option<Deployer>,
    /// How objects are applied [default: the deployer's way, or three-way]
    #[arg(long)]
    mode: Option<Mode>,
    /// A file or folder of CustomResourceDefinitions; may repeat
    #[arg(long, value_name = "PATH")]
    crds: Vec<PathBuf>,
    /// A file or folder of other objects in the clusters, such as Namespaces and policies; may repeat
    #[arg(long, value_name = "PATH")]
    context: Vec<PathBuf>,
    /// An OpenAPI v2 or v3 document
    #[arg(long, value_name = "FILE")]
    openapi: Option<PathBuf>,
    /// A redact rule in YAML; may repeat
    #[arg(long, value_name = "RULE")]
    redact: Vec<String>,
    /// The request's other fields, as JSON or YAML. Flags win, and add to its lists
    #[arg(long, value_name = "FILE")]
    options: Option<PathBuf>,
}

/// They are laid over the options file before anything is checked, so that a mistake reads the same
/// here as it does from the route.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FlagFields<'a, More> {
    targets_from: Option<&'a str>,
    targets: &'a [TargetInput],
    paths: &'a [String],
    namespace: Option<&'a str>,
    kubernetes_version: Option<ClusterVersion>,
    deployer: Option<Deployer>,
    mode: Option<Mode>,
    openapi: Option<Value>,
    crds: Vec<Value>,
    context: Vec<Value>,
    redact: Vec<Value>,
    #[serde(flatten)]
    live: LiveFields<'a>,
    #[serde(flatten)]
    more: More,
}

impl RequestOptions {
    /// `sides` are the command's other inputs.
    pub fn check_inputs<'a>(
        &'a self,
        sides: impl IntoIterator<Item = &'a PathBuf>,
        source: &LiveOptions,
    ) -> Read<()> {
        let files = [&self.options, &self.openapi].into_iter().flatten();
        let inputs = sides.into_iter().chain(files).chain(&self.crds).chain(&self.context);
        if inputs.filter(|path| is_standard_input(path)).count() > 1 {
            return Err("only one input can be -, standard input".into());
        }
        source.check_context(&self.context)
    }

    /// The fields of a request. `more` has those that only one of the commands sets.
    pub fn fields(&self, source: &LiveOptions, more: impl Serialize) -> Read<Value> {
        let flags = FlagFields {
            targets_from: self.targets_from.as_deref(),
            targets: &self.targets,
            paths: &self.paths,
            namespace: self.namespace.as_deref(),
            kubernetes_version: self.kubernetes_version,
            deployer: self.deployer,
            mode: self.mode,
            openapi: self.openapi.as_deref().map(read_mapping).transpose()?,
            crds: read_objects("crds", &self.crds)?,
            context: read_context(&self.context)?,
            redact: read_rules("redact", &self.redact)?,
            live: source.fields(),
            more,
        };
        let mut fields = match &self.options {
            Some(path) => read_mapping(path)?,
            None => Value::Object(Map::new()),
        };
        envelope::overlay(&mut fields, serde_json::to_value(flags)?);
        Ok(fields)
    }
}

fn target(text: &str) -> Result<TargetInput, Infallible> {
    let (name, paths) = match text.split_once('=') {
        Some((name, paths)) => (name, paths.split(',').map(String::from).collect()),
        None => (text, Vec::new()),
    };
    Ok(TargetInput::new(name.into(), paths))
}

fn read_mapping(path: &Path) -> Read<Value> {
    let mapping = envelope::to_value(&read_file(path)?);
    Ok(mapping.map_err(|error| format!("{}: {error}", path.display()))?)
}

/// The objects in the files and folders that a flag names.
fn read_objects(flag: &'static str, paths: &[PathBuf]) -> Read<Vec<Value>> {
    let mut all = Vec::new();
    for path in paths {
        let files = Files::new(flag, read_side(flag, path)?)?;
        for id in files.manifests_at("") {
            let origin = Place { pointer: None, ..files.origin(id) };
            let objects = files[id].content.objects(&origin, &Repeats::default())?;
            all.extend(objects.into_iter().map(|object| Value::from(object.value)));
        }
    }
    Ok(all)
}

fn read_context(paths: &[PathBuf]) -> Read<Vec<Value>> {
    let objects = read_objects("context", paths)?;
    // A failed export leaves an empty file, under which everything would pass.
    if objects.is_empty() && !paths.is_empty() {
        super::note(
            "warning: --context has no object, so nothing is held to the cluster's policies",
        );
    }
    Ok(objects)
}
