//! Which files each target has on each side.

use foldhash::{HashMap, HashSet};
use serde::Deserialize;
use utoipa::ToSchema;

use super::files::{is_app_config, is_manifest_name, is_render_input};
use super::{Files, app_config, clean_name, glob};
use crate::diagnostic::limits::{
    self, MAX_NAME_BYTES, MAX_RULES, MAX_TARGET_BYTES, MAX_TARGET_OBJECTS, MAX_TARGETS, Tally,
};
use crate::diagnostic::{Error, ErrorCode, Result, WarningCode};
use crate::kube::{DEFAULT_NAMESPACE, Resource};
use crate::warning::Warning;

pub(super) const DEFAULT_TARGET: &str = "default";

/// A cluster, or anything else that is deployed to on its own.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TargetInput {
    pub name: String,
    /// Its files and folders. The default is the request's `paths`.
    #[serde(default, deserialize_with = "crate::api::envelope::null_as_empty")]
    pub paths: Vec<String>,
    /// For objects that name none. The default is the request's `namespace`.
    pub namespace: Option<String>,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WorkloadInput {
    /// The default is Deployment.
    pub kind: Option<String>,
    /// The default is any.
    pub name: Option<String>,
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

/// How a request divides its files.
#[derive(Default)]
pub struct Layout {
    pub paths: Vec<String>,
    pub targets: Option<Vec<TargetInput>>,
    pub targets_from: Option<String>,
    pub workloads: Vec<WorkloadInput>,
    pub namespace: Option<String>,
    pub allow_empty: bool,
}

#[derive(Default)]
pub struct Selection {
    /// Positions in the side's files.
    pub files: Vec<usize>,
    pub namespace: String,
}

pub struct Target {
    pub name: String,
    /// Running, desired and live.
    pub sides: [Selection; 3],
    /// Only the running side has it.
    pub is_removed: bool,
    pub warnings: Vec<Warning>,
}

/// The targets and workloads by one side's own account.
struct Declared {
    targets: Vec<TargetInput>,
    workloads: Vec<WorkloadInput>,
    is_from_config: bool,
}

pub(super) struct Resolved {
    pub is_from_config: bool,
    pub targets: Vec<Target>,
    /// Running's and desired's.
    pub workloads: [Vec<WorkloadInput>; 2],
}

impl Layout {
    pub(super) fn resolve(&self, sides: &[Files; 3]) -> Result<Resolved> {
        let [running, desired] = self.declared(&sides[0], &sides[1])?;
        for declared in [&running, &desired] {
            check_names(&declared.targets)?;
            limits::check(declared.workloads.len(), "workloads", MAX_RULES)?;
        }
        let was: HashMap<&str, &TargetInput> =
            running.targets.iter().map(|target| (&*target.name, target)).collect();
        let kept: HashSet<&str> = desired.targets.iter().map(|target| &*target.name).collect();
        let dropped = running.targets.iter().filter(|target| !kept.contains(&*target.name));
        let mut pairs: Vec<_> = desired
            .targets
            .iter()
            .map(|target| (was.get(&*target.name).copied(), Some(target)))
            .collect();
        pairs.extend(dropped.map(|target| (Some(target), None)));
        if let Some(loose) = sides
            .iter()
            .find(|side| side.is_loose && (pairs.len() > 1 || self.targets_from.is_some()))
        {
            return Err(loose_with_many(loose));
        }
        let used = (
            Tally::new("files summed over the targets", MAX_TARGET_OBJECTS),
            Tally::new("bytes summed over the targets", MAX_TARGET_BYTES),
        );
        let weights = sides.each_ref().map(|side| {
            side.entries.iter().map(|(_, content)| content.weight()).collect::<Vec<_>>()
        });
        let mut targets = Vec::new();
        for (was, is) in pairs {
            let target = self.target(was, is, sides, &used.0)?;
            for (selection, weights) in target.sides.iter().zip(&weights) {
                used.1.add(selection.files.iter().map(|&position| weights[position]).sum())?;
            }
            targets.push(target);
        }
        if self.targets_from.is_some() {
            targets.sort_by(|left, right| left.name.cmp(&right.name));
        }
        Ok(Resolved {
            is_from_config: desired.is_from_config,
            targets,
            workloads: [running.workloads, desired.workloads],
        })
    }

    fn declared(&self, running: &Files, desired: &Files) -> Result<[Declared; 2]> {
        let declare = |targets| Declared {
            targets,
            workloads: self.workloads.clone(),
            is_from_config: false,
        };
        let invalid = |message: &str, pointer: &str| {
            Err(Error::new(ErrorCode::InvalidRequest, message).at_pointer(pointer))
        };
        match (&self.targets, &self.targets_from) {
            (Some(_), Some(_)) => invalid("give either `targets` or `targetsFrom`", "/targetsFrom"),
            (Some(targets), None) if !targets.is_empty() => {
                Ok([declare(targets.clone()), declare(targets.clone())])
            }
            (Some(_), None) => invalid("the list is empty; fill it or leave it out", "/targets"),
            (None, Some(pattern)) if pattern.len() > MAX_NAME_BYTES => {
                Err(limits::exceeded("bytes in targetsFrom", MAX_NAME_BYTES))
            }
            (None, Some(_)) if desired.is_loose => Err(loose_with_many(desired)),
            (None, Some(pattern)) => {
                limits::check(self.paths.len(), "paths beside targetsFrom", 100)?;
                let declared = [running, desired].map(|files| {
                    let target = |(name, folder)| TargetInput {
                        name,
                        paths: [&[folder][..], &self.paths].concat(),
                        namespace: None,
                    };
                    declare(
                        glob::folders(&clean_name(pattern), files)
                            .into_iter()
                            .map(target)
                            .collect(),
                    )
                });
                if declared[1].targets.is_empty() && declared[0].targets.is_empty() {
                    let message =
                        format!("{pattern:?} matches no folder that holds desired manifests");
                    return Err(
                        Error::new(ErrorCode::PathNotFound, message).at_pointer("/targetsFrom")
                    );
                }
                Ok(declared)
            }
            (None, None) => {
                let (was, is) = (app_config::find(running)?, app_config::find(desired)?);
                let configs = [was.clone().or(is.clone()), is.or(was)];
                Ok(configs.map(|config| match config {
                    Some(config) => Declared {
                        is_from_config: true,
                        targets: config.targets,
                        workloads: [config.workloads, self.workloads.clone()].concat(),
                    },
                    None => declare(vec![TargetInput {
                        name: DEFAULT_TARGET.into(),
                        paths: Vec::new(),
                        namespace: None,
                    }]),
                }))
            }
        }
    }

    fn paths_of<'a>(&'a self, target: &'a TargetInput) -> Vec<&'a str> {
        let named = if target.paths.is_empty() { &self.paths } else { &target.paths };
        if named.is_empty() { vec![""] } else { named.iter().map(String::as_str).collect() }
    }

    fn target(
        &self,
        was: Option<&TargetInput>,
        is: Option<&TargetInput>,
        sides: &[Files; 3],
        used: &Tally,
    ) -> Result<Target> {
        let name = is.or(was).map(|target| target.name.clone()).unwrap_or_default();
        let mut target = Target {
            name,
            sides: Default::default(),
            is_removed: is.is_none(),
            warnings: Vec::new(),
        };
        let name = &target.name;
        for (side, declared) in [(0, was), (1, is), (2, is), (2, was)] {
            let (files, selection) = (&sides[side], &mut target.sides[side]);
            let Some(declared) = declared else { continue };
            let namespaces = [&declared.namespace, &self.namespace].into_iter().flatten();
            let namespace = namespaces
                .map(String::as_str)
                .find(|namespace| !namespace.is_empty())
                .unwrap_or(DEFAULT_NAMESPACE);
            limits::check(namespace.len(), "bytes in a namespace", MAX_NAME_BYTES)?;
            selection.namespace = namespace.into();
            for path in self.paths_of(declared) {
                let clean = clean_name(path);
                let found = files.at(&clean);
                used.add(found.len().max(1))?;
                if found.is_empty() && !clean.is_empty() {
                    if side == 0 {
                        let message = format!(
                            "The path {path} matches no running file, so this is its first deployment."
                        );
                        target.warnings.push(Warning::new(WarningCode::FirstDeployment, message));
                    } else if side == 1 && (!self.allow_empty || sides[0].at(&clean).is_empty()) {
                        let message = format!(
                            "the path {path:?} of target {name} matches no desired manifest file"
                        );
                        return Err(
                            Error::new(ErrorCode::PathNotFound, message).at_pointer("/desired")
                        );
                    }
                }
                selection.files.extend(found);
            }
            selection.files.sort_unstable();
            selection.files.dedup();
            if let Some(&position) =
                selection.files.iter().find(|&&at| is_render_input(&files.entries[at].0))
            {
                let message = format!(
                    "target {name} is not rendered: send the output of kustomize build or helm template"
                );
                return Err(Error::new(ErrorCode::NotRendered, message).at(files.origin(position)));
            }
        }
        if was.is_none() {
            target.warnings.push(Warning::new(
                WarningCode::FirstDeployment,
                "The running side does not have this target.",
            ));
        }
        if target.is_removed && self.targets_from.is_some() && !self.allow_empty {
            let message = format!(
                "the folder of target {name} holds no desired manifests; set allowEmpty if it is meant to go"
            );
            return Err(Error::new(ErrorCode::EmptyTarget, message).at_pointer("/desired"));
        }
        Ok(target)
    }
}

fn loose_with_many(side: &Files) -> Error {
    let message =
        "several targets need `files`, an archive or a folder, for their paths to choose from";
    Error::new(ErrorCode::InvalidRequest, message).at(side.origin(0))
}

fn check_names(targets: &[TargetInput]) -> Result<()> {
    limits::check(targets.len(), "targets", MAX_TARGETS)?;
    let mut seen = HashSet::default();
    for (index, TargetInput { name, .. }) in targets.iter().enumerate() {
        limits::check(name.len(), "bytes in a target's name", MAX_NAME_BYTES)?;
        if name.is_empty() || !seen.insert(name) {
            let message = format!("each target needs a name of its own, and {name:?} is not one");
            return Err(Error::new(ErrorCode::InvalidRequest, message)
                .at_pointer(format!("/targets/{index}/name")));
        }
    }
    Ok(())
}

/// A warning for each file that changed and that no verdict covers.
pub(super) fn unclaimed_changes(
    targets: &[Target],
    [running, desired, _]: &[Files; 3],
    is_from_config: bool,
) -> Vec<Warning> {
    let mut names = Vec::new();
    for (side, (own, other)) in [(running, desired), (desired, running)].into_iter().enumerate() {
        let claimed: HashSet<usize> =
            targets.iter().flat_map(|target| &target.sides[side].files).copied().collect();
        let unclaimed = own.entries.iter().enumerate().filter(|(at, (name, _))| {
            !(claimed.contains(at) || is_from_config && is_app_config(name))
        });
        // Loose manifests have no README to compare one with.
        let unclaimed =
            unclaimed.filter(|(_, (name, _))| !other.is_loose || is_manifest_name(name));
        let changed = unclaimed.filter(|(_, (name, content))| {
            other.position(name).is_none_or(|at| other.entries[at].1.differs_from(content))
        });
        names.extend(changed.map(|(_, (name, _))| name));
    }
    names.sort();
    names.dedup();
    let warn = |name| {
        Warning::new(
            WarningCode::UnclaimedChange,
            format!("{name} changed, but it is skipped or in no target."),
        )
    };
    names.into_iter().map(warn).collect()
}
