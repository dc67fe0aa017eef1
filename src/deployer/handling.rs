//! What a tool does with one resource, by the marks that each side has on it.

use super::{Role, Tool};
use crate::data::value::Value;

/// One resource as each side has it.
#[derive(Clone, Copy)]
pub struct Marked<'a> {
    pub running: Option<&'a Value>,
    pub desired: Option<&'a Value>,
    pub live: Option<&'a Value>,
    /// The request says what the cluster holds, so without `live` there is no such object.
    pub has_snapshot: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Handling {
    /// It is created, updated and pruned like any other.
    Applied,
    /// It is a hook, and was never applied in the ordinary way.
    Hook { is_remade: bool },
    /// The tool has nothing to do with it.
    LeftOut,
    /// It is in the cluster, and the tool does not touch it.
    LeftAsItIs,
    /// It gains a mark that takes it out of what the tool applies, so it is pruned.
    Withdrawn { is_remade_as_hook: bool },
    /// It loses a mark, so it is applied now, whereas its running manifest was not.
    Adopted,
    /// It was only ever created, and is updated from now on.
    Resumed,
}

impl Marked<'_> {
    /// Whether the cluster has the object, or may have it.
    pub fn may_exist(self) -> bool {
        if self.has_snapshot { self.live.is_some() } else { self.running.is_some() }
    }
}

impl Tool {
    pub fn handling(&self, marked: Marked) -> Handling {
        use Role::{CreatedOnly, Excluded, Hook, Ordinary, Skipped};
        let running = marked.running.map(self.role);
        let was_applied = matches!(running, Some(Ordinary | CreatedOnly));
        // A mark that stops applying never reaches the live object, so it does not save that.
        let is_live_unmarked = marked.live.map(self.role) == Some(Ordinary);
        let is_prunable = was_applied || (running == Some(Skipped) && is_live_unmarked);

        let Some(desired) = marked.desired.map(self.role) else {
            return match running {
                _ if is_prunable => Handling::Applied,
                Some(Hook { .. }) if is_live_unmarked && self.prunes_by_live => Handling::Applied,
                Some(Hook { .. }) => Handling::Hook { is_remade: false },
                _ => Handling::LeftOut,
            };
        };
        match desired {
            CreatedOnly if marked.may_exist() => Handling::LeftAsItIs,
            Ordinary if running == Some(CreatedOnly) => Handling::Resumed,
            Ordinary | CreatedOnly if was_applied || running.is_none() => Handling::Applied,
            Ordinary | CreatedOnly => Handling::Adopted,
            Skipped if was_applied => Handling::LeftAsItIs,
            Excluded if is_prunable => Handling::Withdrawn { is_remade_as_hook: false },
            Skipped | Excluded => Handling::LeftOut,
            Hook { is_remade } if is_prunable => {
                Handling::Withdrawn { is_remade_as_hook: is_remade }
            }
            Hook { is_remade } => Handling::Hook { is_remade },
        }
    }

    /// Whether a mark saves the object from pruning. Tools look at the live object for that.
    pub fn spares(&self, marked: Marked) -> bool {
        marked.live.or(marked.running).is_some_and(self.keeps)
    }
}
