//! Matches a request's refs with its snapshots.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::profile::Instance;
use super::{HashMode, TemplateResourceRef, Watching, frozen_schemas, stored};
use crate::budget;
use crate::data::path::FieldPath;
use crate::data::value::{Value, json};
use crate::diagnostic::limits::{self, MAX_ANSWER_VALUES, MAX_RULES};
use crate::diagnostic::{Error, ErrorCode, Result, WarningCode};
use crate::kube::{Identity, Manifests, Object, Resource};
use crate::snapshot::Head;
use crate::warning::Warning;

/// The refs of a request, each with its snapshot if there is one.
pub struct Watched {
    pub(super) objects: Vec<Object>,
    pub(super) refs: Vec<MatchedRef>,
    /// What was asked for, in a form that does not depend on order or spelling. The history stores
    /// its digest, so its form never changes.
    pub definition: Value,
    pub(super) require_fields: bool,
    /// That of the stored snapshot which the objects are from, if they are.
    pub head: Option<Head>,
    pub(super) warnings: Vec<Warning>,
}

pub(super) struct MatchedRef {
    pub named: TemplateResourceRef,
    /// Its position among the objects.
    pub snapshot: Option<usize>,
}

/// Where each distinct object first stands, in that order.
type Positions<'a> = IndexMap<Identity<'a>, usize>;

impl Watched {
    pub fn new(watching: Watching) -> Result<Self> {
        let Watching { resources, watch_fields, ignore_status_changes, require_fields, .. } =
            watching;
        let instance = Instance::new(watching.profile, watching.profile_cluster)?;
        let mut refs = instance.refs(watching.refs)?;
        let in_refs: usize = refs.iter().map(|named| 1 + named.watch_fields.len()).sum();
        limits::check(watch_fields.len() + in_refs, "refs and paths in them", MAX_RULES)?;
        for named in &mut refs {
            named.resource = placed(&named.resource, &instance);
        }
        let (mut objects, head) = match watching.stored {
            Some(stored) => stored.read(&refs).map(|read| (read.objects, Some(read.head)))?,
            None => (Manifests::objects_in(resources, "/resources")?, None),
        };
        for object in &mut objects {
            object.resource = placed(&object.resource, &instance);
        }
        let positions = distinct_positions(&objects)?;

        let mut warnings = Vec::new();
        let has_own_refs = !refs.is_empty();
        if !has_own_refs {
            refs = refs_to_all(&objects, &positions, &watch_fields, ignore_status_changes)?;
        } else if !watch_fields.is_empty() || ignore_status_changes {
            let message = "The top-level watchFields and ignoreStatusChanges do not apply to templateResourceRefs.";
            warnings.push(Warning::new(WarningCode::UnusedOption, message));
        }
        let refs = match_refs(refs, &positions, &instance)?;
        warnings.extend(in_other_namespaces(&refs, &positions));
        if let Some(head) = &head {
            warnings.extend(stored::check_coverage(&refs, head)?);
        }
        let definition = if has_own_refs {
            definition_of_refs(&refs)
        } else {
            Value::from_iter([("", definition_of_fields(&watch_fields, ignore_status_changes))])
        };
        Ok(Self { objects, refs, definition, require_fields, head, warnings })
    }
}

impl TemplateResourceRef {
    pub(super) fn mode(&self) -> HashMode {
        if !self.watch_fields.is_empty() {
            HashMode::WatchFields
        } else if self.ignore_status_changes {
            HashMode::IgnoreStatus
        } else {
            HashMode::Whole
        }
    }
}

fn placed(resource: &Resource, instance: &Instance) -> Resource {
    resource.placed(frozen_schemas().is_namespaced(resource), instance.namespace())
}

fn distinct_positions(objects: &[Object]) -> Result<Positions<'_>> {
    let mut positions = Positions::new();
    for (position, object) in objects.iter().enumerate() {
        let first = *positions.entry(object.resource.identity()).or_insert(position);
        if first != position && objects[first].value != object.value {
            let message = format!("{} is here twice, with different content", object.resource);
            return Err(Error::new(ErrorCode::DuplicateResource, message).at(object.place.clone()));
        }
    }
    Ok(positions)
}

