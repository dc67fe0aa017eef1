//! What a merge cannot know, before it has looked at any field.

use super::{Apply, Mode};
use crate::apiserver::ownership::Owner;
use crate::diagnostic::WarningCode;
use crate::kube::schema::Origin;
use crate::warning::Warning;

pub const NO_BASELINE: &str = "The live object has no readable last-applied annotation and nothing \
    else says what was applied last, so deletions and conflicts cannot be seen.";
const NO_SCHEMA: &str = "No schema is known for this kind, so its lists are replaced whole and its \
    defaults and immutable fields are unknown. Send its CustomResourceDefinition in `crds`.";
const CONFLICTS_NOT_CHECKED: &str =
    "Client-side apply never finds a conflict in a custom resource. The other modes do.";
const NO_MANAGED_FIELDS: &str = "The live object has no managedFields, so before-first-apply owns \
    all of it. `kubectl get` hides them without --show-managed-fields.";

/// Each field is true if that is unknown. The caller decides which of them deserve a warning.
#[derive(Clone, Copy, Default)]
pub struct Unknowns {
    pub schema: bool,
    pub conflicts: bool,
    /// What was applied last.
    pub baseline: bool,
    /// Who owns the live object's fields.
    pub owners: bool,
}

impl Unknowns {
    pub(super) fn of(apply: &Apply, owners: &[Owner]) -> Self {
        let is_update = apply.remote.is_some();
        let is_custom = apply.kind.origin != Origin::BuiltIn;
        Self {
            schema: apply.kind.origin == Origin::Unknown,
            conflicts: is_update && apply.mode == Mode::ClientSide && is_custom,
            baseline: is_update && apply.mode != Mode::ServerSide && apply.recorded.is_none(),
            owners: is_update && apply.mode == Mode::ServerSide && owners.is_empty(),
        }
    }

    pub fn warnings(self) -> Vec<Warning> {
        let mut warnings = Vec::new();
        if self.schema {
            warnings.push(Warning::new(WarningCode::NoSchema, NO_SCHEMA));
        }
        if self.conflicts {
            warnings.push(Warning::new(WarningCode::ConflictsNotChecked, CONFLICTS_NOT_CHECKED));
        }
        if self.baseline {
            warnings.push(Warning::new(WarningCode::NoBaseline, NO_BASELINE));
        }
        if self.owners {
            warnings.push(Warning::new(WarningCode::NoManagedFields, NO_MANAGED_FIELDS));
        }
        warnings
    }
}
