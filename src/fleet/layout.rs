//! Which targets a request declares: by name, by a pattern, or through an application config.

use std::sync::Arc;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::app_config::{self, Found};
use super::content::Held;
use super::names::{folder_of, is_manifest_name};
use super::{BySide, Compared, Files, clean_name, glob};
use crate::budget;
use crate::data::{null_as_empty, packed};
use crate::deployer::{Applying, Deployer};
use crate::diagnostic::limits::{self, MAX_NAME_BYTES, MAX_RULES, MAX_TARGETS};
use crate::diagnostic::{Error, ErrorCode, Result};
use crate::kube::schema::{ClusterVersion, Schemas};
use crate::kube::{DEFAULT_NAMESPACE, Resource};

pub const DEFAULT_TARGET: &str = "default";
/// Each of these is looked up once for every target.
const MAX_PATHS_BESIDE_PATTERN: usize = 100;

/// A cluster, or anything else that is deployed to on its own.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct TargetInput {
    /// What the answer calls it.
    pub name: String,
    /// Its files and folders. The default is the request's `paths`.
    #[serde(default, deserialize_with = "null_as_empty")]
    pub paths: Vec<String>,
    /// The namespace of objects that name none. The default is the request's `namespace`.
    pub namespace: Option<String>,
    /// The tool that applies its manifests. The default is the request's `deployer`.
    pub deployer: Option<Deployer>,
    /// The version that its cluster runs. The default is its snapshot's, or else the request's
    /// `kubernetesVersion`.
    pub kubernetes_version: Option<ClusterVersion>,
    /// The cluster whose stored snapshot it is planned against. The default is the request's `cluster`,
    /// or else its own name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
}

/// Selects the objects that count as workloads.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WorkloadInput {
    /// Their kind. The default is Deployment.
    pub kind: Option<String>,
    /// Their name. The default is any.
    pub name: Option<String>,
}

impl TargetInput {
    pub fn new(name: String, paths: Vec<String>) -> Self {
        Self {
            name,
            paths,
            namespace: None,
            deployer: None,
            kubernetes_version: None,
            cluster: None,
        }
    }

    /// Its own, or else the request's. The empty path is the top folder.
    pub fn paths_or<'a>(&'a self, of_request: &'a [String]) -> Vec<&'a str> {
        let named = if self.paths.is_empty() { of_request } else { &self.paths };
        if named.is_empty() { vec![""] } else { named.iter().map(String::as_str).collect() }
    }

    pub fn namespace_or<'a>(&'a self, of_request: Option<&'a str>) -> &'a str {
        let mut given = [self.namespace.as_deref(), of_request].into_iter().flatten();
        given.find(|name| !name.is_empty()).unwrap_or(DEFAULT_NAMESPACE)
    }
}

impl WorkloadInput {
    pub fn kind(&self) -> &str {
        self.kind.as_deref().filter(|kind| !kind.is_empty()).unwrap_or("Deployment")
    }

    pub fn selects(&self, resource: &Resource) -> bool {
        resource.kind == self.kind()
            && self.name.as_ref().is_none_or(|name| name.is_empty() || *name == resource.name)
    }
}

/// How a request divides its files, and what its targets take from it.
pub struct Layout {
    pub paths: Vec<String>,
    pub targets: Option<Vec<TargetInput>>,
    pub targets_from: Option<String>,
    pub workloads: Vec<WorkloadInput>,
    pub namespace: Option<String>,
    pub deployer: Option<Deployer>,
    pub applying: Applying,
    /// An application config's folders and namespace are read as PipeCD reads them.
    pub follows_pipecd: bool,
    pub allow_empty: bool,
    pub schemas: Arc<Schemas>,
    /// The request names the version of `schemas`.
    pub names_version: bool,
    /// For the targets that name none.
    pub cluster: Option<String>,
}

/// The targets and workloads by one side's own account.
#[derive(Clone)]
pub(super) struct Declared {
    pub targets: Vec<TargetInput>,
    pub workloads: Vec<WorkloadInput>,
    pub file_rules: FileRules,
}

/// How an application config changes the way that its targets' files are read.
#[derive(Clone, Copy, Default)]
pub(super) struct FileRules {
    pub skips_subfolders: bool,
    /// The target's namespace wins over an object's own.
    pub overrides_namespace: bool,
    /// All live files are the target's, whatever its paths.
    pub takes_whole_snapshot: bool,
}

impl Layout {
    /// The application config that each side goes by, unless the request names its targets. A side
    /// without one goes by the other side's.
    pub(super) fn configs(&self, sides: &BySide<Files>) -> Result<Option<Compared<Arc<Found>>>> {
        if self.targets.is_some() || self.targets_from.is_some() {
            return Ok(None);
        }
        let running = app_config::find(&sides.running)?.map(Arc::new);
        let desired = app_config::find(&sides.desired)?.map(Arc::new);
        let both = running.clone().or(desired.clone()).zip(desired.or(running));
        Ok(both.map(|(running, desired)| Compared { running, desired }))
    }

