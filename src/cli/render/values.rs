//! Which values files a target gives to its chart.

use std::collections::BTreeSet;

use super::chart_files::HELMS_OWN;
use super::targets::{Origin, Target};
use super::tree::{Tree, is_within, join, read_documents};
use crate::data::value::Value;
use crate::fleet::{base_name, folder_of};

/// The values files that a target's paths have.
#[derive(Default)]
pub struct Values {
    /// In the order of the paths.
    pub taken: Vec<String>,
    /// Other targets', which are no manifests either.
    pub left: Vec<String>,
}

impl Values {
    pub fn has(&self, name: &str) -> bool {
        self.taken.iter().chain(&self.left).any(|file| file == name)
    }

    /// With the chart's own files for the target, in the order in which Helm gets them.
    pub fn for_chart(
        &self,
        tree: &Tree,
        target: &Target,
        chart: &str,
    ) -> Result<Vec<String>, String> {
        let mut in_chart = files_for(tree, &target.name, chart);
        in_chart.retain(|file| !self.taken.contains(file));
        if target.origin == Origin::Listed {
            // Wherever a guess put it in the list, one file could hide a change to another.
            if let (Some(unlisted), Some(listed)) = (in_chart.first(), self.taken.first()) {
                return Err(format!(
                    "it is not clear whether {unlisted} comes before or after {listed}; list both among its paths, in order"
                ));
            }
            return Ok([in_chart, self.taken.clone()].concat());
        }
        let is_own = |file: &String| {
            named_for(file) == target.name
                || (target.origin == Origin::Matched
                    && target.own.iter().any(|folder| is_within(file, folder)))
        };
        let (own, shared) = self.taken.iter().cloned().partition(is_own);
        Ok([shared, in_chart, own].concat())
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

/// The values files that a chart holds beside its defaults.
pub fn alternatives<'a>(tree: &'a Tree, chart: &str) -> impl Iterator<Item = &'a str> {
    let is_helms_own =
        move |file: &str| HELMS_OWN.contains(&base_name(file)) && folder_of(file) == chart;
    files_near(tree, chart).filter(move |file| is_called_values(file) && !is_helms_own(file))
}

/// A chart's values files for one target.
pub fn files_for(tree: &Tree, target: &str, chart: &str) -> Vec<String> {
    alternatives(tree, chart).filter(|file| named_for(file) == target).map(String::from).collect()
}

/// One with a misspelt field is a manifest too, so that it is refused and not taken for values.
pub fn is_manifest(tree: &Tree, name: &str) -> bool {
    // A chart for any workload may have values called `apiVersion` and `kind`.
    let needed = if stem(name) == "values" { 3 } else { 2 };
    let documents = read_documents(&tree.root.join(name));
    // An empty or broken file is left to the plan, which says where it is broken.
    documents.is_empty() || documents.iter().any(|document| marks_of_an_object(document) >= needed)
}

fn marks_of_an_object(document: &Value) -> usize {
    let name = field(document, "metadata").and_then(|metadata| field(metadata, "name"));
    let marks = [field(document, "apiVersion"), field(document, "kind"), name];
    marks.into_iter().flatten().filter(|mark| mark.is_string()).count()
}

/// In any case of its letters.
fn field<'a>(value: &'a Value, name: &str) -> Option<&'a Value> {
    let found = value.as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
    found.map(|(_, inner)| inner)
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
