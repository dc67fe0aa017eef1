//! `--render auto`: finds what needs a renderer among a target's paths.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::targets::{Application, Target};
use super::tree::{Tree, is_within, join};
use super::values::{self, Values};
use super::{Recipe, Unit, helm, kustomize, pipecd};
use crate::cli::options::Read;
use crate::deployer::Deployer;
use crate::fleet::{CHART, Found, KUSTOMIZATIONS, base_name, configs_in, folder_of};

/// What a folder is rendered by.
enum Root {
    Chart,
    Kustomization,
    Application(Box<Found>),
}

/// None if the target has nothing to do with a renderer.
pub fn recipe(
    tree: &Tree,
    target: &Target,
    all_targets: &BTreeSet<String>,
) -> Read<Option<Recipe>> {
    if let Some(application) = target.application {
        let unit = pipecd::unit(tree, target, application)?;
        return Ok(unit.map(|unit| Recipe { units: vec![unit], ..Recipe::default() }));
    }
    let roots = find_roots(tree, target)?;
    let (mut units, mut charts) = (Vec::new(), Vec::new());
    for (folder, root) in &roots {
        match root {
            Root::Chart if helm::is_library(tree, folder) => {}
            Root::Chart => charts.push(folder.as_str()),
            Root::Kustomization if kustomize::is_component(tree, folder) => {}
            Root::Kustomization => {
                // Flux builds without that restriction.
                units.push(kustomize::unit(tree, folder, target.deployer == Some(Deployer::Flux)));
            }
            Root::Application(found) => {
                let templating = &found.config.templating;
                let application = Application { found, templating, lists_manifests: false };
                units.extend(pipecd::unit(tree, target, application)?);
            }
        }
    }
    let values = find_values(tree, target, all_targets, &roots, &inputs_of(&units))?;
    if roots.is_empty() && values.taken.is_empty() {
        return Ok(None);
    }
    let mut on_defaults = Vec::new();
    for &folder in &charts {
        let files = values.for_chart(tree, target, folder)?;
        on_defaults.extend(files.is_empty().then_some(folder));
        units.push(helm::unit(tree, target, folder, &files)?);
    }
    let inputs = inputs_of(&units);
    let units = without_bases(tree, target, units);
    let is_rendered = |folder: &&str| units.iter().any(|unit| unit.folder == *folder);
    require_one_chart(tree, target, &values, charts.into_iter().filter(is_rendered).count())?;
    let on_defaults = on_defaults.into_iter().filter(is_rendered);
    let passed_over = on_defaults.flat_map(|chart| values::alternatives(tree, chart));
    let passed_over = passed_over.map(String::from).collect();

    let is_plain = |name: &&str| {
        !roots.keys().any(|folder| is_within(name, folder))
            && !tree.is_among(name, &inputs)
            && !values.has(name)
    };
    let manifests = target.paths().flat_map(|path| tree.manifests_at(path));
    let plain: Vec<String> = manifests.filter(is_plain).map(String::from).collect();
    let is_stray =
        |name: &&String| values::is_called_values(name) && !values::is_manifest(tree, name);
    if let Some(stray) = plain.iter().find(is_stray) {
        return Err(format!("{stray} is neither a manifest nor the values of a chart; say what the targets are, with --targets-from, --paths or --target NAME=CHART,FILE").into());
    }
    Ok(Some(Recipe { units, plain, passed_over }))
}

fn require_one_chart(
    tree: &Tree,
    target: &Target,
    values: &Values,
    charts: usize,
) -> Result<(), String> {
    let Some(file) = values.taken.first() else { return Ok(()) };
    let remedy = match charts {
        1 => return Ok(()),
        // That path may be the chart's, and the plan says what its absence means on this side.
        0 if target.missing_paths(tree).next().is_some() => return Ok(()),
        0 => "no chart; name its folder in --paths, or give --render a command",
        _ => "several charts; give --render a command",
    };
    Err(format!("{file} holds values, but the target has {remedy}"))
}

