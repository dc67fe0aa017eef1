//! A generated ConfigMap or Secret gets a new name with every change. That reads as a rename.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use crate::apiserver::kinds::is_config;
use crate::diff::{Change, Op};
use crate::kube::{Resource, without_hash};
use crate::plan::{Action, ResourcePlan, TargetPlan};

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
        Some(Self {
            kind: &resource.kind,
            namespace: resource.namespace.as_deref(),
            name,
            hash_length: resource.name.len() - name.len(),
        })
    }
}

/// One thing that happens in a target.
pub struct Step<'a> {
    pub plan: &'a ResourcePlan,
    /// The deleted object for which this created one is only a new name.
    pub renames: Option<&'a ResourcePlan>,
}

pub fn steps(target: &TargetPlan) -> Vec<Step<'_>> {
    let with_stem = |action| {
        let plans = target.resources.iter().filter(move |plan| plan.action == action);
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
    let shown = target
        .resources
        .iter()
        .filter(|plan| plan.action != Action::Unchanged && !renamed.contains(&plan.resource));
    shown.map(|plan| Step { plan, renames: predecessors.get(&plan.resource).copied() }).collect()
}

/// How the content differs between an object and its successor. Both are known only by the changes
/// that create them.
pub fn changes_in_rename(old: &ResourcePlan, new: &ResourcePlan) -> Vec<Change> {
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
    let differs = |change: &Change| {
        change.before != change.after && change.path.after(&["metadata"]).is_none()
    };
    by_path.into_values().filter(differs).collect()
}
