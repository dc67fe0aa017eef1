//! Where naming a deployer would change the answer, and none is named.

use super::{Action, ResourcePlan, warnings};
use crate::deployer::{Handling, TOOLS, Tool};
use crate::diagnostic::WarningCode;
use crate::fleet::Subject;
use crate::warning::Warning;

/// The tools under which the answer for this resource would differ. `plan` is None in a strategy.
pub fn tools_that_matter(
    subject: &Subject,
    plan: Option<&ResourcePlan>,
    names_workloads: bool,
) -> Vec<&'static str> {
    if subject.tool().is_some() || subject.is_left_alone() {
        return Vec::new();
    }
    // This is most objects, and spares reading their marks once for each tool.
    if subject.is_untouched
        && plan.is_none_or(is_quiet)
        && warnings::what_is_lost(subject).is_none()
    {
        return Vec::new();
    }
    let matters = |tool: &&&Tool| {
        let drops_workload =
            subject.desired.is_none() && !names_workloads && (tool.is_release)(subject.resource);
        drops_workload
            || changes_strategy(tool, subject)
            || plan.is_some_and(|plan| changes_plan(tool, subject, plan))
    };
    TOOLS.iter().filter(matters).map(|tool| tool.name).collect()
}

fn is_quiet(plan: &ResourcePlan) -> bool {
    plan.action == Action::Unchanged && plan.drift.is_empty() && plan.conflicts.is_empty()
}

fn changes_strategy(tool: &Tool, subject: &Subject) -> bool {
    match tool.handling(subject.marked) {
        Handling::Applied => false,
        Handling::Hook { .. } => subject.desired.is_none(),
        _ => !subject.is_untouched,
    }
}

fn changes_plan(tool: &Tool, subject: &Subject, plan: &ResourcePlan) -> bool {
    match tool.handling(subject.marked) {
        Handling::Applied => {
            let managers = plan.drift.iter().map(|drift| &drift.manager);
            let mut managers =
                managers.chain(plan.conflicts.iter().map(|it| &it.manager)).flatten();
            let overwrites = subject.marked.desired.and_then(tool.overwrite).is_some();
            (plan.action == Action::Delete && tool.spares(subject.marked))
                || (plan.action == Action::Update && overwrites)
                || managers.any(|manager| tool.is_controller(manager))
        }
        Handling::Hook { is_remade: true } => {
            !is_quiet(plan) || warnings::what_is_lost(subject).is_some()
        }
        _ => !is_quiet(plan),
    }
}

/// `DeployerUnknown` for the first release among these warnings that its tool would make a workload.
pub fn ungated_release(warnings: &[Warning]) -> Option<Warning> {
    let ungated = warnings.iter().filter(|warning| warning.code == WarningCode::NotGated);
    ungated.filter_map(|warning| warning.resource.as_ref()).find_map(|resource| {
        let tool = TOOLS.iter().find(|tool| (tool.is_release)(resource))?;
        Some(deployer_unknown(&[tool.name]).about(resource.clone()))
    })
}

pub fn deployer_unknown(tools: &[&str]) -> Warning {
    let message = format!(
        "No `deployer` is named, and the answer would differ here under {}. Name the tool that applies the manifests.",
        tools.join(" or ")
    );
    Warning::new(WarningCode::DeployerUnknown, message)
}
