//! Sveltos as a deployer. Its profiles' watched fields are read in `hash/`.

use super::{Mark, Tool};
use crate::data::value::Value;
use crate::kube::Resource;

pub(super) static TOOL: Tool = Tool {
    tracking: &[
        Mark::label("projectsveltos.io/reason"),
        Mark::annotation("projectsveltos.io/clustersummary"),
        Mark::annotation("projectsveltos.io/hash"),
        Mark::annotation("projectsveltos.io/owner-kind"),
        Mark::annotation("projectsveltos.io/owner-name"),
        Mark::annotation("projectsveltos.io/owner-tier"),
        Mark::annotation("projectsveltos.io/reference-tier"),
        // Older versions write these three as labels.
        Mark::label_or_annotation("projectsveltos.io/reference-kind"),
        Mark::label_or_annotation("projectsveltos.io/reference-name"),
        Mark::label_or_annotation("projectsveltos.io/reference-namespace"),
    ],
    cascade,
    ..Tool::named("Sveltos")
};

pub fn is_profile(resource: &Resource) -> bool {
    ["ClusterProfile", "Profile"].iter().any(|kind| resource.is("config.projectsveltos.io", kind))
}

fn cascade(resource: &Resource, object: &Value) -> Option<&'static str> {
    let withdraws =
        is_profile(resource) && object["spec"]["stopMatchingBehavior"] != "LeavePolicies";
    withdraws.then_some("withdraws all that it deployed, from every cluster")
}
