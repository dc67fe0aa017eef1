//! A pushed snapshot, made ready to be stored. Only one object at a time is held as values.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use sha2::{Digest, Sha256};

use super::{Census, Envelope, Head, Want, wants_met_by, withhold};
use crate::budget;
use crate::data::value::Value;
use crate::diagnostic::limits::{self, MAX_SNAPSHOT_OBJECTS};
use crate::diagnostic::{Error, ErrorCode, Place, Result};
use crate::filters::Filters;
use crate::kube::{Manifests, Object};

/// One object as it is stored.
pub struct Record {
    /// Of the text and the terms. An object that changes gets a new record.
    pub digest: String,
    pub json: String,
    /// Those of the wants that it meets, each once.
    pub terms: Vec<i64>,
}

pub struct Push {
    pub head: Head,
    pub records: Vec<Record>,
}

#[derive(Default)]
pub struct Recorder {
    records: Vec<Record>,
    /// Where each object stands among the records.
    positions: HashMap<Want, usize>,
    census: Census,
    /// It has no rules: the service withholds what it would hide from any caller.
    filters: Filters,
}

impl Recorder {
    pub fn add(&mut self, manifests: Manifests, pointer: &str) -> Result<()> {
        manifests.into_objects(pointer)?.into_iter().try_for_each(|object| self.add_object(object))
    }

    fn add_object(&mut self, mut object: Object) -> Result<()> {
        withhold(&mut object, &self.filters, &self.census.built_in)?;
        let identity = self.census.count(&object.resource);
        let record = Record::new(&object.value, &wants_met_by(identity, &object));
        match self.positions.entry(Want::object(identity)) {
            Entry::Occupied(first) if self.records[*first.get()].digest == record.digest => Ok(()),
            Entry::Occupied(_) => {
                let message = format!("{} is here twice, with different content", object.resource);
                Err(Error::new(ErrorCode::DuplicateResource, message).at(object.place))
            }
            Entry::Vacant(position) => {
                position.insert(self.records.len());
                budget::make_room_in(&self.records, 1);
                self.records.push(record);
                limits::check(self.records.len(), "objects in a snapshot", MAX_SNAPSHOT_OBJECTS)
            }
        }
    }

    /// The envelope's own `objects` are not read.
    pub fn finish(self, envelope: Envelope) -> Result<Push> {
        Ok(Push { head: envelope.into_head(self.census)?, records: self.records })
    }
}

impl Record {
    fn new(object: &Value, wants: &[Want]) -> Self {
        const DIGEST_BYTES: usize = 16;
        let mut json = object.as_json().to_string();
        json.shrink_to_fit();
        let mut terms: Vec<i64> = wants.iter().map(Want::term).collect();
        terms.sort_unstable();
        terms.dedup();
        let mut digest = Sha256::new_with_prefix(&json);
        terms.iter().for_each(|term| digest.update(term.to_be_bytes()));
        Self { digest: hex::encode(&digest.finalize()[..DIGEST_BYTES]), json, terms }
    }
}

/// From the text of its record.
pub fn read_object(json: &str) -> Option<Object> {
    Object::new(serde_json::from_str(json).ok()?, Place::default()).ok()
}
