//! What depends on the version of Kubernetes: feature gates and deprecated APIs.

use std::borrow::Cow;

use foldhash::HashSet;

use super::at::At;
use super::findings::inspect;
use super::{Candidate, decode};
use crate::apiserver::{self, gated_fields};
use crate::data::path::FieldPath;
use crate::data::value::{Value, or_null};
use crate::diagnostic::{Result, WarningCode};
use crate::kube::schema::{KindName, Origin};
use crate::warning::Warning;

/// The merged object as the server's rules see it, which is without the fields that it drops.
pub(super) fn without_gated_fields<'a>(candidate: &Candidate<'a>) -> Cow<'a, Value> {
    if candidate.kind.origin != Origin::BuiltIn {
        return Cow::Borrowed(candidate.stored);
    }
    let shape = candidate.kind.shape;
    let mut object = apiserver::without_gated_fields(candidate.stored, old_of(candidate), shape);
    if candidate.is_server_side {
        decode::wrap_integers(&mut object, shape);
    }
    object
}

pub(super) fn warnings(candidate: &Candidate) -> Result<Vec<Warning>> {
    if candidate.kind.origin != Origin::BuiltIn {
        return Ok(Vec::new());
    }
    let mut warnings = edited_gated_fields(candidate)?;
    warnings.extend(deprecated_api(candidate));
    Ok(warnings)
}

fn old_of<'a>(candidate: &Candidate<'a>) -> &'a Value {
    or_null(candidate.old.map(|old| old.stored))
}

fn edited_gated_fields(candidate: &Candidate) -> Result<Vec<Warning>> {
    let (shape, version) = (candidate.kind.shape, candidate.schemas.version());
    let warn_of_edited = |root: At| {
        let fields = gated_fields(root.value(), shape);
        if fields.is_empty() {
            return;
        }
        let before = gated_fields(old_of(candidate), shape);
        let before: HashSet<_> = before.iter().map(|field| (field.name, field.value)).collect();
        for field in fields.iter().filter(|field| !before.contains(&(field.name, field.value))) {
            let gate = field.gate.name;
            let predicate = format!(
                "needs the feature gate {gate}, which is off by default in Kubernetes {version}. Without it, the server drops the field"
            );
            root.inner(field.value).warn(WarningCode::GatedField, predicate);
        }
    };
    Ok(inspect(candidate, candidate.stored, warn_of_edited)?.warnings)
}

fn deprecated_api(candidate: &Candidate) -> Option<Warning> {
    let resource = candidate.resource;
    let name = KindName { api_version: &resource.api_version, kind: &resource.kind };
    let deprecation = candidate.schemas.deprecation(name)?;
    let end =
        deprecation.removed_in.map(|version| format!(", and Kubernetes {version} removes it"));
    let message = format!(
        "{} is deprecated{}. Use {}.",
        deprecation.of,
        end.unwrap_or_default(),
        deprecation.successor
    );
    Some(
        Warning::new(WarningCode::ServerWarning, message).at(FieldPath::of_fields(&["apiVersion"])),
    )
}
