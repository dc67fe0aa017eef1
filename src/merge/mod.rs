//! What applying an object leaves, and whose edits that overwrites.

mod annotation;
mod client_side;
mod conflict;
mod request;
mod server_side;
mod three_way;

use serde::Deserialize;
use utoipa::ToSchema;

pub use annotation::{as_kubectl_sends, recorded_in};
pub use conflict::Conflict;
pub use request::{
    MergeRequest, MergeResponse, check_field_manager, default_field_manager, merge, no_baseline,
};
pub use server_side::first_owner;

use crate::apiserver::ownership::Owner;
use crate::apiserver::{self, Side, View};
use crate::data::path::FieldPath;
use crate::data::value::{Map, Value};
use crate::diagnostic::{Result, WarningCode};
use crate::diff::{self, Change, Hidden};
use crate::filters::{masked, restore};
use crate::kube::PathTree;
use crate::kube::schema::{Kind, Origin};
use crate::warning::Warning;
use conflict::{Conflicts, Sides};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// Local wins, what it dropped goes, and what only remote has stays.
    #[default]
    ThreeWay,
    /// As `kubectl apply`.
    ClientSide,
    /// As `kubectl apply --server-side --force-conflicts`.
    ServerSide,
}

/// One object to apply, with all that bears on it. The objects are bodies, as `Parts` has them.
pub struct Apply<'a> {
    pub kind: Kind<'a>,
    pub mode: Mode,
    pub field_manager: &'a str,
    pub ignore_converged: bool,
    pub local: &'a Side,
    /// What was applied last. Server-side takes it from `last_applied`, as the server does.
    pub recorded: Option<&'a Side>,
    /// Absent on creation.
    pub remote: Option<View<'a>>,
    /// Remote's annotation.
    pub last_applied: Option<&'a Value>,
    pub ignored: &'a PathTree,
    pub redacted: &'a PathTree,
}

pub struct Applied {
    pub merged: Side,
    pub changes: Vec<Change>,
    pub conflicts: Vec<Conflict>,
    /// They name no resource yet.
    pub warnings: Vec<Warning>,
    /// False where a server-side apply deletes the last-applied annotation.
    pub keeps_annotation: bool,
}

impl Apply<'_> {
    /// Server-side, `owners` goes from remote's managedFields to the result's.
    pub fn run(&self, owners: &mut Vec<Owner>) -> Result<Applied> {
        let shape = self.kind.shape;
        let mut warnings = self.doubts(owners);
        let both = self.recorded.zip(self.remote);
        let baseline = both.map_or(Ok(None), |(recorded, remote)| {
            masked(self.ignored, remote.sent, recorded, shape)
        })?;
        let recorded = baseline.as_ref().or(self.recorded).map_or(View::ABSENT, Side::view);
        let remote = self.remote.unwrap_or(View::ABSENT);
        let trees = [self.local.view(), recorded, remote]
            .into_iter()
            .flat_map(|view| [view.sent, view.stored]);
        let hidden = Hidden::new(self.redacted, trees.chain([self.local.as_written()]), shape);
        let mut conflicts = Conflicts::new(&hidden, remote.stored, shape);
        let sides = both.map(|_| Sides { recorded, local: self.local.view(), remote, shape });
        let mut keeps_annotation = true;
        let mut dropped_keys: Vec<String> = Vec::new();

        let merged = match self.mode {
            Mode::ThreeWay => {
                sides.inspect(|sides| three_way::find_conflicts(*sides, &mut conflicts));
                let recorded = self.recorded.map_or(View::ABSENT, Side::view);
                self.settle(self.with_ignored(three_way::merge(
                    recorded,
                    &self.local.sent,
                    remote,
                    shape,
                )))?
            }
            Mode::ClientSide => {
                let written = self.recorded.map_or(&Value::Null, Side::as_written);
                dropped_keys.extend(
                    written["stringData"]
                        .as_object()
                        .into_iter()
                        .flat_map(Map::keys)
                        .map(|key| key.to_string()),
                );
                if let Some(sides) = sides.filter(|_| self.kind.origin == Origin::BuiltIn) {
                    client_side::find_conflicts(sides, &mut conflicts);
                }
                let merged = client_side::merge(self, written, &hidden, &mut warnings);
                self.settle(self.with_ignored(merged))?
            }
            Mode::ServerSide => {
                dropped_keys = server_side::string_data_keys(owners, self.field_manager);
                let outcome = server_side::apply(self, owners, &hidden, &mut conflicts)?;
                keeps_annotation = outcome.keeps_annotation;
                outcome.merged
            }
        };
        hidden.check()?;
        warnings.append(&mut conflicts.warnings);
        let mut conflicts = conflicts.found;
        if self.ignore_converged && self.mode == Mode::ThreeWay {
            conflicts.retain(|conflict| !conflict.converged);
        }
        dropped_keys.retain(|key| {
            self.local.sent["data"][key].is_null() && !merged.stored["data"][key].is_null()
        });
        warnings.extend(dropped_keys.iter().map(|key| {
            let message = "This key was dropped from stringData, but applying leaves it in data.";
            Warning::new(WarningCode::ApplyLosesData, message)
                .at(FieldPath::of_fields(&["data", key]))
        }));

        let nothing = Value::Object(Map::new());
        let before = self.remote.map_or(&nothing, |remote| remote.stored);
        let hidden = Hidden::new(self.redacted, [before, &merged.stored], shape);
        let changes = diff::changes(before, &merged.stored, shape, &hidden)?;
        Ok(Applied { merged, changes, conflicts, warnings, keeps_annotation })
    }

    fn with_ignored(&self, mut merged: Value) -> Value {
        if let Some(remote) = self.remote.filter(|_| !self.ignored.is_empty()) {
            apiserver::fold_string_data(&mut merged, self.kind.shape);
            restore(self.ignored, remote.sent, &mut merged, self.kind.shape);
        }
        merged
    }

    /// Does to a merge what the server does to an update.
    fn settle(&self, mut merged: Value) -> Result<Side> {
        let Some(remote) = self.remote else { return Side::new(merged, self.kind.shape) };
        if self.mode == Mode::ThreeWay {
            apiserver::keep_filled_in(&mut merged, remote.sent, self.kind.shape);
        }
        Side::replacing(merged, remote.stored, self.kind.shape)
    }

    /// What this merge cannot know.
    fn doubts(&self, owners: &[Owner]) -> Vec<Warning> {
        let mut warnings = Vec::new();
        let mut warn = |applies: bool, code, message: &str| {
            warnings.extend(applies.then(|| Warning::new(code, message)))
        };
        warn(
            self.kind.origin == Origin::Unknown,
            WarningCode::NoSchema,
            "No schema is known for this kind, so its lists are replaced whole and its defaults and \
             immutable fields are unknown. Send its CustomResourceDefinition in `crds`.",
        );
        let Some(remote) = self.remote else { return warnings };
        let server_side = self.mode == Mode::ServerSide;
        warn(
            self.mode == Mode::ClientSide && self.kind.origin != Origin::BuiltIn,
            WarningCode::ConflictsNotChecked,
            "Client-side apply never finds a conflict in a custom resource. The other modes do.",
        );
        warn(
            !server_side && self.recorded.is_none(),
            WarningCode::NoBaseline,
            request::NO_BASELINE,
        );
        warn(
            server_side && owners.is_empty(),
            WarningCode::NoManagedFields,
            "The live object has no managedFields, so before-first-apply owns all of it. \
             `kubectl get` hides them without --show-managed-fields.",
        );
        warnings.extend(Warning::version_mismatch(remote.sent, &self.local.sent));
        warnings
    }
}
