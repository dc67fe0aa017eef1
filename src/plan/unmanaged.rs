//! The live objects in a target's namespaces that a person made, and that no manifest is for.

use foldhash::HashSet;

use super::TargetPlan;
use crate::budget;
use crate::diagnostic::Result;
use crate::filters::{Filtered, Filters};
use crate::fleet::{LoadedTarget, Side};
use crate::kube::Resource;
use crate::snapshot::hand_made;

pub struct Unmanaged {
    pub resource: Resource,
    /// What it was made with, where managedFields tell.
    pub manager: Option<String>,
}

pub fn find(target: &LoadedTarget, filters: &Filters) -> Result<Vec<Unmanaged>> {
    let namespaces = target.namespaces();
    let mut found = Vec::new();
    for pair in target.pairs.iter().filter(|pair| !pair.has_manifest()) {
        budget::make_room_in(&found, 1);
        let (resource, Some(live)) = (&pair.resource, pair.on(Side::Live)) else { continue };
        if !namespaces.contains(resource.identity().namespace) {
            continue;
        }
        let Some(made) = hand_made(live) else { continue };
        let shape = target.schemas.kind(&resource.api_version, &resource.kind).shape;
        let object = Filtered { resource, versions: &[&live.value], shape };
        if !filters.ignoring(object, Some(&target.target.name))?.whole_object {
            found.push(Unmanaged { resource: resource.clone(), manager: made.manager });
        }
    }
    found.sort_by(|left, right| left.resource.identity().cmp(&right.resource.identity()));
    Ok(found)
}

/// Targets may share a cluster, and then one's manifests account for what another finds there.
pub fn drop_neighbours_objects(targets: &mut [TargetPlan]) {
    if targets.iter().all(|target| target.unmanaged.as_ref().is_none_or(Vec::is_empty)) {
        return;
    }
    let mut lists: Vec<_> = targets.iter_mut().map(|target| target.unmanaged.take()).collect();
    let mut planned = HashSet::default();
    for target in &*targets {
        budget::check();
        planned.extend(target.resources.iter().map(|it| (&target.cluster, it.resource.identity())));
    }
    for (target, list) in targets.iter().zip(&mut lists) {
        if let Some(list) = list {
            list.retain(|it| !planned.contains(&(&target.cluster, it.resource.identity())));
        }
    }
    for (target, list) in targets.iter_mut().zip(lists) {
        target.unmanaged = list;
    }
}
