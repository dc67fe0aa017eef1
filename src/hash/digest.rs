//! Hashes each ref's snapshot, and then the hashes together.

use std::collections::BTreeMap;

use super::refs::MatchedRef;
use super::{
    ALGORITHM, HashMode, HashResponse, RefHash, TemplateResourceRef, Watched, frozen_schemas,
    projection, sha256_hex, stored,
};
use crate::data::go_json;
use crate::data::path::FieldPath;
use crate::data::value::{Value, json, size};
use crate::diagnostic::limits::{MAX_ANSWER_VALUES, PathWork, Tally};
use crate::diagnostic::{Error, ErrorCode, Result, WarningCode};
use crate::kube::schema::Shape;
use crate::kube::{Object, PathTree, Resource};
use crate::redaction::{Redaction, Screened};
use crate::warning::Warning;

/// A ref that has its snapshot.
pub struct Found<'a> {
    pub identifier: &'a str,
    pub resource: &'a Resource,
    pub object: &'a Value,
    pub shape: Shape<'static>,
    /// What is hashed.
    pub json: String,
    mode: HashMode,
    paths: PathTree,
    missing_fields: Vec<FieldPath>,
}

impl<'a> Found<'a> {
    fn new(named: &'a TemplateResourceRef, snapshot: &'a Object) -> Self {
        let (object, mode) = (&snapshot.value, named.mode());
        let shape =
            frozen_schemas().kind(&snapshot.resource.api_version, &snapshot.resource.kind).shape;
        let paths = PathTree::from_iter(&named.watch_fields);
        let json = if mode == HashMode::Whole {
            go_json::to_string(&object.as_json())
        } else {
            let mut copy = |kept: Screened| kept.raw().clone();
            let watched =
                projection::project(Screened::hidden(object), shape, mode, &paths, &mut copy);
            go_json::to_string(&watched.as_json())
        };
        Self {
            identifier: &named.identifier,
            resource: &named.resource,
            missing_fields: projection::missing(&named.watch_fields, object, shape),
            object,
            shape,
            json,
            mode,
            paths,
        }
    }

    /// The watched part of the object, with `stand_in` in place of each hidden value.
    pub fn project(
        &self,
        redaction: &Redaction,
        stand_in: &mut impl FnMut(&Value) -> Value,
    ) -> Value {
        let screen = redaction.screen(self.object);
        let mut copy = |kept: Screened| kept.replace_hidden(stand_in);
        projection::project(screen.root(), self.shape, self.mode, &self.paths, &mut copy)
    }

    fn warnings(&self) -> impl Iterator<Item = Warning> {
        let no_match = (self.json == "{}").then(|| {
            let message = format!(
                "None of the watchFields of {} matches, so its hash is that of {{}}.",
                self.identifier
            );
            Warning::new(WarningCode::NoFieldMatched, message)
        });
        let asked_for = json!({"apiVersion": self.resource.api_version});
        let warnings =
            no_match.into_iter().chain(Warning::version_mismatch(&asked_for, self.object));
        warnings.map(|warning| warning.about(self.resource.clone()))
    }
}

impl Watched {
    /// `keyed_hash` sees each found ref, and may give an HMAC to stand for its plain hash.
    pub fn hash(
        self,
        mut keyed_hash: impl FnMut(&Found) -> Result<Option<String>>,
    ) -> Result<HashResponse> {
        let Self { objects, mut warnings, .. } = self;
        let sizes: Vec<usize> = objects.iter().map(|object| size(&object.value)).collect();
        // Many refs may name one large object.
        let hashed = Tally::new("values hashed", MAX_ANSWER_VALUES + sizes.iter().sum::<usize>());
        let work = PathWork::default();
        let mut refs = Vec::with_capacity(self.refs.len());
        for MatchedRef { named, snapshot } in self.refs {
            let Some(position) = snapshot else {
                refs.push(RefHash::without_snapshot(named));
                continue;
            };
            hashed.add(sizes[position])?;
            work.spend(named.watch_fields.len(), || sizes[position])?;
            let found = Found::new(&named, &objects[position]);
            if self.head.is_some() {
                stored::refuse_withheld(&found)?;
            }
            if self.require_fields
                && let Some(path) = found.missing_fields.first()
            {
                let message = format!(
                    "{path} matches nothing in {}, and requireFields is set",
                    named.resource
                );
                return Err(Error::new(ErrorCode::FieldNotFound, message)
                    .at(objects[position].place.clone()));
            }
            warnings.extend(found.warnings());
            let hmac = keyed_hash(&found)?;
            refs.push(RefHash {
                found: true,
                keyed: hmac.is_some(),
                hash: Some(hmac.unwrap_or_else(|| sha256_hex(&found.json))),
                missing_fields: found.missing_fields,
                ..RefHash::without_snapshot(named)
            });
        }
        Ok(HashResponse { algorithm: ALGORITHM, hash: combined(&refs), refs, warnings })
    }
}

impl HashResponse {
    /// A copy in which these refs, by their identifiers, have these hashes and are not keyed.
    pub fn with_plain_hashes(&self, mut hashes: BTreeMap<String, String>) -> Self {
        let mut copy = self.clone();
        for named in &mut copy.refs {
            if let Some(plain) = hashes.remove(&named.identifier) {
                (named.hash, named.keyed) = (Some(plain), false);
            }
        }
        Self { hash: combined(&copy.refs), ..copy }
    }
}

impl RefHash {
    fn without_snapshot(named: TemplateResourceRef) -> Self {
        Self {
            mode: named.mode(),
            identifier: named.identifier,
            resource: named.resource,
            found: false,
            hash: None,
            keyed: false,
            missing_fields: Vec::new(),
        }
    }
}

/// The hashes of the refs that were found, by their identifiers.
pub fn hashes_by_identifier(refs: &[RefHash]) -> BTreeMap<&str, &str> {
    refs.iter()
        .filter_map(|named| Some((named.identifier.as_str(), named.hash.as_deref()?)))
        .collect()
}

/// Empty if no ref was found.
fn combined(refs: &[RefHash]) -> String {
    let joined: String = hashes_by_identifier(refs).into_values().collect();
    if joined.is_empty() { joined } else { sha256_hex(joined) }
}
