//! Where a walk is. A trail lives on the stack, and becomes a path only when something is reported.

use std::cell::Cell;

use super::Screened;
use crate::budget;
use crate::data::path::{FieldPath, Step};
use crate::data::value::{Value, items};
use crate::diagnostic::Result;
use crate::diagnostic::limits::{self, MAX_PATH_BYTES};
use crate::kube::schema::{Keyer, Repeats};

#[derive(Clone, Copy)]
pub enum Trail<'a> {
    Root,
    Field(&'a Trail<'a>, &'a str),
    Item(&'a Trail<'a>, &'a ListNames<'a>, usize),
    /// An item of a list that has no keys.
    Position(&'a Trail<'a>, usize),
}

/// Whether a hidden key may name its item.
#[derive(Clone, Copy, PartialEq)]
enum HiddenKeys {
    Avoid,
    Use,
}

impl Trail<'_> {
    /// With room for exactly `below` more, since a plan keeps millions of paths.
    fn steps(self, hidden_keys: HiddenKeys, below: usize) -> Vec<Step> {
        let (parent, step) = match self {
            Self::Root => return Vec::with_capacity(below),
            Self::Field(parent, name) => (parent, Step::Field(name.into())),
            Self::Position(parent, position) => (parent, Step::Index(position)),
            Self::Item(parent, names, position) => {
                (parent, names.by_key(position, hidden_keys).unwrap_or(Step::Index(position)))
            }
        };
        let mut steps = parent.steps(hidden_keys, below + 1);
        steps.push(step);
        steps
    }
}

/// Names the items of one list in paths.
pub struct ListNames<'a> {
    keyer: Keyer<'a>,
    list: Screened<'a>,
    repeats: Repeats<'a>,
}

impl<'a> ListNames<'a> {
    /// `others` is the list that it is compared with, in which a path must be as unambiguous.
    pub fn new(keyer: Keyer<'a>, list: Screened<'a>, others: &'a [Value]) -> Self {
        Self { keyer, list, repeats: Repeats::new(keyer, items(list.raw()), others) }
    }

    pub fn is_repeated(&self, position: usize) -> bool {
        self.repeats.is_repeated(position)
    }

    /// None if the item has to go by its position: its key is repeated, incomplete or hidden.
    fn by_key(&self, position: usize, hidden_keys: HiddenKeys) -> Option<Step> {
        if self.is_repeated(position) {
            return None;
        }
        let item = self.list.item(position);
        // A key that the item lacks is the schema's default, which is no secret.
        let name_from = |key: &Value, own: Screened| {
            let is_scalar = matches!(key, Value::String(_) | Value::Number(_) | Value::Bool(_));
            let is_secret = hidden_keys == HiddenKeys::Avoid && own.is_hidden() && own.raw() == key;
            (is_scalar && !is_secret).then(|| key.clone())
        };
        if self.keyer.is_set() {
            return name_from(item.raw(), item).map(Step::Member);
        }
        if !item.raw().is_object() {
            return None;
        }
        let mut keys = Vec::with_capacity(self.keyer.names.len());
        for (name, key) in self.keyer.key(item.raw()).fields() {
            keys.push((name.into(), name_from(key?, item.field(name))?));
        }
        Some(Step::Keys(keys))
    }
}

/// Makes the paths that are reported for one object, and counts their memory: long keys above many
/// values multiply it.
#[derive(Default)]
pub struct PathBudget {
    bytes: Cell<usize>,
}

impl PathBudget {
    /// Empty once the paths are over their limit, which `check` then says.
    pub fn path(&self, trail: Trail) -> FieldPath {
        FieldPath(self.spend_on(trail, HiddenKeys::Avoid))
    }

    /// Every item by its key, hidden or not, to look a field up by. Not for an answer.
    pub fn exact_steps(&self, trail: Trail) -> Vec<Step> {
        self.spend_on(trail, HiddenKeys::Use)
    }

    fn spend_on(&self, trail: Trail, hidden_keys: HiddenKeys) -> Vec<Step> {
        if self.bytes.get() > MAX_PATH_BYTES {
            return Vec::new();
        }
        budget::make_room(0);
        let steps = trail.steps(hidden_keys, 0);
        self.bytes.update(|bytes| bytes + steps.iter().map(Step::bytes).sum::<usize>());
        steps
    }

    pub fn check(&self) -> Result<()> {
        limits::check(self.bytes.get(), "bytes of field paths for one object", MAX_PATH_BYTES)
    }
}
