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
}

impl Tool {
    pub fn handling(&self, marked: Marked) -> Handling {
        use Role::{CreatedOnly, Excluded, Hook, Ordinary, Skipped};
        let exists =
            if marked.has_snapshot { marked.live.is_some() } else { marked.running.is_some() };
        let running = match marked.running.map(self.role) {
            // A mark that stops applying never reaches the live object, so it does not save that.
            Some(Skipped) if marked.live.map(self.role) == Some(Ordinary) => Some(CreatedOnly),
            role => role,
        };
        let was_skipped = marked.running.map(self.role) == Some(Skipped);
        match (running, marked.desired.map(self.role)) {
            (None | Some(Ordinary), None | Some(Ordinary)) | (Some(CreatedOnly), None) => {
                Handling::Applied
            }
            (_, Some(CreatedOnly)) if exists => Handling::LeftAsItIs,
            (None | Some(Ordinary | CreatedOnly), Some(CreatedOnly)) => Handling::Applied,
            (_, Some(Ordinary | CreatedOnly)) => Handling::Adopted,
            (Some(Ordinary | CreatedOnly), Some(Skipped)) if !was_skipped => Handling::LeftAsItIs,
            (Some(Ordinary | CreatedOnly), Some(Excluded)) => {
                Handling::Withdrawn { is_remade_as_hook: false }
            }
            (Some(Ordinary | CreatedOnly), Some(Hook { is_remade })) => {
                Handling::Withdrawn { is_remade_as_hook: is_remade }
            }
            (_, Some(Hook { is_remade })) => Handling::Hook { is_remade },
            (Some(Hook { .. }), None) => Handling::Hook { is_remade: false },
            (_, None | Some(Excluded | Skipped)) => Handling::LeftOut,
        }
    }

    /// Whether a mark saves the object from pruning. Tools look at the live object for that.
    pub fn spares(&self, marked: Marked) -> bool {
        marked.live.or(marked.running).is_some_and(self.keeps)
    }
}
