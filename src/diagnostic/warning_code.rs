//! What an answer does not cover, or what deserves a person's look.

use serde::Serialize;
use strum::{EnumIter, EnumMessage, IntoStaticStr};

use super::Code;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, EnumIter, EnumMessage, IntoStaticStr,
)]
pub enum WarningCode {
    /// The result copies a fault of kubectl's, which drops, mixes up or keeps what the author did
    /// not mean it to.
    ApplyLosesData,
    /// `replicas` is set or dropped on a workload that an autoscaler controls.
    AutoscaledReplicas,
    /// Client-side apply finds no conflicts in custom resources.
    ConflictsNotChecked,
    /// Something that holds data or other objects is deleted or replaced.
    DataLoss,
    /// A target has two equal copies of an object.
    DuplicateResource,
    /// SOPS encrypts the Secret, so its values cannot be compared.
    EncryptedSecret,
    /// The running side lacks this path or target.
    FirstDeployment,
    /// Server-side apply wants `--force-conflicts`, though only a spelling differs.
    NeedsForce,
    /// Nothing says what was applied last, so deletions and conflicts cannot be seen.
    NoBaseline,
    /// None of the `watchFields` matches.
    NoFieldMatched,
    /// The live object has no managedFields. `kubectl get` needs `--show-managed-fields`.
    NoManagedFields,
    /// A target is empty on both sides.
    NoObjects,
    /// The kind is not known, so its lists are replaced whole and its defaults are not filled in.
    NoSchema,
    /// A pod template or HelmRelease changes but is not a workload, or a custom workload changes
    /// outside its template.
    NotGated,
    /// A field differs that the CRD lacks, so the server would drop it.
    NotInSchema,
    /// `live` lacks a running object.
    NotInSnapshot,
    /// Only the running side has the target.
    TargetRemoved,
    /// A file changed that is skipped or in no target.
    UnclaimedChange,
    /// An `ignore` rule selects no object.
    UnusedIgnore,
    /// An option has no effect on this request.
    UnusedOption,
    /// A path of a `redact` rule hides no value.
    UnusedRedact,
    /// Two API versions of an object are compared without conversion.
    VersionMismatch,
}

impl Code for WarningCode {}
