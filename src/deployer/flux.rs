//! Flux's kustomize-controller, and the kinds of its other controllers.

use super::{Mark, Marked, Role, Tool, Way, annotation};
use crate::data::path::FieldPath;
use crate::data::value::{Value, text};
use crate::kube::{Identity, Resource};
use crate::merge::Mode;

const MANAGER: &str = "kustomize-controller";
const SOURCE_GROUP: &str = "source.toolkit.fluxcd.io";

const PRUNE: &str = "kustomize.toolkit.fluxcd.io/prune";
const RECONCILE: &str = "kustomize.toolkit.fluxcd.io/reconcile";
const SSA: &str = "kustomize.toolkit.fluxcd.io/ssa";
const SUBSTITUTE: &str = "kustomize.toolkit.fluxcd.io/substitute";

pub(super) static TOOL: Tool = Tool {
    tracking: &[
        Mark::label("kustomize.toolkit.fluxcd.io/name"),
        Mark::label("kustomize.toolkit.fluxcd.io/namespace"),
        Mark::label("helm.toolkit.fluxcd.io/name"),
        Mark::label("helm.toolkit.fluxcd.io/namespace"),
        // The rest are on Flux's own kinds.
        Mark::finalizer("finalizers.fluxcd.io"),
        Mark::annotation("reconcile.fluxcd.io/requestedAt"),
        Mark::annotation("reconcile.fluxcd.io/forceAt"),
        Mark::annotation("reconcile.fluxcd.io/resetAt"),
    ],
    controllers: &[MANAGER],
    way: |_, _| Way { mode: Mode::ServerSide, manager: MANAGER },
    role,
    keeps: |object| is_marked(object, PRUNE, "disabled") || is_skipped(object),
    is_paused: is_skipped,
    undoes,
    applies_as_kubectl: false,
    substitutes: |manifest, text| {
        text.contains("${") && !is_marked(manifest, SUBSTITUTE, "disabled")
    },
    is_release: is_helm_release,
    cascade,
    ..Tool::named("Flux")
};

/// Flux takes its marks as labels or annotations, in any case.
fn is_marked(object: &Value, key: &str, value: &str) -> bool {
    let is_in = |map: &str| text(&object["metadata"][map][key]).eq_ignore_ascii_case(value);
    is_in("annotations") || is_in("labels")
}

fn is_skipped(object: &Value) -> bool {
    is_marked(object, RECONCILE, "disabled") || is_marked(object, SSA, "Ignore")
}

/// The server names `before-first-apply` as the owner of an object that had no managedFields.
fn undoes(manager: &str, marked: Marked) -> bool {
    let mut objects = marked.desired.into_iter().chain(marked.live);
    (manager.starts_with("kubectl") || manager == "before-first-apply")
        && !objects.any(|object| is_marked(object, SSA, "Merge") || is_skipped(object))
}

fn role(manifest: &Value) -> Role {
    // Flux builds every folder with Kustomize, which drops these.
    if annotation(manifest, "config.kubernetes.io/local-config").is_some_and(|it| it != "false") {
        Role::Excluded
    } else if is_skipped(manifest) {
        Role::Skipped
    } else if is_marked(manifest, SSA, "IfNotPresent") {
        Role::CreatedOnly
    } else {
        Role::Ordinary
    }
}

/// In any API group, since Flux 1 had its own.
fn is_helm_release(resource: &Resource) -> bool {
    resource.kind == "HelmRelease"
}

/// A suspended object is deleted without a trace of its controller's work.
fn cascade(resource: &Resource, object: &Value) -> Option<&'static str> {
    let spec = &object["spec"];
    if spec["suspend"] == true {
        None
    } else if is_helm_release(resource) {
        Some("uninstalls its chart, with the objects in it")
    } else if resource.is("kustomize.toolkit.fluxcd.io", "Kustomization") {
        let prunes = match text(&spec["deletionPolicy"]) {
            "Delete" | "WaitForTermination" => true,
            "Orphan" => false,
            _ => spec["prune"] == true,
        };
        prunes.then_some("prunes every object that it manages")
    } else {
        None
    }
}

/// Where a HelmRelease or a HelmChart takes its chart from.
#[derive(Clone)]
pub struct SourceRef {
    /// The field that refers to it.
    pub path: FieldPath,
    kind: String,
    namespace: String,
    name: String,
}

impl SourceRef {
    pub fn identity(&self) -> Identity<'_> {
        let Self { kind, namespace, name, .. } = self;
        Identity { group: SOURCE_GROUP, kind, namespace, name }
    }
}

pub fn chart_source(resource: &Resource, object: &Value) -> Option<SourceRef> {
    let places: &[&[&str]] = if is_helm_release(resource) {
        &[&["spec", "chartRef"], &["spec", "chart", "spec", "sourceRef"]]
    } else if resource.is(SOURCE_GROUP, "HelmChart") {
        &[&["spec", "sourceRef"]]
    } else {
        return None;
    };
    let fields = places.iter().find(|fields| object.at(fields).is_object())?;
    let reference = object.at(fields);
    let namespace = reference["namespace"].as_str().filter(|name| !name.is_empty());
    Some(SourceRef {
        path: FieldPath::of_fields(fields),
        kind: text(&reference["kind"]).into(),
        namespace: namespace.or(resource.namespace.as_deref())?.into(),
        name: text(&reference["name"]).into(),
    })
}

/// Whether this is a source, and the field says which chart it gives or which version of it.
pub fn is_source_version(resource: &Resource, path: &FieldPath) -> bool {
    const FIELDS: [&str; 6] = ["chart", "ref", "sourceRef", "url", "valuesFiles", "version"];
    resource.identity().group == SOURCE_GROUP
        && FIELDS.iter().any(|field| path.after(&["spec", field]).is_some())
}
