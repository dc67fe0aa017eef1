//! PipeCD, which applies with kubectl. Its application config and its planner are in this folder too.

mod config;
mod planner;
mod templating;

pub use config::{AppConfig, is_config_name};
pub use planner::{Planner, Ruling};
pub use templating::{Chart, ChartSource, Setting, Templating};

use super::{Mark, Overwrite, Tool, Way, annotation};
use crate::apiserver::ownership::Owner;
use crate::data::value::Value;
use crate::merge::{FieldManager, Mode};

const VARIANT: &str = "pipecd.dev/variant";
/// Where `addVariantLabelToSelector` puts the variant, in a workload and in a Service.
const SELECTED: &[&[&str]] = &[
    &["spec", "selector"],
    &["spec", "selector", "matchLabels"],
    &["spec", "template", "metadata", "labels"],
];

pub(super) static TOOL: Tool = Tool {
    tracking: &[
        Mark::label_or_annotation("pipecd.dev/application"),
        Mark::label_or_annotation("pipecd.dev/commit-hash"),
        Mark::label_or_annotation("pipecd.dev/managed-by"),
        Mark::label_or_annotation("pipecd.dev/original-api-version"),
        Mark::label_or_annotation("pipecd.dev/piped"),
        Mark::label_or_annotation("pipecd.dev/resource-key"),
        Mark::label_or_annotation(VARIANT),
        Mark::inside(SELECTED, VARIANT).of_value("primary"),
        Mark::inside(&[&["spec", "template", "metadata", "annotations"]], "pipecd.dev/config-hash"),
    ],
    way,
    overwrite,
    // Its secrets and attachments go in through Go templates.
    substitutes: |_, text| text.contains("{{"),
    ..Tool::named("PipeCD")
};

fn way(manifest: &Value, _: &[Owner]) -> Way {
    let is_server_side = annotation(manifest, "pipecd.dev/server-side-apply") == Some("true");
    let mode = if is_server_side { Mode::ServerSide } else { Mode::ClientSide };
    Way { mode, manager: FieldManager::KUBECTL }
}

fn overwrite(manifest: &Value) -> Option<Overwrite> {
    let is_enabled = |key| annotation(manifest, key) == Some("enabled");
    if is_enabled("pipecd.dev/force-sync-by-replace") {
        Some(Overwrite::Recreate)
    } else {
        is_enabled("pipecd.dev/sync-by-replace").then_some(Overwrite::Replace)
    }
}
