//! The charts that a chart depends on.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use semver::{Version, VersionReq};

use super::process::{Failed, Invocation};
use super::tree::read_document;
use crate::data::value::{Value, items, text};
use crate::fleet::CHART;

struct Dependency {
    name: String,
    /// Or a range of them.
    version: String,
    /// The versions that the lock file has under its name.
    locked: Vec<Version>,
    repository: String,
}

/// Those that come from elsewhere than the chart's own `charts` folder.
fn dependencies(chart: &Path) -> Vec<Dependency> {
    // Charts of API version v1 list them in a file of their own.
    let first_of = |names: [&str; 2]| {
        names.iter().find_map(|name| read_document(&chart.join(name))).unwrap_or_default()
    };
    let listing = first_of(["requirements.yaml", CHART]);
    let lock = first_of(["requirements.lock", "Chart.lock"]);
    let locked = |name: &Value| {
        let entries = items(&lock["dependencies"]).iter().filter(|entry| entry["name"] == *name);
        entries.filter_map(|entry| parse_version(text(&entry["version"]))).collect()
    };
    let dependency = |listed: &Value| Dependency {
        name: text(&listed["name"]).into(),
        version: text(&listed["version"]).into(),
        locked: locked(&listed["name"]),
        repository: text(&listed["repository"]).into(),
    };
    let all = items(&listing["dependencies"]).iter().map(dependency);
    all.filter(|dependency| !dependency.repository.is_empty()).collect()
}

/// The folders of its `file://` dependencies.
pub fn local_dependencies(chart: &Path) -> Vec<PathBuf> {
    let folder_of = |dependency: &Dependency| {
        let folder = chart.join(dependency.repository.strip_prefix("file://")?);
        folder.canonicalize().ok().filter(|folder| folder.join(CHART).is_file())
    };
    dependencies(chart).iter().filter_map(folder_of).collect()
}

pub fn lacks_dependency(chart: &Path) -> bool {
    let entries = fs::read_dir(chart.join("charts")).into_iter().flatten().flatten();
    let present: Vec<String> = entries.map(|it| it.file_name().to_string_lossy().into()).collect();
    !dependencies(chart)
        .iter()
        .all(|dependency| present.iter().any(|file| dependency.is_met_by(file)))
}

impl Dependency {
    /// `file` is in the chart's `charts` folder. Helm itself would take an archive of any version,
    /// and so hide an upgrade.
    fn is_met_by(&self, file: &str) -> bool {
        let archived =
            file.strip_prefix(&format!("{}-", self.name)).and_then(|it| it.strip_suffix(".tgz"));
        match archived.and_then(parse_version) {
            Some(archived) => self.allows(&archived),
            None => file == self.name,
        }
    }

    fn allows(&self, version: &Version) -> bool {
        if let Some(pinned) = parse_version(&self.version) {
            return *version == pinned;
        }
        // Helm knows more forms of ranges, and lets more pre-releases into them.
        let range = VersionReq::parse(&self.version).ok().filter(|_| version.pre.is_empty());
        range.is_none_or(|range| range.matches(version))
            && (self.locked.is_empty() || self.locked.contains(version))
    }
}

fn parse_version(text: &str) -> Option<Version> {
    Version::parse(text.trim_start_matches('v')).ok()
}

/// Helm only follows a lock file to repositories that it has been told of. They are added to a copy
/// of the user's own list, which has their credentials.
pub fn build_dependencies(chart: &Path, scratch: &Path) -> Result<(), Failed> {
    let own_list = Invocation::new("helm", chart).with(["env", "HELM_REPOSITORY_CONFIG"]).run()?;
    let own_list = fs::read_to_string(OsStr::from_bytes(own_list.trim_ascii())).unwrap_or_default();
    let list = scratch.join("repositories.yaml");
    fs::write(&list, &own_list).map_err(|error| Failed::because(error.to_string()))?;
    let helm = || {
        Invocation::new("helm", chart)
            .with_variable("HELM_REPOSITORY_CONFIG", &list)
            .with_variable("HELM_REPOSITORY_CACHE", scratch.join("repository-cache"))
    };
    let addresses: BTreeSet<String> =
        dependencies(chart).into_iter().map(|it| it.repository).collect();
    let is_listed = |address: &str| {
        own_list
            .split_whitespace()
            .any(|word| word.trim_end_matches('/') == address.trim_end_matches('/'))
    };
    for (number, address) in addresses.iter().enumerate() {
        if address.starts_with("http") && !is_listed(address) {
            helm().with(["repo", "add", &format!("driftgate-{number}"), address]).run()?;
        }
    }
    helm().with(["dependency", "build", "."]).run().map(drop)
}
