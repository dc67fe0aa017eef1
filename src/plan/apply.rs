//! The step of the pass that works out what applying does to one resource.

use std::borrow::Cow;

use super::contexts::Contexts;
use super::method::Method;
use super::privilege::{self, Gain, Stages};
use super::refusals::{self, Request};
use super::resource::BlindSpot;
use super::{
    Action, ApplyOptions, Drift, Gates, Reader, ResourcePlan, admission, dangling, drift, edits,
    hook, marks, warnings, written,
};
use crate::apiserver::kinds::{KnownKind, SOPS_FIELDS, is_config};
use crate::apiserver::{Body, Update, View, convert, immutable_fields};
use crate::data::path::FieldPath;
use crate::data::value::Value;
use crate::deployer::{Handling, Overwrite};
use crate::diagnostic::{Result, WarningCode};
use crate::diff::{self, Change, Op};
use crate::fleet::{Live, Subject};
use crate::kube::PathTree;
use crate::kube::schema::Origin;
use crate::merge::{Applied, Apply, Mode, Unknowns};
use crate::validate::{Assessment, Old};
use crate::warning::Warning;

#[derive(Clone, Copy)]
pub struct Applier<'a> {
    pub options: &'a ApplyOptions,
    pub gates: &'a Gates,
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
    live: Option<&'a Live<'a>>,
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

    /// The same, as the server's rules see it.
    fn old(self, subject: &Subject) -> Option<Old<'a>> {
        Some(Old {
            stored: self.remote()?.stored,
            status: self.live.map_or(&Value::Null, |live| &live.status),
            server_metadata: self.live.map(|live| &live.metadata),
            is_from_cluster: self.live.is_some() || subject.is_running_a_dump(),
        })
    }

    fn last_applied(self) -> Option<&'a Value> {
        self.live?.last_applied.as_ref()
    }
}

