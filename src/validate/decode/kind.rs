//! Kinds that are surely not served: their CRD lacks the version, or they claim to be Kubernetes' own.

use super::nearest::nearest;
use crate::data::path::FieldPath;
use crate::diagnostic::{RefusalCode, WarningCode};
use crate::kube::schema::{Elsewhere, Kind, KindName, Origin, Schemas};
use crate::kube::{Resource, group_of};
use crate::validate::at::either;
use crate::validate::findings::{as_code, quoted};
use crate::validate::{Assessment, Candidate, Refusal};

pub fn check(candidate: &Candidate, assessment: &mut Assessment) {
    let Some(refusal) = unserved_kind(candidate.resource, candidate.kind, candidate.schemas) else {
        return;
    };
    let is_built_in = candidate.schemas.crd_versions(candidate.resource).is_none();
    if is_built_in && candidate.schemas.cluster_version().is_guess() {
        assessment.warnings.push(refusal.into_warning(WarningCode::UnknownKubernetes));
    } else {
        assessment.refusals.insert(0, refusal);
    }
}

pub fn unserved_kind(resource: &Resource, kind: Kind, schemas: &Schemas) -> Option<Refusal> {
    if let Some(served) = schemas.crd_versions(resource) {
        let is_served = served.iter().any(|version| *version == resource.api_version);
        return (!is_served).then(|| unserved_by_crd(served));
    }
    // kubectl reads `/v1` as `v1`.
    let api_version = resource.api_version.strip_prefix('/').unwrap_or(&resource.api_version);
    let name = KindName { api_version, kind: &resource.kind };
    if kind.origin != Origin::Unknown
        || schemas.serves(name)
        || !claims_to_be_built_in(name, schemas)
    {
        return None;
    }
    let Advice { field, sentence } = advise(name, schemas);
    let message = format!(
        "Kubernetes {} cannot apply {} in {}. {sentence}",
        schemas.version(),
        quoted(name.kind),
        quoted(name.api_version),
    );
    Some(Refusal::new(RefusalCode::UnknownKind, message).at(FieldPath::of_fields(&[field])))
}

fn unserved_by_crd(served: &[String]) -> Refusal {
    const NAMED: usize = 5;
    let message = match served {
        [] => "The CRD serves no API version.".into(),
        _ => format!(
            "The CRD does not serve this API version. Use {}.",
            either(served.iter().take(NAMED).map(|version| as_code(version)))
        ),
    };
    Refusal::new(RefusalCode::UnknownKind, message).at(FieldPath::of_fields(&["apiVersion"]))
}

fn claims_to_be_built_in(name: KindName, schemas: &Schemas) -> bool {
    let group = group_of(name.api_version);
    // A CRD's group has a dot, so `core/v1` or `rbac/v1` before a built-in kind is a slip.
    schemas.is_built_in_group(group)
        || (!group.contains('.') && schemas.built_in_kinds().any(|known| known.kind == name.kind))
}

struct Advice {
    /// The field to change.
    field: &'static str,
    sentence: String,
}

fn advise(name: KindName, schemas: &Schemas) -> Advice {
    let about_version = |sentence| Advice { field: "apiVersion", sentence };
    if let Some(api_version) = served_version(name, schemas) {
        return about_version(format!("Use `{api_version}`."));
    }
    match schemas.kind_elsewhere(name) {
        Some(Elsewhere::Since(first)) => about_version(format!("It needs {first} or later.")),
        Some(Elsewhere::Until(last)) => about_version(format!("It was removed after {last}.")),
        None if name.kind == "PodSecurityPolicy" => Advice {
            field: "kind",
            sentence: "It was removed in 1.25. Pod Security labels on the Namespace replace it.".into(),
        },
        None if is_prerelease(name.api_version) => about_version(
            "Alpha and beta APIs are off by default. If the cluster serves this one, send its OpenAPI document."
                .into(),
        ),
        None => {
            let kinds = schemas.built_in_kinds().map(|known| known.kind);
            let Some(kind) = nearest(name.kind, kinds) else {
                return about_version("If it is a custom resource, check its group.".into());
            };
            let api_version = served_version(KindName { kind, ..name }, schemas).unwrap_or_default();
            let sentence = format!("The nearest kind is `{kind}`, in `{api_version}`.");
            Advice { field: "kind", sentence }
        }
    }
}

fn is_prerelease(api_version: &str) -> bool {
    api_version.contains("alpha") || api_version.contains("beta")
}

/// The best API version that has a kind of this name: of the same group, stable, and the newest.
fn served_version(name: KindName, schemas: &Schemas) -> Option<&'static str> {
    let same_kind = schemas.built_in_kinds().filter(|known| known.kind == name.kind);
    same_kind.map(|known| known.api_version).max_by_key(|&api_version| {
        let is_same_group = group_of(api_version) == group_of(name.api_version);
        (is_same_group, !is_prerelease(api_version), api_version)
    })
}
