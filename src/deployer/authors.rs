//! Who made an object, as far as its managedFields tell.

use super::{TOOLS, Tool};
use crate::apiserver::ownership::Owner;

/// The commands with which a person changes an object that is there. What these own was set by
/// hand, even where Kubernetes could have filled it in.
pub const EDITORS: [&str; 5] =
    ["kubectl-annotate", "kubectl-edit", "kubectl-label", "kubectl-patch", "kubectl-set"];

/// Beside kubectl. A client that names no manager gets the start of its User-Agent, which is
/// `Mozilla` for a web console and `node-fetch` for Lens.
const PEOPLES_CLIENTS: [&str; 8] =
    ["Mozilla", "curl", "dashboard", "headlamp", "k9s", "lens", "node-fetch", "oc"];

pub fn is_persons_client(manager: &str) -> bool {
    manager.starts_with("kubectl")
        || PEOPLES_CLIENTS.iter().any(|client| client.eq_ignore_ascii_case(manager))
}

/// The entry of whoever deploys the object: that of `tool`, else of any known tool, else the one that
/// owns the most. None if it has only been edited.
pub fn author_of<'a>(owners: &'a [Owner], tool: Option<&Tool>) -> Option<&'a Owner> {
    let may_be_author = |it: &&Owner| !it.is_of_subresource() && !EDITORS.contains(&it.manager());
    owners.iter().filter(may_be_author).max_by_key(|owner| {
        let is_its = |tool: &Tool| tool.writes_as(owner.manager());
        (tool.is_some_and(is_its), TOOLS.into_iter().any(is_its), owner.fields.count())
    })
}
