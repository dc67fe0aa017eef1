//! The step of the pass that works out what applying does to one resource.

use std::borrow::Cow;

use super::resource::BlindSpot;
use super::{Action, Drift, ResourcePlan, drift, warnings};
use crate::apiserver::kinds::{SOPS_FIELDS, is_config};
use crate::apiserver::ownership::{Owner, owner_of};
use crate::apiserver::{Body, Update, View, immutable_fields};
use crate::data::path::FieldPath;
use crate::data::value::{Map, Value};
use crate::diagnostic::{Result, WarningCode};
use crate::diff::{self, Change};
use crate::fleet::{Live, Subject};
use crate::kube::PathTree;
use crate::merge::{self, Apply, Conflict, FieldManager, Mode, Unknowns};
use crate::warning::Warning;

pub struct ApplyOptions {
    pub mode: Mode,
    pub field_manager: FieldManager,
    pub ignore_converged: bool,
    /// Delete what desired no longer has.
    pub prune: bool,
}

pub struct Applier<'a> {
    pub options: &'a ApplyOptions,
    /// The request says what the clusters hold, so an object that it lacks there does not exist.
    pub has_live: bool,
    /// `failOn` has `conflict` or `drift`.
    pub gates_edits: bool,
}

pub struct AppliedResource {
    pub plan: ResourcePlan,
    /// They name no resource yet.
    pub warnings: Vec<Warning>,
}

impl AppliedResource {
    fn quiet(plan: ResourcePlan) -> Self {
        Self { plan, warnings: Vec::new() }
    }
}

/// What exists of a resource before desired is applied.
#[derive(Clone, Copy, Default)]
struct Existing<'a> {
    running: Option<&'a Body>,
    live: Option<&'a Live>,
}

impl<'a> Existing<'a> {
    /// What desired is applied to. Without a snapshot, that is what creating the running object
    /// leaves. None if there is nothing yet.
    fn remote(self) -> Option<View<'a>> {
        match (self.live, self.running) {
            (Some(live), _) => Some(live.body.view()),
            (None, Some(running)) => Some(View { sent: &running.stored, stored: &running.stored }),
            (None, None) => None,
        }
    }

    fn last_applied(self) -> Option<&'a Value> {
        self.live?.last_applied.as_ref()
    }
}

impl Applier<'_> {
    /// None for a dropped object with a `generateName`: its real name is unknown, so there is
    /// nothing to delete.
    pub fn apply(&self, subject: &Subject) -> Result<Option<AppliedResource>> {
        let mut outcome = if subject.has_generated_name() {
            let Some(desired) = subject.desired_body()? else { return Ok(None) };
            self.apply_desired(subject, desired, Existing::default())?
        } else if subject.filters.ignores_object
            && (subject.running.is_some() || subject.live.is_some())
        {
            return Ok(Some(AppliedResource::quiet(ResourcePlan::new(
                subject.resource,
                Action::Unchanged,
            ))));
        } else {
            self.apply_named(subject)?
        };
        outcome.warnings.extend(warnings::about_resource(subject, outcome.plan.action));
        Ok(Some(outcome))
    }

    fn apply_named(&self, subject: &Subject) -> Result<AppliedResource> {
        if subject.is_untouched && !self.has_live {
            return Ok(AppliedResource::quiet(ResourcePlan::new(
                subject.resource,
                Action::Unchanged,
            )));
        }
        let is_missing = self.has_live && subject.live.is_none();
        let mut outcome = match subject.desired_body()? {
            None => AppliedResource::quiet(self.removal(subject)?),
            Some(desired) if is_missing => {
                self.apply_desired(subject, desired, Existing::default())?
            }
            Some(desired) => {
                let existing =
                    Existing { running: subject.running_body()?, live: subject.live.as_ref() };
                self.apply_desired(subject, desired, existing)?
            }
        };
        if is_missing && subject.running.is_some() {
            self.note_missing_from_snapshot(subject, &mut outcome);
        }
        Ok(outcome)
    }

    /// Only a gate on edits takes the absence for one, since the snapshot may just be partial.
    fn note_missing_from_snapshot(&self, subject: &Subject, outcome: &mut AppliedResource) {
        let message = "The live snapshot lacks this running object: it was deleted by hand, or left out of the snapshot.";
        outcome.warnings.push(Warning::new(WarningCode::NotInSnapshot, message));
        if self.gates_edits {
            outcome.plan.drift.push(Drift::deletion(subject.resource));
            outcome.plan.blind_spot = Some(BlindSpot::NotInSnapshot);
        }
    }

    fn removal(&self, subject: &Subject) -> Result<ResourcePlan> {
        let action = if self.options.prune { Action::Delete } else { Action::Orphan };
        let mut plan = ResourcePlan::new(subject.resource, action);
        if is_config(subject.resource)
            && let Some(running) = subject.running_body()?
        {
            let nothing = Map::new().into();
            plan.former_content =
                diff::changes(&nothing, &running.stored, subject.kind.shape, &subject.redaction)?;
        }
        if let Some(live) = &subject.live
            && let Some(running) = subject.running_body()?
        {
            plan.drift = drift::find(subject, &not_compared(subject), running, live)?;
        }
        Ok(plan)
    }

    fn apply_desired(
        &self,
        subject: &Subject,
        desired: &Body,
        existing: Existing,
    ) -> Result<AppliedResource> {
        let mode = self.options.mode;
        let ignored = not_compared(subject);
        let recorded = self.applied_last(subject, existing)?;
        let apply = Apply {
            kind: subject.kind,
            mode,
            field_manager: &self.options.field_manager,
            ignore_converged: self.options.ignore_converged,
            local: desired,
            recorded: recorded.as_deref().filter(|_| mode != Mode::ServerSide),
            remote: existing.remote(),
            last_applied: existing.last_applied(),
            ignored: &ignored,
            redaction: &subject.redaction,
        };
        let applied = apply.run(self.owners(subject, existing))?;

        let mut plan = ResourcePlan::new(subject.resource, Action::Create);
        plan.changes = applied.changes;
        plan.changes.extend(encrypted_changes(subject, desired, existing)?);
        plan.conflicts = applied.conflicts;
        choose_action(&mut plan, subject, existing, &applied.merged);

        let mut warnings = Vec::new();
        if let Some(live) = existing.live {
            name_editors(&mut plan.conflicts, subject, live);
            if let Some(baseline) = existing.running.or(recorded.as_deref()) {
                plan.drift = drift::find(subject, &ignored, baseline, live)?;
            }
            if recorded.is_none() {
                plan.blind_spot = Some(BlindSpot::NoBaseline);
            }
            warnings.extend(self.gap_in_live(subject, live, recorded.is_some()));
        }
        warnings.extend(unknowns_that_matter(applied.unknowns, &plan, existing).warnings());
        // The strategy compares running's API version with desired's, so only live's is left.
        if let Some(live) = existing.live {
            warnings.extend(Warning::version_mismatch(&live.body.sent, &desired.sent));
        }
        warnings.extend(applied.warnings);
        Ok(AppliedResource { plan, warnings })
    }

    /// What was applied last: the running object, or live's annotation where there is no running
    /// object or where kubectl would go by the annotation.
    fn applied_last<'a>(
        &self,
        subject: &Subject,
        existing: Existing<'a>,
    ) -> Result<Option<Cow<'a, Body>>> {
        let goes_by_annotation = self.options.mode == Mode::ClientSide && existing.live.is_some();
        match existing.running {
            Some(running) if !goes_by_annotation => Ok(Some(Cow::Borrowed(running))),
            _ => Ok(merge::recorded_in(existing.last_applied(), subject.kind)?.map(Cow::Owned)),
        }
    }

    /// The managedFields that a server-side apply starts from.
    fn owners(&self, subject: &Subject, existing: Existing) -> Vec<Owner> {
        if self.options.mode != Mode::ServerSide {
            return Vec::new();
        }
        match (existing.live, existing.running) {
            (Some(live), _) => live.owners.clone(),
            (None, Some(running)) => vec![merge::first_owner(
                running,
                subject.kind.shape,
                self.options.field_manager.name(),
            )],
            (None, None) => Vec::new(),
        }
    }

    /// The merge warns of what its own mode needs of the live object. The plan needs a baseline for
    /// drift, and owners for ignore rules, in every mode.
    fn gap_in_live(&self, subject: &Subject, live: &Live, has_baseline: bool) -> Option<Warning> {
        if self.options.mode != Mode::ServerSide {
            return subject.filters.missing_owners(&live.owners);
        }
        let message = "Running lacks this live object, and it has no last-applied annotation, so hand edits cannot be seen.";
        (!has_baseline).then(|| Warning::new(WarningCode::NoBaseline, message))
    }
}

