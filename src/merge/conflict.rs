//! An edit that applying overwrites.

use serde::Serialize;
use utoipa::ToSchema;

use crate::apiserver::{self, View};
use crate::data::path::FieldPath;
use crate::data::value::Value;
use crate::diagnostic::WarningCode;
use crate::diff::{self, Hidden, Trail};
use crate::kube::schema::Shape;
use crate::warning::Warning;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, ToSchema)]
pub enum ConflictReason {
    /// Someone changed the field since it was applied.
    Modified,
    /// Someone removed it.
    Deleted,
    /// Another field manager owns it.
    Owned,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, ToSchema)]
pub struct Conflict {
    pub path: FieldPath,
    pub reason: ConflictReason,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recorded: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remote: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub local: Option<Value>,
    /// Local already equals remote here.
    pub converged: bool,
    /// The field manager that owns the field, where managedFields tell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub manager: Option<String>,
}

/// One place in the three objects.
#[derive(Clone, Copy)]
pub struct Sides<'a> {
    pub recorded: View<'a>,
    pub local: View<'a>,
    pub remote: View<'a>,
    pub shape: Shape<'a>,
}

impl<'a> Sides<'a> {
    pub fn field(self, name: &str) -> Self {
        let [recorded, local, remote] =
            [self.recorded, self.local, self.remote].map(|view| view.field(name));
        Self { recorded, local, remote, shape: self.shape.field(name) }
    }

    /// The items at these positions of recorded, local and remote.
    pub fn item(self, [recorded, local, remote]: [Option<usize>; 3]) -> Self {
        let (recorded, local) = (self.recorded.item(recorded), self.local.item(local));
        Self { recorded, local, remote: self.remote.item(remote), shape: self.shape.item() }
    }

    /// A quick look, to pass over what is untouched. `Conflicts::edited` looks closely.
    pub fn may_be_edited(self) -> bool {
        self.recorded.stored != self.remote.stored
    }

    pub fn is_converged(self) -> bool {
        diff::same(self.local.stored, self.remote.stored, self.shape)
    }
}

/// Collects conflicts, redacted, and leaves out what Kubernetes did itself.
pub struct Conflicts<'a> {
    hidden: &'a Hidden<'a>,
    live: &'a Value,
    shape: Shape<'a>,
    pub found: Vec<Conflict>,
    pub warnings: Vec<Warning>,
}

impl<'a> Conflicts<'a> {
    pub fn new(hidden: &'a Hidden, live: &'a Value, shape: Shape<'a>) -> Self {
        Self { hidden, live, shape, found: Vec::new(), warnings: Vec::new() }
    }

    /// A hand edit, from recorded to remote.
    pub fn edited(&mut self, sides: Sides, trail: Trail) {
        if diff::same(sides.recorded.stored, sides.remote.stored, sides.shape) {
            return;
        }
        let reason =
            if sides.remote.is_set() { ConflictReason::Modified } else { ConflictReason::Deleted };
        let conflict = self.describe(sides, trail, reason);
        // Setting a value of one's own over a filled-in one does overwrite it.
        let is_new = sides.recorded.stored.is_null()
            && !sides.local.stored.is_null()
            && !sides.local.stored.is_array();
        if is_new
            || !apiserver::is_filled_in(
                &conflict.path,
                sides.recorded.stored,
                sides.remote.stored,
                self.live,
                self.shape,
            )
        {
            self.found.push(conflict);
        }
    }

    pub fn owned(&mut self, sides: Sides, trail: Trail, manager: &str) {
        let conflict = self.describe(sides, trail, ConflictReason::Owned);
        let (local, remote) = (sides.local.stored, sides.remote.stored);
        if conflict.converged
            || apiserver::is_filled_in(&conflict.path, local, remote, self.live, self.shape)
        {
            let message = format!(
                "No value changes here, but the server wants --force-conflicts to take this spelling of it from {manager}."
            );
            self.warnings.push(Warning::new(WarningCode::NeedsForce, message).at(conflict.path));
        } else {
            self.found.push(Conflict { manager: Some(manager.into()), ..conflict });
        }
    }

    fn describe(&self, sides: Sides, trail: Trail, reason: ConflictReason) -> Conflict {
        let show = |view: View| view.is_set().then(|| self.hidden.show(view.sent));
        Conflict {
            path: self.hidden.path(trail),
            reason,
            recorded: show(sides.recorded),
            remote: show(sides.remote),
            local: show(sides.local),
            converged: sides.is_converged(),
            manager: None,
        }
    }
}
