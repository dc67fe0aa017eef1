//! The warnings that a careful reviewer would raise, though nothing in the merge is in doubt.

use super::Action;
use crate::apiserver::kinds::KnownKind;
use crate::data::path::FieldPath;
use crate::data::value::Value;
use crate::diagnostic::WarningCode;
use crate::fleet::{Subject, Target};
use crate::kube::Object;
use crate::warning::Warning;

pub fn about_target(target: &Target) -> Option<Warning> {
    let message = "Only the running side has this target. All its objects go.";
    target.is_removed.then(|| Warning::new(WarningCode::TargetRemoved, message))
}

pub fn about_resource(subject: &Subject, action: Action) -> impl Iterator<Item = Warning> {
    [data_loss(subject, action), autoscaled_replicas(subject), encrypted_secret(subject, action)]
        .into_iter()
        .flatten()
}

fn data_loss(subject: &Subject, action: Action) -> Option<Warning> {
    let verb = match action {
        Action::Delete => "Deleting",
        Action::Replace => "Replacing",
        _ => return None,
    };
    let running = subject.running.map_or(&Value::Null, |object| &object.value);
    let loss = (KnownKind::in_any_version(subject.resource).data_loss)(running)?;
    let message = format!("{verb} this {} {loss}.", subject.resource.kind);
    Some(Warning::new(WarningCode::DataLoss, message))
}

fn autoscaled_replicas(subject: &Subject) -> Option<Warning> {
    let desired = subject.desired?;
    if !subject.target.is_autoscaled(subject.resource) {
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
