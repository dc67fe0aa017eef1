//! The merge request: from its three manifests to the whole merged object.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::unknowns::NO_BASELINE;
use super::{Apply, Conflict, Mode, annotation, recorded_in, server_side};
use crate::apiserver::kinds::count_template_change;
use crate::apiserver::{Body, Parts, ownership, pruned_change};
use crate::data::value::Value;
use crate::diagnostic::{Error, ErrorCode, Result};
use crate::diff::Change;
use crate::filters::{Filters, IgnoreRule, RedactRule};
use crate::kube::schema::{Definitions, KubernetesVersion, Schemas};
use crate::kube::{DEFAULT_NAMESPACE, Manifests, Object, Resource};
use crate::redaction::Unredacted;
use crate::warning::Warning;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct MergeRequest {
    /// One object: what you want. Without a namespace it takes remote's.
    local: Manifests,
    /// The live object. Absent means that local is being created.
    remote: Option<Manifests>,
    /// What was applied last. The default is remote's last-applied annotation.
    recorded: Option<Manifests>,
    #[serde(default)]
    mode: Mode,
    /// Answer 409 if there is a conflict.
    #[serde(default)]
    pub fail_on_conflict: bool,
    /// In three-way mode, drop the conflicts where local already equals remote.
    #[serde(default)]
    ignore_converged: bool,
    /// Give `merged` as the API server would store it, not in local's spelling.
    #[serde(default)]
    server_defaults: bool,
    /// Who applies, in server-side mode.
    #[serde(default = "default_field_manager")]
    #[schema(default = "kubectl")]
    field_manager: String,
    /// CustomResourceDefinitions whose schemas apply.
    crds: Option<Manifests>,
    /// An OpenAPI v2 or v3 document whose schemas apply.
    #[schema(value_type = Option<Object>)]
    openapi: Option<Value>,
    #[serde(default, deserialize_with = "crate::api::envelope::null_as_empty")]
    ignore: Vec<IgnoreRule>,
    #[serde(default, deserialize_with = "crate::api::envelope::null_as_empty")]
    redact: Vec<RedactRule>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct MergeResponse {
    /// The whole object, ready for PUT. Secret values appear here and nowhere else.
    #[schema(value_type = Object)]
    pub merged: Unredacted,
    pub changed: bool,
    /// From remote to merged, both as stored.
    pub changes: Vec<Change>,
    /// The edits that were overridden.
    pub conflicts: Vec<Conflict>,
    pub warnings: Vec<Warning>,
}

pub fn default_field_manager() -> String {
    server_side::KUBECTL.into()
}

pub fn check_field_manager(name: &str) -> Result<()> {
    if name.is_empty() || name.len() > 128 || name.contains(char::is_control) {
        let message = "a field manager has 1 to 128 printable characters";
        return Err(Error::new(ErrorCode::InvalidRequest, message).at_pointer("/fieldManager"));
    }
    Ok(())
}

pub fn no_baseline(message: &str, pointer: &str) -> Error {
    Error::new(ErrorCode::NoBaseline, message).at_pointer(pointer)
}

/// Local's resource, once it is sure that all the sides are that one resource.
fn identify(local: &Object, others: [&Option<Object>; 2], schemas: &Schemas) -> Result<Resource> {
    let mut resource = local.resource.clone();
    let is_namespaced = schemas.is_namespaced(&resource);
    resource.namespace.take_if(|_| !is_namespaced);
    for other in others.into_iter().flatten() {
        let mut theirs = other.resource.clone();
        theirs.namespace =
            theirs.namespace.filter(|_| is_namespaced).or(resource.namespace.clone());
        resource.namespace = resource.namespace.or(theirs.namespace.clone());
        if theirs.identity() != resource.identity() {
            let message = format!(
                "this is {theirs} ({}), but local is {resource} ({})",
                theirs.api_version, resource.api_version
            );
            return Err(Error::new(ErrorCode::IdentityMismatch, message).at(other.place.clone()));
        }
    }
    Ok(resource)
}

pub fn merge(request: MergeRequest) -> Result<MergeResponse> {
    let MergeRequest { mode, ref field_manager, ignore_converged, .. } = request;
    check_field_manager(field_manager)?;
    let rules = Filters::new(request.ignore, request.redact)?;
    let definitions = Definitions { crds: request.crds, openapi: request.openapi };
    let schemas = Schemas::read(KubernetesVersion::LATEST, definitions)?;
    let single = |manifests: Option<Manifests>, pointer| {
        manifests.map_or(Ok(None), |m| m.into_single(pointer))
    };
    let no_local = || {
        Error::new(ErrorCode::NotOneObject, "expected one object, found none").at_pointer("/local")
    };
    let mut local = request.local.into_single("/local")?.ok_or_else(no_local)?;
    let (mut remote, recorded) =
        (single(request.remote, "/remote")?, single(request.recorded, "/recorded")?);
    let resource = identify(&local, [&remote, &recorded], &schemas)?;
    let kind = schemas.kind(&resource.api_version, &resource.kind);
    let shape = kind.shape;
    let objects: Vec<&Value> =
        remote.iter().chain(&recorded).chain([&local]).map(|object| &object.value).collect();
    // A rule may name the namespace that an object without one would land in.
    let is_namespaced = schemas.is_namespaced(&resource);
    let applicable =
        rules.on(&resource.placed(is_namespaced, DEFAULT_NAMESPACE), None, &objects, shape)?;

    if let Some(Object { value: merged, .. }) = remote.take_if(|_| applicable.ignores_object) {
        let (changes, conflicts) = Default::default();
        return Ok(MergeResponse {
            merged: Unredacted(merged),
            changed: false,
            changes,
            conflicts,
            warnings: rules.unused(),
        });
    }

    match &resource.namespace {
        Some(namespace) => local.value["metadata"]["namespace"] = namespace.as_str().into(),
        None => drop(local.value["metadata"].as_object_mut().map(|map| map.remove("namespace"))),
    }
    let exists = remote.is_some();
    let mut live = remote.map(|remote| Parts::of(remote.value, kind)).unwrap_or_default();
    let writes_annotation = match mode {
        Mode::ThreeWay => live.last_applied.is_some(),
        Mode::ClientSide => true,
        Mode::ServerSide => live.last_applied.is_some() && field_manager == server_side::KUBECTL,
    };
    let annotation =
        writes_annotation.then(|| annotation::write(&local.value, mode != Mode::ServerSide));
    let sent = Parts::of(local.value, kind);

    let local = Body::new(sent.body, shape)?;
    let remote = exists.then(|| Body::new(live.body.take(), shape)).transpose()?;
    let recorded = match recorded {
        _ if mode == Mode::ServerSide => None,
        Some(recorded) => Some(Body::of(recorded.value, kind)?),
        None => recorded_in(live.last_applied.as_ref(), kind)?,
    };
    if request.fail_on_conflict && exists && recorded.is_none() && mode != Mode::ServerSide {
        return Err(no_baseline(&format!("{NO_BASELINE} Send `recorded`."), "/remote"));
    }
    let entries = match mode {
        Mode::ServerSide => live.managed_fields.take(),
        _ => live.managed_fields.as_ref().filter(|_| applicable.names_managers()).cloned(),
    };
    let owners = ownership::read(entries).map_err(|error| error.at_pointer("/remote"))?;
    let mut warnings = Vec::from_iter(applicable.missing_owners(&owners).filter(|_| exists));
    let ignored = applicable.ignored(
        &owners,
        remote.as_ref().map_or(&Value::Null, |remote| &remote.sent),
        shape,
    );

    let apply = Apply {
        kind,
        mode,
        field_manager,
        ignore_converged,
        local: &local,
        recorded: recorded.as_ref(),
        remote: remote.as_ref().map(Body::view),
        last_applied: live.last_applied.as_ref(),
        ignored: &ignored,
        redaction: &applicable.redaction(shape),
    };
    let mut applied = apply.run(owners).map_err(|error| error.at_pointer("/local"))?;
    warnings.extend(applied.unknowns.warnings());
    if let Some(remote) = &remote {
        warnings.extend(Warning::version_mismatch(&remote.sent, &local.sent));
    }
    warnings.append(&mut applied.warnings);
    let before = remote.as_ref().map_or(&Value::Null, |remote| &remote.sent);
    warnings.extend(pruned_change(before, &applied.merged.sent, kind, apply.redaction));

    match &remote {
        Some(remote) => count_template_change(&mut applied.merged.stored, &remote.stored, shape),
        None => live.status = sent.status.filter(|_| !request.server_defaults),
    }
    live.metadata
        .extend(resource.namespace.clone().map(|namespace| ("namespace".into(), namespace.into())));
    live.managed_fields = live
        .managed_fields
        .or_else(|| ownership::write(applied.owners).filter(|_| mode == Mode::ServerSide));
    live.last_applied =
        annotation.map(Value::from).or(live.last_applied.filter(|_| applied.keeps_annotation));
    live.body = if request.server_defaults { applied.merged.stored } else { applied.merged.sent };
    let warnings = warnings
        .into_iter()
        .map(|warning| warning.about(resource.clone()))
        .chain(rules.unused())
        .collect();
    Ok(MergeResponse {
        merged: Unredacted(live.assemble()),
        changed: !applied.changes.is_empty(),
        changes: applied.changes,
        conflicts: applied.conflicts,
        warnings,
    })
}
