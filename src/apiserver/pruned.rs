//! Changes that a CRD's pruning hides. An outdated CRD must not blind a gate without a word.

use crate::data::value::Value;
use crate::diagnostic::WarningCode;
use crate::diff::{Reading, each_difference};
use crate::kube::schema::{Kind, Origin, Shape};
use crate::redaction::{PathBudget, Redaction, Trail};
use crate::warning::Warning;

/// The shape at the end of a trail, unless the trail leads through a pruned field.
fn shape_at<'s>(trail: Trail, root: Shape<'s>) -> Option<Shape<'s>> {
    match trail {
        Trail::Root => Some(root),
        Trail::Item(parent, ..) | Trail::Position(parent, _) => {
            shape_at(*parent, root).map(Shape::item)
        }
        Trail::Field(parent, name) => shape_at(*parent, root)
            .filter(|shape| !shape.storage().prunes_unknown || shape.names(name))
            .map(|shape| shape.field(name)),
    }
}

/// A warning at the first difference between two objects as sent that the server would drop.
pub fn pruned_change(
    old: &Value,
    new: &Value,
    kind: Kind,
    redaction: &Redaction,
) -> Option<Warning> {
    if kind.origin != Origin::Custom {
        return None;
    }
    let mut first = None;
    let (old, new) = (redaction.screen(old), redaction.screen(new));
    each_difference(&old, &new, kind.shape, Reading::Exact, |difference| {
        if first.is_none() && shape_at(difference.trail, kind.shape).is_none() {
            first = Some(PathBudget::default().path(difference.trail));
        }
    });
    let message = "This differs, but the CRD does not have the field, so the server drops it. Is the CRD up to date?";
    first.map(|path| Warning::new(WarningCode::NotInSchema, message).at(path))
}
