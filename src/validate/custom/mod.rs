//! Custom resources, held to the schema and the CEL rules of their CRD.

mod keywords;
mod node;
mod rules;
mod structure;

use std::borrow::Cow;

pub(super) use keywords::check_default;
pub(super) use structure::embedded;

use super::at::{At, Setting};
use super::syntax::field_path;
use super::{Assessment, Candidate};
use crate::budget;
use crate::data::path::FieldPath;
use crate::data::value::{Value, items};
use crate::diagnostic::{RefusalCode, Result, WarningCode};
use crate::kube::schema::{CrdVersion, Definition};
use crate::warning::Warning;
use node::Node;
use rules::{Rules, Selection};

/// The first minor version in which an update may keep a value that breaks the schema, and in which
/// `optionalOldSelf` counts.
const RATCHETS: u8 = 30;

pub(super) fn check(candidate: &Candidate) -> Result<Assessment> {
    let Some(definition) = candidate.kind.definition else { return Ok(Assessment::default()) };
    let mut assessment = judge(candidate, definition, Selection::All)?;
    if !assessment.refusals.iter().any(|refusal| refusal.reason == RefusalCode::Duplicate) {
        assessment.append(repeats_as_written(candidate, definition)?);
    }
    let Some(crd) = &definition.crd else {
        let why =
            "An OpenAPI document may lack defaults, so send the CRD to be sure. By the document";
        let doubtful = assessment.refusals.extract_if(.., |it| it.reason != RefusalCode::Immutable);
        assessment
            .warnings
            .extend(doubtful.map(|it| it.into_warning_after(WarningCode::NotChecked, why)));
        return Ok(assessment);
    };
    if crd.is_deprecated {
        let warning =
            Warning::new(WarningCode::ServerWarning, "The CRD deprecates this API version.");
        assessment.warnings.push(warning.at("apiVersion"));
    }
    Ok(assessment)
}

/// The places at which an update changes what a rule of the CRD lets no update change.
pub fn frozen_fields(candidate: &Candidate) -> Result<Vec<FieldPath>> {
    let Some(definition) = candidate.kind.definition else { return Ok(Vec::new()) };
    let refusals = judge(candidate, definition, Selection::Freezing)?.refusals;
    let mut paths: Vec<_> = refusals.into_iter().map(|it| it.path.unwrap_or_default()).collect();
    paths.dedup();
    Ok(paths)
}

fn judge(
    candidate: &Candidate,
    definition: &Definition,
    selection: Selection,
) -> Result<Assessment> {
    let (object, old) = (as_judged(candidate), old_as_judged(candidate));
    let setting = Setting::of(candidate);
    let root = Node::root(At::root(&object, &setting), &definition.schema, old.as_deref());
    let mut are_rules_tried = true;
    if selection == Selection::All {
        are_rules_tried = keywords::check(root);
        structure::embedded_resources(root);
        structure::unique_items(root);
        definition.crd.iter().for_each(|crd| replicas(root.at, crd));
    }
    if are_rules_tried {
        let may_quote = !candidate.has_hidden_values();
        Rules { selection, may_quote }.check(root);
    }
    setting.findings.explain(&object, candidate.kind.shape, candidate.redaction)
}

/// The three-way merge keeps each member of a set once, but every deployer sends what is written.
fn repeats_as_written(candidate: &Candidate, definition: &Definition) -> Result<Assessment> {
    let (setting, old) = (Setting::of(candidate), candidate.old.map(|old| old.stored));
    let manifest = Node::root(At::root(candidate.manifest, &setting), &definition.schema, old);
    structure::unique_items(manifest);
    let mut found =
        setting.findings.explain(candidate.manifest, candidate.kind.shape, candidate.redaction)?;
    let is_dropped =
        |path: &FieldPath| candidate.kind.has_status && path.after(&["status"]).is_some();
    found.refusals.retain(|refusal| !refusal.path.as_ref().is_some_and(is_dropped));
    Ok(found)
}

fn as_judged<'a>(candidate: &Candidate<'a>) -> Cow<'a, Value> {
    let mut object = with_old_status(candidate.stored, candidate);
    if let Some(name) = candidate.generated_name() {
        object.to_mut()["metadata"]["name"] = name.into();
    }
    if candidate.is_server_side && has_null(candidate.sent) {
        let schema = candidate.kind.definition.map_or(&Value::Null, |it| &it.schema);
        restore_nulls(object.to_mut(), candidate.sent, schema);
    }
    object
}

fn old_as_judged<'a>(candidate: &Candidate<'a>) -> Option<Cow<'a, Value>> {
    Some(with_old_status(candidate.old?.stored, candidate))
}

/// A status that is a subresource outlasts an update, and a rule at the root can read it.
fn with_old_status<'a>(body: &'a Value, candidate: &Candidate) -> Cow<'a, Value> {
    let mut object = Cow::Borrowed(body);
    if let Some(old) = candidate.old.filter(|old| !old.status.is_null()) {
        object.to_mut()["status"] = old.status.clone();
    }
    object
}

fn has_null(value: &Value) -> bool {
    match value {
        Value::Object(map) => map.values().any(has_null),
        Value::Array(list) => list.iter().any(has_null),
        other => other.is_null(),
    }
}

/// Other requests lose their nulls as they are read. What a server-side apply merges is not read
/// again, so its nulls are judged, unless a default has taken their place.
fn restore_nulls(stored: &mut Value, sent: &Value, schema: &Value) {
    budget::make_room(0);
    match (stored, sent) {
        (Value::Object(stored), Value::Object(sent)) => {
            for (name, field) in sent {
                let Some(schema) = node::schema_of_field(schema, name) else { continue };
                match stored.get_mut(name) {
                    Some(kept) => restore_nulls(kept, field, schema),
                    None if field.is_null() => stored.insert(name.clone(), Value::Null),
                    None => {}
                }
            }
        }
        (Value::Array(stored), sent) => {
            for (kept, item) in stored.iter_mut().zip(items(sent)) {
                restore_nulls(kept, item, &schema["items"]);
            }
        }
        _ => {}
    }
}

/// The field that the `scale` subresource stands for.
fn replicas(root: At, crd: &CrdVersion) {
    let names = field_path::dotted(&crd.replicas_path).unwrap_or_default();
    let count = names.iter().fold(root, |at, name| at.field(name));
    let is_count = count.int().is_some_and(|count| (0..=i32::MAX.into()).contains(&count));
    if !names.is_empty() && count.is_set() && !is_count {
        count.invalid("must be from 0 to 2147483647, since the CRD scales by it");
    }
}
