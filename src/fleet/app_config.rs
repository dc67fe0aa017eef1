//! Targets from a PipeCD application config for the kubernetes_multicluster plugin.

use super::layout::DEFAULT_TARGET;
use super::names::{folder_of, is_app_config, is_in_hidden_folder};
use super::{Files, TargetInput, WorkloadInput};
use crate::data::value::Value;
use crate::data::yaml;
use crate::diagnostic::{Error, ErrorCode, Result};

#[derive(Clone)]
pub struct AppConfig {
    pub targets: Vec<TargetInput>,
    pub workloads: Vec<WorkloadInput>,
}

/// None if the side has no config, or one for another plugin.
pub fn find(files: &Files) -> Result<Option<AppConfig>> {
    if files.is_loose() {
        return Ok(None);
    }
    let mut configs = files
        .iter()
        .filter(|(_, file)| is_app_config(&file.name) && !is_in_hidden_folder(&file.name));
    let Some((id, file)) = configs.next() else { return Ok(None) };
    if let Some((second, _)) = configs.next() {
        let message = format!(
            "{} is an application config too; send one application, or name `targets`",
            file.name
        );
        return Err(Error::new(ErrorCode::SeveralAppConfigs, message).at(files.origin(second)));
    }
    let origin = files.origin(id);
    let documents =
        yaml::documents(&file.content.text(&origin)?).map_err(|error| error.within(&origin))?;
    let Some(config) = documents.first() else { return Ok(None) };
    let Some(plugin) = config.value["spec"]["plugins"].get("kubernetes_multicluster") else {
        return Ok(None);
    };
    read(plugin, folder_of(&file.name)).map(Some).map_err(|error| error.at(origin))
}

/// Paths start at `folder`, where the config is.
fn read(plugin: &Value, folder: &str) -> Result<AppConfig> {
    let input = &plugin["input"];
    let shared_paths = manifest_paths(input, folder)?.unwrap_or_else(|| vec![folder.into()]);
    let namespace = string(input, "namespace")?;
    let mut targets = Vec::new();
    for target in list(input, "multiTargets")? {
        let name = string(&target["target"], "name")?
            .ok_or_else(|| invalid("each of multiTargets", "given a target.name"))?;
        let paths = manifest_paths(target, folder)?.unwrap_or_else(|| shared_paths.clone());
        targets.push(TargetInput { name, paths, namespace: namespace.clone() });
    }
    if targets.is_empty() {
        targets.push(TargetInput { name: DEFAULT_TARGET.into(), paths: shared_paths, namespace });
    }
    let mut workloads = Vec::new();
    for workload in list(plugin, "workloads")? {
        workloads.push(WorkloadInput {
            kind: string(workload, "kind")?,
            name: string(workload, "name")?,
        });
    }
    Ok(AppConfig { targets, workloads })
}

/// None if `holder` names no manifests.
fn manifest_paths(holder: &Value, folder: &str) -> Result<Option<Vec<String>>> {
    for field in ["helmChart", "kustomizeDir"] {
        if !holder[field].is_null() && holder[field] != "" {
            let message = format!("the config names a {field}: render it, and send the result");
            return Err(Error::new(ErrorCode::NotRendered, message));
        }
    }
    let mut paths = Vec::new();
    for path in list(holder, "manifests")? {
        let path = path.as_str().ok_or_else(|| invalid("manifests", "paths"))?;
        paths.push(format!("{folder}/{path}"));
    }
    Ok((!paths.is_empty()).then_some(paths))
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
