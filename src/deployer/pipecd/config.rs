//! An application config for Kubernetes, in any of its three forms.

use super::Planner;
use crate::data::value::Value;
use crate::diagnostic::{Error, ErrorCode, Result};

const MULTICLUSTER: &str = "kubernetes_multicluster";

/// Settings that change what PipeCD applies or where, in ways that the manifests do not show.
const UNFOLLOWED: [&str; 4] = ["attachment", "encryption", "resourceRoutes", "variantLabel"];

pub struct AppConfig {
    /// The files and folders to read, from the config's folder. With none, that folder is read.
    pub manifests: Vec<String>,
    pub namespace: Option<String>,
    /// Only the multicluster plugin has any.
    pub targets: Vec<ConfigTarget>,
    pub workloads: Vec<Workload>,
    pub planner: Planner,
    /// The first field that names a chart or a Kustomize folder.
    pub to_render: Option<&'static str>,
    /// The values of [`UNFOLLOWED`].
    unfollowed: [Value; 4],
}

pub struct ConfigTarget {
    pub name: String,
    /// With none, it has the config's.
    pub manifests: Vec<String>,
}

pub struct Workload {
    pub kind: Option<String>,
    pub name: Option<String>,
}

/// `.pipe.yaml` was the default name before `app.pipecd.yaml`.
pub fn is_config_name(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or_default();
    name == ".pipe.yaml" || name.ends_with(".pipecd.yaml") || name.ends_with(".pipecd.yml")
}

impl AppConfig {
    /// None for a config that deploys something other than Kubernetes manifests.
    pub fn read(config: &Value) -> Result<Option<Self>> {
        let spec = &config["spec"];
        let multicluster = spec["plugins"].get(MULTICLUSTER);
        let inline = (config["kind"] == "KubernetesApp").then_some(spec);
        let Some(settings) = multicluster.or(spec["plugins"].get("kubernetes")).or(inline) else {
            return Ok(None);
        };
        let input = &settings["input"];
        let mut targets = Vec::new();
        let mut to_render = renderer_in(input);
        for target in list(input, "multiTargets")? {
            let name = string(&target["target"], "name")?
                .ok_or_else(|| invalid("each of multiTargets", "given a target.name"))?;
            targets.push(ConfigTarget { name, manifests: manifests(target)? });
            to_render = to_render.or(renderer_in(target));
        }
        let mut workloads = Vec::new();
        for named in list(settings, "workloads")? {
            workloads.push(Workload { kind: string(named, "kind")?, name: string(named, "name")? });
        }
        Ok(Some(Self {
            manifests: manifests(input)?,
            namespace: string(input, "namespace")?,
            planner: planner(spec)?,
            unfollowed: UNFOLLOWED.map(|field| settings.get(field).unwrap_or(&spec[field]).clone()),
            targets,
            workloads,
            to_render,
        }))
    }

    /// The settings that differ from another config's, and whose effect the plan cannot work out.
    pub fn unfollowed_changes(&self, other: &Self) -> Vec<&'static str> {
        let differs = |&position: &usize| self.unfollowed[position] != other.unfollowed[position];
        (0..UNFOLLOWED.len()).filter(differs).map(|position| UNFOLLOWED[position]).collect()
    }
}

fn planner(spec: &Value) -> Result<Planner> {
    let always_uses_pipeline = match spec["planner"]["alwaysUsePipeline"] {
        Value::Null => false,
        Value::Bool(flag) => flag,
        _ => return Err(invalid("alwaysUsePipeline", "true or false")),
    };
    Ok(Planner {
        has_pipeline: !list(&spec["pipeline"], "stages")?.is_empty(),
        always_uses_pipeline,
        pipeline_commits: string(&spec["commitMatcher"], "pipeline")?,
        quick_sync_commits: string(&spec["commitMatcher"], "quickSync")?,
    })
}

fn renderer_in(holder: &Value) -> Option<&'static str> {
    let is_named = |field: &&str| !holder[*field].is_null() && holder[*field] != "";
    ["helmChart", "kustomizeDir"].into_iter().find(is_named)
}

fn manifests(holder: &Value) -> Result<Vec<String>> {
    let as_path = |path: &Value| path.as_str().map(String::from);
    let paths: Option<_> = list(holder, "manifests")?.iter().map(as_path).collect();
    paths.ok_or_else(|| invalid("manifests", "paths"))
}

fn list<'a>(holder: &'a Value, field: &str) -> Result<&'a [Value]> {
    match &holder[field] {
        Value::Null => Ok(&[]),
        Value::Array(items) => Ok(items),
        _ => Err(invalid(field, "a list")),
    }
}

/// An empty string counts as absent, as it does in Go.
fn string(holder: &Value, field: &str) -> Result<Option<String>> {
    match &holder[field] {
        Value::Null => Ok(None),
        Value::String(text) if text.is_empty() => Ok(None),
        Value::String(text) => Ok(Some(text.to_string())),
        _ => Err(invalid(field, "a string")),
    }
}

fn invalid(field: &str, what: &str) -> Error {
    Error::new(ErrorCode::InvalidAppConfig, format!("{field} must be {what}"))
}