    pub(super) fn declare(
        &self,
        sides: &BySide<Files>,
        configs: Option<&Compared<Arc<Found>>>,
    ) -> Result<Compared<Declared>> {
        let declared = match (&self.targets, &self.targets_from) {
            (Some(_), Some(_)) => {
                return Err(invalid("give either `targets` or `targetsFrom`", "/targetsFrom"));
            }
            (Some(targets), None) => self.by_name(targets)?,
            (None, Some(pattern)) => self.by_pattern(pattern, sides)?,
            (None, None) => self.by_app_config(sides, configs)?,
        };
        declared.running.check()?;
        declared.desired.check()?;
        Ok(declared)
    }

    fn by_name(&self, targets: &[TargetInput]) -> Result<Compared<Declared>> {
        if targets.is_empty() {
            return Err(invalid("the list is empty; fill it or leave it out", "/targets"));
        }
        let declared = self.with_targets(targets.to_vec());
        Ok(Compared { running: declared.clone(), desired: declared })
    }

    fn by_pattern(&self, pattern: &str, sides: &BySide<Files>) -> Result<Compared<Declared>> {
        limits::check(pattern.len(), "bytes in targetsFrom", MAX_NAME_BYTES)?;
        self.require_file_names(&sides.desired)?;
        limits::check(self.paths.len(), "paths beside targetsFrom", MAX_PATHS_BESIDE_PATTERN)?;
        let targets_in = |files: &Files| {
            let mut targets = Vec::new();
            for (name, folder) in glob::folders(&clean_name(pattern), files) {
                budget::make_room(0);
                let paths = std::iter::once(folder).chain(self.paths.iter().cloned()).collect();
                targets.push(TargetInput::new(name, paths));
            }
            self.with_targets(targets)
        };
        let (running, desired) = (targets_in(&sides.running), targets_in(&sides.desired));
        if running.targets.is_empty() && desired.targets.is_empty() {
            return Err(no_folder_matches(pattern, &sides.desired));
        }
        Ok(Compared { running, desired })
    }

    /// With no config, there is one target.
    fn by_app_config(
        &self,
        sides: &BySide<Files>,
        configs: Option<&Compared<Arc<Found>>>,
    ) -> Result<Compared<Declared>> {
        let Some(configs) = configs else {
            return self.by_name(&[TargetInput::new(DEFAULT_TARGET.into(), Vec::new())]);
        };
        Ok(Compared {
            running: configs.running.declare(self, &sides.running)?,
            desired: configs.desired.declare(self, &sides.desired)?,
        })
    }

    /// Refuses a side that came as one file or as `manifests`, which cannot be divided among targets.
    pub(super) fn require_file_names(&self, files: &Files) -> Result<()> {
        let Some(id) = files.loose_file() else { return Ok(()) };
        let (need, other_way) = match self.targets_from {
            Some(_) => ("`targetsFrom` makes a target of each folder", "leave `targetsFrom` out"),
            None => ("several targets choose their files by path", "keep to one target"),
        };
        let message = match files[id].content.held()? {
            Held::Inline(_) => format!(
                "{need}, but `manifests` has no paths; send `files` by their paths, or {other_way}"
            ),
            Held::Bytes(bytes) => match packed::format_of(bytes) {
                Some(format) => {
                    format!("{need}, but {format} cannot be opened; pack it as tar or tar.gz")
                }
                _ => format!(
                    "{need}, but this is a single file; give a folder or its tar archive, or {other_way}"
                ),
            },
        };
        Err(Error::new(ErrorCode::InvalidRequest, message).at(files.origin(id)))
    }

    fn with_targets(&self, targets: Vec<TargetInput>) -> Declared {
        Declared { targets, workloads: self.workloads.clone(), file_rules: FileRules::default() }
    }
}

impl Declared {
    fn check(&self) -> Result<()> {
        limits::check(self.targets.len(), "targets", MAX_TARGETS)?;
        let mut seen = HashSet::default();
        for (index, TargetInput { name, .. }) in self.targets.iter().enumerate() {
            limits::check(name.len(), "bytes in a target's name", MAX_NAME_BYTES)?;
            if name.is_empty() || !seen.insert(name) {
                let message =
                    format!("each target needs a name of its own, and {name:?} is not one");
                return Err(invalid(&message, &format!("/targets/{index}/name")));
            }
        }
        limits::check(self.workloads.len(), "workloads", MAX_RULES)
    }
}

fn no_folder_matches(pattern: &str, desired: &Files) -> Error {
    let mut message =
        format!("{:?} matches no folder that holds desired manifests", limits::start_of(pattern));
    if desired.iter().all(|(_, file)| folder_of(&file.name).is_empty()) {
        message +=
            ". No desired file is in a subfolder: give each target one, or leave `targetsFrom` out";
    } else if is_manifest_name(pattern) {
        message += ". `targetsFrom` matches folders, not files: name files in `targets` or `paths`";
    }
    Error::new(ErrorCode::PathNotFound, message).at_pointer("/targetsFrom")
}

fn invalid(message: &str, pointer: &str) -> Error {
    Error::new(ErrorCode::InvalidRequest, message).at_pointer(pointer)
}
