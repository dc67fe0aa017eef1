//! What applying does to one resource.

use std::borrow::Cow;

use super::{Action, Drift, ResourcePlan, cautions, drift};
use crate::apiserver::ownership::owner_of;
use crate::apiserver::{Body, Update, View, immutable_fields};
use crate::data::path::FieldPath;
use crate::data::value::{Map, Value};
use crate::diagnostic::{Result, WarningCode};
use crate::diff::{self, Change};
use crate::fleet::{Live, Subject};
use crate::kube::PathTree;
use crate::merge::{self, Apply, Mode};
use crate::warning::Warning;

pub struct Planner<'a> {
    pub mode: Mode,
    pub field_manager: &'a str,
    pub ignore_converged: bool,
    pub prune: bool,
    pub has_live: bool,
    /// `failOn` has `conflict` or `drift`.
    pub gates_edits: bool,
}

/// What is not compared with the live object: the ignored fields, and all that SOPS rewrites.
fn unseen<'a>(subject: &'a Subject) -> Cow<'a, PathTree> {
    let mut paths = Cow::Borrowed(&subject.ignored);
    if subject.live.is_some() && cautions::is_encrypted(subject) {
        ["data", "sops"]
            .iter()
            .for_each(|field| paths.to_mut().add(&FieldPath::of_fields(&[field])));
    }
    paths
}