/// What a request without refs means.
fn refs_to_all(
    objects: &[Object],
    positions: &Positions,
    watch_fields: &[FieldPath],
    ignore_status_changes: bool,
) -> Result<Vec<TemplateResourceRef>> {
    if objects.is_empty() {
        let message = "there is nothing to hash: send resources, templateResourceRefs or both";
        return Err(Error::new(ErrorCode::NothingToHash, message).at_pointer("/resources"));
    }
    limits::check(
        positions.len() * watch_fields.len(),
        "resources times paths",
        MAX_ANSWER_VALUES,
    )?;
    let ref_to = |&position: &usize| {
        budget::make_room(0);
        TemplateResourceRef {
            resource: objects[position].resource.clone(),
            identifier: String::new(),
            watch_fields: watch_fields.to_vec(),
            ignore_status_changes,
            optional: false,
        }
    };
    Ok(positions.values().map(ref_to).collect())
}

fn match_refs(
    refs: Vec<TemplateResourceRef>,
    positions: &Positions,
    instance: &Instance,
) -> Result<Vec<MatchedRef>> {
    let mut identifiers = HashSet::default();
    let mut matched = Vec::with_capacity(refs.len());
    for (index, mut named) in refs.into_iter().enumerate() {
        let refusal = |code, message: String| {
            Error::new(code, message).at_pointer(instance.pointer_to_ref(index))
        };
        budget::make_room(0);
        if named.identifier.is_empty() {
            named.identifier = identifier_of(&named.resource);
        }
        if !identifiers.insert(named.identifier.clone()) {
            let message =
                format!("the identifier {:?} is used twice", limits::start_of(&named.identifier));
            return Err(refusal(ErrorCode::DuplicateIdentifier, message));
        }
        let snapshot = positions.get(&named.resource.identity()).copied();
        if snapshot.is_none() && !named.optional {
            let message =
                format!("{} is not among the resources, and not optional", named.resource);
            return Err(refusal(ErrorCode::ResourceNotFound, message));
        }
        matched.push(MatchedRef { named, snapshot });
    }
    Ok(matched)
}

/// An optional ref that looks in the wrong namespace would hash to nothing for ever.
fn in_other_namespaces(refs: &[MatchedRef], positions: &Positions) -> Vec<Warning> {
    let namespaces = LazyCell::new(|| {
        let anywhere = positions.keys().map(|at| (Identity { namespace: "", ..*at }, at.namespace));
        anywhere.collect::<HashMap<_, _>>()
    });
    let mut warnings = Vec::new();
    for MatchedRef { named, .. } in refs.iter().filter(|matched| matched.snapshot.is_none()) {
        if let Some(other) =
            namespaces.get(&Identity { namespace: "", ..named.resource.identity() })
        {
            let message = format!(
                "The optional ref {} finds nothing, but the namespace {other} has an object of that name.",
                named.identifier
            );
            let warning = Warning::new(WarningCode::RefInOtherNamespace, message);
            warnings.push(warning.about(named.resource.clone()));
        }
    }
    warnings
}

fn identifier_of(resource: &Resource) -> String {
    let identity = resource.identity();
    format!("{}/{}/{}", identity.qualified_kind(), identity.namespace, identity.name)
}

fn definition_of_refs(refs: &[MatchedRef]) -> Value {
    let mut by_identifier = BTreeMap::new();
    for MatchedRef { named, .. } in refs {
        let fields = definition_of_fields(&named.watch_fields, named.ignore_status_changes);
        let definition = json!([identifier_of(&named.resource), fields.as_json(), named.optional]);
        by_identifier.insert(named.identifier.as_str(), definition);
    }
    Value::from_iter(by_identifier)
}

fn definition_of_fields(paths: &[FieldPath], ignores_status: bool) -> Value {
    let paths: BTreeSet<String> = paths.iter().map(FieldPath::to_string).collect();
    json!([paths, ignores_status && paths.is_empty()])
}
