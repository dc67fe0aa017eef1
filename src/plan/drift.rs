//! Hand edits: how the live object differs from what was applied last.

use serde::Serialize;
use utoipa::ToSchema;

use crate::apiserver::ownership::owner_of;
use crate::apiserver::{Side, is_filled_in};
use crate::data::path::FieldPath;
use crate::data::value::{Value, or_null};
use crate::diagnostic::Result;
use crate::diff::{Change, Hidden, Op, Reading, Trail, Walk};
use crate::filters::masked;
use crate::fleet::{Live, Subject};
use crate::kube::{PathTree, Resource};

/// The field managers that are Kubernetes itself. k3s runs all of them under its own name.
const CONTROL_PLANE: [&str; 6] = [
    "clusterrole-aggregation-controller",
    "k3s",
    "kube-apiserver",
    "kube-controller-manager",
    "kube-scheduler",
    "kubelet",
];

/// What these own was set by a person, even where Kubernetes could have filled it in.
const HANDS: [&str; 5] =
    ["kubectl-annotate", "kubectl-edit", "kubectl-label", "kubectl-patch", "kubectl-set"];

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, ToSchema)]
pub struct Drift {
    #[serde(flatten)]
    pub change: Change,
    /// Who made the edit, where managedFields tell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub manager: Option<String>,
}

impl Drift {
    /// The whole object is gone.
    pub fn deletion(resource: &Resource) -> Self {
        let (path, before) =
            (FieldPath::of_fields(&["metadata", "name"]), Some(resource.name.as_str().into()));
        Self { change: Change { path, op: Op::Remove, before, after: None }, manager: None }
    }
}

pub fn find(
    subject: &Subject,
    ignored: &PathTree,
    recorded: &Side,
    live: &Live,
) -> Result<Vec<Drift>> {
    let shape = subject.kind.shape;
    let masked = masked(ignored, &live.side.sent, recorded, shape)?;
    let (recorded, current) = (masked.as_ref().unwrap_or(recorded), &live.side.stored);
    let hidden = Hidden::new(&subject.redacted, [&recorded.stored, current], shape);
    let (mut found, unredacted) = (Vec::new(), Hidden::default());
    let mut report = |trail: Trail, before: Option<&Value>, after: Option<&Value>| {
        let path = unredacted.path(trail);
        let manager =
            after.and_then(|_| owner_of(&live.owners, &path, shape)).map(|owner| owner.manager());
        // An autoscaler that moves a default is no edit; one that moves a written value is.
        let is_default =
            path.fields().count() == path.0.len() && !path.is_in(&recorded.sent, shape);
        let was_unset = before.is_none() || is_default;
        let written = if was_unset { &Value::Null } else { or_null(before) };
        let is_by_hand = manager.is_some_and(|manager| HANDS.contains(&manager));
        let is_kubernetes = (!is_by_hand
            && is_filled_in(&path, written, or_null(after), current, shape))
            || (was_unset && manager.is_some_and(|manager| CONTROL_PLANE.contains(&manager)));
        if !is_kubernetes && path.after(&["apiVersion"]).is_none() {
            found.push(Drift {
                change: Change::new(trail, before, after, &hidden),
                manager: manager.map(String::from),
            });
        }
    };
    Walk { reading: Reading::Stored, report: &mut report }.compare(
        Some(&recorded.stored),
        Some(current),
        shape,
        Trail::Root,
    );
    unredacted.check().map(|()| found)
}
