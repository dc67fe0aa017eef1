//! Helm, run by hand or by Flux's helm-controller. `scripts/check_deployers.py` holds this against
//! the real program.

use super::{Mark, Role, Tool, Way, annotation, entries, has_applied};
use crate::apiserver::ownership::Owner;
use crate::data::value::Value;
use crate::merge::Mode;

pub(super) const HOOK: &str = "helm.sh/hook";
pub(super) const HOOK_DELETE_POLICY: &str = "helm.sh/hook-delete-policy";
const RELEASE_NAME: &str = "meta.helm.sh/release-name";

const MANAGERS: [&str; 2] = ["helm", "helm-controller"];
const UPGRADE_EVENTS: [&str; 2] = ["pre-upgrade", "post-upgrade"];
const OTHER_EVENTS: [&str; 8] = [
    "pre-install",
    "post-install",
    "pre-delete",
    "post-delete",
    "pre-rollback",
    "post-rollback",
    "test",
    "test-success",
];

pub(super) static TOOL: Tool = Tool {
    tracking: &[
        Mark::label("app.kubernetes.io/managed-by").of_value("Helm").forced_with(RELEASE_NAME),
        Mark::annotation(RELEASE_NAME),
        Mark::annotation("meta.helm.sh/release-namespace"),
    ],
    clients: &MANAGERS,
    way,
    role,
    // An upgrade takes this very spelling only, and only as an annotation.
    keeps: |object| annotation(object, "helm.sh/resource-policy") == Some("keep"),
    applies_as_kubectl: false,
    ..Tool::named("Helm")
};

/// Helm 4 applies server-side. Helm 3 merges three ways, and Helm 4 goes on doing so for the releases
/// that Helm 3 made. Where nothing tells, it is the latter, which refuses no manifest.
fn way(_: &Value, owners: &[Owner]) -> Way {
    if let Some(manager) = MANAGERS.into_iter().find(|manager| has_applied(owners, manager)) {
        return Way { mode: Mode::ServerSide, manager };
    }
    let has_written = |manager: &&str| owners.iter().any(|owner| owner.manager() == *manager);
    let manager = MANAGERS.into_iter().find(has_written).unwrap_or(MANAGERS[0]);
    Way { mode: Mode::ThreeWay, manager }
}

fn role(manifest: &Value) -> Role {
    if annotation(manifest, HOOK).is_none() {
        return Role::Ordinary;
    }
    let is_among =
        |event: &str, known: &[&str]| known.iter().any(|k| k.eq_ignore_ascii_case(event));
    // One event that Helm does not know makes it skip the whole manifest.
    if !entries(manifest, HOOK)
        .all(|event| is_among(event, &UPGRADE_EVENTS) || is_among(event, &OTHER_EVENTS))
    {
        return Role::Excluded;
    }
    let runs_on_upgrade = entries(manifest, HOOK).any(|event| is_among(event, &UPGRADE_EVENTS));
    let is_deleted = annotation(manifest, HOOK_DELETE_POLICY).is_none()
        || entries(manifest, HOOK_DELETE_POLICY)
            .any(|policy| is_among(policy, &["before-hook-creation", "hook-succeeded"]));
    // Helm never deletes a hook that is a CRD.
    let is_crd = manifest["kind"] == "CustomResourceDefinition";
    Role::Hook { is_remade: runs_on_upgrade && is_deleted && !is_crd }
}
