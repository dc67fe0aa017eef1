//! Hand edits: how the live object differs from what was applied last.

use serde::Serialize;
use utoipa::ToSchema;

use crate::apiserver::Body;
use crate::data::path::{FieldPath, steps_after};
use crate::diagnostic::Result;
use crate::diff::{Change, Op, Reading, each_difference};
use crate::filters::with_ignored_from;
use crate::fleet::{Deviation, Live, Subject};
use crate::kube::schema::Shape;
use crate::kube::{PathTree, Resource};
use crate::redaction::{PathBudget, Shown};

/// A hand edit: `before` is what was applied last, and `after` is what the live object has.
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
        let (written, raw) = (difference.raw_before(), difference.raw_after());
        if !live.is_clusters_work(Deviation { steps: &steps, written, found: raw }, &baseline) {
            let owner = difference.after.and_then(|_| live.owner_at(&steps));
            let mut manager = owner.map(|owner| String::from(owner.manager()));
            // Nobody owns the order of a keyed list, so a new one need not be its controller's doing.
            manager.take_if(|name| {
                subject.tool().is_some_and(|tool| tool.is_controller(name))
                    && written.is_array()
                    && steps.iter().fold(shape, Shape::after).apply_keyer().is_some()
            });
            found.push(Drift { change: Change::new(difference, &reported), manager });
        }
    });
    looked_up.check()?;
    Ok(found)
}
