//! The name of every object that is not left unchanged, in as few words as will do.

use super::place::{KindName, Label, Targets};
use super::repeats::{Groups, Repeated, grouped, once_each};
use super::sentence::{Sentence, code, prose};
use super::steps::{Deed, steps};
use crate::plan::{Action, Plan};

/// Objects of one kind and namespace that have the same done to them.
pub struct Row<'a> {
    pub opening: Sentence<'static>,
    /// One for each object.
    pub names: Vec<Sentence<'static>>,
    pub objects: Vec<Label<'a>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
struct RowKey<'a> {
    rank: u8,
    verb: &'static str,
    role: &'static str,
    namespace: Option<&'a str>,
    kind: KindName<'a>,
}

pub fn roster(plan: &Plan) -> Groups<Targets, Row<'_>> {
    let changed = steps(plan).filter(|step| step.plan.action != Action::Unchanged);
    let deeds = once_each(changed.map(|step| (step.deed(), step.place)));
    let mut by_row = grouped(deeds.iter().flat_map(|Repeated { what: deed, objects, targets }| {
        objects.iter().map(move |object| ((RowKey::of(*deed, object), targets), (*deed, *object)))
    }));
    by_row.sort_by(|(left, _), _, (right, _), _| left.cmp(right));
    grouped(by_row.into_iter().map(|((key, targets), mut members)| {
        members.sort_by_key(|(_, object)| object.name);
        let names = members.iter().map(|(deed, object)| name(*deed, object)).collect();
        let objects = members.into_iter().map(|(_, object)| object).collect();
        (targets.clone(), Row { opening: key.words(), names, objects })
    }))
}

fn name(deed: Deed, object: &Label) -> Sentence<'static> {
    match deed.former_name {
        Some(former) => vec![code(former), prose(" → "), code(object.name), prose(deed.caveat())],
        None => vec![code(object.numbered_name())],
    }
}

impl<'a> RowKey<'a> {
    fn of(deed: Deed, object: &Label<'a>) -> Self {
        let Label { kind, namespace, .. } = *object;
        Self { rank: deed.rank(), verb: deed.verb(), role: deed.role(), namespace, kind }
    }

    fn words(&self) -> Sentence<'static> {
        let mut words = vec![prose(format!("{} {}", self.verb, self.role)), code(self.kind)];
        if let Some(namespace) = self.namespace {
            words.extend([prose(" in "), code(namespace)]);
        }
        words.push(prose(": "));
        words
    }
}