impl Applier<'_> {
    /// None for a dropped object with a `generateName`: its real name is unknown, so there is
    /// nothing to delete.
    pub fn apply(&self, subject: &Subject, contexts: &Contexts) -> Result<Option<AppliedResource>> {
        let exists = subject.running.is_some() || subject.live.is_some();
        let mut outcome = if let Handling::Hook { .. } = subject.handling {
            self.run_hook(subject, contexts)?
        } else if subject.has_generated_name() {
            let Some(desired) = subject.desired_body()? else { return Ok(None) };
            self.apply_desired(subject, contexts, desired, Existing::default())?
        } else if subject.is_left_alone() && exists {
            let plan = ResourcePlan::new(subject.resource, Action::Unchanged);
            let warnings =
                warnings::being_deleted(subject).filter(|_| !subject.ignoring.whole_object);
            return Ok(Some(AppliedResource { plan, warnings: Vec::from_iter(warnings) }));
        } else {
            self.apply_named(subject, contexts)?
        };
        outcome.warnings.extend(warnings::about_resource(subject, outcome.plan.action));
        outcome.warnings.extend(marks::about_plan(subject, &outcome.plan));
        outcome.warnings.extend(outcome.plan.privileges_gained.iter().map(Gain::warning));
        Ok(Some(outcome))
    }

    /// The server sees each run of a hook as a creation.
    fn run_hook(&self, subject: &Subject, contexts: &Contexts) -> Result<AppliedResource> {
        let mut plan = hook::plan(subject, self.options.reader)?;
        let Some(desired) = subject.desired_body()?.filter(|_| !subject.is_untouched) else {
            return Ok(AppliedResource {
                plan,
                warnings: admission::newly_against(subject, contexts)?,
            });
        };
        if subject.ignoring.whole_object && subject.running.is_some() {
            return Ok(AppliedResource::quiet(plan));
        }
        let method = Method::choose(self.options, subject, &desired.sent, None)?;
        let changes_nothing = plan.action == Action::Unchanged;
        let request = Request { changes_nothing, ..Request::creation(contexts, &method, desired) };
        let Assessment { refusals, warnings, .. } = refusals::assess(subject, request)?;
        plan.refusals = refusals;
        plan.keys_lost = dangling::keys_lost(subject, Action::Create, None, desired)?;
        Ok(AppliedResource { plan, warnings })
    }

    fn apply_named(&self, subject: &Subject, contexts: &Contexts) -> Result<AppliedResource> {
        if subject.is_untouched && !subject.marked.has_snapshot {
            let plan = ResourcePlan::new(subject.resource, Action::Unchanged);
            return Ok(AppliedResource {
                plan,
                warnings: refusals::of_untouched(subject, contexts)?,
            });
        }
        let is_missing = subject.marked.has_snapshot && subject.live.is_none();
        let mut outcome = match subject.desired_body()? {
            None => self.removal(subject, contexts)?,
            Some(desired) if is_missing => {
                self.apply_desired(subject, contexts, desired, Existing::default())?
            }
            Some(desired) => {
                let running = running_as_live_is(subject)?;
                let existing =
                    Existing { running: running.as_deref(), live: subject.live.as_ref() };
                self.apply_desired(subject, contexts, desired, existing)?
            }
        };
        let expires = KnownKind::of(subject.kind.shape).expires;
        if is_missing && subject.running.is_some_and(|running| !expires(&running.value)) {
            self.note_missing_from_snapshot(subject, &mut outcome);
        }
        Ok(outcome)
    }

    /// Only a gate on edits takes the absence for one, since the snapshot may just be partial.
    fn note_missing_from_snapshot(&self, subject: &Subject, outcome: &mut AppliedResource) {
        let message = "This running object is missing from the live snapshot: it was deleted by hand, or left out of the snapshot.";
        outcome.warnings.push(Warning::new(WarningCode::NotInSnapshot, message));
        if self.gates.has_one_on_edits() {
            outcome.plan.drift.push(Drift::deletion(subject.resource));
            outcome.plan.blind_spot = Some(BlindSpot::NotInSnapshot);
        }
    }

    /// Whether an object that desired lacks stays in the cluster.
    pub fn keeps(&self, subject: &Subject) -> bool {
        let is_kept =
            !self.options.prune || subject.tool().is_some_and(|it| it.spares(subject.marked));
        // A hook deletes whatever has its name, and heeds no mark on that.
        is_kept && subject.handling != Handling::Withdrawn { is_remade_as_hook: true }
    }

    fn removal(&self, subject: &Subject, contexts: &Contexts) -> Result<AppliedResource> {
        let action = if self.keeps(subject) { Action::Orphan } else { Action::Delete };
        let mut plan = ResourcePlan::new(subject.resource, action);
        if self.options.reader == Reader::Person
            && is_config(subject.resource)
            && let Some(running) = subject.running_body()?
        {
            plan.former_content = written::creation(subject, &running.sent);
        }
        let mut warnings = Vec::new();
        if let Some(live) = &subject.live
            && let Some(running) = subject.running_body()?
        {
            plan.drift = drift::find(subject, &unwatched(subject, live), running, live)?;
            warnings.extend(edits::attribute(&mut plan, subject, live)?);
        }
        let may_exist = !subject.marked.has_snapshot || subject.live.is_some();
        if action == Action::Delete && may_exist && !contexts.after.is_empty() {
            let existing =
                Existing { running: subject.running_body()?, live: subject.live.as_ref() };
            if let Some(old) = existing.old(subject) {
                let assessment = admission::of_deletion(subject, contexts, old)?;
                plan.refusals = assessment.refusals;
                warnings.extend(assessment.warnings);
            }
        }
        Ok(AppliedResource { plan, warnings })
    }

    /// What the cluster holds after an update in place, with what the manifest does not say.
    pub fn merged(&self, subject: &Subject) -> Result<Option<Value>> {
        let Some(desired) = subject.desired_body()? else { return Ok(None) };
        let running = running_as_live_is(subject)?;
        let existing = Existing { running: running.as_deref(), live: subject.live.as_ref() };
        let method = Method::choose(self.options, subject, &desired.sent, existing.live)?;
        let recorded = applied_last(method.mode, existing)?;
        let applied = self.merge(subject, &method, desired, recorded.as_deref(), existing)?;
        Ok(Some(applied.merged.sent))
    }

    fn merge(
        &self,
        subject: &Subject,
        method: &Method,
        desired: &Body,
        recorded: Option<&Body>,
        existing: Existing,
    ) -> Result<Applied> {
        let mode = method.mode;
        let apply = Apply {
            kind: subject.kind,
            mode,
            field_manager: &method.manager,
            ignore_converged: self.options.ignore_converged,
            local: desired,
            recorded: recorded.filter(|_| mode != Mode::ServerSide),
            remote: existing.remote(),
            last_applied: existing.last_applied(),
            ignored: &*not_applied(subject, mode, desired)?,
            redaction: &subject.redaction,
        };
        apply.run(method.owners(subject, desired, existing.running, existing.live))
    }

    fn apply_desired(
        &self,
        subject: &Subject,
        contexts: &Contexts,
        desired: &Body,
        existing: Existing,
    ) -> Result<AppliedResource> {
        let method = Method::choose(self.options, subject, &desired.sent, existing.live)?;
        let recorded = applied_last(method.mode, existing)?;
        let applied = self.merge(subject, &method, desired, recorded.as_deref(), existing)?;

        let mut plan = ResourcePlan::new(subject.resource, Action::Create);
        plan.changes = applied.changes;
        if let (Some(running), Some(_)) = (existing.running, existing.live) {
            plan.changes.retain(|change| !is_only_a_reading(change, subject, running, desired));
        }
        plan.changes.extend(encrypted_changes(subject, desired, existing)?);
        plan.conflicts = applied.conflicts;
        choose_action(&mut plan, subject, contexts, existing, &applied.merged)?;

        let mut warnings = Vec::new();
        if let Some(live) = existing.live {
            if let Some(baseline) = existing.running.or(recorded.as_deref()) {
                plan.drift = drift::find(subject, &unwatched(subject, live), baseline, live)?;
            }
            warnings.extend(edits::attribute(&mut plan, subject, live)?);
            if recorded.is_none() {
                plan.blind_spot = Some(BlindSpot::NoBaseline);
            }
            warnings.extend(gap_in_live(subject, &method, live, &plan));
        }
        warnings.extend(unknowns_that_matter(applied.unknowns, &plan, existing).warnings());
        // The strategy compares running's API version with desired's, so only live's is left.
        if let Some(live) = existing.live {
            warnings.extend(Warning::version_mismatch(&live.body.sent, &desired.sent));
        }
        warnings.extend(applied.warnings);

        let assessment = assess(
            subject,
            plan.action,
            Request::creation(contexts, &method, desired),
            existing,
            &applied.merged,
        )?;
        plan.refusals = assessment.refusals;
        warnings.extend(assessment.warnings);
        plan.keys_lost =
            dangling::keys_lost(subject, plan.action, existing.remote(), &applied.merged)?;

        // An object that the snapshot lacks has still had its running manifest's privileges.
        let stages = Stages {
            running: subject.running_body()?.map(|body| &body.stored),
            live: existing.live.map(|live| &live.body.stored),
            desired: &desired.stored,
            applied: &applied.merged.stored,
        };
        if plan.action.is_change() || !subject.is_untouched {
            plan.privileges_gained = privilege::gained(subject, &stages)?;
        }
        // This comes last, so that nothing can be decided by it.
        if self.options.reader == Reader::Person {
            match existing.remote() {
                None => plan.changes = written::creation(subject, &desired.sent),
                Some(old) => {
                    written::respell(&mut plan.changes, subject, old.stored, applied.merged.view())?
                }
            }
        }
        Ok(AppliedResource { plan, warnings })
    }
}

