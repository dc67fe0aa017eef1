//! The warnings about what an object's marks make its deployer do, or would make one do.

use super::{Action, ResourcePlan, warnings};
use crate::deployer::{Handling, Overwrite, TOOLS, Tool};
use crate::diagnostic::WarningCode;
use crate::fleet::Subject;
use crate::warning::Warning;

/// For the strategy and the plan alike.
pub fn about_handling(subject: &Subject) -> Option<Warning> {
    let tool = subject.tool()?.name;
    let (code, message) = match subject.handling {
        Handling::LeftOut | Handling::LeftAsItIs if !subject.is_untouched => (
            WarningCode::NotApplied,
            format!("Its manifest changes, but a mark keeps {tool} from applying it."),
        ),
        Handling::Hook { .. } if subject.desired.is_none() => (
            WarningCode::NotApplied,
            format!("This hook is dropped. {tool} does not prune hooks, so what it left stays."),
        ),
        Handling::Withdrawn { .. } => (
            WarningCode::MarkChanged,
            format!(
                "It gains a mark, so {tool} no longer counts it among the objects that it applies."
            ),
        ),
        Handling::Adopted => (
            WarningCode::MarkChanged,
            format!(
                "It loses a mark, so {tool} applies all of it from now on, and may find it already there."
            ),
        ),
        _ => return None,
    };
    Some(Warning::new(code, message))
}

pub fn about_plan(subject: &Subject, plan: &ResourcePlan) -> Option<Warning> {
    let tool = subject.tool()?;
    let name = tool.name;
    if subject.handling == (Handling::Hook { is_remade: true }) && subject.running.is_some() {
        return warnings::data_loss(
            subject,
            &format!("{name} makes this hook anew each time. Deleting"),
        );
    }
    if !matches!(plan.action, Action::Update | Action::Replace) || plan.is_hook {
        return None;
    }
    if subject.marked.live.is_some_and(tool.is_paused) {
        let message = format!(
            "A mark on the live object keeps {name} from applying this until it is removed."
        );
        return Some(Warning::new(WarningCode::NotApplied, message));
    }
    let overwrite = (tool.overwrite)(subject.marked.desired?)?;
    if overwrite == Overwrite::Recreate
        && plan.action == Action::Update
        && let Some(loss) =
            warnings::data_loss(subject, &format!("{name} makes this object anew. Deleting"))
    {
        return Some(loss);
    }
    let message =
        format!("{name} replaces this object whole, so what others added to it goes too.");
    (!plan.drift.is_empty()).then(|| Warning::new(WarningCode::ApplyLosesData, message))
}

/// The tools under which the answer for this resource would differ, where no deployer is named. `plan`
/// is None in a strategy.
pub fn tools_that_matter(subject: &Subject, plan: Option<&ResourcePlan>) -> Vec<&'static str> {
    if subject.tool().is_some() || subject.is_left_alone() {
        return Vec::new();
    }
    let matters = |tool: &&&Tool| match plan {
        Some(plan) => changes_strategy(tool, subject) || changes_plan(tool, subject, plan),
        None => changes_strategy(tool, subject),
    };
    TOOLS.iter().filter(matters).map(|tool| tool.name).collect()
}

fn changes_strategy(tool: &Tool, subject: &Subject) -> bool {
    !subject.is_untouched
        && !matches!(tool.handling(subject.marked), Handling::Applied | Handling::Hook { .. })
}

fn changes_plan(tool: &Tool, subject: &Subject, plan: &ResourcePlan) -> bool {
    let is_quiet = plan.action == Action::Unchanged && plan.drift.is_empty();
    match tool.handling(subject.marked) {
        Handling::Applied => {
            let managers = plan.drift.iter().map(|drift| &drift.manager);
            let mut managers =
                managers.chain(plan.conflicts.iter().map(|it| &it.manager)).flatten();
            (plan.action == Action::Delete && tool.spares(subject.marked))
                || managers.any(|manager| tool.controllers.contains(&manager.as_str()))
        }
        Handling::Hook { is_remade: true } => {
            !is_quiet || warnings::what_is_lost(subject).is_some()
        }
        _ => !is_quiet,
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
