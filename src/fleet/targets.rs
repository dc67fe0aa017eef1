//! Which files each declared target has on each side.

use std::sync::Arc;

use indexmap::IndexMap;

use super::files::FileId;
use super::layout::{Declared, FileRules};
use super::names::is_render_input;
use super::{BySide, Compared, Files, Layout, Side, TargetInput, clean_name};
use crate::deployer::Deployer;
use crate::diagnostic::limits::{
    self, MAX_FILE_NAME_BYTES, MAX_NAME_BYTES, MAX_TARGET_BYTES, MAX_TARGET_OBJECTS, Tally,
};
use crate::diagnostic::{Error, ErrorCode, Result, WarningCode};
use crate::kube::schema::Schemas;
use crate::warning::Warning;

pub struct Target {
    pub name: String,
    /// Only the running side has it.
    pub is_removed: bool,
    pub deployer: Option<Deployer>,
    /// What its cluster knows, apart from the CRDs among the target's own manifests.
    pub(super) schemas: Arc<Schemas>,
    pub(super) version_source: VersionSource,
    /// None if the request names none for it.
    pub(super) named_cluster: Option<String>,
    pub(super) sides: BySide<Selection>,
    /// About the bytes of its files on all sides.
    pub(super) weight: usize,
    pub(super) warnings: Vec<Warning>,
}

/// Where the version of a target's schemas comes from. Only its own wins over a snapshot's.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum VersionSource {
    Target,
    Request,
    Default,
}

/// A target's share of one side.
#[derive(Default)]
pub(super) struct Selection {
    /// In order, each once.
    pub files: Vec<FileId>,
    /// For objects that name none.
    pub namespace: String,
    /// The namespace is also for objects that name another.
    pub overrides_namespace: bool,
}

impl Target {
    pub fn cluster(&self) -> &str {
        self.named_cluster.as_deref().unwrap_or(&self.name)
    }

    /// Where its objects go that name no namespace.
    pub fn namespace(&self) -> &str {
        if self.is_removed { &self.sides.running.namespace } else { &self.sides.desired.namespace }
    }
}

/// What running and desired each say of one target. At least one of them has it.
type Declarations<'a> = Compared<Option<&'a TargetInput>>;

pub(super) fn select(
    layout: &Layout,
    declared: &Compared<Declared>,
    sides: &BySide<Files>,
) -> Result<Vec<Target>> {
    let by_name = match_by_name(declared);
    if by_name.len() > 1 || layout.targets_from.is_some() {
        sides.iter().try_for_each(|files| layout.require_file_names(files))?;
    }
    let picker = FilePicker {
        layout,
        sides,
        file_rules: Compared {
            running: declared.running.file_rules,
            desired: declared.desired.file_rules,
        },
        files: Tally::new("files summed over the targets", MAX_TARGET_OBJECTS),
    };
    let bytes = Tally::new("bytes summed over the targets", MAX_TARGET_BYTES);
    let weights = BySide::from_fn(|side| sides[side].each(|file| file.content.weight()));
    let mut targets = Vec::new();
    for (name, declarations) in by_name {
        let mut target = picker.target(name, declarations)?;
        for side in Side::ALL {
            target.weight +=
                target.sides[side].files.iter().map(|&id| weights[side][id]).sum::<usize>();
        }
        bytes.add(target.weight)?;
        targets.push(target);
    }
    if layout.targets_from.is_some() {
        targets.sort_by(|left, right| left.name.cmp(&right.name));
    }
    Ok(targets)
}

/// In desired's order, followed by the targets that only running has.
fn match_by_name(declared: &Compared<Declared>) -> IndexMap<&str, Declarations<'_>> {
    let mut by_name: IndexMap<&str, Declarations> = IndexMap::new();
    for target in &declared.desired.targets {
        by_name.entry(&target.name).or_default().desired = Some(target);
    }
    for target in &declared.running.targets {
        by_name.entry(&target.name).or_default().running = Some(target);
    }
    by_name
}

struct FilePicker<'a> {
    layout: &'a Layout,
    sides: &'a BySide<Files>,
    file_rules: Compared<FileRules>,
    /// The files selected so far, in all targets.
    files: Tally,
}

