//! What a PipeCD application config names, rendered as piped renders it.

use super::helm::{Chart, Release};
use super::targets::{Application, Target};
use super::tree::{Tree, join};
use super::{Unit, kustomize};
use crate::cli::options::Read;
use crate::deployer::pipecd::{self, ChartSource, Setting};
use crate::fleet::folder_of;

/// None if its manifests are read as they are.
pub fn unit(tree: &Tree, target: &Target, application: Application) -> Read<Option<Unit>> {
    let Application { found, templating, lists_manifests } = application;
    let folder = folder_of(&found.name);
    // A side that goes by the other side's config may be from before there was anything to render.
    let is_yet_to_come =
        |path: &str| !tree.has_file(&found.name) && tree.real_path(&join(folder, path)).is_none();
    if let Some(chart) = &templating.chart {
        let is_absent = match &chart.source {
            ChartSource::Path(path) => is_yet_to_come(path),
            _ => !tree.has_folder(folder),
        };
        if is_absent || chart.value_files.iter().any(|file| !is_url(file) && is_yet_to_come(file)) {
            return Ok(None);
        }
        let release = release(tree, target, application, chart);
        let release = release.map_err(|cause| format!("{}: {cause}", found.name))?;
        return Ok(Some(release.into_unit(folder)));
    }
    let overlay = match &templating.kustomize_dir {
        Some(path) if !is_yet_to_come(path) => join(folder, path),
        None if !lists_manifests && tree.has_file(&join(folder, "kustomization.yaml")) => {
            folder.into()
        }
        _ => return Ok(None),
    };
    Ok(Some(kustomize::unit(tree, &overlay, templating.lifts_load_restriction)))
}

fn is_url(path: &str) -> bool {
    path.starts_with("https://") || path.starts_with("http://")
}

fn release(
    tree: &Tree,
    target: &Target,
    application: Application,
    chart: &pipecd::Chart,
) -> Read<Release> {
    let config = &application.found.config;
    let folder = tree.root.join(folder_of(&application.found.name));
    let version = chart.kube_version.clone().unwrap_or_else(|| target.version.to_string());
    let mut flags = vec![
        "--no-hooks".into(),
        format!("--namespace={}", config.namespace.as_ref().unwrap_or(&target.namespace)),
        format!("--kube-version={version}"),
    ];
    flags.extend(chart.api_versions.iter().map(|version| format!("--api-versions={version}")));
    flags.extend(
        chart.set_values.iter().map(|Setting { key, value }| format!("--set={key}={value}")),
    );
    let source = match &chart.source {
        ChartSource::Path(path) => {
            let real = folder.join(path).canonicalize();
            Chart::Folder(real.map_err(|error| format!("cannot read the chart {path}: {error}"))?)
        }
        ChartSource::Repository { reference, version } => {
            flags.push(format!("--version={version}"));
            Chart::Reference(reference.clone())
        }
        ChartSource::Git => return Err("a chart from gitRemote needs a --render command".into()),
    };
    // The name that the application is registered under is only known from its config.
    let name =
        chart.release_name.as_ref().or(config.name.as_ref()).map_or("release", String::as_str);
    let mut release =
        Release { folder, name: name.into(), chart: source, flags, values: Vec::new() };
    for file in &chart.value_files {
        if is_url(file) && !file.contains(',') {
            release.flags.push(format!("--values={file}"));
        } else {
            add_file(&mut release, "--values=", file, tree)?;
        }
    }
    for Setting { key, value } in &chart.set_files {
        if key.contains('=') {
            return Err(format!("the key {key} of setFiles has an equals sign").into());
        }
        add_file(&mut release, &format!("--set-file={key}="), value, tree)?;
    }
    Ok(release)
}

/// A pull request must not get the runner's own files into a plan.
fn add_file(release: &mut Release, flag: &str, path: &str, tree: &Tree) -> Result<(), String> {
    if !path.starts_with('/') && release.add_file(flag, path)?.starts_with(&tree.bound) {
        return Ok(());
    }
    Err(format!("{path} is outside the repository"))
}
