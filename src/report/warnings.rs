//! The warnings, each message once with all that it is about.

use foldhash::HashMap;
use indexmap::IndexSet;

use super::place::{Label, Place, Targets};
use super::repeats::{Groups, Repeated, grouped, once_each_of};
use super::sentence::{NAMED, Remark, Sentence, Span, code, listed, plural, prose, with_terms};
use crate::diagnostic::WarningCode;
use crate::plan::Plan;
use crate::warning::Warning;

/// Sets of objects that one remark tells apart, each with its own field and targets.
const MAX_PLACES: usize = 4;

/// The remarks that share a code, and differ in their message.
pub struct Kind<'a> {
    pub code: WarningCode,
    pub remarks: Vec<Remark<'a>>,
}

struct Located<'a> {
    warning: &'a Warning,
    target: Option<usize>,
    object: Option<Label<'a>>,
}

fn located(plan: &Plan) -> impl Iterator<Item = Located<'_>> {
    let positions: HashMap<&str, usize> =
        plan.targets.iter().enumerate().map(|(at, target)| (target.name(), at)).collect();
    plan.warnings.iter().map(move |warning| {
        let target = warning.target.as_deref().and_then(|name| positions.get(name).copied());
        let label = |resource| Label::of(resource, target.map(|at| &plan.targets[at]));
        Located { warning, target, object: warning.resource.as_ref().map(label) }
    })
}

pub struct ByObject<'a>(Groups<Place<'a>, &'a Warning>);

impl<'a> ByObject<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        Self(grouped(located(plan).filter_map(|Located { warning, target, object }| {
            Some((Place { target: target?, object }, warning))
        })))
    }

    pub fn at(&self, place: Place<'a>) -> impl Iterator<Item = &'a Warning> {
        self.0.get(&place).into_iter().flatten().copied()
    }

    /// Also those about objects that only the cluster has.
    pub fn with_code(&self, code: WarningCode) -> impl Iterator<Item = (&'a Warning, Place<'a>)> {
        let all =
            self.0.iter().flat_map(|(place, all)| all.iter().map(|warning| (*warning, *place)));
        all.filter(move |(warning, _)| warning.code == code)
    }
}

/// Apart from those that the dangers tell.
pub fn warnings(plan: &Plan) -> Vec<Kind<'_>> {
    let counts_absence = plan.resources().any(|resource| resource.is_missing());
    let is_danger = |located: &Located| match located.warning.code {
        WarningCode::DanglingReference
        | WarningCode::DataLoss
        | WarningCode::PodsRefused
        | WarningCode::PrivilegeGained => true,
        WarningCode::NotInSnapshot => counts_absence,
        _ => false,
    };
    let untold = located(plan).filter(|located| !is_danger(located));
    let by_message = grouped(untold.map(|it| ((it.warning.code, it.warning.message.as_str()), it)));
    let remarks = by_message.iter().map(|(&(code, _), all)| (code, remark(plan, all)));
    grouped(remarks).into_iter().map(|(code, remarks)| Kind { code, remarks }).collect()
}

/// `all` have the same message.
fn remark<'a>(plan: &Plan, all: &[Located<'a>]) -> Remark<'a> {
    let targets: Targets = all.iter().filter_map(|it| it.target).collect();
    let by_object = all.iter().map(|it| ((it.warning.path.as_deref(), it.object), it.target));
    let places = once_each_of(grouped(by_object));
    let (mut sentence, mut unnamed_objects) = (Sentence::new(), Vec::new());
    if places.len() <= MAX_PLACES {
        for Repeated { what: path, objects, targets } in places {
            if !sentence.is_empty() {
                sentence.push(prose("; "));
            }
            let mut words = name_or_count(objects, &mut unnamed_objects);
            follow(&mut words, "at", path.map(|path| vec![code(path)]));
            follow(&mut words, "on", targets.describe(plan));
            sentence.extend(words);
        }
    } else {
        // Not every one of the objects is on every one of the targets.
        let objects: IndexSet<Label> = all.iter().filter_map(|it| it.object).collect();
        let paths: IndexSet<&str> = places.iter().filter_map(|place| place.what).collect();
        sentence = name_or_count(Vec::from_iter(objects), &mut unnamed_objects);
        let paths = (!paths.is_empty()).then(|| listed(paths.iter().map(code), NAMED));
        follow(&mut sentence, "among the fields", paths);
        follow(&mut sentence, "spread over", targets.describe(plan));
    }
    if !sentence.is_empty() {
        sentence.push(prose(": "));
    }
    sentence.extend(message_of(all[0].warning));
    let has_unnamed_targets = targets.are_too_many_to_name(plan);
    Remark { sentence, unnamed_objects, has_unnamed_targets, targets }
}

fn follow<'a>(words: &mut Sentence<'a>, preposition: &str, more: Option<Sentence<'a>>) {
    let Some(more) = more else { return };
    let space = if words.is_empty() { "" } else { " " };
    words.push(prose(format!("{space}{preposition} ")));
    words.extend(more);
}

fn name_or_count<'a>(objects: Vec<Label<'a>>, unnamed: &mut Vec<Label<'a>>) -> Sentence<'a> {
    if objects.len() <= NAMED {
        return listed(objects.into_iter().map(Span::Object), NAMED);
    }
    unnamed.extend(&objects);
    by_kind(&objects)
}

/// Many objects by their kinds, as in "44 objects (40 Service, 4 Job)".
fn by_kind(objects: &[Label]) -> Sentence<'static> {
    let kinds = grouped(objects.iter().map(|object| (object.kind, ())));
    let mut spans = vec![prose(format!("{} (", plural(objects.len(), "object")))];
    for (position, (kind, members)) in kinds.iter().take(2 * NAMED).enumerate() {
        let separator = if position == 0 { "" } else { ", " };
        spans.extend([prose(format!("{separator}{} ", members.len())), code(kind)]);
    }
    spans.push(prose(if kinds.len() > 2 * NAMED { " and other kinds)" } else { ")" }));
    spans
}

fn message_of(warning: &Warning) -> Sentence<'static> {
    // Any backticks in a file's name are its own.
    if warning.code == WarningCode::UnclaimedChange {
        return vec![prose(&warning.message)];
    }
    with_terms(&warning.message)
}
