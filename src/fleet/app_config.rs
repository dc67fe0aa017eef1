//! Targets from a PipeCD application config for the kubernetes_multicluster plugin.

use super::files::{is_app_config, is_in_hidden_folder};
use super::{Files, TargetInput, WorkloadInput};
use crate::data::value::{Value, items};
use crate::data::yaml;
use crate::diagnostic::{Error, ErrorCode, Result};

#[derive(Clone)]
pub struct AppConfig {
    pub targets: Vec<TargetInput>,
    pub workloads: Vec<WorkloadInput>,
}

pub fn find(files: &Files) -> Result<Option<AppConfig>> {
    let named = |at: &usize| {
        is_app_config(&files.entries[*at].0) && !is_in_hidden_folder(&files.entries[*at].0)
    };
    let mut positions = (0..files.entries.len()).filter(named);
    let Some(position) = positions.next().filter(|_| !files.is_loose) else { return Ok(None) };
    let (name, content) = &files.entries[position];
    let origin = files.origin(position);
    if let Some(second) = positions.next() {
        let message =
            format!("{name} is an application config too; send one application, or name `targets`");
        return Err(Error::new(ErrorCode::SeveralAppConfigs, message).at(files.origin(second)));
    }
    let documents =
        yaml::documents(&content.text(&origin)?).map_err(|error| error.within(&origin))?;
    let plugin = documents
        .first()
        .and_then(|document| document.value["spec"]["plugins"].get("kubernetes_multicluster"));
    let folder = name.rsplit_once('/').map_or("", |(folder, _)| folder);
    plugin.map(|plugin| read(plugin, folder).map_err(|error| error.at(origin))).transpose()
}

fn read(plugin: &Value, folder: &str) -> Result<AppConfig> {
    let invalid = |field: &str, what: &str| {
        Error::new(ErrorCode::InvalidAppConfig, format!("{field} must be {what}"))
    };
    let list = |holder: &'_ Value, field: &str| match &holder[field] {
        list @ (Value::Null | Value::Array(_)) => Ok(items(list).to_vec()),
        _ => Err(invalid(field, "a list")),
    };
    let string = |holder: &Value, field: &str| match &holder[field] {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text.to_string()).filter(|text| !text.is_empty())),
        _ => Err(invalid(field, "a string")),
    };
    let paths = |holder: &Value| -> Result<Vec<String>> {
        if let Some(field) = ["helmChart", "kustomizeDir"]
            .iter()
            .find(|field| !holder[**field].is_null() && holder[**field] != "")
        {
            return Err(Error::new(
                ErrorCode::NotRendered,
                format!("the config names a {field}: render it, and send the result"),
            ));
        }
        let path = |path: &Value| Some(format!("{folder}/{}", path.as_str()?));
        list(holder, "manifests")?
            .iter()
            .map(path)
            .collect::<Option<_>>()
            .ok_or_else(|| invalid("manifests", "paths"))
    };
    let input = &plugin["input"];
    let shared = Some(paths(input)?)
        .filter(|paths| !paths.is_empty())
        .unwrap_or_else(|| vec![folder.into()]);
    let namespace = string(input, "namespace")?;
    let mut targets = Vec::new();
    for target in list(input, "multiTargets")? {
        let name = string(&target["target"], "name")?
            .ok_or_else(|| invalid("each of multiTargets", "given a target.name"))?;
        let own = Some(paths(&target)?).filter(|paths| !paths.is_empty());
        targets.push(TargetInput {
            name,
            paths: own.unwrap_or_else(|| shared.clone()),
            namespace: namespace.clone(),
        });
    }
    if targets.is_empty() {
        targets.push(TargetInput {
            name: super::targets::DEFAULT_TARGET.into(),
            paths: shared,
            namespace,
        });
    }
    let workload = |named: &Value| {
        Ok(WorkloadInput { kind: string(named, "kind")?, name: string(named, "name")? })
    };
    Ok(AppConfig {
        targets,
        workloads: list(plugin, "workloads")?.iter().map(workload).collect::<Result<_>>()?,
    })
}
