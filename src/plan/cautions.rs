//! The warnings that a careful reviewer would raise.

use super::Action;
use crate::apiserver::kinds::{KnownKind, is_sops_encrypted};
use crate::data::path::FieldPath;
use crate::data::value::Value;
use crate::diagnostic::WarningCode;
use crate::fleet::Subject;
use crate::kube::Object;
use crate::warning::Warning;

pub fn is_encrypted(subject: &Subject) -> bool {
    subject
        .running
        .iter()
        .chain(&subject.desired)
        .any(|object| is_sops_encrypted(subject.resource, &object.value))
}

pub fn about(subject: &Subject, action: Action) -> impl Iterator<Item = Warning> {
    let encrypted = (is_encrypted(subject) && (action.is_change() || subject.live.is_some())).then(|| {
        let message = "SOPS encrypts this Secret, so its values cannot be compared: new ciphertext \
            may hold the same values, and hand edits go unseen.";
        Warning::new(WarningCode::EncryptedSecret, message)
    });
    [data_loss(subject, action), autoscaled_replicas(subject), encrypted].into_iter().flatten()
}

fn data_loss(subject: &Subject, action: Action) -> Option<Warning> {
    let verb = match action {
        Action::Delete => "Deleting",
        Action::Replace => "Replacing",
        _ => return None,
    };
    let running = subject.running.map_or(&Value::Null, |object| &object.value);
    let loss = (KnownKind::in_any_version(subject.resource).data_loss)(running)?;
    Some(Warning::new(
        WarningCode::DataLoss,
        format!("{verb} this {} {loss}.", subject.resource.kind),
    ))
}

fn autoscaled_replicas(subject: &Subject) -> Option<Warning> {
    let desired = subject.desired.filter(|_| subject.target.is_autoscaled(subject.resource))?;
    let sets = |object: &Object| !object.value["spec"]["replicas"].is_null();
    let message = if sets(desired) {
        "An autoscaler controls this workload, and every apply resets its replicas. Drop or ignore the field."
    } else if subject.running.is_some_and(sets) {
        "An autoscaler controls this workload, and dropping replicas can scale it to 1 until the autoscaler acts."
    } else {
        return None;
    };
    let path = FieldPath::of_fields(&["spec", "replicas"]);
    (!subject.ignored.covers(&path))
        .then(|| Warning::new(WarningCode::AutoscaledReplicas, message).at(path))
}
