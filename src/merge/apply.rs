//! Applying one object, in any of the three modes.

use super::conflict::{Conflicts, Sides, Spot};
use super::{
    Conflict, FieldManager, Mode, Unknowns, annotation, client_side, server_side, three_way,
};
use crate::apiserver::ownership::Owner;
use crate::apiserver::{self, Body, View};
use crate::data::path::FieldPath;
use crate::data::value::{Map, Value};
use crate::diagnostic::{Result, WarningCode};
use crate::diff::{self, Change, Reading};
use crate::filters::{restore, with_ignored_from};
use crate::kube::PathTree;
use crate::kube::schema::{Kind, Origin};
use crate::redaction::{PathBudget, Redaction};
use crate::warning::Warning;

/// One object to apply, with all that bears on it.
#[derive(Clone, Copy)]
pub struct Apply<'a> {
    pub kind: Kind<'a>,
    pub mode: Mode,
    pub field_manager: &'a FieldManager,
    pub ignore_converged: bool,
    pub local: &'a Body,
    /// What was applied last. Server-side takes it from `last_applied`, as the server does.
    pub recorded: Option<&'a Body>,
    /// Absent on creation.
    pub remote: Option<View<'a>>,
    /// Remote's annotation.
    pub last_applied: Option<&'a Value>,
    pub ignored: &'a PathTree,
    pub redaction: &'a Redaction<'a>,
}

pub struct Applied {
    pub merged: Body,
    pub changes: Vec<Change>,
    pub conflicts: Vec<Conflict>,
    pub unknowns: Unknowns,
    /// Where applying does not do what its author would expect. They name no resource yet.
    pub warnings: Vec<Warning>,
    /// The result's managedFields. Only a server-side apply changes them.
    pub owners: Vec<Owner>,
    /// False where a server-side apply deletes the last-applied annotation.
    pub keeps_annotation: bool,
}

/// What one mode makes of the object.
pub(super) struct Merged {
    pub body: Body,
    pub keeps_annotation: bool,
    pub warnings: Vec<Warning>,
    /// The keys of a Secret that were sent as `stringData` last time.
    pub former_string_data: Vec<String>,
}

impl Merged {
    pub fn new(body: Body) -> Self {
        Self { body, keeps_annotation: true, warnings: Vec::new(), former_string_data: Vec::new() }
    }
}

