//! What the API server would refuse of an apply, and where the manifest has it. A merge and a plan
//! share this step.

use crate::data::path::{FieldPath, Step};
use crate::data::value::Value;
use crate::data::yaml::Lines;
use crate::diagnostic::{RefusalCode, Result};
use crate::kube::schema::Shape;
use crate::kube::{Object, PathTree, name_by_position};
use crate::validate::{self, Assessment, Candidate, Refusal};

/// An update leaves the `ignored` fields as they are, so what the manifest has there is never sent.
pub fn assess(candidate: &Candidate, ignored: &PathTree) -> Result<Assessment> {
    let mut assessment = validate::assess(candidate)?;
    if let Some(old) = candidate.old
        && !ignored.is_empty()
        && !assessment.refusals.is_empty()
    {
        let (manifest, shape) = (candidate.manifest, candidate.kind.shape);
        let ignored = ignored.by_position(manifest, shape);
        drop_refusals(&mut assessment.refusals, manifest, shape, |refusal, path| {
            // The rules see the value that stays, which is known only if a cluster gave it.
            ignored.covers(path) && (is_about_text(refusal) || !old.is_from_cluster)
        });
    }
    Ok(assessment)
}

/// Whether the server cannot even read the manifest, whatever that is applied to.
pub fn is_about_text(refusal: &Refusal) -> bool {
    use RefusalCode::{UnknownField, UnknownKind, WrongType};
    matches!(refusal.reason, UnknownKind | UnknownField | WrongType)
}

/// `is_dropped` also gets the refusal's path in the manifest, with items by their positions.
pub fn drop_refusals(
    refusals: &mut Vec<Refusal>,
    manifest: &Value,
    shape: Shape,
    mut is_dropped: impl FnMut(&Refusal, &FieldPath) -> bool,
) {
    let mut paths = paths_as_written(refusals, manifest, shape).into_iter();
    refusals.retain(|refusal| paths.next().is_none_or(|path| !is_dropped(refusal, &path)));
}

/// `lines` are those of the text that the manifest came in. Without them, each refusal gets the line
/// on which the manifest begins, if it has one. They end up in the order of their lines.
pub fn add_lines(
    refusals: &mut [Refusal],
    manifest: &Object,
    shape: Shape,
    mut lines: Option<&mut Lines>,
) {
    let Some(first_line) = manifest.place.line else { return };
    let to_item = |&position| [Step::Field("items".into()), Step::Index(position)];
    let to_manifest: Vec<Step> = manifest.list_positions.iter().flat_map(to_item).collect();
    let paths = paths_as_written(refusals, &manifest.value, shape);
    for (refusal, path) in refusals.iter_mut().zip(paths) {
        let steps = [&to_manifest[..], &path.0].concat();
        let line = lines.as_mut().and_then(|lines| lines.find(first_line, &steps));
        refusal.line = line.or(Some(first_line));
    }
    refusals.sort_by_key(|refusal| refusal.line);
}

/// One for each refusal. That of a refusal of the whole object is empty.
fn paths_as_written(refusals: &[Refusal], manifest: &Value, shape: Shape) -> Vec<FieldPath> {
    let mut paths: Vec<FieldPath> =
        refusals.iter().map(|refusal| refusal.path.clone().unwrap_or_default()).collect();
    // The server moves a Secret's `stringData` into its `data` before any rule looks at it.
    if let Some(string_data) = manifest["stringData"].as_object() {
        for path in &mut paths {
            let is_string_data = match path.after(&["data"]) {
                Some([Step::Field(key)]) if string_data.contains_key(key) => true,
                Some(_) => manifest["data"].is_null(),
                None => false,
            };
            if is_string_data {
                path.0[0] = Step::Field("stringData".into());
            }
        }
    }
    name_by_position(&mut paths, manifest, shape);
    paths
}
