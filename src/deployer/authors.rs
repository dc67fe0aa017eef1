//! Who made an object, as far as its managedFields tell.

use super::{TOOLS, Tool};
use crate::apiserver::ownership::Owner;
use crate::merge::{FieldManager, Mode};

pub(super) const CLIENT_SIDE_APPLY: &str = "kubectl-client-side-apply";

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

/// Whether a known tool writes as this manager.
pub fn is_deployers(manager: &str) -> bool {
    TOOLS.iter().any(|tool| tool.writes_as(manager))
}

/// Whether this is one of the kubectl commands that send a whole manifest.
pub fn deploys_with_kubectl(manager: &str) -> bool {
    [FieldManager::KUBECTL, CLIENT_SIDE_APPLY, "kubectl-create"].contains(&manager)
}

/// What a request says of how its objects are applied.
#[derive(Clone, Default)]
pub struct Applying {
    pub field_manager: Option<String>,
    pub mode: Option<Mode>,
}

impl Applying {
    /// Whether the deployer writes as this manager. None if the request does not say who deploys.
    pub fn writes_as(&self, manager: &str, tool: Option<&Tool>) -> Option<bool> {
        let is_kubectls = tool.is_some_and(|tool| tool.writes_as(FieldManager::KUBECTL));
        match (&self.field_manager, self.mode) {
            (Some(named), _) => Some(manager == named),
            (None, Some(Mode::ServerSide)) if is_kubectls => Some(manager == FieldManager::KUBECTL),
            (None, Some(Mode::ClientSide)) if is_kubectls => Some(manager == CLIENT_SIDE_APPLY),
            (None, _) => tool.map(|tool| tool.writes_as(manager)),
        }
    }
}

/// The entry of a known tool that is not kubectl, else kubectl's, else the one that owns the most. None if
/// the object has only been edited.
pub fn likeliest_author<'a>(owners: impl IntoIterator<Item = &'a Owner>) -> Option<&'a Owner> {
    let may_be_author = |it: &&Owner| !it.is_of_subresource() && !EDITORS.contains(&it.manager());
    owners.into_iter().filter(may_be_author).max_by_key(|owner| {
        let is_known = is_deployers(owner.manager());
        (
            is_known && !is_persons_client(owner.manager()),
            is_known,
            is_known && owner.applied(),
            owner.fields.count(),
        )
    })
}
