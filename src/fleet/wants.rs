//! Which of its cluster's objects can bear on a target's plan.
//!
//! A plan from these alone has to equal the plan from the whole snapshot. So whatever a step of the pass
//! reads of objects that no manifest is for, it has to be asked for here.

use super::{LoadedTarget, Needs, Pair, Side};
use crate::apiserver::kinds::{config_keys, has_config_key, is_config};
use crate::budget;
use crate::data::value::Value;
use crate::deployer::Handling;
use crate::kube::Identity;
use crate::kube::references::needed_by;
use crate::kube::schema::Origin;
use crate::snapshot::{Want, params_of};
use crate::validate::{ADMISSION_GROUP, BINDING, Context, POLICY};

/// Sorted, and each once.
pub fn of(target: &LoadedTarget, needs: Needs) -> Vec<Want> {
    let mut wants = vec![Want::Admission];
    for pair in target.pairs.iter().filter(|pair| pair.has_manifest()) {
        budget::make_room_in(&wants, 1);
        add_for_object(&mut wants, target, pair);
    }
    let namespaces = Vec::from_iter(target.namespaces());
    for &name in &namespaces {
        wants.push(Want::object(Identity { group: "", kind: "Namespace", namespace: "", name }));
        wants.push(Want::KindIn { kind: "LimitRange".into(), namespace: name.into() });
        wants.extend(needs.hand_made.then(|| Want::HandMade { namespace: name.into() }));
    }
    let shared = Context::new(needs.context);
    let in_context = [POLICY, BINDING].map(|kind| shared.list(ADMISSION_GROUP, kind, None));
    let mut admission: Vec<&Value> = in_context.iter().flatten().map(|it| &*it.value).collect();
    for pair in target.pairs.iter().filter(|it| it.resource.identity().group == ADMISSION_GROUP) {
        admission.extend(Side::ALL.iter().filter_map(|&side| Some(&pair.on(side)?.value)));
    }
    wants.extend(params_of(&admission, &namespaces));
    wants.sort_unstable();
    wants.dedup();
    wants
}

fn add_for_object(wants: &mut Vec<Want>, target: &LoadedTarget, pair: &Pair) {
    let (resource, identity) = (&pair.resource, pair.resource.identity());
    wants.push(Want::object(identity));
    if target.schemas.kind(&resource.api_version, &resource.kind).origin != Origin::BuiltIn {
        wants.push(Want::Definition { kind: identity.qualified_kind() });
        // It may turn out to be cluster-scoped.
        wants.push(Want::object(Identity { namespace: "", ..identity }));
    }
    if may_take_something_away(target, pair) {
        wants.push(Want::needers_of(identity));
    }
    let Some(manifest) = pair.on(Side::Desired).or(pair.on(Side::Running)) else { return };
    if manifest.value["spec"].is_object() {
        wants.push(Want::autoscalers_of(identity));
    }
    wants.extend(needed_by(identity, &manifest.value).iter().map(|it| Want::object(it.object)));
}

/// Whether the plan may delete the object, or one of its keys.
fn may_take_something_away(target: &LoadedTarget, pair: &Pair) -> bool {
    let Some(desired) = pair.on(Side::Desired) else { return true };
    let handling = target.tool().map(|tool| tool.handling(pair.marked()));
    let has_other_keys = |side| {
        let mut keys = pair.on(side).into_iter().flat_map(|object| config_keys(&object.value));
        keys.any(|key| !has_config_key(&desired.value, key))
    };
    matches!(handling, Some(Handling::Withdrawn { .. }))
        || (is_config(&pair.resource)
            && [Side::Running, Side::Live].into_iter().any(has_other_keys))
}
