//! Matches a request's refs with its snapshots, and hashes each.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::{
    ALGORITHM, HashMode, HashResponse, RefHash, TemplateResourceRef, frozen_schemas, projection,
    sha256_hex,
};
use crate::data::go_json;
use crate::data::path::FieldPath;
use crate::data::value::{Value, json, size};
use crate::diagnostic::limits::{self, MAX_ANSWER_VALUES, MAX_RULES, Tally};
use crate::diagnostic::{Error, ErrorCode, Result, WarningCode};
use crate::filters::PathWork;
use crate::kube::schema::Shape;
use crate::kube::{DEFAULT_NAMESPACE, Manifests, Object, PathTree, Resource};
use crate::redaction::{Redaction, Screened};
use crate::warning::Warning;

/// The refs of a request, each with its snapshot if there is one.
pub struct Watched {
    objects: Vec<Object>,
    refs: Vec<(TemplateResourceRef, Option<usize>)>,
    /// What was asked for, in a form that does not depend on order or spelling.
    pub definition: Value,
    require_fields: bool,
    warnings: Vec<Warning>,
}

/// A ref that has its snapshot.
pub struct Found<'a> {
    pub identifier: &'a str,
    pub resource: &'a Resource,
    pub object: &'a Value,
    pub shape: Shape<'static>,
    /// What is hashed.
    pub json: &'a str,
    mode: HashMode,
    paths: &'a PathTree,
}

impl Found<'_> {
    /// The watched part of the object, with `stand_in` in place of each hidden value.
    pub fn project(
        &self,
        redaction: &Redaction,
        stand_in: &mut impl FnMut(&Value) -> Value,
    ) -> Value {
        let screen = redaction.screen(self.object);
        let mut copy = |kept: Screened| kept.replace_hidden(stand_in);
        projection::project(screen.root(), self.shape, self.mode, self.paths, &mut copy)
    }
}

fn identifier_of(resource: &Resource) -> String {
    let identity = resource.identity();
    let dot = if identity.group.is_empty() { "" } else { "." };
    format!("{}{dot}{}/{}/{}", identity.kind, identity.group, identity.namespace, identity.name)
}

impl TemplateResourceRef {
    fn mode(&self) -> HashMode {
        match (self.watch_fields.is_empty(), self.ignore_status_changes) {
            (false, _) => HashMode::WatchFields,
            (true, true) => HashMode::IgnoreStatus,
            (true, false) => HashMode::Whole,
        }
    }
}

fn definition_of(paths: &[FieldPath], ignores_status: bool) -> Value {
    let paths: std::collections::BTreeSet<String> =
        paths.iter().map(FieldPath::to_string).collect();
    json!([paths, ignores_status && paths.is_empty()])
}

impl Watched {
    pub fn new(
        resources: Option<Manifests>,
        mut refs: Vec<TemplateResourceRef>,
        (watch_fields, ignore_status_changes): (Vec<FieldPath>, bool),
        require_fields: bool,
    ) -> Result<Self> {
        let paths = watch_fields.len()
            + refs.iter().map(|named| 1 + named.watch_fields.len()).sum::<usize>();
        limits::check(paths, "refs and paths in them", MAX_RULES)?;
        let schemas = frozen_schemas();
        let place = |resource: &Resource| {
            resource.placed(schemas.is_namespaced(resource), DEFAULT_NAMESPACE)
        };
        let mut objects =
            resources.map(|all| all.into_objects("/resources")).transpose()?.unwrap_or_default();
        objects.iter_mut().for_each(|object| object.resource = place(&object.resource));
        refs.iter_mut().for_each(|named| named.resource = place(&named.resource));
        let mut warnings = Vec::new();
        let mut positions = HashMap::default();
        let mut distinct = Vec::new();
        for (position, object) in objects.iter().enumerate() {
            match *positions.entry(object.resource.identity()).or_insert(position) {
                first if first == position => distinct.push(position),
                first if objects[first].value == object.value => {}
                _ => {
                    let message =
                        format!("{} is here twice, with different content", object.resource);
                    return Err(
                        Error::new(ErrorCode::DuplicateResource, message).at(object.place.clone())
                    );
                }
            }
        }

        let mut definitions = BTreeMap::new();
        if refs.is_empty() {
            if objects.is_empty() {
                let message =
                    "there is nothing to hash: send resources, templateResourceRefs or both";
                return Err(Error::new(ErrorCode::NothingToHash, message).at_pointer("/resources"));
            }
            limits::check(
                distinct.len() * watch_fields.len(),
                "resources times paths",
                MAX_ANSWER_VALUES,
            )?;
            definitions.insert(String::new(), definition_of(&watch_fields, ignore_status_changes));
            refs.extend(distinct.into_iter().map(|position| TemplateResourceRef {
                resource: objects[position].resource.clone(),
                identifier: String::new(),
                watch_fields: watch_fields.clone(),
                ignore_status_changes,
                optional: false,
            }));
        } else if !watch_fields.is_empty() || ignore_status_changes {
            let message = "The top-level watchFields and ignoreStatusChanges do not apply to templateResourceRefs.";
            warnings.push(Warning::new(WarningCode::UnusedOption, message));
        }
        let is_implied = !definitions.is_empty();
        let mut identifiers = HashSet::default();
        let mut found = Vec::new();
        for (index, named) in refs.iter_mut().enumerate() {
            let refuse = |code, message| {
                Err(Error::new(code, message).at_pointer(format!("/templateResourceRefs/{index}")))
            };
            if named.identifier.is_empty() {
                named.identifier = identifier_of(&named.resource);
            }
            if !identifiers.insert(named.identifier.clone()) {
                return refuse(
                    ErrorCode::DuplicateIdentifier,
                    format!("the identifier {:?} is used twice", named.identifier),
                );
            }
            let position = positions.get(&named.resource.identity()).copied();
            if position.is_none() && !named.optional {
                return refuse(
                    ErrorCode::ResourceNotFound,
                    format!("{} is not among the resources, and not optional", named.resource),
                );
            }
            found.push(position);
            if !is_implied {
                let watched = definition_of(&named.watch_fields, named.ignore_status_changes);
                definitions.insert(
                    named.identifier.clone(),
                    json!([identifier_of(&named.resource), watched.as_json(), named.optional]),
                );
            }
        }
        let refs = refs.into_iter().zip(found).collect();
        Ok(Self {
            objects,
            refs,
            definition: Value::from_iter(definitions),
            require_fields,
            warnings,
        })
    }

