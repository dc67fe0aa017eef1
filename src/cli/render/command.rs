//! `--render COMMAND`: the caller's own way to render a target's folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::chart_files::ChartFiles;
use super::dependencies::local_dependencies;
use super::jobs::Job;
use super::process::Invocation;
use super::targets::Target;
use super::tree::{Tree, files_under, is_within, join, real_paths};
use super::values::files_for;
use super::{Recipe, Unit, kustomize};
use crate::fleet::CHART;

const TARGET_VARIABLE: &str = "DRIFTGATE_TARGET";

/// None if the target has no folder on this side.
pub fn recipe(command: &str, tree: &Tree, target: &Target) -> Option<Recipe> {
    let mut recipe = Recipe::default();
    let mut inputs = BTreeSet::new();
    for folder in target.own.iter().filter(|path| tree.has_folder(path)) {
        let on_disk = tree.root.join(folder);
        // Without these options, a failure before a `;` or a `|` would leave half of the manifests.
        let bash = Invocation::new("bash", &on_disk)
            .with(["-e", "-o", "pipefail", "-c", command])
            .with_variable(TARGET_VARIABLE, &target.name)
            .called("the --render command");
        let mut read = likely_inputs(command, &target.name, &on_disk);
        read.extend(
            files_for(tree, &target.name, folder).iter().filter_map(|file| tree.real_path(file)),
        );
        inputs.extend(read.iter().cloned());
        recipe.units.push(Unit { folder: folder.clone(), job: Job::Plain(bash), inputs: read });
    }
    if recipe.units.is_empty() {
        return None;
    }
    // Other targets' values files in a chart that the command names are no manifests.
    let is_named_chart = |path: &&str| tree.is_among(&join(path, CHART), &inputs);
    let is_plain = |name: &&str| {
        !recipe.units.iter().any(|unit| is_within(name, &unit.folder))
            && !tree.is_among(name, &inputs)
    };
    let manifests = target
        .paths()
        .filter(|path| !is_named_chart(path))
        .flat_map(|path| tree.manifests_at(path));
    recipe.plain = manifests.filter(is_plain).map(String::from).collect();
    Some(recipe)
}

/// Nothing says what a command reads. It is taken to read its folder and the paths that it names, with
/// their bases and dependencies. A change to any other file warns.
fn likely_inputs(command: &str, target: &str, folder: &Path) -> BTreeSet<PathBuf> {
    let command = command
        .replace(&format!("${{{TARGET_VARIABLE}}}"), target)
        .replace(&format!("${TARGET_VARIABLE}"), target)
        .replace(['"', '\''], "");
    let words = command.split(|c: char| c.is_whitespace() || "=,;&|<>()".contains(c));
    let relative = words.filter(|word| !word.is_empty() && !word.starts_with('/'));
    let mut inputs = BTreeSet::new();
    for path in relative.chain(["."]).filter_map(|word| folder.join(word).canonicalize().ok()) {
        // A folder above holds other targets too.
        if path != folder && folder.starts_with(&path) {
            continue;
        }
        inputs.extend(kustomize::Trace::of(&path).inputs);
        for folder in local_dependencies(&path).iter().chain([&path]) {
            match folder.join(CHART).is_file() {
                true => inputs.extend(real_paths(ChartFiles::of(folder).read)),
                false => inputs.extend(real_paths(files_under(folder))),
            }
        }
    }
    inputs
}