/// The running object in the API version that the live one has been converted to.
fn running_as_live_is<'a>(subject: &'a Subject) -> Result<Option<Cow<'a, Body>>> {
    let Some(running) = subject.running_body()? else { return Ok(None) };
    let api_version = subject.resource.api_version.as_str();
    if subject.live.is_none() || running.sent["apiVersion"] == api_version {
        return Ok(Some(Cow::Borrowed(running)));
    }
    let mut converted = running.as_written().clone();
    convert(&mut converted, api_version, subject.kind);
    Ok(Some(Cow::Owned(Body::new(converted, subject.kind.shape)?)))
}

/// What was applied last: the running object, or live's annotation where there is no running
/// object or where kubectl would go by the annotation.
fn applied_last(mode: Mode, existing: Existing<'_>) -> Result<Option<Cow<'_, Body>>> {
    match (existing.running, existing.live) {
        (None, Some(live)) => Ok(live.recorded()?.map(Cow::Owned)),
        (_, Some(live)) if mode == Mode::ClientSide => Ok(live.recorded()?.map(Cow::Owned)),
        (running, _) => Ok(running.map(Cow::Borrowed)),
    }
}

/// Whether live differs here only by how the server gave it: in another API version, or without a null
/// that an unknown schema may drop. Neither is a change if the running manifest had it too.
fn is_only_a_reading(change: &Change, subject: &Subject, running: &Body, desired: &Body) -> bool {
    if change.path.after(&["apiVersion"]).is_some() {
        return running.sent["apiVersion"] == desired.sent["apiVersion"];
    }
    let adds_null =
        change.op == Op::Add && change.after.as_ref().is_some_and(|it| it.value().is_null());
    adds_null
        && subject.kind.origin == Origin::Unknown
        && change.path.is_in(&running.sent, subject.kind.shape)
}

/// The merge warns of what its own mode needs of the live object. The plan needs a baseline for
/// drift, and owners for ignore rules, in every mode.
fn gap_in_live(
    subject: &Subject,
    method: &Method,
    live: &Live,
    plan: &ResourcePlan,
) -> Option<Warning> {
    if method.mode == Mode::ServerSide {
        let message = "Running lacks this live object, and it has no last-applied annotation, so hand edits cannot be seen.";
        return plan.blind_spot.map(|_| Warning::new(WarningCode::NoBaseline, message));
    }
    if method.lacks_owners && (plan.action.is_change() || !plan.drift.is_empty()) {
        let message = "The live object has no managedFields, so it is merged three ways, and the \
            deployer's edits cannot be told from a person's. `kubectl get` needs --show-managed-fields.";
        return Some(Warning::new(WarningCode::NoManagedFields, message));
    }
    subject.ignoring.missing_owners(&live.owners)
}

/// The fields that keep their live value.
fn not_applied<'a>(subject: &'a Subject, mode: Mode, desired: &Body) -> Result<Cow<'a, PathTree>> {
    let mut paths = Cow::Borrowed(&subject.ignored);
    let Some(live) = &subject.live else { return Ok(paths) };
    // With its managedFields hidden, all of an object would pass for kubectl's own, and be pruned.
    if mode == Mode::ServerSide && live.owners.is_empty() {
        paths = Cow::Owned(subject.ignoring.with(live.clusters_work(desired)?));
    }
    if subject.is_encrypted() {
        add_sops_fields(paths.to_mut());
    }
    Ok(paths)
}

