//! An author's change that a merge leaves out, because an ignored manager owns the field.

use super::Apply;
use crate::apiserver::Body;
use crate::diagnostic::{Result, WarningCode};
use crate::diff::{self, Op};
use crate::filters::{Ignoring, with_ignored_from};
use crate::kube::PathTree;
use crate::warning::Warning;

/// `owned` is what the ignored managers own. Without `recorded`, whatever local sets may be new.
pub fn ignored_changes(
    apply: &Apply,
    recorded: Option<&Body>,
    ignoring: &Ignoring,
    mut owned: PathTree,
) -> Result<Vec<Warning>> {
    let Some(remote) = apply.remote.filter(|_| !owned.is_empty()) else { return Ok(Vec::new()) };
    let (local, shape) = (apply.local, apply.kind.shape);
    match recorded {
        Some(recorded) => diff::remove_changed(&mut owned, &recorded.stored, &local.stored, shape)?,
        None => owned = PathTree::default(),
    }
    let applied = with_ignored_from(remote.sent, local, apply.ignored, shape)?;
    let meant = with_ignored_from(remote.sent, local, &ignoring.with(owned), shape)?;
    let message = match recorded {
        Some(_) => {
            "The manifest changes this field, but an ignored manager owns it, so it stays as it is."
        }
        None => {
            "The manifest has another value here, but an ignored manager owns the field, so it stays as it is."
        }
    };
    let mut warnings = Vec::new();
    for change in diff::changes(&applied.sent, &meant.sent, shape, apply.redaction)? {
        let was_written = recorded.is_some_and(|recorded| change.path.is_in(&recorded.sent, shape));
        if change.op != Op::Remove || was_written {
            warnings.push(Warning::new(WarningCode::IgnoredChange, message).at(change.path));
        }
    }
    Ok(warnings)
}
