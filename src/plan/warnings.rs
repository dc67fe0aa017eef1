//! The warnings that a careful reviewer would raise, though nothing in the merge is in doubt.

use super::Action;
use crate::apiserver::kinds::KnownKind;
use crate::data::path::FieldPath;
use crate::deployer::{self, Handling};
use crate::diagnostic::WarningCode;
use crate::fleet::{Doubt, Subject, Target};
use crate::kube::Object;
use crate::warning::Warning;

pub fn about_target(target: &Target) -> Option<Warning> {
    let message = "Only the running side has this target. All its objects go.";
    target.is_removed.then(|| Warning::new(WarningCode::TargetRemoved, message))
}

pub fn about_resource(subject: &Subject, action: Action) -> impl Iterator<Item = Warning> {
    let loss = match action {
        Action::Delete => data_loss(subject, "Deleting"),
        Action::Replace => data_loss(subject, "Replacing"),
        _ => None,
    };
    let unseen = encrypted_secret(subject, action).or_else(|| withheld_values(subject));
    [loss, being_deleted(subject), autoscaled_replicas(subject), unseen].into_iter().flatten()
}

/// `opening` ends in a verb, such as "Deleting".
pub fn data_loss(subject: &Subject, opening: &str) -> Option<Warning> {
    let message = format!("{opening} this {} {}.", subject.resource.kind, what_is_lost(subject)?);
    Some(Warning::new(WarningCode::DataLoss, message))
}

/// A finalizer or a policy counts whether the manifest has it or only the live object.
pub fn what_is_lost(subject: &Subject) -> Option<&'static str> {
    let (resource, marked) = (subject.resource, subject.marked);
    let known = KnownKind::in_any_version(resource);
    let mut objects = marked.running.into_iter().chain(marked.live);
    objects.find_map(|object| (known.data_loss)(object).or(deployer::cascade(resource, object)))
}

pub fn being_deleted(subject: &Subject) -> Option<Warning> {
    let message = "The live object is already being deleted. It goes once its finalizers are done, \
        whatever is applied to it.";
    let is_hook = matches!(subject.handling, Handling::Hook { .. });
    let in_cluster = subject.marked.live.or(subject.marked.running).filter(|_| !is_hook)?;
    let is_going = !in_cluster["metadata"]["deletionTimestamp"].is_null();
    is_going.then(|| Warning::new(WarningCode::BeingDeleted, message))
}

/// For manifests that differ in a way that applying does not carry out.
pub fn without_effect() -> Warning {
    let message = "The manifests differ, but applying in this mode leaves the object as it is.";
    Warning::new(WarningCode::NotApplied, message)
}

fn autoscaled_replicas(subject: &Subject) -> Option<Warning> {
    let desired = subject.desired?;
    if !subject.autoscaling?.goes_on {
        return None;
    }
    let sets_replicas = |object: &Object| !object.value["spec"]["replicas"].is_null();
    let message = if sets_replicas(desired) {
        "An autoscaler controls this workload, and every apply resets its replicas. Drop or ignore the field."
    } else if subject.running.is_some_and(sets_replicas) {
        "An autoscaler controls this workload, and dropping replicas can scale it to 1 until the autoscaler acts."
    } else {
        return None;
    };
    let path = FieldPath::of_fields(&["spec", "replicas"]);
    if subject.ignored.covers(&path) {
        return None;
    }
    Some(Warning::new(WarningCode::AutoscaledReplicas, message).at(path))
}

fn encrypted_secret(subject: &Subject, action: Action) -> Option<Warning> {
    let message = "SOPS encrypts this Secret, so its values cannot be compared: new ciphertext may \
        hold the same values, and hand edits go unseen.";
    let is_compared = action.is_change() || subject.live.is_some();
    (is_compared && subject.is_encrypted())
        .then(|| Warning::new(WarningCode::EncryptedSecret, message))
}

fn withheld_values(subject: &Subject) -> Option<Warning> {
    let clause = match subject.withheld?.doubt.filter(|_| subject.live.is_some())? {
        Doubt::NotRunning => "running lacks it, so they all count as changed",
        Doubt::NoOwners => "has no managedFields for it, so hand edits to them go unseen",
        Doubt::OtherDeployer => {
            "the deployer is not among its managers, so hand edits to them may go unseen"
        }
        Doubt::SeveralDeployers => {
            "several of its managers could be the deployer, so hand edits to them may go unseen. Name the `fieldManager`"
        }
        Doubt::KeysWithheld => {
            "the names of list items with them, so those are paired by their positions"
        }
    };
    let message = format!("The snapshot withholds values of this object, and {clause}.");
    Some(Warning::new(WarningCode::ValuesWithheld, message))
}
