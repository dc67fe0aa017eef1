//! The few rules that need the manifest as it is written, since storing it hides their cause.

use super::at::At;
use super::findings::inspect;
use super::kinds::READS_STATEFUL_TEMPLATES;
use super::{Candidate, Old, Refusal};
use crate::apiserver::kinds::template_spec_fields;
use crate::budget;
use crate::data::value::{items, text};
use crate::diagnostic::{RefusalCode, Result};
use crate::kube::schema::{Form, Origin, Repeats, Shape};

pub(super) fn check(candidate: &Candidate) -> Result<Vec<Refusal>> {
    Ok(inspect(candidate, candidate.manifest, |manifest| rules(manifest, candidate))?.refusals)
}

fn rules(manifest: At, candidate: &Candidate) {
    let shape = candidate.kind.shape;
    copied_from_a_cluster(manifest.field("metadata"), candidate);
    if candidate.is_server_side && candidate.kind.origin == Origin::BuiltIn {
        repeats_in_atomic_lists(manifest, shape, false);
    }
    if candidate.resource.is("autoscaling", "HorizontalPodAutoscaler") {
        scaling_policies(manifest.path("spec.behavior"));
    } else if candidate.resource.is("", "PersistentVolumeClaim") {
        keeps_binding(manifest, "volumeName");
    } else if candidate.resource.is("", "Pod") {
        keeps_binding(manifest, "nodeName");
        empty_lists(manifest.field("spec"));
    } else if let Some(fields) = template_spec_fields(shape)
        && (manifest.minor() >= READS_STATEFUL_TEMPLATES
            || !candidate.resource.is("apps", "StatefulSet"))
    {
        empty_lists(manifest.below(fields));
    }
}

fn copied_from_a_cluster(metadata: At, candidate: &Candidate) {
    let version = metadata.field("resourceVersion");
    let is_sent = candidate.is_server_side || !metadata.is_creation();
    if is_sent && !version.is_empty() && version.text().parse::<u64>().is_err() {
        version.invalid("must be left out, or be the one that the server gave");
    }
    if candidate.is_server_side {
        metadata.field("managedFields").forbid("in a server-side apply");
        if metadata.is_creation() && !metadata.field("uid").is_empty() {
            metadata.field("uid").forbid("when a server-side apply creates the object");
        }
    }
    if let Some(old) = candidate.old {
        keeps_server_metadata(metadata, old);
    }
}

fn keeps_server_metadata(metadata: At, old: Old) {
    // Without a uid, the old object's metadata is not as a server has it.
    let Some(kept) = old.server_metadata.filter(|kept| kept.contains_key("uid")) else { return };
    for name in ["deletionGracePeriodSeconds", "deletionTimestamp"] {
        if !kept.contains_key(name) {
            metadata.field(name).forbid("on an object that is not being deleted");
        }
    }
    let uid = metadata.field("uid");
    if !uid.is_empty() && kept.get("uid") != Some(uid.value()) {
        uid.refuse_field(RefusalCode::Invalid, "is that of another object. Remove it");
    }
}

/// Server-side apply reads the keyed lists inside an atomic one too. It cannot merge those outside
/// with a repeat at all, which is an error and no refusal.
fn repeats_in_atomic_lists(at: At, shape: Shape, is_in_atomic: bool) {
    match shape.form() {
        Form::Map => {
            budget::make_room(0);
            for (name, field) in at.entries() {
                repeats_in_atomic_lists(field, shape.field(name), is_in_atomic);
            }
        }
        Form::List => {
            let keyer = shape.apply_keyer();
            let repeats = keyer.map(|keyer| Repeats::new(keyer, items(at.value()), &[]));
            for (position, item) in at.items().enumerate() {
                if is_in_atomic && repeats.as_ref().is_some_and(|it| it.is_repeated(position)) {
                    let predicate = "is there twice, which a server-side apply does not allow";
                    return item.refuse_field(RefusalCode::Duplicate, predicate);
                }
                repeats_in_atomic_lists(item, shape.item(), is_in_atomic || keyer.is_none());
            }
        }
        _ => {}
    }
}

/// An absent list gets the default policies, and an empty one does not.
fn scaling_policies(behavior: At) {
    for (_, rules) in behavior.entries() {
        let policies = rules.field("policies");
        if policies.value().is_array() && policies.is_empty() {
            policies.missing();
        }
    }
}

/// The lists of a pod spec that count as set even with nothing in them.
fn empty_lists(spec: At) {
    let (groups, claims) =
        (spec.path("securityContext.supplementalGroups"), spec.path("resources.claims"));
    if groups.is_empty() && spec.path("os.name").is("windows") {
        groups.forbid("when `os.name` is windows");
    }
    if claims.is_empty() && spec.minor() >= 34 {
        claims.forbid("for a whole Pod");
    }
}

/// An empty name asks the server to undo what a controller has bound the object to.
fn keeps_binding(manifest: At, name: &str) {
    let is_bound = manifest.old_object().is_some_and(|old| !text(&old["spec"][name]).is_empty());
    let binding = manifest.field("spec").field(name);
    if is_bound && binding.is("") {
        let predicate = "cannot be emptied once it is set. Leave it out of the manifest";
        binding.refuse_field(RefusalCode::Invalid, predicate);
    }
}
