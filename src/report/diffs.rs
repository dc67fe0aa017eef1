//! Each distinct change once, under the targets and the objects that have it.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::slice;

use super::lines::{self, Line, is_block};
use super::place::{Label, Targets};
use super::repeats::{Groups, Repeated, grouped, once_each};
use super::sentence::{Span, listed, plain};
use super::steps::{Deed, steps};
use crate::diff::Change;
use crate::plan::{Action, Plan};

/// Objects that a heading names.
pub const IN_HEADING: usize = 3;

/// Changes that each of these objects has.
pub struct Diff<'a> {
    pub heading: String,
    pub objects: Vec<Label<'a>>,
    /// The lines of each change.
    pub changes: Vec<Vec<Line>>,
}

#[derive(PartialEq, Eq, Hash)]
struct Done<'a> {
    deed: Deed<'a>,
    change: Cow<'a, Change>,
    /// A new object is shown whole, even if parts of it are like another's.
    created: Option<Label<'a>>,
}

/// Those that the most objects share come first.
pub fn diffs(plan: &Plan) -> Groups<Targets, Diff<'_>> {
    let done = once_each(steps(plan).flat_map(|step| {
        let (deed, place) = (step.deed(), step.place);
        let created = place.object.filter(|_| deed.action == Action::Create);
        step.changes().into_iter().map(move |change| (Done { deed, change, created }, place))
    }));
    let mut by_objects = grouped(done.iter().flat_map(|done| {
        let key = move |objects| (&done.targets, done.what.deed, objects);
        owners(done).into_iter().map(move |objects| (key(objects), &done.what.change))
    }));
    by_objects.sort_by_key(|&(_, _, objects), _| Reverse(objects.len()));
    grouped(by_objects.into_iter().map(|((targets, deed, objects), changes)| {
        let changes = changes.into_iter().map(|change| lines::of_change(change)).collect();
        let diff = Diff { heading: heading(deed, objects), objects: objects.to_vec(), changes };
        (targets.clone(), diff)
    }))
}

/// The objects to show a change under. One value that just two objects share is not worth taking
/// out of their own diffs.
fn owners<'d, 'a>(done: &'d Repeated<'a, Done>) -> Vec<&'d [Label<'a>]> {
    let Change { before, after, .. } = &*done.what.change;
    let is_one_value = !before.iter().chain(after).any(|shown| is_block(shown.value()));
    if done.objects.len() == 2 && is_one_value {
        done.objects.iter().map(slice::from_ref).collect()
    } else {
        vec![&done.objects]
    }
}

fn heading(deed: Deed, objects: &[Label]) -> String {
    let (verb, role) = (deed.verb(), deed.role());
    match (objects, deed.former_name) {
        ([object], Some(name)) => {
            format!("{verb} {} to {}", Label { name, ..*object }, object.name)
        }
        ([object], None) => format!("{verb} {role}{object}"),
        _ => {
            let names = listed(objects.iter().copied().map(Span::Object), IN_HEADING);
            format!("{verb} {} objects: {}", objects.len(), plain(&names))
        }
    }
}
