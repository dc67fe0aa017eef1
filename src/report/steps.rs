//! What happens to each object. A generated ConfigMap or Secret gets a new name with every change,
//! which reads as a rename.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::echo::without_echo;
use super::place::{Label, Place};
use crate::apiserver::kinds::is_config;
use crate::budget;
use crate::diff::{Change, Op};
use crate::kube::{Resource, without_hash};
use crate::plan::{Action, Plan, ResourcePlan, TargetPlan};
use crate::redaction::REDACTED;

/// What a generated object keeps when its content changes: all of its name but the hash.
#[derive(PartialEq, Eq, Hash)]
struct Stem<'a> {
    kind: &'a str,
    namespace: Option<&'a str>,
    name: &'a str,
    hash_length: usize,
}

impl<'a> Stem<'a> {
    fn of(resource: &'a Resource) -> Option<Self> {
        let name = without_hash(&resource.name).filter(|_| is_config(resource))?;
        // Digits alone are more likely a date, and then the old object is really gone.
        resource.name[name.len() + 1..].contains(char::is_alphabetic).then_some(Self {
            kind: &resource.kind,
            namespace: resource.namespace.as_deref(),
            name,
            hash_length: resource.name.len() - name.len(),
        })
    }
}

/// What is done to an object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Deed<'a> {
    pub action: Action,
    pub is_hook: bool,
    /// The name that a renamed object had.
    pub former_name: Option<&'a str>,
    /// It is renamed, and had values that cannot be compared with its new ones.
    had_redacted_values: bool,
}

impl Deed<'_> {
    pub fn verb(self) -> &'static str {
        if self.former_name.is_some() { "rename" } else { self.action.name() }
    }

    /// The order in which a reader wants to hear of them.
    pub fn rank(self) -> u8 {
        match self.action {
            Action::Delete => 0,
            Action::Replace => 1,
            Action::Update => 2,
            Action::Create => 3,
            Action::Orphan => 4,
            Action::Unchanged => 5,
        }
    }

    /// What follows the names in a rename.
    pub fn caveat(self) -> &'static str {
        if self.had_redacted_values { " (its redacted values may differ)" } else { "" }
    }

    /// What comes between the verb and the object.
    pub fn role(self) -> &'static str {
        if self.is_hook { "the hook " } else { "" }
    }
}

/// One thing that happens in a target.
pub struct Step<'a> {
    pub place: Place<'a>,
    pub plan: &'a ResourcePlan,
    /// The deleted object for which this created one is only a new name.
    pub renames: Option<&'a ResourcePlan>,
}

impl<'a> Step<'a> {
    pub fn deed(&self) -> Deed<'a> {
        let mut former_values = self.renames.iter().flat_map(|old| &old.former_content);
        let is_redacted = |it: &Change| it.after.as_ref().is_some_and(|it| it.value() == REDACTED);
        Deed {
            had_redacted_values: former_values.any(is_redacted),
            action: self.plan.action,
            is_hook: self.plan.is_hook,
            former_name: self.renames.map(|old| old.resource.name.as_str()),
        }
    }

    pub fn changes(&self) -> Vec<Cow<'a, Change>> {
        match self.renames {
            Some(old) => changes_in_rename(old, self.plan).into_iter().map(Cow::Owned).collect(),
            None => without_echo(&self.plan.changes).into_iter().map(Cow::Borrowed).collect(),
        }
    }
}

/// One for each object of each target, but one for the two halves of a rename.
pub fn steps(plan: &Plan) -> impl Iterator<Item = Step<'_>> {
    plan.targets.iter().enumerate().flat_map(|(position, target)| in_target(position, target))
}

fn in_target<'a>(position: usize, target: &'a TargetPlan) -> Vec<Step<'a>> {
    let with_stem = |action| {
        let plans = target.resources().filter(move |plan| plan.action == action);
        plans.filter_map(|plan| Some((Stem::of(&plan.resource)?, plan)))
    };
    let mut deleted: HashMap<Stem, &ResourcePlan> = with_stem(Action::Delete).collect();
    let mut predecessors: HashMap<&Resource, &ResourcePlan> = HashMap::default();
    for (stem, created) in with_stem(Action::Create) {
        if let Some(old) = deleted.remove(&stem) {
            predecessors.insert(&created.resource, old);
        }
    }
    let renamed: HashSet<&Resource> = predecessors.values().map(|old| &old.resource).collect();
    let mut uses: HashMap<Label, usize> = HashMap::default();
    let step = |plan: &'a ResourcePlan| {
        let label = Label::of(&plan.resource, Some(target));
        let namesakes = *uses.entry(label).and_modify(|count| *count += 1).or_default();
        let place = Place { target: position, object: Some(Label { namesakes, ..label }) };
        Step { plan, place, renames: predecessors.get(&plan.resource).copied() }
    };
    budget::make_room(target.resources.len() * size_of::<Step>());
    target.resources().filter(|plan| !renamed.contains(&plan.resource)).map(step).collect()
}

/// How the content differs between an object and its successor. Both are known only by the changes
/// that create them.
fn changes_in_rename(old: &ResourcePlan, new: &ResourcePlan) -> Vec<Change> {
    let blank = |like: &Change| Change {
        path: like.path.clone(),
        op: Op::Replace,
        before: None,
        after: None,
    };
    let mut by_path: BTreeMap<String, Change> = BTreeMap::new();
    for was in &old.former_content {
        by_path.entry(was.path.to_string()).or_insert_with(|| blank(was)).before =
            was.after.clone();
    }
    for is in &new.changes {
        by_path.entry(is.path.to_string()).or_insert_with(|| blank(is)).after = is.after.clone();
    }
    by_path.into_values().filter(|change| change.before != change.after).collect()
}
