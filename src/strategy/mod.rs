//! Whether a change needs a progressive rollout.
//!
//! [`Judge::judge`] looks at one resource, and [`Verdict::of`] sums up a target's judgements. The
//! loop over targets and resources is the plan's.

mod changes;
mod charts;
mod judge;
mod planner;
mod reason;
mod templates;
mod verdict;
mod versions;

use serde::{Deserialize, Serialize};
use strum::{EnumIter, EnumMessage, IntoStaticStr};
use utoipa::ToSchema;

pub use charts::follow_chart_sources;
pub use judge::{Judge, Judgement};
pub use planner::Planning;
pub use reason::Reason;
pub use templates::IMAGE_FIELDS;
pub use verdict::{Verdict, overall_strategy, overall_summary};
pub use versions::{Version, versions_by_image};

use crate::diagnostic::with_meanings;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    ToSchema,
    EnumIter,
    EnumMessage,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
#[schema(description = with_meanings::<Self>("A set of verdicts."))]
pub enum RuleSet {
    /// Every kind with a pod template is a workload, and objects compare as stored.
    #[default]
    Standard,
    /// The verdicts of PipeCD's planner.
    Pipecd,
}

// The more careful strategy is the greater, so that `max` gives the one that decides.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    ToSchema,
    EnumIter,
    EnumMessage,
    IntoStaticStr,
)]
#[schema(description = with_meanings::<Self>("How a change should be rolled out, in PipeCD's words."))]
pub enum Strategy {
    /// It can be applied at once, as when only the number of replicas changes.
    QuickSync,
    /// It needs a progressive rollout, such as a canary, as when a pod template or the content of a
    /// ConfigMap or Secret changes.
    PipelineSync,
}

impl Strategy {
    pub fn name(self) -> &'static str {
        self.into()
    }
}
