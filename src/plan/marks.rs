//! The warnings about what an object's marks make its deployer do.

use super::{Action, ResourcePlan, warnings};
use crate::deployer::Handling;
use crate::diagnostic::WarningCode;
use crate::fleet::Subject;
use crate::warning::Warning;

/// For the strategy and the plan alike.
pub fn about_handling(subject: &Subject) -> Option<Warning> {
    let tool = subject.tool()?.name;
    let (code, message) = match subject.handling {
        Handling::LeftOut if subject.desired.is_none() => (
            WarningCode::NotApplied,
            format!(
                "It is dropped, but a mark kept {tool} from applying it, so nothing is pruned."
            ),
        ),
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
        Handling::Resumed => (
            WarningCode::MarkChanged,
            format!(
                "It loses a mark, so {tool} now also applies what earlier commits changed in it."
            ),
        ),
        _ => return None,
    };
    Some(Warning::new(code, message))
}

pub fn about_plan(subject: &Subject, plan: &ResourcePlan) -> Option<Warning> {
    let tool = subject.tool()?;
    let name = tool.name;
    let is_there = subject.marked.running.or(subject.marked.live).is_some();
    if subject.handling == (Handling::Hook { is_remade: true }) && is_there {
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
    subject.overwrite()?;
    let has_others_work = !plan.drift.is_empty() || subject.autoscaling.is_some();
    let message = format!("{name} replaces this object whole, so what others set in it goes too.");
    has_others_work.then(|| Warning::new(WarningCode::ApplyLosesData, message))
}
