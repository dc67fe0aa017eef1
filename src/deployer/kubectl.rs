//! `kubectl apply`, which honours no marks.

use super::{Mark, Tool, Way, has_applied};
use crate::apiserver::ownership::Owner;
use crate::data::value::Value;
use crate::merge::{FieldManager, Mode};

pub(super) static TOOL: Tool =
    Tool { tracking: &[Mark::label("applyset.kubernetes.io/part-of")], ..Tool::named("kubectl") };

/// Client-side, unless the object has been applied with `--server-side`.
pub(super) fn way(_: &Value, owners: &[Owner]) -> Way {
    let manager = FieldManager::KUBECTL;
    let mode = if has_applied(owners, manager) { Mode::ServerSide } else { Mode::ClientSide };
    Way { mode, manager }
}
