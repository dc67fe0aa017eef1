//! What an evaluation means for a watch. The store keeps the result; nothing here knows how.

mod attempts;
mod key;
mod lease;
mod observation;
mod sealed;
mod snapshot;

use std::borrow::Cow;
use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::{EnumIter, EnumMessage, IntoStaticStr};
use utoipa::ToSchema;

pub use attempts::{Attempt, Attempts};
pub use key::HashKey;
pub use lease::LEASE_BYTES;
pub use observation::{Observation, ObservationOptions};
pub use snapshot::{ChangedField, without_values};

use self::snapshot::ChangedFields;
use crate::diagnostic::{Error, ErrorCode, Result, WarningCode, with_meanings};
use crate::hash::HashResponse;
use crate::snapshot::{CLOCK_TOLERANCE, is_name};
use crate::warning::Warning;

/// Objects whose `resourceVersion` is remembered after they have left a watch.
const REMEMBERED_OBJECTS: usize = 1_000;

#[derive(Clone, Debug)]
pub struct WatchName(String);

impl WatchName {
    pub fn new(name: String) -> Result<Self> {
        if !is_name(&name) {
            let message = "a watch name has 1 to 253 letters, digits and ._:@-, and starts with a letter or digit";
            return Err(Error::new(ErrorCode::InvalidWatchName, message));
        }
        Ok(Self(name))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema, EnumIter, EnumMessage, IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[schema(description = with_meanings::<Self>("What an evaluation found."))]
pub enum Outcome {
    /// The watch is new, or was deleted. A revision was stored, except in a dry run.
    First,
    /// Some ref's presence or hash differs from the latest revision. A new one was stored, except in a dry run.
    Changed,
    /// Every ref is as in the latest revision.
    Unchanged,
    /// Something newer has been seen. Nothing was stored.
    Stale,
}

/// The hashes, and what they mean for the watch.
#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Evaluation<'a> {
    #[serde(flatten)]
    #[schema(value_type = HashResponse)]
    pub hashed: Cow<'a, HashResponse>,
    /// How the hashes compare with the watch's latest revision.
    pub outcome: Outcome,
    /// This caller should act: the latest revision was unacknowledged, and nobody held a lease.
    pub reevaluate: bool,
    /// The watch's latest revision. It counts from 1 without gaps, and rises only on `first` and
    /// `changed`.
    pub revision: i64,
    /// The watch's hash before this evaluation. Absent on `first`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous_hash: Option<String>,
    /// The latest earlier revision with this same state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reverted_to: Option<i64>,
    /// The refs or watchFields differ from last time.
    pub definition_changed: bool,
    /// With `changed`: what differs from the revision before.
    pub changed_fields: Vec<ChangedField>,
    /// More fields changed than are listed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schema(required = false)]
    pub changed_fields_cut: bool,
    /// With `stale`: the newer mark that has been seen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stale_because: Option<String>,
    /// With `leaseSeconds`, when `reevaluate` is true. Act on the change, and then send this in an
    /// acknowledgement.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lease: Option<String>,
    /// What to store with a new revision.
    #[serde(skip)]
    pub snapshots_json: Option<String>,
}

/// Where a watch stands. Times are milliseconds by the database's clock.
#[derive(Clone, Debug, Default)]
pub struct Watch {
    /// False before the first evaluation and after a deletion, through which `revision` counts on.
    pub exists: bool,
    pub revision: i64,
    pub acknowledged_revision: i64,
    pub hash: String,
    /// Of each identifier's presence and hash.
    pub state_digest: String,
    pub definition_digest: String,
    pub seen: Seen,
    /// The cluster whose snapshot the latest revision's values are from, if they are from one.
    pub cluster: Option<String>,
    /// The latest lease given out, held or not.
    pub lease: String,
    pub lease_revision: i64,
    pub lease_expires_at: i64,
}

/// The newest that has been seen, against which late data is stale.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Seen {
    observed_at: Option<Timestamp>,
    /// By `uid`.
    resource_versions: BTreeMap<String, u64>,
}

impl Seen {
    fn is_in_future(&self, now: Timestamp) -> bool {
        self.observed_at.is_some_and(|time| time.duration_since(now) > CLOCK_TOLERANCE)
    }

    /// What has been seen that is newer than `given`, as the end of a sentence.
    fn newer_mark(&self, given: &Self) -> Option<String> {
        if let (Some(known), Some(time)) = (self.observed_at, given.observed_at)
            && known > time
        {
            return Some(format!("observedAt {known} has been seen"));
        }
        for (uid, version) in &given.resource_versions {
            if let Some(known) = self.resource_versions.get(uid)
                && known > version
            {
                return Some(format!(
                    "resourceVersion {known} of the object with uid {uid} has been seen"
                ));
            }
        }
        None
    }

    /// A forced evaluation sets the marks back, or all that follows it would be stale as well.
    fn advance(&mut self, to: &Self, is_forced: bool) {
        if to.observed_at.is_some() || is_forced {
            self.observed_at = to.observed_at;
        }
        let before = std::mem::replace(&mut self.resource_versions, to.resource_versions.clone());
        // Of the objects that have left the watch, the newest are remembered.
        let mut gone = Vec::from_iter(before);
        gone.retain(|(uid, _)| !to.resource_versions.contains_key(uid));
        gone.sort_by_key(|(_, version)| std::cmp::Reverse(*version));
        self.resource_versions.extend(gone.into_iter().take(REMEMBERED_OBJECTS));
    }
}

