//! An application config for Kubernetes, in any of its three forms.

use std::collections::{BTreeMap, BTreeSet};

use super::{Planner, Templating};
use crate::data::value::Value;
use crate::diagnostic::{Error, ErrorCode, Result};

const MULTICLUSTER: &str = "kubernetes_multicluster";

/// Settings that the plan follows, or that have no bearing on what a sync leaves in the cluster. A
/// change to any other is a change that the plan cannot vouch for.
const ACCOUNTED_FOR: [&str; 23] = [
    "commitMatcher",
    "description",
    "driftDetection",
    "eventWatcher",
    "input",
    "input.autoCreateNamespace",
    "input.autoRollback",
    "input.kubectlVersion",
    "input.manifests",
    "input.multiTargets",
    "input.namespace",
    "labels",
    "name",
    "notification",
    "pipeline",
    "planner",
    "plugins",
    "postSync",
    "service",
    "timeout",
    "trafficRouting",
    "trigger",
    "workloads",
];

pub struct AppConfig {
    pub name: Option<String>,
    /// The files and folders to read, from the config's folder. With none, that folder is read.
    pub manifests: Vec<String>,
    pub namespace: Option<String>,
    /// Only the multicluster plugin has any.
    pub targets: Vec<ConfigTarget>,
    pub workloads: Vec<Workload>,
    pub planner: Planner,
    pub templating: Templating,
    /// The other settings, under the same names in every form.
    unfollowed: BTreeMap<String, Value>,
}

pub struct ConfigTarget {
    pub name: String,
    /// With none, it has the config's.
    pub manifests: Vec<String>,
    /// Its own, or else the config's.
    pub templating: Templating,
    kube_config_path: Option<String>,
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
        for target in list(input, "multiTargets")? {
            let name = string(&target["target"], "name")?
                .ok_or_else(|| invalid("each of multiTargets", "given a target.name"))?;
            let kube_config_path = string(target, "kubeConfigPath")?;
            targets.push(ConfigTarget {
                name,
                manifests: manifests(target)?,
                templating: Templating::read(target, input),
                kube_config_path,
            });
        }
        let mut workloads = Vec::new();
        for named in list(settings, "workloads")? {
            workloads.push(Workload { kind: string(named, "kind")?, name: string(named, "name")? });
        }
        Ok(Some(Self {
            manifests: manifests(input)?,
            namespace: string(input, "namespace")?,
            planner: planner(spec)?,
            unfollowed: unfollowed(spec, settings),
            targets,
            workloads,
            name: spec["name"].as_str().map(String::from),
            templating: Templating::read(input, input),
        }))
    }

    /// The first field that names a chart or a Kustomize folder.
    pub fn to_render(&self) -> Option<&'static str> {
        let of_targets = self.targets.iter().map(|target| &target.templating);
        std::iter::once(&self.templating).chain(of_targets).find_map(Templating::named_field)
    }

    /// The settings that differ from another config's, and whose effect the plan cannot work out.
    pub fn unfollowed_changes<'a>(&'a self, other: &'a Self) -> BTreeSet<&'a str> {
        let names = self.unfollowed.keys().chain(other.unfollowed.keys()).map(String::as_str);
        let mut changed: BTreeSet<&str> = names
            .filter(|name| self.unfollowed.get(*name) != other.unfollowed.get(*name))
            .collect();
        let clusters: BTreeMap<_, _> =
            other.targets.iter().map(|target| (&target.name, &target.kube_config_path)).collect();
        let moves = |target: &ConfigTarget| {
            clusters.get(&target.name).is_some_and(|path| **path != target.kube_config_path)
        };
        changed.extend(self.targets.iter().any(moves).then_some("kubeConfigPath"));
        changed
    }
}

fn unfollowed(spec: &Value, settings: &Value) -> BTreeMap<String, Value> {
    let mut found = BTreeMap::new();
    for (prefix, holder) in [("", spec), ("", settings), ("input.", &settings["input"])] {
        for (field, value) in holder.as_object().into_iter().flatten() {
            let name = format!("{prefix}{field}");
            if !value.is_null() && !ACCOUNTED_FOR.contains(&name.as_str()) {
                found.insert(name, value.clone());
            }
        }
    }
    found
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
