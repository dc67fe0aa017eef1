//! An edit that applying overwrites.

use serde::Serialize;
use strum::{EnumIter, EnumMessage};
use utoipa::ToSchema;

use crate::apiserver::is_filled_in;
use crate::data::path::FieldPath;
use crate::data::value::{Map, Text, Value, items, size};
use crate::diagnostic::{WarningCode, with_meanings};
use crate::diff::same;
use crate::kube::schema::Shape;
use crate::redaction::{PathBudget, Screened, Shown, Trail};
use crate::warning::Warning;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, ToSchema, EnumIter, EnumMessage)]
#[schema(description = with_meanings::<Self>("Why a field is in conflict."))]
pub enum ConflictReason {
    /// Someone changed the field since it was applied.
    Modified,
    /// Someone removed the field since it was applied.
    Deleted,
    /// Another field manager owns the field, and applying takes it over or removes it.
    Owned,
}

/// Someone's edit of the live object that applying overwrites.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, ToSchema)]
pub struct Conflict {
    /// Where the field is in the object.
    pub path: FieldPath,
    /// Why it is a conflict.
    pub reason: ConflictReason,
    /// The value that was applied last. Absent if there was none.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Value>)]
    pub recorded: Option<Shown>,
    /// The value in the live object. Absent if it has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Value>)]
    pub remote: Option<Shown>,
    /// The value in the manifest that is applied. Absent if it has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Value>)]
    pub local: Option<Shown>,
    /// Local already equals remote here.
    pub converged: bool,
    /// The field manager that owns the field, where managedFields tell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub manager: Option<String>,
}

impl Conflict {
    /// How many values it counts as, against the limit on an answer.
    pub fn size(&self) -> usize {
        let values = [&self.recorded, &self.remote, &self.local].into_iter().flatten();
        values.map(|shown| size(shown.value())).sum()
    }
}

/// One place in one of the three objects. Null stands for absent.
#[derive(Clone, Copy)]
pub struct Spot<'a> {
    /// As sent, which is how a conflict shows it.
    pub screened: Screened<'a>,
    pub stored: &'a Value,
}

impl<'a> Spot<'a> {
    pub fn absent() -> Self {
        Self { screened: Screened::hidden(&Value::Null), stored: &Value::Null }
    }

    fn field(self, name: &str) -> Self {
        Self { screened: self.screened.field(name), stored: &self.stored[name] }
    }

    fn item(self, position: Option<usize>) -> Self {
        match position {
            Some(at) => Self { screened: self.screened.item(at), stored: &self.stored[at] },
            None => Self::absent(),
        }
    }

    pub fn sent(self) -> &'a Value {
        self.screened.raw()
    }

    pub fn is_set(self) -> bool {
        !self.sent().is_null()
    }

    pub fn items(self) -> &'a [Value] {
        items(self.sent())
    }

    pub fn keys(self) -> impl Iterator<Item = &'a Text> {
        self.sent().as_object().into_iter().flat_map(Map::keys)
    }

    fn show(self) -> Option<Shown> {
        self.is_set().then(|| self.screened.show())
    }
}

/// One place in all three objects.
#[derive(Clone, Copy)]
pub struct Sides<'a> {
    pub recorded: Spot<'a>,
    pub local: Spot<'a>,
    pub remote: Spot<'a>,
    pub shape: Shape<'a>,
}

/// Where one list item stands in each of the three objects that has it.
#[derive(Clone, Copy)]
pub struct Positions {
    pub recorded: Option<usize>,
    pub local: Option<usize>,
    pub remote: Option<usize>,
}

impl Sides<'_> {
    pub fn field(self, name: &str) -> Self {
        Self {
            recorded: self.recorded.field(name),
            local: self.local.field(name),
            remote: self.remote.field(name),
            shape: self.shape.field(name),
        }
    }

    pub fn item(self, at: Positions) -> Self {
        Self {
            recorded: self.recorded.item(at.recorded),
            local: self.local.item(at.local),
            remote: self.remote.item(at.remote),
            shape: self.shape.item(),
        }
    }

    /// A quick look, to pass over what is untouched. `Conflicts::edited` looks closely.
    pub fn may_be_edited(self) -> bool {
        self.recorded.stored != self.remote.stored
    }

    pub fn is_converged(self) -> bool {
        same(self.local.stored, self.remote.stored, self.shape)
    }
}

/// Collects conflicts, and leaves out what Kubernetes did itself.
pub struct Conflicts<'a> {
    paths: &'a PathBudget,
    /// The whole live object as stored, and its shape.
    live: &'a Value,
    shape: Shape<'a>,
    pub found: Vec<Conflict>,
    pub warnings: Vec<Warning>,
}

impl<'a> Conflicts<'a> {
    pub fn new(paths: &'a PathBudget, live: &'a Value, shape: Shape<'a>) -> Self {
        Self { paths, live, shape, found: Vec::new(), warnings: Vec::new() }
    }

    /// A hand edit, from recorded to remote.
    pub fn edited(&mut self, sides: Sides, trail: Trail) {
        let (recorded, local) = (sides.recorded.stored, sides.local.stored);
        if same(recorded, sides.remote.stored, sides.shape) {
            return;
        }
        let reason =
            if sides.remote.is_set() { ConflictReason::Modified } else { ConflictReason::Deleted };
        let conflict = self.describe(sides, trail, reason);
        // Setting a value of one's own over a filled-in one does overwrite it.
        let sets_own_value = recorded.is_null() && !local.is_null() && !local.is_array();
        if sets_own_value || !self.is_filled_in(&conflict.path, recorded, sides.remote.stored) {
            self.found.push(conflict);
        }
    }

    /// A field that server-side apply takes from another manager.
    pub fn owned(&mut self, sides: Sides, trail: Trail, manager: &str) {
        let conflict = self.describe(sides, trail, ConflictReason::Owned);
        let (local, remote) = (sides.local.stored, sides.remote.stored);
        if conflict.converged || self.is_filled_in(&conflict.path, local, remote) {
            let message = format!(
                "No value changes here, but the server wants --force-conflicts to take this spelling of it from {manager}."
            );
            self.warnings.push(Warning::new(WarningCode::NeedsForce, message).at(conflict.path));
        } else {
            self.found.push(Conflict { manager: Some(manager.into()), ..conflict });
        }
    }

    fn is_filled_in(&self, path: &FieldPath, written: &Value, found: &Value) -> bool {
        is_filled_in(&path.0, written, found, self.live, self.shape)
    }

    fn describe(&self, sides: Sides, trail: Trail, reason: ConflictReason) -> Conflict {
        Conflict {
            path: self.paths.path(trail),
            reason,
            recorded: sides.recorded.show(),
            remote: sides.remote.show(),
            local: sides.local.show(),
            converged: sides.is_converged(),
            manager: None,
        }
    }
}
