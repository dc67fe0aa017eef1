//! A merge on its own: from three manifests to the whole object that the server would be sent.

use serde::Serialize;
use utoipa::ToSchema;

use super::apply::Applied;
use super::ignored_change::ignored_changes;
use super::unknowns::NO_BASELINE;
use super::{Apply, Conflict, FieldManager, Mode, annotation, refusals};
use crate::apiserver::kinds::count_template_change;
use crate::apiserver::ownership::{self, Owner};
use crate::apiserver::{
    Body, Parts, Update, immutable_fields, pruned_change, without_gated_fields,
};
use crate::data::value::{Value, or_null, text};
use crate::data::yaml::Lines;
use crate::diagnostic::{Error, ErrorCode, Result};
use crate::diff::Change;
use crate::filters::{Filtered, Filters, Ignoring};
use crate::kube::schema::{Kind, Schemas};
use crate::kube::{DEFAULT_NAMESPACE, Object, Resource};
use crate::redaction::{Redaction, Unredacted};
use crate::validate::{Assessment, Candidate, Context, Old, Refusal, SharedContext};
use crate::warning::Warning;

pub struct MergeObjects {
    pub local: Object,
    /// The text that local came as, if it did.
    pub local_text: Option<String>,
    /// Absent on creation.
    pub remote: Option<Object>,
    /// Absent if remote's annotation is to say what was applied last.
    pub recorded: Option<Object>,
    /// Other objects in the cluster.
    pub context: Vec<Object>,
}

pub struct MergeOptions {
    pub mode: Mode,
    pub field_manager: FieldManager,
    pub ignore_converged: bool,
    /// Refuse a merge in which conflicts cannot be seen.
    pub requires_baseline: bool,
    /// Give the object as the server would store it.
    pub server_defaults: bool,
    pub filters: Filters,
    pub schemas: Schemas,
}

/// What applying one object leaves.
#[derive(Debug, Serialize, ToSchema)]
pub struct MergeResponse {
    /// The whole object, ready for PUT. Secret values appear here and nowhere else.
    #[schema(value_type = Object)]
    pub merged: Unredacted,
    /// Whether there are any `changes`.
    pub changed: bool,
    /// What differs from remote to merged, both as the API server would store them.
    pub changes: Vec<Change>,
    /// The edits that were overridden.
    pub conflicts: Vec<Conflict>,
    /// Why the API server would refuse the merged object. Empty if it would accept it.
    pub refusals: Vec<Refusal>,
    /// What the answer does not cover, or what deserves a person's look.
    pub warnings: Vec<Warning>,
}

pub fn merge(mut objects: MergeObjects, options: &MergeOptions) -> Result<MergeResponse> {
    let is_namespaced = options.schemas.is_namespaced(&objects.local.resource);
    let resource = identify(&objects, is_namespaced)?;
    let kind = options.schemas.kind(&resource.api_version, &resource.kind);
    // A rule may name the namespace that an object without one would land in.
    let placed = resource.placed(is_namespaced, DEFAULT_NAMESPACE);
    let versions: Vec<&Value> =
        objects.others().chain([&objects.local]).map(|object| &object.value).collect();
    let filtered = Filtered { resource: &placed, versions: &versions, shape: kind.shape };
    let ignoring = options.filters.ignoring(filtered, None)?;
    let redaction = options.filters.redaction(filtered)?;

    let mut response = match objects.remote.take_if(|_| ignoring.whole_object) {
        Some(remote) => MergeResponse {
            merged: Unredacted(remote.value),
            changed: false,
            changes: Vec::new(),
            conflicts: Vec::new(),
            refusals: Vec::new(),
            warnings: Vec::new(),
        },
        None => Merger { options, resource: &resource, placed: &placed, kind, ignoring, redaction }
            .run(objects)?,
    };
    response.warnings.extend(Warning::unknown_kubernetes(options.schemas.cluster_version()));
    response.warnings.extend(options.filters.unused());
    Ok(response)
}

impl MergeObjects {
    fn others(&self) -> impl Iterator<Item = &Object> {
        self.remote.iter().chain(&self.recorded)
    }
}

