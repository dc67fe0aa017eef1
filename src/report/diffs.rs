//! Each distinct change once, under the targets and the objects that have it.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::slice;

use super::lines::{self, Line, Mark, is_block};
use super::place::{Label, Targets};
use super::repeats::{Groups, Repeated, grouped, once_each};
use super::sentence::{NAMED, Span, listed, plain};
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

/// What happens to one field of the same objects, in one way or in several.
type Ways<'d, 'a> = [&'d Repeated<'a, Done<'a>>];

/// Those that the most objects share come first.
pub fn diffs(plan: &Plan) -> Groups<Targets, Diff<'_>> {
    let done = once_each(steps(plan).flat_map(|step| {
        let (deed, place) = (step.deed(), step.place);
        let created = place.object.filter(|_| deed.action == Action::Create);
        step.changes().into_iter().map(move |change| (Done { deed, change, created }, place))
    }));
    let by_field =
        grouped(done.iter().map(|it| ((it.what.deed, &it.objects, &it.what.change.path), it)));
    let shown = by_field
        .values()
        .flat_map(|ways| ways.chunks(if belong_together(ways) { ways.len() } else { 1 }));
    let mut by_objects = grouped(shown.flat_map(|ways| {
        let positions = ways.iter().flat_map(|way| way.targets.positions());
        let targets: Targets = positions.copied().collect();
        let key = move |objects| (targets.clone(), ways[0].what.deed, objects);
        owners(ways).into_iter().map(move |objects| (key(objects), ways))
    }));
    by_objects.sort_by_key(|&(_, _, objects), _| Reverse(objects.len()));
    grouped(by_objects.into_iter().map(|((targets, deed, objects), changes)| {
        let changes = changes.into_iter().map(|ways| lines_of(ways, plan)).collect();
        (targets, Diff { heading: heading(deed, objects), objects: objects.to_vec(), changes })
    }))
}

/// A field that every cluster sets in its own way, such as its name, would give each a section, and
/// bury the one cluster that really differs. A new object would be shown whole for each way.
fn belong_together(ways: &Ways) -> bool {
    ways.len() > NAMED || (ways[0].what.created.is_some() && is_long(ways[0]))
}

fn is_long(done: &Repeated<Done>) -> bool {
    let Change { before, after, .. } = &*done.what.change;
    before.iter().chain(after).any(|shown| is_block(shown.value()))
}

/// The objects to show a change under. One value that just two objects share is not worth taking
/// out of their own diffs.
fn owners<'d, 'a>(ways: &Ways<'d, 'a>) -> Vec<&'d [Label<'a>]> {
    match ways {
        [only] if only.objects.len() == 2 && !is_long(only) => {
            only.objects.iter().map(slice::from_ref).collect()
        }
        _ => vec![&ways[0].objects],
    }
}

fn lines_of(ways: &Ways, plan: &Plan) -> Vec<Line> {
    let first = &*ways[0].what.change;
    if ways.len() == 1 {
        return lines::of_change(first);
    }
    let note = |text: String| Line::new(Mark::Context, format!("({text})"));
    let mut all = vec![note(format!("{} differs by target, in {} ways", first.path, ways.len()))];
    for (position, way) in ways.iter().enumerate() {
        let (change, targets) = (&*way.what.change, way.targets.names(plan).join(", "));
        if position > 0 && is_long(way) && change.before.is_none() && first.before.is_none() {
            all.push(note(format!("as the first, but for this, on {targets}")));
            all.extend(lines::of_change(&Change { before: first.after.clone(), ..change.clone() }));
        } else {
            all.push(note(format!("on {targets}")));
            all.extend(lines::of_change(change));
        }
    }
    all
}

fn heading(deed: Deed, objects: &[Label]) -> String {
    let (verb, role) = (deed.verb(), deed.role());
    match (objects, deed.former_name) {
        ([object], Some(name)) => {
            format!("{verb} {} to {}{}", Label { name, ..*object }, object.name, deed.caveat())
        }
        ([object], None) => format!("{verb} {role}{object}"),
        _ => {
            let names = listed(objects.iter().copied().map(Span::Object), IN_HEADING);
            format!("{verb} {} objects: {}", objects.len(), plain(&names))
        }
    }
}
