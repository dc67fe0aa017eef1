//! The differences between two values.

mod walk;

use serde::{Deserialize, Serialize};
use strum::{EnumIter, EnumMessage};
use utoipa::ToSchema;

pub use walk::{Difference, Reading, each_difference};

use crate::data::path::{FieldPath, Step};
use crate::data::value::{Value, or_null, size, zip_fields};
use crate::diagnostic::{Result, with_meanings};
use crate::kube::schema::{Form, Shape};
use crate::kube::{PathTree, quantity};
use crate::redaction::{PathBudget, Redaction, Screen, Screened, Shown};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, EnumIter, EnumMessage,
)]
#[serde(rename_all = "lowercase")]
#[schema(description = with_meanings::<Self>("What happens to a field."))]
pub enum Op {
    /// It had no value, and gets one.
    Add,
    /// Its value changes.
    Replace,
    /// It had a value, and loses it.
    Remove,
}

/// One difference between two states of an object.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, ToSchema)]
pub struct Change {
    /// Where the field is in the object.
    pub path: FieldPath,
    /// What happens to the field.
    pub op: Op,
    /// The old value. Absent for `add`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Value>)]
    pub before: Option<Shown>,
    /// The new value. Absent for `remove`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Value>)]
    pub after: Option<Shown>,
}

impl Change {
    pub fn new(difference: Difference, paths: &PathBudget) -> Self {
        let Difference { trail, before, after } = difference;
        let op = match (before, after) {
            (None, _) => Op::Add,
            (_, None) => Op::Remove,
            _ => Op::Replace,
        };
        Self {
            path: paths.path(trail),
            op,
            before: before.map(Screened::show),
            after: after.map(Screened::show),
        }
    }

    /// How many values it counts as, against the limit on an answer.
    pub fn size(&self) -> usize {
        let values = self.before.iter().chain(&self.after).map(|shown| size(shown.value()));
        1 + values.sum::<usize>() + self.path.bytes() / 256
    }
}

/// The changes between two objects as stored.
pub fn changes(
    before: &Value,
    after: &Value,
    shape: Shape,
    redaction: &Redaction,
) -> Result<Vec<Change>> {
    changes_as(Reading::Stored, before, after, shape, redaction)
}

pub fn changes_as(
    reading: Reading,
    before: &Value,
    after: &Value,
    shape: Shape,
    redaction: &Redaction,
) -> Result<Vec<Change>> {
    changes_with_details(reading, before, after, shape, redaction, |_, _| Vec::new())
}

/// The same, with each change followed by those that `details` finds inside it.
pub fn changes_with_details(
    reading: Reading,
    before: &Value,
    after: &Value,
    shape: Shape,
    redaction: &Redaction,
    details: impl Fn(Difference, &PathBudget) -> Vec<Change>,
) -> Result<Vec<Change>> {
    let (paths, mut changes) = (PathBudget::default(), Vec::new());
    let (before, after) = (redaction.screen(before), redaction.screen(after));
    each_difference(&before, &after, shape, reading, |difference| {
        changes.push(Change::new(difference, &paths));
        changes.extend(details(difference, &paths));
    });
    paths.check()?;
    Ok(changes)
}

/// Calls `visit` with each place where two objects as stored differ, and their values there. Null
/// stands for absent. The steps name items by keys that may be hidden, so they are not for an answer.
pub fn each_place(
    before: &Value,
    after: &Value,
    shape: Shape,
    mut visit: impl FnMut(&[Step], &Value, &Value),
) -> Result<()> {
    let paths = PathBudget::default();
    let (before, after) = (Screen::opaque(before), Screen::opaque(after));
    each_difference(&before, &after, shape, Reading::WithNulls, |difference| {
        visit(
            &paths.exact_steps(difference.trail),
            difference.raw_before(),
            difference.raw_after(),
        );
    });
    paths.check()
}

/// Takes out of `paths` each place where two objects as stored differ.
pub fn remove_changed(
    paths: &mut PathTree,
    before: &Value,
    after: &Value,
    shape: Shape,
) -> Result<()> {
    each_place(before, after, shape, |steps, _, _| paths.remove(steps))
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
