//! The live objects in a target's namespaces that a person made, and that no manifest is for.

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

/// The target's namespaces in which its snapshot says that it has not looked.
pub fn unsearched_namespaces(target: &LoadedTarget) -> Vec<String> {
    let Some(head) = target.snapshot.filter(|head| head.states_covers) else { return Vec::new() };
    let unsearched = target.namespaces().into_iter().filter(|it| !head.covers.has_namespace(it));
    unsearched.map(String::from).collect()
}