/// The fields in which no drift is looked for.
fn unwatched(subject: &Subject, live: &Live) -> PathTree {
    let owned = subject.ignoring.owned(&live.owners, &live.body.sent, subject.kind.shape);
    let mut paths = subject.ignoring.with(owned);
    if subject.is_encrypted() {
        add_sops_fields(&mut paths);
    }
    paths
}

fn add_sops_fields(paths: &mut PathTree) {
    for field in SOPS_FIELDS {
        paths.add(&FieldPath::of_fields(&[field]));
    }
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
fn choose_action(
    plan: &mut ResourcePlan,
    subject: &Subject,
    contexts: &Contexts,
    existing: Existing,
    merged: &Body,
) -> Result<()> {
    plan.action = match existing.old(subject) {
        None => Action::Create,
        Some(_) if plan.changes.is_empty() => Action::Unchanged,
        Some(old) => {
            let update = Update { old: old.stored, status: old.status, new: &merged.stored };
            plan.immutable_fields =
                immutable_fields(update, &plan.changes, subject.kind, &subject.redaction);
            plan.immutable_fields.extend(refusals::frozen_fields(subject, contexts, merged, old)?);
            let overwrite = subject.tool().and_then(|tool| (tool.overwrite)(&merged.sent));
            if plan.immutable_fields.is_empty() && overwrite != Some(Overwrite::Recreate) {
                Action::Update
            } else {
                Action::Replace
            }
        }
    };
    Ok(())
}

/// What the API server says to the request that carries this action out. `creation` is that of the
/// desired object.
fn assess(
    subject: &Subject,
    action: Action,
    creation: Request,
    existing: Existing,
    merged: &Body,
) -> Result<Assessment> {
    let contexts = creation.contexts;
    let is_paused =
        subject.tool().zip(subject.marked.live).is_some_and(|(tool, live)| (tool.is_paused)(live));
    let old = existing.old(subject);
    match (action, old) {
        _ if is_paused => Ok(Assessment::default()),
        (Action::Unchanged, _) if subject.is_untouched => {
            Ok(Assessment::of_warnings(refusals::of_untouched(subject, contexts)?))
        }
        (Action::Replace, Some(old)) => {
            let mut assessment = admission::of_deletion(subject, contexts, old)?;
            assessment.append(refusals::assess(subject, creation)?);
            Ok(assessment)
        }
        (Action::Update, Some(old)) if subject.overwrite().is_some() => {
            refusals::of_overwrite(subject, creation, old)
        }
        _ => {
            let changes_nothing = action == Action::Unchanged;
            refusals::assess(subject, Request { body: merged, old, changes_nothing, ..creation })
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