fn inputs_of(units: &[Unit]) -> BTreeSet<PathBuf> {
    units.iter().flat_map(|unit| &unit.inputs).cloned().collect()
}

/// The outermost folders that a renderer is for. What is inside one is up to that renderer.
fn find_roots(tree: &Tree, target: &Target) -> Read<BTreeMap<String, Root>> {
    let mut roots = BTreeMap::new();
    for path in target.paths() {
        for name in tree.manifests_at(path) {
            let folder = folder_of(name).to_owned();
            if KUSTOMIZATIONS.contains(&base_name(name)) {
                roots.insert(folder, Root::Kustomization);
            } else if base_name(name) == CHART {
                roots.entry(folder).or_insert(Root::Chart);
            }
        }
        for found in configs_in(&tree.files, path)? {
            let folder = folder_of(&found.name).to_owned();
            let is_kustomized = matches!(roots.get(&folder), Some(Root::Kustomization));
            if found.config.targets.is_empty()
                && (is_kustomized || found.config.to_render().is_some())
            {
                roots.insert(folder, Root::Application(found.into()));
            }
        }
    }
    let folders: Vec<String> = roots.keys().cloned().collect();
    roots.retain(|folder, _| {
        target.names(folder)
            || !folders.iter().any(|outer| outer != folder && is_within(folder, outer))
    });
    Ok(roots)
}

/// A base or a dependency is only rendered as part of what uses it, unless a path names it too.
fn without_bases(tree: &Tree, target: &Target, units: Vec<Unit>) -> Vec<Unit> {
    let defining_file = |unit: &Unit| {
        let names = KUSTOMIZATIONS.into_iter().chain([CHART]);
        names.map(|name| join(&unit.folder, name)).find_map(|name| tree.real_path(&name))
    };
    let defining_files: BTreeMap<&str, PathBuf> = units
        .iter()
        .filter_map(|unit| Some((unit.folder.as_str(), defining_file(unit)?)))
        .collect();
    let uses = |user: &Unit, used: &Unit| {
        defining_files.get(used.folder.as_str()).is_some_and(|file| user.inputs.contains(file))
    };
    // Two that use each other both stay, so that the renderer says what is wrong.
    let is_base = |unit: &Unit| units.iter().any(|other| uses(other, unit) && !uses(unit, other));
    let mut bases: BTreeSet<String> =
        units.iter().filter(|unit| is_base(unit)).map(|unit| unit.folder.clone()).collect();
    bases.retain(|base| !target.names(base));
    units.into_iter().filter(|unit| !bases.contains(&unit.folder)).collect()
}

/// The files that the target's paths name, or hold directly, and that are for a chart.
fn find_values(
    tree: &Tree,
    target: &Target,
    all_targets: &BTreeSet<String>,
    roots: &BTreeMap<String, Root>,
    read_by_others: &BTreeSet<PathBuf>,
) -> Result<Values, String> {
    let expects_chart = roots.values().any(|root| matches!(root, Root::Chart))
        || target.missing_paths(tree).next().is_some();
    let is_free = |name: &str| !tree.is_among(name, read_by_others);
    let mut all = Values::default();
    for path in target.paths() {
        if tree.has_file(path) {
            let is_values = expects_chart
                && base_name(path) != CHART
                && is_free(path)
                && !values::is_manifest(tree, path);
            all.taken.extend(is_values.then(|| path.into()));
            continue;
        }
        let may_hold_values = match roots.get(path) {
            None => true,
            Some(Root::Kustomization) => expects_chart,
            Some(Root::Chart | Root::Application(_)) => false,
        };
        if may_hold_values {
            let Values { taken, left } =
                values::in_folder(tree, target, all_targets, path, is_free)?;
            all.taken.extend(taken);
            all.left.extend(left);
        }
    }
    Ok(all)
}