impl FilePicker<'_> {
    fn target(&self, name: &str, declared: Declarations) -> Result<Target> {
        let shared = &self.layout.schemas;
        let (schemas, version_source) = match declared.desired.and_then(|it| it.kubernetes_version)
        {
            Some(version) => (shared.on_version(version).into(), VersionSource::Target),
            None if self.layout.names_version => (shared.clone(), VersionSource::Request),
            None => (shared.clone(), VersionSource::Default),
        };
        let own_cluster = declared.desired.and_then(|it| it.cluster.as_ref());
        let named_cluster = own_cluster.or(self.layout.cluster.as_ref());
        let cluster_bytes = named_cluster.map_or(0, String::len);
        limits::check(cluster_bytes, "bytes in a cluster's name", MAX_NAME_BYTES)?;
        let mut target = Target {
            name: name.into(),
            is_removed: declared.desired.is_none(),
            deployer: declared.desired.and_then(|it| it.deployer).or(self.layout.deployer),
            sides: BySide::default(),
            weight: 0,
            warnings: Vec::new(),
            named_cluster: named_cluster.cloned(),
            version_source,
            schemas,
        };
        match declared.running {
            Some(running) => self.add_files(&mut target, Side::Running, running)?,
            None => self.warn_of_first_deployment(
                &mut target,
                "The running side does not have this target.",
            ),
        }
        if let Some(desired) = declared.desired {
            self.add_files(&mut target, Side::Desired, desired)?;
        }
        // A snapshot may be filed under the old paths or the new ones. Running comes last so that its
        // namespace stands, since that is where the live objects were put.
        for declaration in declared.desired.into_iter().chain(declared.running) {
            self.add_files(&mut target, Side::Live, declaration)?;
        }
        if target.is_removed && self.layout.targets_from.is_some() && !self.layout.allow_empty {
            let message = format!(
                "the folder of target {name} holds no desired manifests; set allowEmpty if it is meant to go"
            );
            return Err(Error::new(ErrorCode::EmptyTarget, message).at_pointer("/desired"));
        }
        Ok(target)
    }

    fn add_files(&self, target: &mut Target, side: Side, declared: &TargetInput) -> Result<()> {
        let files = &self.sides[side];
        target.sides[side].namespace = self.namespace_of(declared)?.into();
        let file_rules = match side {
            Side::Running => self.file_rules.running,
            Side::Desired => self.file_rules.desired,
            // Live objects are where they say, in whatever files.
            Side::Live => FileRules::default(),
        };
        target.sides[side].overrides_namespace = file_rules.overrides_namespace;
        let takes_all = side == Side::Live && self.file_rules.desired.takes_whole_snapshot;
        let paths = match files.rendered_for(&target.name) {
            Some(rendered) => rendered.iter().map(String::as_str).collect(),
            None if takes_all => vec![""],
            None => declared.paths_or(&self.layout.paths),
        };
        for path in paths {
            limits::check(path.len(), "bytes in a path", MAX_FILE_NAME_BYTES)?;
            let found = if file_rules.skips_subfolders {
                files.manifests_directly_at(&clean_name(path))
            } else {
                files.manifests_at(&clean_name(path))
            };
            // A path that finds nothing was work too.
            self.files.add(found.len().max(1))?;
            if found.is_empty() {
                self.account_for_empty_path(target, side, path)?;
            }
            target.sides[side].files.extend(found);
        }
        let selected = &mut target.sides[side].files;
        selected.sort_unstable();
        selected.dedup();
        if let Some(&id) = selected.iter().find(|&&id| is_render_input(&files[id].name)) {
            let message = format!(
                "target {} is not rendered: send the output of kustomize build or helm template, or give the command line --render auto",
                target.name
            );
            return Err(Error::new(ErrorCode::NotRendered, message).at(files.origin(id)));
        }
        Ok(())
    }

    fn account_for_empty_path(&self, target: &mut Target, side: Side, path: &str) -> Result<()> {
        let clean = clean_name(path);
        // Whether a whole side may be empty is decided by its objects, once they are read.
        if clean.is_empty() {
            return Ok(());
        }
        let is_emptied_on_purpose =
            || self.layout.allow_empty && !self.sides.running.manifests_at(&clean).is_empty();
        match side {
            Side::Running => {
                let message = format!(
                    "The path {path} matches no running file, so this is its first deployment."
                );
                self.warn_of_first_deployment(target, &message);
            }
            Side::Desired if !is_emptied_on_purpose() => {
                let message = format!(
                    "the path {path:?} of target {} matches no desired manifest file",
                    target.name
                );
                return Err(Error::new(ErrorCode::PathNotFound, message).at_pointer("/desired"));
            }
            Side::Desired | Side::Live => {}
        }
        Ok(())
    }

    /// A request with no running side compares nothing, so nothing in it is a first deployment.
    fn warn_of_first_deployment(&self, target: &mut Target, message: &str) {
        if self.sides.running.is_given() {
            target.warnings.push(Warning::new(WarningCode::FirstDeployment, message));
        }
    }

    fn namespace_of<'a>(&'a self, declared: &'a TargetInput) -> Result<&'a str> {
        let namespace = declared.namespace_or(self.layout.namespace.as_deref());
        limits::check(namespace.len(), "bytes in a namespace", MAX_NAME_BYTES)?;
        Ok(namespace)
    }
}
