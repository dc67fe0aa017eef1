//! Custom resources, held to the schema and the CEL rules of their CRD.

mod judged;
mod keywords;
mod node;
mod rules;
mod structure;

use std::ops::ControlFlow;

pub(super) use keywords::check_default;
pub(super) use node::declared_field;
pub(super) use structure::embedded;

use super::at::At;
use super::findings::inspect;
use super::syntax::field_path;
use super::{Assessment, Candidate, Refusal};
use crate::data::path::FieldPath;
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

/// The changes of an update that a rule of the CRD lets no update make.
pub fn frozen_changes(candidate: &Candidate) -> Result<Vec<Refusal>> {
    let Some(definition) = candidate.kind.definition else { return Ok(Vec::new()) };
    let mut refusals = judge(candidate, definition, Selection::Freezing)?.refusals;
    refusals.retain(|refusal| refusal.reason == RefusalCode::Immutable);
    Ok(refusals)
}

fn judge(
    candidate: &Candidate,
    definition: &Definition,
    selection: Selection,
) -> Result<Assessment> {
    let object = judged::new_object(candidate, &definition.schema);
    let old = judged::old_object(candidate, &definition.schema, &object);
    inspect(candidate, &object, |at| {
        let root = Node::new(at, &definition.schema, old.as_deref());
        let mut flow = ControlFlow::Continue(());
        if selection == Selection::All {
            flow = keywords::check(root);
            structure::embedded_resources(root);
            structure::unique_items(root);
            definition.crd.iter().for_each(|crd| replicas(root.at, crd));
        }
        if flow.is_continue() {
            let is_old_unconverted =
                old.as_ref().is_some_and(|old| old["apiVersion"] != object["apiVersion"])
                    && !candidate.kind.has_equal_versions;
            let rules =
                Rules { selection, may_quote: !candidate.has_hidden_values(), is_old_unconverted };
            _ = rules.check(root);
        }
    })
}

/// The three-way merge keeps each member of a set once, but every deployer sends what is written.
fn repeats_as_written(candidate: &Candidate, definition: &Definition) -> Result<Assessment> {
    let old = candidate.old.map(|old| old.stored);
    let mut found = inspect(candidate, candidate.manifest, |manifest| {
        structure::unique_items(Node::new(manifest, &definition.schema, old));
    })?;
    let is_dropped =
        |path: &FieldPath| candidate.kind.has_status && path.after(&["status"]).is_some();
    found.refusals.retain(|refusal| !refusal.path.as_ref().is_some_and(is_dropped));
    Ok(found)
}

/// The field that the `scale` subresource stands for.
fn replicas(root: At, crd: &CrdVersion) {
    let names = field_path::dotted(&crd.replicas_path).unwrap_or_default();
    let count = root.below(&names);
    let is_count = count.int().is_some_and(|count| (0..=i32::MAX.into()).contains(&count));
    if !names.is_empty() && count.is_set() && !is_count {
        count.invalid("must be from 0 to 2147483647, since the CRD scales by it");
    }
}
