//! What a plan says of one resource.

use serde::Serialize;
use strum::{EnumIter, EnumMessage, IntoStaticStr};
use utoipa::ToSchema;

use super::Drift;
use super::privilege::Gain;
use crate::data::path::FieldPath;
use crate::data::value::Text;
use crate::diagnostic::with_meanings;
use crate::diff::Change;
use crate::kube::Resource;
use crate::merge::Conflict;
use crate::validate::Refusal;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    ToSchema,
    EnumIter,
    EnumMessage,
    IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[schema(description = with_meanings::<Self>("What applying does to an object."))]
pub enum Action {
    /// There is no live object, or it has a `generateName`, so one is created.
    Create,
    /// The live object is changed in place.
    Update,
    /// It is deleted and created again, because an immutable field changes or a mark says so.
    Replace,
    /// Running has it and desired does not, so it is deleted.
    Delete,
    /// Desired no longer has it, and `prune` is off or the deployer keeps it.
    Orphan,
    /// Applying changes nothing.
    Unchanged,
}

impl Action {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn is_change(self) -> bool {
        !matches!(self, Self::Unchanged | Self::Orphan)
    }
}

/// Why a resource's conflicts, if it has any, cannot be seen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BlindSpot {
    NotInSnapshot,
    NoBaseline,
    /// Its drift cannot be seen either.
    NotCovered,
}

/// What happens to one object.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ResourcePlan {
    /// Which object it is.
    pub resource: Resource,
    /// What applying does to it.
    pub action: Action,
    /// The deployer runs it as a hook, so only running and desired are compared.
    #[serde(rename = "hook", skip_serializing_if = "std::ops::Not::not")]
    #[schema(required = false)]
    pub is_hook: bool,
    /// From the live object to what applying leaves.
    pub changes: Vec<Change>,
    /// The edits of the live object that applying overwrites.
    pub conflicts: Vec<Conflict>,
    /// Hand edits: from what was applied last to the live object.
    pub drift: Vec<Drift>,
    /// Why the API server would refuse it. An `unchanged` object has some only if its manifest is
    /// edited and the server cannot read that.
    pub refusals: Vec<Refusal>,
    /// What makes it a `replace`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    pub immutable_fields: Vec<FieldPath>,
    /// The keys that applying takes out of a ConfigMap or Secret.
    #[serde(skip)]
    pub keys_lost: Vec<Text>,
    /// For a ConfigMap or Secret that goes, the changes that would create it. A report compares
    /// them with those of its successor, to show a rename.
    #[serde(skip)]
    pub former_content: Vec<Change>,
    #[serde(skip)]
    pub privileges_gained: Vec<Gain>,
    #[serde(skip)]
    pub blind_spot: Option<BlindSpot>,
}

impl ResourcePlan {
    pub(super) fn new(resource: &Resource, action: Action) -> Self {
        Self {
            resource: resource.clone(),
            action,
            is_hook: false,
            changes: Vec::new(),
            conflicts: Vec::new(),
            drift: Vec::new(),
            immutable_fields: Vec::new(),
            refusals: Vec::new(),
            keys_lost: Vec::new(),
            former_content: Vec::new(),
            privileges_gained: Vec::new(),
            blind_spot: None,
        }
    }

    /// Whether its drift is that the live snapshot lacks it altogether.
    pub fn is_missing(&self) -> bool {
        self.blind_spot == Some(BlindSpot::NotInSnapshot)
    }

    /// Without spare room in its lists, which adds up over a fleet.
    pub(super) fn compacted(mut self) -> Self {
        self.changes.shrink_to_fit();
        self.former_content.shrink_to_fit();
        self.conflicts.shrink_to_fit();
        self.drift.shrink_to_fit();
        self.refusals.shrink_to_fit();
        self
    }

    /// How many values it counts as, against the limit on an answer.
    pub(super) fn size(&self) -> usize {
        let drift = self.drift.iter().map(|drift| &drift.change);
        let changes = self.changes.iter().chain(&self.former_content).chain(drift);
        self.resource.name.len() / 64
            + self.privileges_gained.iter().map(|gain| 1 + gain.what.len() / 64).sum::<usize>()
            + changes.map(Change::size).sum::<usize>()
            + self.conflicts.iter().map(Conflict::size).sum::<usize>()
            + self.refusals.iter().map(Refusal::size).sum::<usize>()
    }
}

/// How many objects have each action.
#[derive(Clone, Copy, Debug, Default, Serialize, ToSchema)]
pub struct Counts {
    /// How many objects are created.
    pub create: usize,
    /// How many are changed in place.
    pub update: usize,
    /// How many are deleted and created again.
    pub replace: usize,
    /// How many are deleted.
    pub delete: usize,
    /// How many stay in the cluster although desired no longer has them.
    pub orphan: usize,
    /// How many stay as they are.
    pub unchanged: usize,
}

impl<'a> FromIterator<&'a ResourcePlan> for Counts {
    fn from_iter<I: IntoIterator<Item = &'a ResourcePlan>>(resources: I) -> Self {
        let mut counts = Self::default();
        for resource in resources {
            match resource.action {
                Action::Create => counts.create += 1,
                Action::Update => counts.update += 1,
                Action::Replace => counts.replace += 1,
                Action::Delete => counts.delete += 1,
                Action::Orphan => counts.orphan += 1,
                Action::Unchanged => counts.unchanged += 1,
            }
        }
        counts
    }
}
