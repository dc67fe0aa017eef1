//! What an answer does not cover, or what deserves a person's look.

use serde::{Deserialize, Serialize};
use strum::{EnumIter, EnumMessage, IntoStaticStr};

use super::Code;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    EnumIter,
    EnumMessage,
    IntoStaticStr,
)]
pub enum WarningCode {
    /// Applying loses a value, puts one in the wrong list item, or keeps one that the manifest removed.
    ApplyLosesData,
    /// `replicas` is set or dropped on a workload that an autoscaler controls.
    AutoscaledReplicas,
    /// The live object is already being deleted.
    BeingDeleted,
    /// Client-side apply finds no conflicts in custom resources.
    ConflictsNotChecked,
    /// An object needs another, or a key of one, that the plan removes or that a snapshot shows to be
    /// missing.
    DanglingReference,
    /// Something that holds data or other objects is deleted or replaced.
    DataLoss,
    /// No `deployer` is named, and naming one would change the answer.
    DeployerUnknown,
    /// A target has two equal copies of an object.
    DuplicateResource,
    /// SOPS encrypts the Secret, so its values cannot be compared.
    EncryptedSecret,
    /// The running side lacks this path or target.
    FirstDeployment,
    /// `observedAt` is more than five minutes ahead of the database's clock, so it counts as now.
    FutureObservation,
    /// A field is set that this version of Kubernetes drops, unless the cluster turns its feature
    /// gate on.
    GatedField,
    /// The manifest changes a field that is left as it is, because an ignored manager owns it.
    IgnoredChange,
    /// An object gains or loses a label or annotation, so that its deployer starts or stops applying it.
    MarkChanged,
    /// Server-side apply wants `--force-conflicts`, although the values are equal, such as `0.5` and `500m`.
    NeedsForce,
    /// Nothing says what was applied last, so deletions and conflicts cannot be seen.
    NoBaseline,
    /// A PipeCD config goes by the commit message, and `commitMessage` is not given.
    NoCommitMessage,
    /// None of the `watchFields` matches.
    NoFieldMatched,
    /// The live object has no managedFields. `kubectl get` needs `--show-managed-fields`.
    NoManagedFields,
    /// A target is empty on both sides.
    NoObjects,
    /// The change calls for a progressive rollout, but its PipeCD config has no pipeline.
    NoPipeline,
    /// The kind is not known, so its lists are replaced whole and its defaults are not filled in.
    NoSchema,
    /// The manifests differ, but the deployer or the mode does not carry that to the cluster.
    NotApplied,
    /// A check needs the cluster, so the API server may still refuse the object. It is also given when
    /// a manifest or values file is in no target.
    NotChecked,
    /// The snapshot does not cover a kind or a namespace, so such objects are planned as if there were
    /// no `live`.
    NotCovered,
    /// Something that runs Pods is added or changed but is not a workload, or a custom workload
    /// changes outside its template.
    NotGated,
    /// A field differs that the CRD lacks, so the server would drop it.
    NotInSchema,
    /// `live` lacks a running object.
    NotInSnapshot,
    /// The live object is as Argo CD or Flux last applied it, which is not as running has it.
    NotSynced,
    /// The API server accepts a workload, but Pod Security or a LimitRange would refuse its Pods.
    PodsRefused,
    /// The object fails a ValidatingAdmissionPolicy that is bound with `Warn`.
    PolicyWarning,
    /// An object newly runs privileged, on the host's namespaces or paths or with added capabilities,
    /// or it grants wildcards or binds `cluster-admin`.
    PrivilegeGained,
    /// An optional ref's resource is missing, but one of its name is in another namespace.
    RefInOtherNamespace,
    /// The API server would accept the object with a warning, such as for a deprecated API.
    ServerWarning,
    /// Only the running side has the target.
    TargetRemoved,
    /// A file changed that is skipped or in no target, or a PipeCD config changed in a way that
    /// the plan cannot follow.
    UnclaimedChange,
    /// Driftgate does not know this version of Kubernetes, so it uses the nearest one that it knows.
    UnknownKubernetes,
    /// An `ignore` rule selects no object, or one of its paths matches nothing.
    UnusedIgnore,
    /// An option has no effect on this request.
    UnusedOption,
    /// A path of a `redact` rule hides no value.
    UnusedRedact,
    /// The snapshot leaves out some of the object's values, such as a Secret's, so they cannot be compared.
    ValuesWithheld,
    /// Two API versions of an object are compared without conversion.
    VersionMismatch,
}

impl Code for WarningCode {}
