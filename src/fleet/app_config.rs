//! The targets of a PipeCD application config.

use super::files::FileId;
use super::layout::{DEFAULT_TARGET, Declared, FileRules};
use super::names::{folder_of, is_in_hidden_folder};
use super::{Files, Layout, TargetInput, WorkloadInput, clean_name};
use crate::budget;
use crate::data::yaml;
use crate::deployer::pipecd::{AppConfig, is_config_name};
use crate::diagnostic::{Error, ErrorCode, Place, Result};

/// A config, and where it is.
pub struct Found {
    pub config: AppConfig,
    pub name: String,
    origin: Place,
}

pub fn names_in(files: &Files) -> impl Iterator<Item = &str> {
    let names = files.iter().map(|(_, file)| file.name.as_str());
    names.filter(|name| !files.is_loose() && is_config(name))
}

/// None if the side has no config, or one for another platform.
pub fn find(files: &Files) -> Result<Option<Found>> {
    let mut configs = names_in(files).filter_map(|name| files.find(name));
    let Some(id) = configs.next() else { return Ok(None) };
    if let Some(second) = configs.next() {
        let message = format!(
            "{} is an application config too; send one application, or name `targets`",
            files[id].name
        );
        return Err(Error::new(ErrorCode::SeveralAppConfigs, message).at(files.origin(second)));
    }
    read(files, id)
}

/// The configs for Kubernetes at any depth in a folder.
pub fn configs_in(files: &Files, folder: &str) -> Result<Vec<Found>> {
    let configs = files.in_folder(folder).filter(|(_, name)| is_config(name));
    configs.filter_map(|(id, _)| read(files, id).transpose()).collect()
}

fn is_config(name: &str) -> bool {
    is_config_name(name) && !is_in_hidden_folder(name)
}

fn read(files: &Files, id: FileId) -> Result<Option<Found>> {
    let (name, origin) = (files[id].name.clone(), files.origin(id));
    let text = files[id].content.text(&origin)?;
    let documents = yaml::documents(&text).map_err(|error| error.within(&origin))?;
    let Some(document) = documents.first() else { return Ok(None) };
    let config = AppConfig::read(&document.value)
        .map_err(|error| yaml::mention_stray(error, &text, document.line).at(origin.clone()))?;
    Ok(config.map(|config| Found { config, name, origin }))
}

impl Found {
    /// What the config makes of one side's files.
    pub(super) fn declare(&self, layout: &Layout, files: &Files) -> Result<Declared> {
        let config = &self.config;
        let takes_request_paths = self.takes_paths_of(layout);
        let target = |name: &str, manifests: &[String]| TargetInput {
            name: name.into(),
            paths: if takes_request_paths { Vec::new() } else { self.paths_to(manifests) },
            namespace: config.namespace.clone(),
            deployer: None,
            kubernetes_version: None,
            cluster: None,
        };
        let may_be_unrendered = files.is_given() && !files.is_loose() && files.rendering.is_none();
        if !takes_request_paths && may_be_unrendered {
            self.require_rendered(files)?;
        }
        let mut targets = Vec::new();
        for named in &config.targets {
            budget::make_room_in(&targets, 1);
            let own = !named.manifests.is_empty();
            targets
                .push(target(&named.name, if own { &named.manifests } else { &config.manifests }));
        }
        if targets.is_empty() {
            targets.push(target(DEFAULT_TARGET, &config.manifests));
        }
        let named = config.workloads.iter();
        let named = named.map(|it| WorkloadInput { kind: it.kind.clone(), name: it.name.clone() });
        let file_rules = FileRules {
            skips_subfolders: layout.follows_pipecd && !takes_request_paths,
            overrides_namespace: layout.follows_pipecd && config.namespace.is_some(),
            takes_whole_snapshot: config.targets.is_empty() && !takes_request_paths,
        };
        Ok(Declared {
            targets,
            workloads: named.chain(layout.workloads.clone()).collect(),
            file_rules,
        })
    }

    /// The request's own paths say where a lone application's rendered manifests are.
    pub fn takes_paths_of(&self, layout: &Layout) -> bool {
        self.config.targets.is_empty() && !layout.paths.is_empty()
    }

    fn paths_to(&self, manifests: &[String]) -> Vec<String> {
        let folder = folder_of(&self.name);
        if manifests.is_empty() {
            return vec![folder.into()];
        }
        let path_to = |path| {
            budget::make_room(0);
            format!("{folder}/{path}")
        };
        manifests.iter().map(path_to).collect()
    }

    /// PipeCD runs Kustomize on a folder that has its file, whichever manifests the config lists.
    fn require_rendered(&self, files: &Files) -> Result<()> {
        let kustomization = clean_name(&format!("{}/kustomization.yaml", folder_of(&self.name)));
        let cause = match self.config.to_render() {
            Some(field) => format!("the config names a {field}"),
            None if self.config.targets.is_empty() && files.find(&kustomization).is_some() => {
                format!("PipeCD builds {kustomization}")
            }
            None => return Ok(()),
        };
        let remedy = if self.config.targets.is_empty() {
            "render it, and name the result in `paths`"
        } else {
            "render it, and send the result"
        };
        Err(Error::new(
            ErrorCode::NotRendered,
            format!("{cause}: {remedy}, or give the command line --render auto"),
        )
        .at(self.origin.clone()))
    }
}