/// What is not compared with the live object: the ignored fields, and all that SOPS rewrites.
fn not_compared<'a>(subject: &'a Subject) -> Cow<'a, PathTree> {
    let mut paths = Cow::Borrowed(&subject.ignored);
    if subject.live.is_some() && subject.is_encrypted() {
        for field in SOPS_FIELDS {
            paths.to_mut().add(&FieldPath::of_fields(&[field]));
        }
    }
    paths
}

/// Ciphertext only compares with ciphertext, so for a SOPS Secret's values running stands in for
/// live.
fn encrypted_changes(subject: &Subject, desired: &Body, existing: Existing) -> Result<Vec<Change>> {
    let Some(live) = existing.live.filter(|_| subject.is_encrypted()) else {
        return Ok(Vec::new());
    };
    let before = existing.running.unwrap_or(&live.body);
    let mut changes =
        diff::changes(&before.stored, &desired.stored, subject.kind.shape, &subject.redaction)?;
    changes.retain(|change| {
        change.path.after(&["data"]).is_some() && !subject.ignored.covers(&change.path)
    });
    Ok(changes)
}

/// Sets the action by the plan's changes, along with the immutable fields that force a `replace`.
fn choose_action(plan: &mut ResourcePlan, subject: &Subject, existing: Existing, merged: &Body) {
    plan.action = match existing.remote() {
        None => Action::Create,
        Some(_) if plan.changes.is_empty() => Action::Unchanged,
        Some(remote) => {
            let status = existing.live.map_or(&Value::Null, |live| &live.status);
            let update = Update { old: remote.stored, status, new: &merged.stored };
            plan.immutable_fields =
                immutable_fields(update, &plan.changes, subject.kind, &subject.redaction);
            if plan.immutable_fields.is_empty() { Action::Update } else { Action::Replace }
        }
    };
}

/// Says who made each overwritten edit, where managedFields tell. Nobody owns a deleted field.
fn name_editors(conflicts: &mut [Conflict], subject: &Subject, live: &Live) {
    for conflict in conflicts {
        if conflict.manager.is_none() && conflict.remote.is_some() {
            let owner = owner_of(&live.owners, &conflict.path.0, subject.kind.shape);
            conflict.manager = owner.map(|owner| owner.manager().into());
        }
    }
}

/// A fleet has many untouched objects, and what is unknown about those harms nobody.
fn unknowns_that_matter(unknowns: Unknowns, plan: &ResourcePlan, existing: Existing) -> Unknowns {
    let is_change = plan.action.is_change();
    Unknowns {
        schema: unknowns.schema && (is_change || !plan.drift.is_empty()),
        conflicts: unknowns.conflicts && is_change && existing.live.is_some(),
        ..unknowns
    }
}