/// What the store knows of a watch, beyond where it stands.
pub struct Past<'a> {
    pub now: i64,
    /// The latest revision's snapshots. Only needed if the state differs.
    pub snapshots: &'a str,
    /// The latest revision with the observed state.
    pub same_state: Option<i64>,
}

impl Watch {
    /// Moves the watch on by one evaluation. `lease` is the token to give out, if one is due.
    pub fn evaluate<'a>(
        &mut self,
        observation: &'a Observation,
        past: &Past,
        lease: &str,
    ) -> Evaluation<'a> {
        // A time in the future would make all that follows stale. Earlier releases stored such times.
        let now = Timestamp::from_millisecond(past.now).unwrap_or_default();
        if self.seen.is_in_future(now) {
            self.seen.observed_at = None;
        }
        let is_in_future = observation.seen.is_in_future(now);
        let mut seen = Cow::Borrowed(&observation.seen);
        if is_in_future {
            seen.to_mut().observed_at = Some(now);
        }
        let stale_because = self.seen.newer_mark(&seen).filter(|_| !observation.force);
        let as_stored = (observation.in_first_format.as_ref())
            .filter(|former| self.exists && former.state_digest == self.state_digest);
        let outcome = match self.exists {
            false => Outcome::First,
            true if stale_because.is_some() => Outcome::Stale,
            true if self.state_digest == observation.state_digest => Outcome::Unchanged,
            true if as_stored.is_some() => Outcome::Unchanged,
            true => Outcome::Changed,
        };
        let mut evaluation = Evaluation {
            hashed: Cow::Borrowed(as_stored.map_or(&observation.hashed, |former| &former.hashed)),
            outcome,
            reevaluate: false,
            revision: self.revision,
            previous_hash: self.exists.then(|| self.hash.clone()),
            reverted_to: past.same_state.filter(|_| outcome == Outcome::Changed),
            definition_changed: self.exists
                && self.definition_digest != observation.definition_digest,
            changed_fields: Vec::new(),
            changed_fields_cut: false,
            stale_because,
            lease: None,
            snapshots_json: None,
        };
        if is_in_future {
            let message = "observedAt is more than five minutes ahead of the database's clock, so it counts as now.";
            evaluation
                .hashed
                .to_mut()
                .warnings
                .push(Warning::new(WarningCode::FutureObservation, message));
        }
        match outcome {
            Outcome::Stale => return evaluation,
            Outcome::Unchanged => {}
            Outcome::First | Outcome::Changed => {
                let mut succession = match outcome {
                    Outcome::Changed => observation.sealed.after(past.snapshots),
                    _ => observation.sealed.as_first_revision(),
                };
                // Whoever sees this revision need not have the right to the last one's cluster.
                if self.cluster.is_some() && self.cluster != observation.cluster {
                    succession.changed = ChangedFields { listed: Vec::new(), is_cut: true };
                }
                evaluation.changed_fields = succession.changed.listed;
                self.cluster.clone_from(&observation.cluster);
                evaluation.changed_fields_cut = succession.changed.is_cut;
                evaluation.snapshots_json = Some(succession.snapshots_json);
                self.exists = true;
                self.revision += 1;
                self.hash.clone_from(&observation.hashed.hash);
                self.state_digest.clone_from(&observation.state_digest);
            }
        }
        self.definition_digest.clone_from(&observation.definition_digest);
        self.seen.advance(&seen, observation.force);
        evaluation.revision = self.revision;
        evaluation.reevaluate =
            self.acknowledged_revision < self.revision && self.lease_expires_at <= past.now;
        if evaluation.reevaluate {
            match observation.lease_seconds {
                Some(seconds) => {
                    (self.lease, self.lease_revision) = (lease.into(), self.revision);
                    self.lease_expires_at = past.now + 1000 * i64::from(seconds);
                    evaluation.lease = Some(lease.into());
                }
                None => (self.lease, self.acknowledged_revision) = (String::new(), self.revision),
            }
        }
        evaluation
    }

    /// Refuses a lease that is not the latest. An expired one that nobody took over still counts,
    /// and so does a repeated report.
    pub fn acknowledge(&mut self, report: &Acknowledgement) -> Result<()> {
        if self.lease.is_empty() || self.lease != report.lease {
            return Err(lease::refusal(self, &report.lease));
        }
        if report.result == LeaseResult::Succeeded {
            self.acknowledged_revision = self.acknowledged_revision.max(self.lease_revision);
        }
        self.lease_expires_at = 0;
        Ok(())
    }
}

/// A report of how acting on a leased revision went.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Acknowledgement {
    /// The `lease` that the evaluation gave.
    lease: String,
    /// How acting on the change went.
    pub result: LeaseResult,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Deserialize, ToSchema, Serialize, EnumIter, EnumMessage,
)]
#[serde(rename_all = "lowercase")]
#[schema(description = with_meanings::<Self>("How acting on a leased revision went."))]
pub enum LeaseResult {
    /// The leased revision is acknowledged.
    Succeeded,
    /// The change is offered again.
    Failed,
}
