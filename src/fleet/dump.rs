//! A dump of the cluster that is given as the running side, and so holds more than anyone wrote.

use super::live::Live;
use crate::apiserver::Body;
use crate::data::path::FieldPath;
use crate::diagnostic::Result;
use crate::diff::{each_place, remove_changed};
use crate::filters::with_ignored_from;
use crate::kube::PathTree;
use crate::kube::schema::Shape;

/// The dump without what the cluster added to it. If its annotation tells what was applied, it is also
/// without what anyone else added, such as `kubectl rollout restart`, since applying leaves that.
pub fn as_manifest(dump: &Live, desired: &Body, shape: Shape) -> Result<Body> {
    let mut added = dump.clusters_work(desired)?;
    if let Some(recorded) = dump.recorded()? {
        each_place(&desired.stored, &dump.body.stored, shape, |steps, wanted, _| {
            let was_applied = dump.owner_at(steps).is_some_and(|owner| owner.applied())
                || FieldPath(steps.to_vec()).is_in(&recorded.stored, shape);
            if wanted.is_null() && !was_applied {
                added.add_steps(steps);
            }
        })?;
    }
    Ok(with_ignored_from(&desired.sent, &dump.body, &added, shape)?.into_owned())
}

/// Takes out of `owned` what desired changes. Without the dump's annotation, that is any other value
/// that desired sets, apart from a count that was scaled.
pub fn remove_authored(
    owned: &mut PathTree,
    dump: &Live,
    desired: &Body,
    shape: Shape,
) -> Result<()> {
    if let Some(recorded) = dump.recorded()? {
        return remove_changed(owned, &recorded.stored, &desired.stored, shape);
    }
    each_place(&dump.body.sent, &desired.sent, shape, |steps, _, wanted| {
        let was_scaled = dump.owner_at(steps).is_some_and(|owner| owner.is_of_subresource());
        if !wanted.is_null() && !was_scaled {
            owned.remove(steps);
        }
    })
}
