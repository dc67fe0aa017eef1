//! The differences between two values.

mod hidden;
mod trail;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use hidden::{Hidden, REDACTED};
pub use trail::Trail;

use crate::data::path::FieldPath;
use crate::data::value::{Map, Value, items, or_null, size, zip_fields};
use crate::diagnostic::Result;
use crate::kube::schema::{Form, Keyer, ListNames, Shape};
use crate::kube::{looks_like_pod_template, quantity};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Op {
    Add,
    Replace,
    Remove,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, ToSchema)]
pub struct Change {
    pub path: FieldPath,
    pub op: Op,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<Value>,
}

impl Change {
    pub fn new(
        trail: Trail,
        before: Option<&Value>,
        after: Option<&Value>,
        hidden: &Hidden,
    ) -> Self {
        let op = match (before, after) {
            (None, _) => Op::Add,
            (_, None) => Op::Remove,
            _ => Op::Replace,
        };
        let show = |value| hidden.show(value);
        Self { path: hidden.path(trail), op, before: before.map(show), after: after.map(show) }
    }

    pub fn size(&self) -> usize {
        self.before.iter().chain(&self.after).map(size).sum::<usize>() + 1 + self.path.bytes() / 256
    }
}

/// The changes between two objects as stored.
pub fn changes(
    before: &Value,
    after: &Value,
    shape: Shape,
    hidden: &Hidden,
) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    let mut report = |trail: Trail, before: Option<&Value>, after: Option<&Value>| {
        changes.push(Change::new(trail, before, after, hidden));
    };
    Walk { reading: Reading::Stored, report: &mut report }.compare(
        Some(before),
        Some(after),
        shape,
        Trail::Root,
    );
    hidden.check().map(|()| changes)
}

/// Whether two values as stored are equal: null is absent, and quantities go by value.
pub fn same(left: &Value, right: &Value, shape: Shape) -> bool {
    match (left, right) {
        _ if shape.is_opaque() => left == right,
        (Value::Object(left), Value::Object(right)) => {
            zip_fields(left, right).all(|(key, left, right)| {
                left == right || same(or_null(left), or_null(right), shape.field(key))
            })
        }
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len()
                && left.iter().zip(right).all(|(l, r)| same(l, r, shape.item()))
        }
        _ if left == right => true,
        _ => {
            shape.form() == Form::Quantity
                && quantity::amount(left).is_some_and(|n| Some(n) == quantity::amount(right))
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    /// As in [`same`].
    Stored,
    /// The same, but a custom kind's nulls count, and its pod templates are read like built-in ones.
    Rollout,
    /// Every byte counts, as it does for a hash.
    Exact,
}

pub type Report<'r> = dyn FnMut(Trail, Option<&Value>, Option<&Value>) + 'r;

/// Reports each difference between two maps, with where it is and the values before and after.
pub struct Walk<'w, 'r> {
    pub reading: Reading,
    pub report: &'w mut Report<'r>,
}

impl Walk<'_, '_> {
    pub fn compare(
        &mut self,
        before: Option<&Value>,
        after: Option<&Value>,
        shape: Shape,
        trail: Trail,
    ) {
        // To Helm and its like, a null among free-form values is not the same as none.
        let is_free_form = self.reading == Reading::Rollout && !shape.storage().drops_null;
        let is_stored = self.reading != Reading::Exact && !is_free_form;
        let [before, after] =
            [before, after].map(|side| side.filter(|v| !(is_stored && v.is_null())));
        if before.or(after).is_none() {
            return;
        }
        let is_template = self.reading == Reading::Rollout
            && !shape.storage().is_typed
            && after.is_some_and(looks_like_pod_template);
        let shape = if is_template { shape.pod_template() } else { shape };
        // Where empty and absent are one, a first label reads like any other.
        let absent_is_empty = is_stored && shape.storage().is_typed && shape.is_collection();
        let both = |test: fn(&Value) -> bool| {
            [before, after].iter().all(|side| side.map_or(absent_is_empty, test))
        };
        // A watched field that appears or goes is named itself, not by the maps around it.
        let is_filled_map = |side: &Value| side.as_object().is_some_and(|map| !map.is_empty());
        if both(Value::is_object) && !shape.is_opaque()
            || (self.reading == Reading::Exact && before.xor(after).is_some_and(is_filled_map))
        {
            let none = Map::new();
            let [before, after] =
                [before, after].map(|side| side.and_then(Value::as_object).unwrap_or(&none));
            for (key, before, after) in zip_fields(before, after).filter(|(_, b, a)| b != a) {
                self.compare(before, after, shape.field(key), Trail::Field(&trail, key));
            }
        } else if let Some(keyer) = shape.keyer().filter(|_| both(Value::is_array)) {
            self.keyed_lists(before, after, keyer, trail);
        } else if !(is_stored && same(or_null(before), or_null(after), shape)) {
            (self.report)(trail, before, after);
        }
    }

    fn keyed_lists(
        &mut self,
        before: Option<&Value>,
        after: Option<&Value>,
        keyer: Keyer,
        trail: Trail,
    ) {
        let (old, new) = (items(or_null(before)), items(or_null(after)));
        let partners = keyer.pair(new, old);
        if !partners.iter().flatten().is_sorted() {
            return (self.report)(trail, before, after);
        }
        let (old_names, new_names) =
            (ListNames::new(keyer, old, new), ListNames::new(keyer, new, old));
        for position in Keyer::unpaired(&partners, old.len()) {
            (self.report)(Trail::Item(&trail, &old_names, position), Some(&old[position]), None);
        }
        for (position, (item, partner)) in new.iter().zip(partners).enumerate() {
            let trail = Trail::Item(&trail, &new_names, position);
            match partner {
                Some(partner) if old[partner] == *item => {}
                Some(partner) => self.compare(Some(&old[partner]), Some(item), keyer.item, trail),
                None => (self.report)(trail, None, Some(item)),
            }
        }
    }
}
