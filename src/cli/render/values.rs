//! Which values files a target gives to its chart.

use std::collections::BTreeSet;

use super::targets::Target;
use super::tree::{Tree, join, read_document};
use crate::fleet::{base_name, folder_of};

/// The values files that a target's paths have.
#[derive(Default)]
pub struct Values {
    /// Of these, a later one wins.
    pub taken: Vec<String>,
    /// Other targets', which are no manifests either.
    pub left: Vec<String>,
}

impl Values {
    pub fn has(&self, name: &str) -> bool {
        self.taken.iter().chain(&self.left).any(|file| file == name)
    }

    /// With the chart's own files for the target, which win over what the target shares with others.
    pub fn for_chart(&self, tree: &Tree, target: &Target, chart: &str) -> Vec<String> {
        let mut in_chart = files_for(tree, &target.name, chart);
        in_chart.retain(|file| !self.taken.contains(file));
        let is_own =
            |file: &String| named_for(file) == target.name || target.is_made_of(folder_of(file));
        let first_own = self.taken.iter().position(is_own).unwrap_or(self.taken.len());
        let (shared, own) = self.taken.split_at(first_own);
        [shared, &in_chart, own].concat()
    }
}

fn stem(file: &str) -> &str {
    base_name(file).rsplit_once('.').map_or("", |(stem, _)| stem)
}

/// `eu` for `values-eu.yaml`, `values.eu.yaml` and `eu.yaml`.
fn named_for(file: &str) -> &str {
    let stem = stem(file);
    stem.strip_prefix("values-").or(stem.strip_prefix("values.")).unwrap_or(stem)
}

/// The manifest files in a folder and in its subfolder `values`.
fn files_near<'a>(tree: &'a Tree, folder: &str) -> impl Iterator<Item = &'a str> {
    let near = [folder.to_owned(), join(folder, "values")];
    tree.manifests_at(folder).filter(move |file| near.iter().any(|it| it == folder_of(file)))
}

pub fn is_called_values(file: &str) -> bool {
    base_name(file).contains("values") || base_name(folder_of(file)) == "values"
}

/// A chart's values files for one target.
pub fn files_for(tree: &Tree, target: &str, chart: &str) -> Vec<String> {
    let is_for_it = |file: &&str| is_called_values(file) && named_for(file) == target;
    files_near(tree, chart).filter(is_for_it).map(String::from).collect()
}

/// One with a misspelt field is a manifest too, so that it is refused and not taken for values.
pub fn is_manifest(tree: &Tree, name: &str) -> bool {
    // An empty or broken file is left to the plan, which says where it is broken.
    let Some(document) = read_document(&tree.root.join(name)) else { return true };
    let marks = [&document["apiVersion"], &document["kind"], &document["metadata"]["name"]];
    marks.into_iter().filter(|mark| mark.is_string()).count() >= 2
}

/// Merging them all would let one environment's values hide a change to another's. `is_free` says
/// whether no other renderer reads a file.
pub fn in_folder(
    tree: &Tree,
    target: &Target,
    all_targets: &BTreeSet<String>,
    folder: &str,
    is_free: impl Fn(&str) -> bool,
) -> Result<Values, String> {
    let (mut general, mut own, mut left, mut unclear) = (vec![], vec![], vec![], vec![]);
    for file in files_near(tree, folder) {
        let group = match named_for(file) {
            "values" => &mut general,
            name if name == target.name => &mut own,
            name if all_targets.contains(name) => &mut left,
            _ if is_called_values(file) => &mut unclear,
            _ => continue,
        };
        if is_free(file) && !is_manifest(tree, file) {
            group.push(file.to_owned());
        }
    }
    match unclear.as_slice() {
        [] => {}
        _ if !own.is_empty() => left.append(&mut unclear),
        [_] if general.is_empty() && target.is_made_of(folder) => own = unclear,
        [first, ..] => {
            return Err(format!(
                "it is not clear whether {first} holds its values; name its chart and values files in order, as in --target {}=CHART,FILE",
                target.name
            ));
        }
    }
    Ok(Values { taken: [general, own].concat(), left })
}