    /// `keyed_hash` sees each found ref, and may give an HMAC to stand for its plain hash.
    pub fn hash(
        self,
        mut keyed_hash: impl FnMut(&Found) -> Result<Option<String>>,
    ) -> Result<HashResponse> {
        let Self { objects, mut warnings, .. } = self;
        let (schemas, work) = (frozen_schemas(), PathWork::default());
        let sizes: Vec<usize> = objects.iter().map(|object| size(&object.value)).collect();
        let hashed = Tally::new("values hashed", MAX_ANSWER_VALUES + sizes.iter().sum::<usize>());
        let mut refs = Vec::new();
        for (named, position) in self.refs {
            let mode = named.mode();
            let TemplateResourceRef { resource, identifier, watch_fields, .. } = named;
            let (mut hash, mut keyed, mut missing_fields) = (None, false, Vec::new());
            if let Some(position) = position {
                let object = &objects[position].value;
                hashed.add(sizes[position])?;
                work.spend(watch_fields.len(), || sizes[position])?;
                let shape =
                    schemas.kind(&objects[position].resource.api_version, &resource.kind).shape;
                let paths = PathTree::from_iter(&watch_fields);
                missing_fields = projection::missing(&watch_fields, object, shape);
                if let Some(path) = missing_fields.first().filter(|_| self.require_fields) {
                    let message =
                        format!("{path} matches nothing in {resource}, and requireFields is set");
                    return Err(Error::new(ErrorCode::FieldNotFound, message)
                        .at(objects[position].place.clone()));
                }
                let json = match mode {
                    HashMode::Whole => go_json::to_string(&object.as_json()),
                    _ => go_json::to_string(
                        &projection::project(
                            Screened::hidden(object),
                            shape,
                            mode,
                            &paths,
                            &mut |kept| kept.raw().clone(),
                        )
                        .as_json(),
                    ),
                };
                if json == "{}" {
                    let message = format!(
                        "None of the watchFields of {identifier} matches, so its hash is that of {{}}."
                    );
                    warnings.push(
                        Warning::new(WarningCode::NoFieldMatched, message).about(resource.clone()),
                    );
                }
                let mismatch =
                    Warning::version_mismatch(&json!({"apiVersion": resource.api_version}), object);
                warnings.extend(mismatch.map(|warning| warning.about(resource.clone())));
                let found = Found {
                    identifier: &identifier,
                    resource: &resource,
                    object,
                    shape,
                    json: &json,
                    mode,
                    paths: &paths,
                };
                let hmac = keyed_hash(&found)?;
                keyed = hmac.is_some();
                hash = Some(hmac.unwrap_or_else(|| sha256_hex(&json)));
            }
            refs.push(RefHash {
                identifier,
                resource,
                found: hash.is_some(),
                mode,
                hash,
                keyed,
                missing_fields,
            });
        }
        let in_order: BTreeMap<&str, &str> =
            refs.iter().filter_map(|r| Some((&*r.identifier, r.hash.as_deref()?))).collect();
        let joined: String = in_order.into_values().collect();
        let hash = if joined.is_empty() { joined } else { sha256_hex(joined) };
        Ok(HashResponse { algorithm: ALGORITHM, hash, refs, warnings })
    }
}
