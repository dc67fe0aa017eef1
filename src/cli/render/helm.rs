//! A run of `helm template`, with the chart's values files and dependencies.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::Unit;
use super::chart_files::ChartFiles;
use super::dependencies::{build_dependencies, lacks_dependency, local_dependencies};
use super::jobs::Job;
use super::process::{Failed, Invocation};
use super::targets::Target;
use super::tree::{Tree, files_under, read_document, real_paths};
use crate::cli::folder::private_folder;
use crate::cli::options::Read;
use crate::data::value::{Value, text};
use crate::fleet::CHART;

const MAX_RELEASE_NAME: usize = 53;

pub type Fingerprint = [u8; 32];

pub struct Release {
    /// Helm runs here.
    pub folder: PathBuf,
    pub name: String,
    pub chart: Chart,
    /// With paths from `folder`.
    pub flags: Vec<String>,
    /// The files that the flags name, by their real paths.
    pub values: Vec<PathBuf>,
}

pub enum Chart {
    /// By its real path.
    Folder(PathBuf),
    /// As Helm takes it.
    Reference(String),
}

/// A chart that no config speaks of is released under its own name. `values` are by their names in the side.
pub fn unit(tree: &Tree, target: &Target, folder: &str, values: &[String]) -> Read<Unit> {
    let chart = tree.root.join(folder).canonicalize()?;
    let mut release = Release {
        folder: tree.root.clone(),
        name: release_name(text(&metadata(&chart)["name"])),
        chart: Chart::Folder(chart),
        flags: vec![
            // No deployer applies a chart's tests.
            "--skip-tests".into(),
            format!("--namespace={}", target.namespace),
            format!("--kube-version={}", target.version),
        ],
        values: Vec::new(),
    };
    for file in values {
        release.add_file("--values=", file)?;
    }
    Ok(release.into_unit(folder))
}

/// A chart's name may have what a release's may not.
fn release_name(chart: &str) -> String {
    let plain = chart.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-");
    plain[..plain.len().min(MAX_RELEASE_NAME)].trim_matches('-').into()
}

fn metadata(chart: &Path) -> Value {
    read_document(&chart.join(CHART)).unwrap_or_default()
}

pub fn is_library(tree: &Tree, folder: &str) -> bool {
    metadata(&tree.root.join(folder))["type"] == "library"
}

impl Release {
    /// `flag` ends in `=`, and `path` starts at the release's folder.
    pub fn add_file(&mut self, flag: &str, path: &str) -> Result<&Path, String> {
        if flag.contains(',') || path.contains(',') {
            return Err(format!("helm would take {path} for two files, because of a comma"));
        }
        let real = self.folder.join(path).canonicalize();
        self.flags.push(format!("{flag}./{path}"));
        Ok(self.values.push_mut(real.map_err(|error| format!("cannot read {path}: {error}"))?))
    }

    /// The chart's folder, and those that its dependencies are built from.
    fn folders(&self) -> Vec<PathBuf> {
        let Chart::Folder(chart) = &self.chart else { return Vec::new() };
        let mut folders = vec![chart.clone()];
        if lacks_dependency(chart) {
            folders.extend(local_dependencies(chart));
        }
        folders
    }

    pub fn into_unit(self, folder: &str) -> Unit {
        let charts: Vec<ChartFiles> =
            self.folders().iter().map(|chart| ChartFiles::of(chart)).collect();
        let fingerprint = self.fingerprint(&charts);
        let mut inputs = BTreeSet::from_iter(self.values.iter().cloned());
        inputs.extend(real_paths(charts.into_iter().flat_map(|chart| chart.read)));
        Unit { folder: folder.into(), job: Job::Helm { release: self, fingerprint }, inputs }
    }

    /// Equal for releases that Helm is given the same for, on either side. None if a file cannot be read.
    fn fingerprint(&self, charts: &[ChartFiles]) -> Option<Fingerprint> {
        let mut digest = Sha256::new();
        let mut add = |bytes: &[u8]| digest.update(Sha256::digest(bytes));
        for word in self.flags.iter().chain([&self.name]) {
            add(word.as_bytes());
        }
        if let Chart::Reference(reference) = &self.chart {
            add(reference.as_bytes());
        }
        for file in &self.values {
            add(&fs::read(file).ok()?);
        }
        for ChartFiles { folder, read, may_be_read } in charts {
            for file in read.iter().chain(may_be_read) {
                add(file.strip_prefix(folder).ok()?.as_os_str().as_bytes());
                add(&fs::read(file).ok()?);
            }
        }
        Some(digest.finalize().into())
    }

    pub fn run(&self) -> Result<Vec<u8>, Failed> {
        match &self.chart {
            Chart::Reference(reference) => self.template(reference.as_ref()),
            Chart::Folder(chart) if lacks_dependency(chart) => self.template_a_copy(chart),
            Chart::Folder(chart) => self.template(chart.as_ref()),
        }
    }

    fn template(&self, chart: &OsStr) -> Result<Vec<u8>, Failed> {
        let helm = Invocation::new("helm", &self.folder).with(["template", "--include-crds"]);
        helm.with(&self.flags).with(["--", &self.name]).with([chart]).run()
    }

    /// Helm writes dependencies into the chart, where they would stay and go stale.
    fn template_a_copy(&self, chart: &Path) -> Result<Vec<u8>, Failed> {
        let scratch = private_folder().map_err(Failed::because)?;
        let mirrored = |path: &Path| scratch.path().join(path.strip_prefix("/").unwrap_or(path));
        for file in self.folders().iter().flat_map(|folder| files_under(folder)) {
            copy(&file, &mirrored(&file)).map_err(|error| {
                Failed::because(format!("cannot copy {}: {error}", file.display()))
            })?;
        }
        let copy = mirrored(chart);
        let built = build_dependencies(&copy, scratch.path());
        built.and_then(|()| self.template(copy.as_ref())).map_err(|it| it.without(scratch.path()))
    }
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    fs::write(to, fs::read(from)?)
}
