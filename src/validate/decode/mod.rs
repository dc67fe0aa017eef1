//! Reads a manifest against its kind's schema, as the API server does before any rule.

mod custom;
mod field;
mod kind;
mod nearest;
mod scalar;

use std::cell::Cell;

pub use kind::unserved_kind;
pub(super) use scalar::wrap_integers;

use super::at::At;
use super::findings::inspect;
use super::{Assessment, Candidate};
use crate::budget;
use crate::data::value::Value;
use crate::diagnostic::{RefusalCode, Result, WarningCode};
use crate::kube::schema::{Decoding, Form, Origin, Shape};
use custom::Described;
use field::Surroundings;

/// How many unknown fields of one object get a hint, which takes a search.
const HINTS: usize = 50;

pub(super) fn check(candidate: &Candidate) -> Result<Assessment> {
    let mut assessment = inspect(candidate, candidate.manifest, |root| decode(root, candidate))?;
    kind::check(candidate, &mut assessment);
    Ok(assessment)
}

fn decode(root: At, candidate: &Candidate) {
    let shape = candidate.kind.shape;
    let hints_left = Cell::new(HINTS);
    let decoder = Decoder {
        is_server_side: candidate.is_server_side,
        is_strict: true,
        hints_left: &hints_left,
    };
    if candidate.kind.origin == Origin::BuiltIn {
        decoder.value(root, shape, None);
    } else if let Some(schema) = candidate.crd_schema() {
        decoder.custom(root, Described { shape, parent: None, schema, keeps_unknown: false });
    } else {
        decoder.value(root.field("metadata"), shape.field("metadata"), None);
    }
}

#[derive(Clone, Copy)]
struct Decoder<'a> {
    is_server_side: bool,
    /// Whether the server looks for unknown fields here.
    is_strict: bool,
    hints_left: &'a Cell<usize>,
}

impl Decoder<'_> {
    /// `parent` is the type that has this value, or its list, as a field.
    fn value(self, at: At, shape: Shape, parent: Option<Shape>) {
        // The two Go types that hold a CRD's nested schemas decode themselves, and not strictly.
        let lenient = Self { is_strict: false, ..self };
        match (at.value(), shape.decoding()) {
            (Value::Null, _) | (Value::Bool(_), Decoding::SchemaOrBool) => {}
            (Value::Object(_), Decoding::SchemaOrList | Decoding::SchemaOrBool) => {
                lenient.fields(at, shape, parent);
            }
            (Value::Array(_), Decoding::SchemaOrList) => {
                at.items().for_each(|item| lenient.map(item, shape, parent));
            }
            (_, Decoding::SchemaOrList) => {}
            _ => match shape.form() {
                Form::Map => self.map(at, shape, parent),
                Form::List if at.value().is_array() => {
                    at.items().for_each(|item| self.value(item, shape.item(), parent));
                }
                Form::List => at.wrong_type("a list"),
                _ => scalar::check(at, shape, self.is_server_side),
            },
        }
    }

    fn map(self, at: At, shape: Shape, parent: Option<Shape>) {
        // An OpenAPI document describes raw JSON as a map of nothing in particular.
        let is_described = shape.is_collection() || shape.field_names().next().is_some();
        match at.value() {
            _ if !is_described => {}
            Value::Null => {}
            Value::Object(_) => self.fields(at, shape, parent),
            _ => at.wrong_type("a map"),
        }
    }

    fn fields(self, at: At, shape: Shape, parent: Option<Shape>) {
        budget::make_room(0);
        for (name, field) in at.entries() {
            match shape.named_field(name) {
                Some(known) => self.value(field, known, Some(shape)),
                None if shape.is_collection() => self.value(field, shape.item(), None),
                None => self.unknown(field, name, Surroundings { shape, parent }),
            }
        }
    }

    fn unknown(self, at: At, name: &str, surroundings: Surroundings) {
        // To the other modes a null means "delete", so it is not sent.
        if !self.is_strict || (!at.is_set() && !self.is_server_side) {
            return;
        }
        let hints_left = self.hints_left.replace(self.hints_left.get().saturating_sub(1));
        let predicate = match hints_left {
            0 => "is not a known field".into(),
            _ => field::explain(name, surroundings),
        };
        if at.is_version_guessed() {
            at.warn(WarningCode::UnknownKubernetes, predicate);
        } else {
            at.refuse_field(RefusalCode::UnknownField, predicate);
        }
    }
}