impl Planner<'_> {
    pub fn plan(
        &self,
        subject: &Subject,
        warnings: &mut Vec<Warning>,
    ) -> Result<Option<ResourcePlan>> {
        let is_generated =
            subject.desired.or(subject.running).is_some_and(|object| object.has_generated_name);
        let is_ignored =
            subject.rules.ignores_object && (subject.running.is_some() || subject.live.is_some());
        let mut own_warnings = Vec::new();
        let is_settled = subject.is_untouched && !self.has_live && !is_generated;
        let desired = if is_settled { None } else { subject.desired_side()? };
        let mut plan = match desired {
            // Its real name is unknown, so there is nothing to delete.
            None if is_generated => return Ok(None),
            _ if is_ignored && !is_generated => {
                return Ok(Some(ResourcePlan::new(subject.resource, Action::Unchanged)));
            }
            None if is_settled => ResourcePlan::new(subject.resource, Action::Unchanged),
            None => self.removal(subject)?,
            Some(desired) if is_generated => {
                self.apply(subject, desired, None, None, &mut own_warnings)?
            }
            Some(desired) => {
                let running =
                    subject.running_side()?.filter(|_| subject.live.is_some() || !self.has_live);
                self.apply(subject, desired, running, subject.live.as_ref(), &mut own_warnings)?
            }
        };
        if self.has_live && subject.live.is_none() && subject.running.is_some() && !is_generated {
            let message = "The live snapshot lacks this running object: it was deleted by hand, or left out of the snapshot.";
            own_warnings.push(Warning::new(WarningCode::NotInSnapshot, message));
            if self.gates_edits {
                plan.drift.push(Drift::deletion(subject.resource));
                plan.blind_spot = Some("is not in the live snapshot");
            }
        }
        own_warnings.extend(cautions::about(subject, plan.action));
        warnings.extend(
            own_warnings.into_iter().map(|warning| warning.about(subject.resource.clone())),
        );
        Ok(Some(plan))
    }

    fn removal(&self, subject: &Subject) -> Result<ResourcePlan> {
        let mut plan = ResourcePlan::new(
            subject.resource,
            if self.prune { Action::Delete } else { Action::Orphan },
        );
        if (subject.is_config() || subject.live.is_some())
            && let Some(running) = subject.running_side()?
        {
            if subject.is_config() {
                plan.content = diff::changes(
                    &Map::new().into(),
                    &running.stored,
                    subject.kind.shape,
                    &subject.redaction,
                )?;
            }
            if let Some(live) = &subject.live {
                plan.drift = drift::find(subject, &unseen(subject), running, live)?;
            }
        }
        Ok(plan)
    }

    fn apply(
        &self,
        subject: &Subject,
        desired: &Body,
        running: Option<&Body>,
        live: Option<&Live>,
        warnings: &mut Vec<Warning>,
    ) -> Result<ResourcePlan> {
        let (kind, mode) = (subject.kind, self.mode);
        let last_applied = live.and_then(|live| live.last_applied.as_ref());
        let reads_annotation = running.is_none() || (mode == Mode::ClientSide && live.is_some());
        let annotated =
            if reads_annotation { merge::recorded_in(last_applied, kind)? } else { None };
        let recorded = if reads_annotation { annotated.as_ref() } else { running };
        // Without a snapshot, the live object is what creating the running one leaves.
        let created =
            running.map(|running| View { sent: &running.stored, stored: &running.stored });
        let remote = live.map(|live| live.side.view()).or(created);
        let owners = match (mode, live, running) {
            (Mode::ServerSide, Some(live), _) => live.owners.clone(),
            (Mode::ServerSide, None, Some(running)) => {
                vec![merge::first_owner(running, kind.shape, self.field_manager)]
            }
            _ => Vec::new(),
        };
        let ignored = unseen(subject);
        let apply = Apply {
            kind,
            mode,
            field_manager: self.field_manager,
            ignore_converged: self.ignore_converged,
            local: desired,
            recorded: recorded.filter(|_| mode != Mode::ServerSide),
            remote,
            last_applied,
            ignored: &ignored,
            redaction: &subject.redaction,
        };
        let mut applied = apply.run(owners)?;
        if let Some(live) = live.filter(|_| cautions::is_encrypted(subject)) {
            // Ciphertext only compares with ciphertext, so for the values running stands in for live.
            let (before, after) = (&running.unwrap_or(&live.side).stored, &desired.stored);
            let is_value = |change: &Change| {
                change.path.after(&["data"]).is_some() && !subject.ignored.covers(&change.path)
            };
            applied.changes.extend(
                diff::changes(before, after, kind.shape, &subject.redaction)?
                    .into_iter()
                    .filter(is_value),
            );
        }

        let mut plan = ResourcePlan::new(subject.resource, Action::Create);
        if let Some(remote) = remote {
            if !applied.changes.is_empty() {
                let (old, new) = (remote.stored, &applied.merged.stored);
                let status = live.map_or(&Value::Null, |live| &live.status);
                plan.immutable_fields = immutable_fields(
                    Update { old, status, new },
                    &applied.changes,
                    kind,
                    &subject.redaction,
                );
            }
            plan.action = match (applied.changes.is_empty(), plan.immutable_fields.is_empty()) {
                (true, _) => Action::Unchanged,
                (false, true) => Action::Update,
                (false, false) => Action::Replace,
            };
        }
        if let Some(live) = live {
            for conflict in applied
                .conflicts
                .iter_mut()
                .filter(|conflict| conflict.manager.is_none() && conflict.remote.is_some())
            {
                conflict.manager = owner_of(&live.owners, &conflict.path.0, kind.shape)
                    .map(|owner| owner.manager().into());
            }
            if let Some(baseline) = running.or(recorded) {
                plan.drift = drift::find(subject, &ignored, baseline, live)?;
            }
            if recorded.is_none() {
                let message = "Running lacks this live object, and it has no last-applied annotation, so hand edits cannot be seen.";
                warnings.extend(
                    (mode == Mode::ServerSide)
                        .then(|| Warning::new(WarningCode::NoBaseline, message)),
                );
                plan.blind_spot = Some("has no record of what was applied last");
            }
            warnings.extend(
                subject.rules.missing_owners(&live.owners).filter(|_| mode != Mode::ServerSide),
            );
        }
        // The strategy has warned of running's version, and an unchanged object loses nothing.
        let is_change = plan.action.is_change();
        let unknowns = merge::Unknowns {
            schema: applied.unknowns.schema && (is_change || !plan.drift.is_empty()),
            conflicts: applied.unknowns.conflicts && is_change && live.is_some(),
            ..applied.unknowns
        };
        warnings.extend(unknowns.warnings());
        warnings.extend(
            live.and_then(|live| Warning::version_mismatch(&live.side.sent, &desired.sent)),
        );
        warnings.append(&mut applied.warnings);
        Ok(ResourcePlan { changes: applied.changes, conflicts: applied.conflicts, ..plan })
    }
}
