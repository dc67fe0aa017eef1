//! What repeats over objects or targets is said once.

use std::hash::Hash;

use indexmap::IndexMap;

use super::place::{Label, Place, Targets};
use super::sentence::{NAMED, Remark, Sentence, Span, listed, prose};
use crate::budget;
use crate::plan::Plan;

/// The distinct keys in order of first appearance, each with its values.
pub type Groups<K, V> = IndexMap<K, Vec<V>, foldhash::fast::RandomState>;

pub fn grouped<K: Hash + Eq, V>(pairs: impl IntoIterator<Item = (K, V)>) -> Groups<K, V> {
    let mut groups = Groups::default();
    for (key, value) in pairs {
        let is_full = groups.len() == groups.capacity();
        budget::make_room(if is_full { groups.len() * size_of::<(K, Vec<V>)>() } else { 0 });
        groups.entry(key).or_default().push(value);
    }
    groups
}

/// Something that holds for each of these objects on each of these targets.
pub struct Repeated<'a, T> {
    pub what: T,
    pub objects: Vec<Label<'a>>,
    pub targets: Targets,
}

impl<'a, T> Repeated<'a, T> {
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Repeated<'a, U> {
        Repeated { what: convert(self.what), objects: self.objects, targets: self.targets }
    }
}

/// In order of first appearance.
pub fn once_each<'a, T: Hash + Eq>(
    found: impl IntoIterator<Item = (T, Place<'a>)>,
) -> Vec<Repeated<'a, T>> {
    let by_object = found.into_iter().map(|(what, at)| ((what, at.object), Some(at.target)));
    once_each_of(grouped(by_object))
}

/// The same, from the targets of each thing and object. None stands for the request as a whole.
pub fn once_each_of<'a, T: Hash + Eq>(
    targets_by_object: Groups<(T, Option<Label<'a>>), Option<usize>>,
) -> Vec<Repeated<'a, T>> {
    let objects_by_targets =
        grouped(targets_by_object.into_iter().map(|((what, object), targets)| {
            ((what, Targets::from_iter(targets.into_iter().flatten())), object)
        }));
    budget::make_room(objects_by_targets.len() * size_of::<Repeated<T>>());
    let mut repeated = Vec::with_capacity(objects_by_targets.len());
    for ((what, targets), objects) in objects_by_targets {
        repeated.push(Repeated { what, objects: objects.into_iter().flatten().collect(), targets });
    }
    repeated
}

/// The words around the objects and targets that a remark is about.
#[derive(Default)]
pub struct Wording {
    pub before: Sentence<'static>,
    pub after: Sentence<'static>,
}

/// Objects beyond `named` are only counted. Many targets are described once for each run of remarks.
pub fn remarks<'a, T>(
    plan: &Plan,
    repeated: Vec<Repeated<'a, T>>,
    wording: impl Fn(&T) -> Wording,
    named: usize,
) -> Vec<Remark<'a>> {
    let mut remarks: Vec<Remark> = Vec::with_capacity(repeated.len());
    for Repeated { what, objects, targets } in repeated {
        let Wording { before, after } = wording(&what);
        let mut sentence: Sentence = before;
        sentence.extend(listed(objects.iter().copied().map(Span::Object), named));
        let is_long = (NAMED + 1..plan.targets.len()).contains(&targets.len());
        let is_as_before = is_long && remarks.last().is_some_and(|last| last.targets == targets);
        if is_as_before {
            sentence.push(prose(format!(" on the same {}", targets.len())));
        } else if let Some(words) = targets.describe(plan) {
            sentence.push(prose(" on "));
            sentence.extend(words);
        }
        sentence.extend(after);
        remarks.push(Remark {
            sentence,
            unnamed_objects: objects.into_iter().skip(named).collect(),
            has_unnamed_targets: !is_as_before && targets.are_too_many_to_name(plan),
            targets,
        });
    }
    remarks
}
