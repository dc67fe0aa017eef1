//! What is known of the tools that apply manifests, in a file for each.

mod argocd;
mod authors;
mod flux;
mod handling;
mod helm;
mod kubectl;
pub mod pipecd;
mod sveltos;
mod tracking;

use serde::{Deserialize, Serialize};
use strum::{EnumIter, EnumMessage};
use utoipa::ToSchema;

pub use authors::{
    Applying, EDITORS, deploys_with_kubectl, is_deployers, is_persons_client, likeliest_author,
};
pub use flux::{SourceRef, chart_source, is_source_version};
pub use handling::{Handling, Marked};
pub use sveltos::is_profile;
pub use tracking::{is_tracked, remove_tracking};

use crate::apiserver::ownership::Owner;
use crate::data::value::{Value, text};
use crate::diagnostic::with_meanings;
use crate::kube::Resource;
use crate::merge::{FieldManager, Mode};
use tracking::Mark;

/// The tool that applies the manifests.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
    EnumIter,
    EnumMessage,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
#[schema(description = with_meanings::<Self>("The tool that applies the manifests."))]
pub enum Deployer {
    /// `kubectl apply`.
    Kubectl,
    /// Helm, also for a chart that Flux installs.
    Helm,
    /// Argo CD.
    Argocd,
    /// Flux's kustomize-controller.
    Flux,
    /// PipeCD.
    Pipecd,
}

impl Deployer {
    pub fn tool(self) -> &'static Tool {
        match self {
            Self::Kubectl => &kubectl::TOOL,
            Self::Helm => &helm::TOOL,
            Self::Argocd => &argocd::TOOL,
            Self::Flux => &flux::TOOL,
            Self::Pipecd => &pipecd::TOOL,
        }
    }
}

/// Sveltos cannot be named as the deployer, but its marks and its kinds are known.
pub static TOOLS: [&Tool; 6] =
    [&kubectl::TOOL, &helm::TOOL, &argocd::TOOL, &flux::TOOL, &pipecd::TOOL, &sveltos::TOOL];

/// What one tool does. Start from `Tool::named` and set what is particular.
pub struct Tool {
    /// As its makers write it.
    pub name: &'static str,
    /// What it puts on objects for its own bookkeeping.
    tracking: &'static [Mark],
    /// Field managers that write only what the tool applies, and never for a person.
    controllers: &'static [&'static str],
    /// The field managers that it writes as if it has no controller.
    clients: &'static [&'static str],

    /// How it applies this manifest, given who owns what in the live object.
    pub way: fn(manifest: &Value, owners: &[Owner]) -> Way,
    role: fn(manifest: &Value) -> Role,
    /// Whether it leaves this object in the cluster once the manifests drop it.
    keeps: fn(object: &Value) -> bool,
    /// Whether it finds what to prune among the live objects, and not in a record of its own.
    prunes_by_live: bool,
    /// Whether a mark on the live object stops it from applying.
    pub is_paused: fn(live: &Value) -> bool,
    /// Whether it removes what this field manager added to the object.
    pub undoes: fn(manager: &str, Marked) -> bool,
    /// What it does in place of applying this manifest, if anything.
    pub overwrite: fn(manifest: &Value) -> Option<Overwrite>,
    /// Whether it applies with kubectl's code, which keeps a copy of the manifest in an annotation.
    applies_as_kubectl: bool,
    /// Whether this text of the manifest holds a variable that it may fill in before it applies.
    pub substitutes: fn(manifest: &Value, text: &str) -> bool,

    /// Whether this is one of its own kinds whose `spec` decides what runs.
    pub is_release: fn(&Resource) -> bool,
    /// What goes with an object of one of its own kinds, to end the sentence "Deleting this Kind …".
    cascade: fn(&Resource, object: &Value) -> Option<&'static str>,
}

/// The mode and the field manager of one apply.
#[derive(Clone, Copy)]
pub struct Way {
    pub mode: Mode,
    pub manager: &'static str,
}

/// What a manifest's marks make it to a tool.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Ordinary,
    /// It is run at some point of a release, and is no part of what is pruned.
    Hook {
        is_remade: bool,
    },
    /// The tool acts as if the manifest were not there.
    Excluded,
    /// It is not applied, and not pruned while the manifest is there.
    Skipped,
    /// It is created if it is missing, and never updated.
    CreatedOnly,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Overwrite {
    /// It sends the whole object, as `kubectl replace` does.
    Replace,
    /// It deletes the object and creates it again.
    Recreate,
}

impl Tool {
    const fn named(name: &'static str) -> Self {
        Self {
            name,
            tracking: &[],
            controllers: &[],
            clients: &[FieldManager::KUBECTL, authors::CLIENT_SIDE_APPLY],
            way: kubectl::way,
            role: |_| Role::Ordinary,
            keeps: |_| false,
            prunes_by_live: false,
            is_paused: |_| false,
            undoes: |_, _| false,
            overwrite: |_| None,
            applies_as_kubectl: true,
            substitutes: |_, _| false,
            is_release: |_| false,
            cascade: |_, _| None,
        }
    }

    /// Whether it writes the last-applied annotation, in a mode that has one. Replacing writes none.
    pub fn writes_last_applied(&self, manifest: &Value) -> bool {
        self.applies_as_kubectl && (self.overwrite)(manifest).is_none()
    }

    fn writes_as(&self, manager: &str) -> bool {
        let managers = if self.controllers.is_empty() { self.clients } else { self.controllers };
        managers.contains(&manager)
    }

    pub fn is_controller(&self, manager: &str) -> bool {
        self.controllers.contains(&manager)
    }
}

/// Whether some tool runs what this object's `spec` says, as with a HelmRelease.
pub fn is_release(resource: &Resource) -> bool {
    TOOLS.iter().any(|tool| (tool.is_release)(resource))
}

/// What a tool deletes along with this object, whoever deployed it.
pub fn cascade(resource: &Resource, object: &Value) -> Option<&'static str> {
    TOOLS.iter().find_map(|tool| (tool.cascade)(resource, object))
}

fn annotation<'a>(object: &'a Value, key: &str) -> Option<&'a str> {
    object["metadata"]["annotations"].get(key).map(text)
}

/// The entries of an annotation that holds a list with commas.
fn entries<'a>(object: &'a Value, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    annotation(object, key).into_iter().flat_map(|list| list.split(',')).map(str::trim)
}

fn has_applied(owners: &[Owner], manager: &str) -> bool {
    owners.iter().any(|owner| owner.is_applier(manager))
}