/// Local's resource, once it is sure that all the sides are that one resource. A side without a
/// namespace takes another's.
fn identify(objects: &MergeObjects, is_namespaced: bool) -> Result<Resource> {
    let as_scoped = |object: &Object| {
        let mut resource = object.resource.clone();
        resource.namespace.take_if(|_| !is_namespaced);
        resource
    };
    let mut resource = as_scoped(&objects.local);
    for other in objects.others() {
        let mut theirs = as_scoped(other);
        theirs.namespace = theirs.namespace.or_else(|| resource.namespace.clone());
        resource.namespace = resource.namespace.or_else(|| theirs.namespace.clone());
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

struct Merger<'a> {
    options: &'a MergeOptions,
    resource: &'a Resource,
    /// The same, in the namespace that it would land in.
    placed: &'a Resource,
    kind: Kind<'a>,
    ignoring: Ignoring<'a>,
    redaction: Redaction<'a>,
}

impl Merger<'_> {
    fn run(&self, objects: MergeObjects) -> Result<MergeResponse> {
        let (options, shape) = (self.options, self.kind.shape);
        let is_update = objects.remote.is_some();
        let is_from_cluster = objects.remote.as_ref().is_some_and(Object::is_from_cluster);
        // What the server keeps around the body: remote's to begin with, and the result's in the end.
        let mut kept =
            objects.remote.map(|remote| Parts::of(remote.value, self.kind)).unwrap_or_default();
        let mut manifest = objects.local;
        manifest.value = annotation::in_namespace(manifest.value, self.resource);
        let annotation = self.new_annotation(&manifest.value, kept.last_applied.is_some());
        let sent = Parts::of(manifest.value.clone(), self.kind);

        let remote = is_update.then(|| Body::new(kept.body.take(), shape)).transpose()?;
        let local = Body::beside(sent.body, remote.as_ref(), shape)?;
        let recorded = self.applied_last(objects.recorded, &kept, is_update)?;
        let recorded = recorded.map(|it| Body::beside(it, remote.as_ref(), shape)).transpose()?;
        let owners = self.owners(&mut kept)?;
        let remote_as_sent = remote.as_ref().map_or(&Value::Null, |remote| &remote.sent);
        let missing_owners = self.ignoring.missing_owners(&owners).filter(|_| is_update);
        let owned = self.ignoring.owned(&owners, remote_as_sent, shape);
        let ignored = self.ignoring.with(owned.clone());
        let apply = Apply {
            kind: self.kind,
            mode: options.mode,
            field_manager: &options.field_manager,
            ignore_converged: options.ignore_converged,
            local: &local,
            recorded: recorded.as_ref().filter(|_| options.mode != Mode::ServerSide),
            remote: remote.as_ref().map(Body::view),
            last_applied: kept.last_applied.as_ref(),
            ignored: &ignored,
            redaction: &self.redaction,
        };
        let Applied {
            merged,
            changes,
            conflicts,
            unknowns,
            warnings: faults,
            owners,
            keeps_annotation,
        } = apply.run(owners).map_err(|error| error.at_pointer("/local"))?;

        let mut warnings = Vec::from_iter(missing_owners);
        warnings.extend(unknowns.warnings());
        if is_update {
            warnings.extend(Warning::version_mismatch(remote_as_sent, &local.sent));
        }
        warnings.extend(faults);
        warnings.extend(ignored_changes(&apply, recorded.as_ref(), &self.ignoring, owned)?);
        warnings.extend(pruned_change(remote_as_sent, &merged.sent, self.kind, apply.redaction));

        // kubectl sends no patch that would be empty.
        let is_unsent = options.mode == Mode::ClientSide
            && changes.is_empty()
            && annotation == kept.last_applied;
        kept.last_applied = annotation.or(kept.last_applied.filter(|_| keeps_annotation));
        let default_namespace = self.placed.namespace.as_deref().unwrap_or(DEFAULT_NAMESPACE);
        let context = SharedContext::new(objects.context, &options.schemas, default_namespace)?;
        let candidate = Candidate {
            resource: self.resource,
            namespace: self.placed.identity().namespace,
            kind: self.kind,
            schemas: &options.schemas,
            manifest: &manifest.value,
            sent: &merged.sent,
            stored: &merged.stored,
            old: remote.as_ref().map(|remote| Old {
                stored: &remote.stored,
                status: or_null(kept.status.as_ref()),
                server_metadata: Some(&kept.metadata),
                is_from_cluster,
            }),
            is_server_side: options.mode == Mode::ServerSide,
            changes_nothing: is_unsent,
            last_applied: text(or_null(kept.last_applied.as_ref())),
            redaction: &self.redaction,
            context: &Context::new(&context),
            filters: &options.filters,
        };
        let mut found = refusals::assess(&candidate)?;
        found.finish();
        let Assessment { mut refusals, warnings: of_server, .. } = found;
        refusals::take_ignored(&mut refusals, &candidate, &ignored);
        warnings.extend(of_server);
        if let Some(remote) = &remote {
            let status = or_null(kept.status.as_ref());
            let update = Update { old: &remote.stored, status, new: &merged.stored };
            refusals.extend(self.immutable(update, &changes));
        }
        if !refusals.is_empty() {
            let mut lines = objects.local_text.and_then(|text| Lines::of(text.into()));
            refusals::add_lines(&mut refusals, &manifest, shape, lines.as_mut());
        }

        kept.body = self.body_to_give(merged, remote.as_ref());
        if !is_update && !options.server_defaults {
            kept.status = sent.status;
        }
        if let Some(namespace) = &self.resource.namespace {
            kept.metadata.insert("namespace".into(), namespace.as_str().into());
        }
        if options.mode == Mode::ServerSide {
            kept.managed_fields = ownership::write(owners);
        }
        Ok(MergeResponse {
            merged: Unredacted(kept.assemble()),
            changed: !changes.is_empty(),
            changes,
            conflicts,
            refusals,
            warnings: warnings
                .into_iter()
                .map(|warning| warning.about(self.resource.clone()))
                .collect(),
        })
    }

    /// None where this mode writes no last-applied annotation.
    fn new_annotation(&self, manifest: &Value, remote_has_one: bool) -> Option<Value> {
        let MergeOptions { mode, field_manager, .. } = self.options;
        let is_written = mode.writes_last_applied(field_manager, remote_has_one);
        is_written.then(|| annotation::write(manifest, *mode).into())
    }

    /// What a plan would replace the object for.
    fn immutable(&self, update: Update, changes: &[Change]) -> impl Iterator<Item = Refusal> {
        let paths = immutable_fields(update, changes, self.kind, &self.redaction);
        paths.into_iter().map(Refusal::immutable)
    }

    /// Server-side, ownership takes its place, and only a warning about ignored managers needs it.
    fn applied_last(
        &self,
        recorded: Option<Object>,
        remote: &Parts,
        is_update: bool,
    ) -> Result<Option<Value>> {
        let is_server_side = self.options.mode == Mode::ServerSide;
        if is_server_side && !self.ignoring.names_managers() {
            return Ok(None);
        }
        let body = match recorded {
            Some(recorded) => Some(Parts::of(recorded.value, self.kind).body),
            None => annotation::read(remote.last_applied.as_ref(), self.kind)?,
        };
        if body.is_none() && is_update && !is_server_side && self.options.requires_baseline {
            let message = format!("{NO_BASELINE} Send `recorded`.");
            return Err(Error::new(ErrorCode::NoBaseline, message).at_pointer("/remote"));
        }
        Ok(body)
    }

    /// Remote's managedFields, which are only read where something needs them.
    fn owners(&self, remote: &mut Parts) -> Result<Vec<Owner>> {
        let entries = if self.options.mode == Mode::ServerSide {
            remote.managed_fields.take()
        } else if self.ignoring.names_managers() {
            remote.managed_fields.clone()
        } else {
            None
        };
        ownership::read(entries).map_err(|error| error.at_pointer("/remote"))
    }

    fn body_to_give(&self, mut merged: Body, remote: Option<&Body>) -> Value {
        if !self.options.server_defaults {
            return merged.sent;
        }
        if let Some(remote) = remote {
            count_template_change(&mut merged.stored, &remote.stored, self.kind.shape);
        }
        let old = or_null(remote.map(|remote| &remote.stored));
        without_gated_fields(&merged.stored, old, self.kind.shape).into_owned()
    }
}
