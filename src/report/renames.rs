//! A generated ConfigMap or Secret gets a new name with every change. That reads as a rename.

use foldhash::HashMap;

use crate::apiserver::kinds::is_config;
use crate::kube::Resource;
use crate::plan::{Action, ResourcePlan, TargetPlan};

/// A ConfigMap's or Secret's name without the content hash that a generator appends.
fn stem(resource: &Resource) -> Option<(&str, Option<&str>, &str, usize)> {
    let (stem, suffix) = resource.name.rsplit_once('-')?;
    let is_in = |alphabet: &str| suffix.chars().all(|c| alphabet.contains(c));
    let is_hash = (suffix.len() == 10 && is_in("2456789bcdfghkmt"))
        || (suffix.len() >= 7 && is_in("0123456789abcdef"));
    (is_hash && is_config(resource)).then_some((
        &resource.kind,
        resource.namespace.as_deref(),
        stem,
        suffix.len(),
    ))
}

/// What happens in a target. A created object that only renames a deleted one comes with it.
pub fn steps(target: &TargetPlan) -> Vec<(&ResourcePlan, Option<&ResourcePlan>)> {
    let with = |action| target.resources.iter().filter(move |plan| plan.action == action);
    let mut deleted: HashMap<_, _> =
        with(Action::Delete).filter_map(|plan| Some((stem(&plan.resource)?, plan))).collect();
    let renamed: HashMap<&Resource, &ResourcePlan> = with(Action::Create)
        .filter_map(|plan| Some((&plan.resource, deleted.remove(&stem(&plan.resource)?)?)))
        .collect();
    let replaced: foldhash::HashSet<&Resource> =
        renamed.values().map(|old| &old.resource).collect();
    let shown = target
        .resources
        .iter()
        .filter(|plan| plan.action != Action::Unchanged && !replaced.contains(&plan.resource));
    shown.map(|plan| (plan, renamed.get(&plan.resource).copied())).collect()
}
