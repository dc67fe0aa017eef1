//! Argo CD.

use super::{Mark, Overwrite, Role, Tool, Way, annotation, entries, has_applied, helm};
use crate::apiserver::ownership::Owner;
use crate::data::value::{Value, items, text};
use crate::kube::Resource;
use crate::merge::Mode;

const GROUP: &str = "argoproj.io";
const MANAGER: &str = "argocd-controller";
const HOOK: &str = "argocd.argoproj.io/hook";
const HOOK_DELETE_POLICY: &str = "argocd.argoproj.io/hook-delete-policy";

pub(super) static TOOL: Tool = Tool {
    tracking: &[
        Mark::annotation("argocd.argoproj.io/tracking-id"),
        Mark::annotation("argocd.argoproj.io/installation-id"),
        Mark::label("app.kubernetes.io/instance"),
        // The label that Argo CD's own chart configures in place of the one above.
        Mark::label("argocd.argoproj.io/instance"),
        // These two are on Applications.
        Mark::annotation("argocd.argoproj.io/refresh"),
        Mark::annotation("notified.notifications.argoproj.io"),
    ],
    controllers: &[MANAGER, "argocd-application-controller"],
    way,
    role,
    // `Delete=false`, and Helm's `keep` which stands for it, only hold when the Application is deleted.
    keeps: |object| has_option(object, "Prune=false"),
    prunes_by_live: true,
    overwrite,
    is_release: |resource| {
        resource.is(GROUP, "Application") || resource.is(GROUP, "ApplicationSet")
    },
    cascade,
    ..Tool::named("Argo CD")
};

fn has_option(object: &Value, option: &str) -> bool {
    entries(object, "argocd.argoproj.io/sync-options").any(|given| given == option)
}

/// An Application can ask for server-side apply of all its objects, which only their owners show.
fn way(manifest: &Value, owners: &[Owner]) -> Way {
    let is_server_side = has_option(manifest, "ServerSideApply=true")
        || (has_applied(owners, MANAGER) && !has_option(manifest, "ServerSideApply=false"));
    Way { mode: if is_server_side { Mode::ServerSide } else { Mode::ClientSide }, manager: MANAGER }
}

fn overwrite(manifest: &Value) -> Option<Overwrite> {
    if !has_option(manifest, "Replace=true") {
        None
    } else if has_option(manifest, "Force=true") {
        Some(Overwrite::Recreate)
    } else {
        Some(Overwrite::Replace)
    }
}

#[derive(PartialEq)]
enum Phase {
    Sync,
    /// When the Application is deleted.
    Deletion,
    Never,
}

fn own_phase(name: &str) -> Option<Phase> {
    match name {
        "PreSync" | "Sync" | "PostSync" | "SyncFail" => Some(Phase::Sync),
        "PreDelete" | "PostDelete" => Some(Phase::Deletion),
        "Skip" => Some(Phase::Never),
        _ => None,
    }
}

/// Argo CD cannot tell an installation from an upgrade, and runs no tests or rollbacks.
fn helm_phase(event: &str) -> Option<Phase> {
    match event {
        "pre-install" | "pre-upgrade" | "post-install" | "post-upgrade" => Some(Phase::Sync),
        "pre-delete" | "post-delete" => Some(Phase::Deletion),
        _ => None,
    }
}

fn role(manifest: &Value) -> Role {
    let is_helm_hook = annotation(manifest, helm::HOOK).is_some_and(|hook| hook != "crd-install");
    if annotation(manifest, HOOK).is_none() && !is_helm_hook {
        return Role::Ordinary;
    }
    let mut phases: Vec<Phase> = entries(manifest, HOOK).filter_map(own_phase).collect();
    if phases.is_empty() {
        phases.extend(entries(manifest, helm::HOOK).filter_map(helm_phase));
    }
    match phases.as_slice() {
        [] => Role::Excluded,
        [Phase::Never] => Role::Skipped,
        _ => Role::Hook {
            is_remade: phases.contains(&Phase::Sync) && is_deleted_each_time(manifest),
        },
    }
}

/// With no policy, a hook is deleted before it is created.
fn is_deleted_each_time(hook: &Value) -> bool {
    let policies =
        || entries(hook, HOOK_DELETE_POLICY).chain(entries(hook, helm::HOOK_DELETE_POLICY));
    let is_for_failure = |policy| matches!(policy, "HookFailed" | "hook-failed");
    policies().next().is_none() || !policies().all(is_for_failure)
}

fn cascade(resource: &Resource, object: &Value) -> Option<&'static str> {
    if resource.is(GROUP, "Application") {
        // The finalizer may end in `/foreground` or `/background`.
        let cascades =
            |name: &Value| text(name).starts_with("resources-finalizer.argocd.argoproj.io");
        let has_finalizer = items(&object["metadata"]["finalizers"]).iter().any(cascades);
        has_finalizer.then_some("deletes every object that it manages, because of its finalizer")
    } else if resource.is(GROUP, "ApplicationSet") {
        let preserves = object["spec"]["syncPolicy"]["preserveResourcesOnDeletion"] == true;
        (!preserves).then_some("deletes its Applications, and every object that they manage")
    } else {
        None
    }
}
