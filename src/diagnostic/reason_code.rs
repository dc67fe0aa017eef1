//! Why a target gets its strategy.

use serde::Serialize;
use strum::{EnumIter, EnumMessage, IntoStaticStr};

use super::Code;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, EnumIter, EnumMessage, IntoStaticStr,
)]
pub enum ReasonCode {
    /// A workload's container or init container, paired by name, has another image, or a named
    /// custom workload has another `spec.image` or `spec.imageName`.
    ImageChanged,
    /// Something other than an image changes in a workload's pod template.
    PodTemplateChanged,
    /// The `spec` changes of a workload that has no pod template, or the source of a HelmRelease's
    /// chart changes its version.
    SpecChanged,
    /// A ConfigMap or Secret is new.
    ConfigAdded,
    /// A ConfigMap or Secret changes outside its metadata.
    ConfigChanged,
    /// A ConfigMap or Secret is removed.
    ConfigRemoved,
    /// A workload is new or renamed, in a target that already runs some.
    WorkloadAdded,
    /// A workload's replicas change.
    Scaled,
    /// A workload is removed.
    WorkloadRemoved,
    /// An object is new, and no other reason covers it.
    ResourceAdded,
    /// An object changes in a way that no other reason covers.
    ResourceChanged,
    /// An object is removed, and no other reason covers it.
    ResourceRemoved,
    /// Only the desired side has workloads. This overrides the target's other reasons.
    NoRunningWorkloads,
    /// Only the running side has workloads. This overrides the target's other reasons.
    NoDesiredWorkloads,
    /// The application config drops the target or, with `allowEmpty`, its folder is gone. This
    /// overrides the target's other reasons.
    TargetRemoved,
    /// Under `rules: pipecd`, the config has no pipeline. This overrides the target's other reasons.
    NoPipeline,
    /// Under `rules: pipecd`, the config sets `planner.alwaysUsePipeline`. This overrides the
    /// target's other reasons.
    AlwaysUsePipeline,
    /// Under `rules: pipecd`, `commitMessage` matches the config's `commitMatcher`. It is a QuickSync
    /// if only the `quickSync` pattern matches. This overrides the target's other reasons.
    CommitMatched,
}

impl Code for ReasonCode {}
