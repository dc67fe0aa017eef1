//! Which values files a target gives to its chart.

use super::targets::Target;
use super::tree::{Tree, base_name, join, read_document};
use crate::fleet::folder_of;

/// The values files that one of a target's paths has.
#[derive(Default)]
pub struct Values {
    /// Of these, a later one wins.
    pub taken: Vec<String>,
    /// Other targets', which are no manifests either.
    pub left: Vec<String>,
}

fn with_extensions(folder: &str, stems: &[String]) -> Vec<String> {
    let names = stems.iter().flat_map(|stem| ["yaml", "yml"].map(|it| format!("{stem}.{it}")));
    names.map(|name| join(folder, &name)).collect()
}

/// The files in a folder that are named for the target.
pub fn named_for(tree: &Tree, target: &Target, folder: &str) -> Vec<String> {
    let name = &target.name;
    let stems = [format!("values-{name}"), format!("values.{name}"), format!("values/{name}")];
    let mut files = with_extensions(folder, &stems);
    files.retain(|file| tree.has_file(file));
    files
}

pub fn is_manifest(tree: &Tree, name: &str) -> bool {
    let document = read_document(&tree.root.join(name)).unwrap_or_default();
    document["apiVersion"].is_string() && document["kind"].is_string()
}

/// Merging them all would let one environment's values hide a change to another's. `is_free` says
/// whether no other renderer reads a file.
pub fn in_folder(
    tree: &Tree,
    target: &Target,
    folder: &str,
    is_free: impl Fn(&str) -> bool,
) -> Result<Values, String> {
    let is_values = |name: &&str| {
        let is_near = [folder, &join(folder, "values")].contains(&folder_of(name));
        let is_called_so =
            base_name(name).contains("values") || base_name(folder_of(name)) == "values";
        is_near && is_called_so && is_free(name) && !is_manifest(tree, name)
    };
    let mut left: Vec<String> =
        tree.manifests_at(folder).filter(is_values).map(String::from).collect();
    let mut take =
        |wanted: &[String]| Vec::from_iter(left.extract_if(.., |file| wanted.contains(file)));
    let mut taken = take(&with_extensions(folder, &["values".into()]));
    let mut own = take(&named_for(tree, target, folder));
    own.extend(take(&with_extensions(folder, std::slice::from_ref(&target.name))));
    let is_only_its_folder = target.is_matched && target.own.iter().any(|own| own == folder);
    match left.as_slice() {
        _ if !own.is_empty() => taken.extend(own),
        [] => {}
        [_] if is_only_its_folder => taken.append(&mut left),
        [first, ..] => {
            return Err(format!(
                "it is not clear whether {first} holds its values; name its chart and values files in order, as in --target {}=CHART,FILE",
                target.name
            ));
        }
    }
    Ok(Values { taken, left })
}
