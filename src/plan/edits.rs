//! Whose edits a resource's drift and conflicts are, and which of them are nobody's.

use super::{Drift, ResourcePlan};
use crate::data::path::FieldPath;
use crate::diagnostic::{Result, WarningCode};
use crate::diff::Op;
use crate::fleet::{Live, Subject};
use crate::kube::{LAST_APPLIED, PathTree};
use crate::merge::{Conflict, ConflictReason};
use crate::warning::Warning;

/// Names the manager of each conflict, and takes out what ignored managers or the deployer itself did.
pub fn attribute(
    plan: &mut ResourcePlan,
    subject: &Subject,
    live: &Live,
) -> Result<Option<Warning>> {
    // Nobody owns a deleted field.
    for conflict in
        plan.conflicts.iter_mut().filter(|it| it.manager.is_none() && it.remote.is_some())
    {
        conflict.manager = live.owner_at(&conflict.path.0).map(|owner| owner.manager().into());
    }
    let is_ignored = |manager: &str| subject.ignoring.names_manager(manager);
    plan.conflicts.retain(|conflict| !conflict.manager.as_deref().is_some_and(is_ignored));
    add_undone(plan, subject);
    take_out_unsynced(plan, subject, live)
}

/// A deployer that removes what people added overwrites their edits, though no value clashes.
fn add_undone(plan: &mut ResourcePlan, subject: &Subject) {
    let Some(tool) = subject.tool() else { return };
    if plan.drift.is_empty() {
        return;
    }
    let removals = plan.changes.iter().filter(|change| change.op == Op::Remove);
    let removed: PathTree = removals.map(|change| &change.path).collect();
    for Drift { change, manager } in &plan.drift {
        let is_undone = manager.as_deref().is_some_and(|name| (tool.undoes)(name, subject.marked));
        if is_undone && change.op == Op::Add && removed.covers(&change.path) {
            plan.conflicts.push(Conflict {
                path: change.path.clone(),
                reason: ConflictReason::Owned,
                recorded: None,
                remote: change.after.clone(),
                local: None,
                converged: false,
                manager: manager.clone(),
            });
        }
    }
}

/// A controller applies some time after a merge, so the cluster may still hold an earlier commit.
fn take_out_unsynced(
    plan: &mut ResourcePlan,
    subject: &Subject,
    live: &Live,
) -> Result<Option<Warning>> {
    let Some(tool) = subject.tool() else { return Ok(None) };
    let is_controller = |manager: Option<&str>| manager.is_some_and(|it| tool.is_controller(it));
    plan.conflicts.retain(|conflict| !is_controller(conflict.manager.as_deref()));
    if plan.drift.is_empty() {
        return Ok(None);
    }
    // An absent field has no owner, but the controller's annotation says if it was ever applied.
    let annotation = FieldPath::of_fields(&["metadata", "annotations", LAST_APPLIED]);
    let writer = live.owner_at(&annotation.0).map(|owner| owner.manager());
    let recorded = if is_controller(writer) { live.recorded()? } else { None };
    let is_unsynced = |drift: &mut Drift| match &recorded {
        Some(recorded) if drift.change.op == Op::Remove => {
            !drift.change.path.is_in(&recorded.stored, subject.kind.shape)
        }
        _ => is_controller(drift.manager.as_deref()),
    };
    let unsynced: Vec<Drift> = plan.drift.extract_if(.., is_unsynced).collect();
    let Some(first) = unsynced.first() else { return Ok(None) };
    let paths: PathTree = unsynced.iter().map(|drift| &drift.change.path).collect();
    plan.conflicts.retain(|conflict| conflict.manager.is_some() || !paths.covers(&conflict.path));
    let message = format!(
        "{} applied something other than the running manifest. It may not have synced that yet.",
        tool.name
    );
    Ok(Some(Warning::new(WarningCode::NotSynced, message).at(&first.change.path)))
}
