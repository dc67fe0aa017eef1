//! `--render auto`: finds what needs a renderer among a target's paths.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::orders::{Application, Order};
use super::tree::{Tree, base_name, is_within, join, read_document};
use super::{Recipe, Unit, helm, kustomize, pipecd};
use crate::cli::options::Read;
use crate::deployer::Deployer;
use crate::fleet::{CHART, Found, KUSTOMIZATIONS, configs_in, folder_of};

/// What a folder is rendered by.
enum Root {
    Chart,
    Kustomization,
    Application(Box<Found>),
}

pub fn recipe(tree: &Tree, order: &Order) -> Read<Recipe> {
    if let Some(application) = order.application {
        let units = Vec::from_iter(pipecd::unit(tree, order, application)?);
        return Ok(Recipe { units, plain: Vec::new() });
    }
    let roots = find_roots(tree, order)?;
    let (mut units, mut charts) = (Vec::new(), Vec::new());
    for (folder, root) in &roots {
        match root {
            Root::Chart if helm::is_library(tree, folder) => {}
            Root::Chart => charts.push(folder.as_str()),
            Root::Kustomization if kustomize::is_component(tree, folder) => {}
            Root::Kustomization => {
                // Flux builds without that restriction.
                units.push(kustomize::unit(tree, folder, order.deployer == Some(Deployer::Flux)));
            }
            Root::Application(found) => {
                let templating = &found.config.templating;
                let application = Application { found, templating, lists_manifests: false };
                units.extend(pipecd::unit(tree, order, application)?);
            }
        }
    }
    let values = values_files(tree, order, &roots, &inputs_of(&units));
    match (values.first(), charts.len()) {
        (None, _) | (_, 1) => {}
        (Some(file), 0) => {
            return Err(format!("{file} holds values, but the target has no chart; name its folder in --paths, or give --render a command").into());
        }
        (Some(file), _) => {
            return Err(format!(
                "{file} holds values, but the target has several charts; give --render a command"
            )
            .into());
        }
    }
    for folder in charts {
        units.push(helm::unit(tree, order, folder, &values)?);
    }

    let inputs = inputs_of(&units);
    let is_plain = |name: &&str| {
        !roots.keys().any(|folder| is_within(name, folder)) && !tree.is_among(name, &inputs)
    };
    let manifests = order.paths().flat_map(|path| tree.manifests_at(path));
    let plain = manifests.filter(is_plain).map(String::from).collect();
    Ok(Recipe { units: without_bases(tree, units), plain })
}

fn inputs_of(units: &[Unit]) -> BTreeSet<PathBuf> {
    units.iter().flat_map(|unit| &unit.inputs).cloned().collect()
}

/// The outermost folders that a renderer is for. What is inside one is up to that renderer.
fn find_roots(tree: &Tree, order: &Order) -> Read<BTreeMap<String, Root>> {
    let mut roots = BTreeMap::new();
    for path in order.paths() {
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
    let named: Vec<&str> = order.paths().collect();
    roots.retain(|folder, _| {
        named.contains(&folder.as_str())
            || !folders.iter().any(|outer| outer != folder && is_within(folder, outer))
    });
    Ok(roots)
}

/// A base or a dependency is only rendered as part of what uses it.
fn without_bases(tree: &Tree, units: Vec<Unit>) -> Vec<Unit> {
    let defining_file = |unit: &Unit| {
        let names = KUSTOMIZATIONS.into_iter().chain([CHART]);
        names.map(|name| join(&unit.folder, name)).find_map(|name| tree.real_path(&name))
    };
    let uses = |user: &Unit, used: &Unit| {
        defining_file(used).is_some_and(|file| user.inputs.contains(&file))
    };
    // Two that use each other both stay, so that the renderer says what is wrong.
    let is_base = |unit: &Unit| units.iter().any(|other| uses(other, unit) && !uses(unit, other));
    let bases: BTreeSet<String> =
        units.iter().filter(|unit| is_base(unit)).map(|unit| unit.folder.clone()).collect();
    units.into_iter().filter(|unit| !bases.contains(&unit.folder)).collect()
}

/// The files that the target's paths name, or hold directly, and that are for a chart.
fn values_files(
    tree: &Tree,
    order: &Order,
    roots: &BTreeMap<String, Root>,
    read_by_others: &BTreeSet<PathBuf>,
) -> Vec<String> {
    let has_chart = roots.values().any(|root| matches!(root, Root::Chart));
    let mut files = Vec::new();
    for path in order.paths() {
        let may_hold_values = match roots.get(path) {
            None => true,
            Some(Root::Kustomization) => has_chart,
            Some(Root::Chart | Root::Application(_)) => false,
        };
        let is_candidate = |name: &&str| match *name == path {
            true => has_chart && base_name(name) != CHART,
            false => {
                may_hold_values && folder_of(name) == path && base_name(name).contains("values")
            }
        };
        let mut found: Vec<&str> = tree.manifests_at(path).filter(is_candidate).collect();
        found.retain(|name| !tree.is_among(name, read_by_others) && !is_manifest(tree, name));
        // By their names alone, `values-prod.yaml` would come before `values.yaml`, and lose to it.
        found.sort_by_key(|name| name.rsplit_once('.').map(|(stem, _)| stem));
        files.extend(found.into_iter().map(String::from));
    }
    files
}

fn is_manifest(tree: &Tree, name: &str) -> bool {
    let document = read_document(&tree.root.join(name)).unwrap_or_default();
    document["apiVersion"].is_string() && document["kind"].is_string()
}
