//! Hand edits: how the live object differs from what was applied last.

use serde::Serialize;
use utoipa::ToSchema;

use crate::apiserver::ownership::{Owner, owner_of};
use crate::apiserver::{Body, is_filled_in};
use crate::data::path::{FieldPath, Step, steps_after};
use crate::data::value::Value;
use crate::diagnostic::Result;
use crate::diff::{Change, Op, Reading, each_difference};
use crate::filters::with_ignored_from;
use crate::fleet::{Live, Subject};
use crate::kube::{PathTree, Resource};
use crate::redaction::{PathBudget, Shown};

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
            (FieldPath::of_fields(&["metadata", "name"]), Some(Shown::name_of(resource)));
        Self { change: Change { path, op: Op::Remove, before, after: None }, manager: None }
    }
}

/// The hand edits that lead from `baseline` to the live object, apart from those at `unseen`.
pub fn find(
    subject: &Subject,
    unseen: &PathTree,
    baseline: &Body,
    live: &Live,
) -> Result<Vec<Drift>> {
    let shape = subject.kind.shape;
    let baseline = with_ignored_from(&live.body.sent, baseline, unseen, shape)?;
    let before = subject.redaction.screen(&baseline.stored);
    let after = subject.redaction.screen(&live.body.stored);
    let (looked_up, reported) = (PathBudget::default(), PathBudget::default());
    let mut found = Vec::new();
    each_difference(&before, &after, shape, Reading::Stored, |difference| {
        let steps = looked_up.exact_steps(difference.trail);
        // The version that a snapshot was taken in is nobody's edit.
        if steps_after(&steps, &["apiVersion"]).is_some() {
            return;
        }
        let owner = difference.after.and_then(|_| owner_of(&live.owners, &steps, shape));
        let manager = owner.map(Owner::manager);
        let is_among = |managers: &[&str]| manager.is_some_and(|name| managers.contains(&name));
        // An autoscaler that moves a default is no edit; one that moves a written value is.
        let was_unset = difference.before.is_none() || is_left_out(&steps, &baseline.sent);
        let written = if was_unset { &Value::Null } else { difference.raw_before() };
        let was_filled_in = !is_among(&HANDS)
            && is_filled_in(&steps, written, difference.raw_after(), &live.body.stored, shape);
        let was_set_by_kubernetes = was_unset && is_among(&CONTROL_PLANE);
        if !was_filled_in && !was_set_by_kubernetes {
            let change = Change::new(difference, &reported);
            found.push(Drift { change, manager: manager.map(String::from) });
        }
    });
    looked_up.check()?;
    Ok(found)
}

/// Whether a manifest does not set this field. Fields inside lists are taken to be set.
fn is_left_out(steps: &[Step], manifest: &Value) -> bool {
    let mut found = Some(manifest);
    for step in steps {
        let Step::Field(name) = step else { return false };
        found = found.and_then(|map| map.get(name));
    }
    found.is_none()
}
