//! What the API server would refuse of an apply, and where the manifest has it. A merge and a plan
//! share this step.

use crate::apiserver::kinds::has_sops_record;
use crate::budget;
use crate::data::path::{FieldPath, Step};
use crate::data::value::{Value, text};
use crate::data::yaml::Lines;
use crate::diagnostic::{RefusalCode, Result, WarningCode};
use crate::kube::schema::Shape;
use crate::kube::{Object, PathTree, name_by_position};
use crate::validate::{self, Assessment, Candidate, Refusal};

/// A deployer decrypts what SOPS has encrypted, so the server never sees that.
pub fn assess(candidate: &Candidate) -> Result<Assessment> {
    let mut assessment = validate::assess(candidate)?;
    let taken = take_encrypted(&mut assessment.refusals, candidate.manifest, candidate.kind.shape);
    // An expression may have failed for any of the values that it can read.
    let why = "This may depend on what SOPS has encrypted, and is refused as it is written";
    let doubts = taken.into_iter().filter(is_of_expression);
    assessment
        .warnings
        .extend(doubts.map(|it| it.into_warning_after(WarningCode::NotChecked, why)));
    Ok(assessment)
}

/// Takes out the refusals that may be due to SOPS, and returns them.
pub fn take_encrypted(refusals: &mut Vec<Refusal>, manifest: &Value, shape: Shape) -> Vec<Refusal> {
    if !has_sops_record(manifest) {
        return Vec::new();
    }
    take_refusals(refusals, manifest, shape, |refusal, path| {
        path.after(&["sops"]).is_some()
            || is_due_to(refusal, path, manifest, |text| text.starts_with("ENC["))
    })
}

/// An update leaves the `ignored` fields as they are. This takes out the refusals of what the
/// manifest has there, and returns them.
pub fn take_ignored(
    refusals: &mut Vec<Refusal>,
    candidate: &Candidate,
    ignored: &PathTree,
) -> Vec<Refusal> {
    let Some(old) = candidate.old.filter(|_| !ignored.is_empty() && !refusals.is_empty()) else {
        return Vec::new();
    };
    let (manifest, shape) = (candidate.manifest, candidate.kind.shape);
    let ignored = ignored.by_position(manifest, shape);
    take_refusals(refusals, manifest, shape, |refusal, path| {
        // The rules see the value that stays, which is known only if a cluster gave it.
        ignored.covers(path) && (is_about_text(refusal) || !old.is_from_cluster)
    })
}

/// Whether the server cannot even read the manifest, whatever that is applied to.
pub fn is_about_text(refusal: &Refusal) -> bool {
    use RefusalCode::{UnknownField, UnknownKind, WrongType};
    matches!(refusal.reason, UnknownKind | UnknownField | WrongType)
}

/// Of what `validate::assess` gives, in which only a CRD's rule makes a field immutable.
pub fn is_of_expression(refusal: &Refusal) -> bool {
    use RefusalCode::{Immutable, PolicyDenied, RuleFailed};
    matches!(refusal.reason, Immutable | PolicyDenied | RuleFailed)
}

/// `is_taken` also gets the refusal's path in the manifest, with items by their positions.
pub fn take_refusals(
    refusals: &mut Vec<Refusal>,
    manifest: &Value,
    shape: Shape,
    mut is_taken: impl FnMut(&Refusal, &FieldPath) -> bool,
) -> Vec<Refusal> {
    let mut paths = paths_as_written(refusals, manifest, shape).into_iter();
    refusals
        .extract_if(.., |refusal| paths.next().is_some_and(|path| is_taken(refusal, &path)))
        .collect()
}

/// Whether a refusal may go once the placeholders at its path are filled in.
pub fn is_due_to(
    refusal: &Refusal,
    path: &FieldPath,
    manifest: &Value,
    is_placeholder: impl Fn(&str) -> bool,
) -> bool {
    let value = value_at(manifest, path);
    match refusal.reason {
        _ if refusal.is_of_key => path.fields().last().is_some_and(is_placeholder),
        RefusalCode::UnknownField => false,
        // Nothing that is filled in makes a list of a map.
        RefusalCode::WrongType => is_placeholder(text(value)),
        _ => (!path.0.is_empty() || is_of_expression(refusal)) && has_text(value, &is_placeholder),
    }
}

/// Null if the manifest lacks it.
fn value_at<'a>(manifest: &'a Value, path: &FieldPath) -> &'a Value {
    path.0.iter().fold(manifest, |value, step| match step {
        Step::Field(name) => &value[name],
        Step::Index(position) => &value[*position],
        Step::Keys(_) | Step::Member(_) | Step::Every => &Value::Null,
    })
}

pub fn has_text(value: &Value, test: &impl Fn(&str) -> bool) -> bool {
    budget::make_room(0);
    match value {
        Value::Object(map) => map.values().any(|field| has_text(field, test)),
        Value::Array(list) => list.iter().any(|item| has_text(item, test)),
        scalar => test(text(scalar)),
    }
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