impl Apply<'_> {
    /// `owners` are remote's managedFields.
    pub fn run(self, owners: Vec<Owner>) -> Result<Applied> {
        match annotation::as_kubectl_sends(self.local, self.mode, self.kind.shape)? {
            Some(coerced) => Apply { local: &coerced, ..self }.run_as_sent(owners),
            None => self.run_as_sent(owners),
        }
    }

    fn run_as_sent(&self, mut owners: Vec<Owner>) -> Result<Applied> {
        let shape = self.kind.shape;
        let unknowns = Unknowns::of(self, &owners);
        let paths = PathBudget::default();
        let mut conflicts =
            Conflicts::new(&paths, self.remote.unwrap_or(View::ABSENT).stored, shape);
        let merged = match self.mode {
            Mode::ThreeWay => self.three_way(&mut conflicts)?,
            Mode::ClientSide => self.client_side(&paths, &mut conflicts)?,
            Mode::ServerSide => server_side::apply(self, &mut owners, &paths, &mut conflicts)?,
        };
        paths.check()?;

        let left_behind = self.string_data_left_behind(&merged);
        let warnings =
            [merged.warnings, conflicts.warnings, left_behind].into_iter().flatten().collect();
        let nothing = Value::Object(Map::new());
        let before = self.remote.map_or(&nothing, |remote| remote.stored);
        // To the other modes a null means "delete", and only server-side apply stores it.
        let reading =
            if self.mode == Mode::ServerSide { Reading::WithNulls } else { Reading::Stored };
        Ok(Applied {
            changes: diff::changes_as(reading, before, &merged.body.stored, shape, self.redaction)?,
            merged: merged.body,
            conflicts: conflicts.found,
            unknowns,
            warnings,
            owners,
            keeps_annotation: merged.keeps_annotation,
        })
    }

    fn three_way(&self, conflicts: &mut Conflicts) -> Result<Merged> {
        self.look_for_edits(|sides| three_way::find_conflicts(sides, conflicts))?;
        if self.ignore_converged {
            conflicts.found.retain(|conflict| !conflict.converged);
        }
        let recorded = self.recorded.map_or(View::ABSENT, Body::view);
        let remote = self.remote.unwrap_or(View::ABSENT);
        let merged = three_way::merge(recorded, &self.local.sent, remote, self.kind.shape);
        let mut merged = self.with_ignored(merged);
        if self.remote.is_some() {
            apiserver::keep_filled_in(&mut merged, remote.sent, self.kind.shape);
        }
        self.settle(merged).map(Merged::new)
    }

    fn client_side(&self, paths: &PathBudget, conflicts: &mut Conflicts) -> Result<Merged> {
        // kubectl patches a custom kind with a JSON merge patch, which has no conflicts.
        if self.kind.origin == Origin::BuiltIn {
            self.look_for_edits(|sides| client_side::find_conflicts(sides, conflicts))?;
        }
        let recorded = self.recorded.map_or(&Value::Null, Body::as_written);
        let mut warnings = Vec::new();
        let merged = client_side::merge(self, recorded, paths, &mut warnings);
        let body = self.settle(self.with_ignored(merged))?;
        let string_data = recorded["stringData"].as_object().into_iter().flat_map(Map::keys);
        let former_string_data = string_data.map(|key| key.to_string()).collect();
        Ok(Merged { warnings, former_string_data, ..Merged::new(body) })
    }

    /// Gives `look` the three objects, if there are three. Ignored fields show no edit in them.
    fn look_for_edits(&self, look: impl FnOnce(Sides)) -> Result<()> {
        let (Some(recorded), Some(remote)) = (self.recorded, self.remote) else { return Ok(()) };
        let shape = self.kind.shape;
        let recorded = with_ignored_from(remote.sent, recorded, self.ignored, shape)?;
        let recorded_screen = self.redaction.screen(&recorded.sent);
        let local_screen = self.redaction.screen(&self.local.sent);
        let remote_screen = self.redaction.screen(remote.sent);
        look(Sides {
            recorded: Spot { screened: recorded_screen.root(), stored: &recorded.stored },
            local: Spot { screened: local_screen.root(), stored: &self.local.stored },
            remote: Spot { screened: remote_screen.root(), stored: remote.stored },
            shape,
        });
        Ok(())
    }

    /// The server folds `stringData` into `data`, where kubectl does not know the key as its own.
    fn string_data_left_behind(&self, merged: &Merged) -> Vec<Warning> {
        let message = "This key was dropped from stringData, but applying leaves it in data.";
        let mut warnings = Vec::new();
        for key in &merged.former_string_data {
            let is_dropped = self.local.sent["data"][key].is_null();
            if is_dropped && !merged.body.stored["data"][key].is_null() {
                let path = FieldPath::of_fields(&["data", key]);
                warnings.push(Warning::new(WarningCode::ApplyLosesData, message).at(path));
            }
        }
        warnings
    }

    /// Gives the ignored fields back the values that remote has.
    pub(super) fn with_ignored(&self, mut merged: Value) -> Value {
        if let Some(remote) = self.remote
            && !self.ignored.is_empty()
        {
            apiserver::kinds::fold_string_data(&mut merged, self.kind.shape);
            restore(self.ignored, remote.sent, &mut merged, self.kind.shape);
        }
        merged
    }

    /// Does to a merge what the server does to a creation or an update.
    pub(super) fn settle(&self, merged: Value) -> Result<Body> {
        match self.remote {
            Some(remote) => Body::replacing(merged, remote.stored, self.kind.shape),
            None if merged == *self.local.as_written() => Ok(self.local.clone()),
            None => Body::new(merged, self.kind.shape),
        }
    }
}
