//! Objects that still need what a plan removes. The API server accepts these, and Pods then fail.

mod references;
mod search;

use foldhash::{HashMap, HashSet};

use super::{Action, ResourcePlan};
use crate::budget;
use crate::data::value::{Text, Value, items, text};
use crate::deployer::Handling;
use crate::diagnostic::{Result, WarningCode};
use crate::filters::{Filtered, Filters};
use crate::fleet::{LoadedTarget, Pair, Side, Subject};
use crate::kube::{Identity, Resource};
use crate::redaction::Screened;
use crate::warning::Warning;
use search::{Loss, needs};

/// The keys of a ConfigMap or Secret that it no longer has. Both are as stored.
pub fn keys_lost(old: &Value, new: &Value) -> Vec<Text> {
    const FIELDS: [&str; 2] = ["data", "binaryData"];
    let entries = FIELDS.iter().filter_map(|field| old[*field].as_object()).flatten();
    let is_kept = |key: &str| FIELDS.iter().any(|field| new[*field].get(key).is_some());
    entries.map(|(key, _)| key).filter(|key| !is_kept(key)).cloned().collect()
}

/// The side that says best what the cluster holds of an object once the plan is carried out. None
/// if it holds nothing, as far as the manifests tell.
pub fn side_afterwards(subject: &Subject, action: Action) -> Option<Side> {
    let as_it_is = if subject.live.is_some() { Side::Live } else { Side::Running };
    match action {
        Action::Delete if subject.handling == (Handling::Withdrawn { is_remade_as_hook: true }) => {
            Some(Side::Desired)
        }
        Action::Delete => None,
        Action::Orphan => Some(as_it_is),
        Action::Unchanged if subject.is_left_alone() => Some(as_it_is),
        _ => subject.desired.map(|_| Side::Desired),
    }
}

/// An object that the cluster holds afterwards, unless its Namespace is deleted.
pub struct Survivor<'a> {
    pub pair: &'a Pair<'a>,
    pub side: Side,
}

/// What one target's plan removes.
#[derive(Default)]
struct Removed<'a> {
    removals: Vec<Removal<'a>>,
    /// Where each object stands among the `removals`.
    positions: HashMap<Identity<'a>, usize>,
}

struct Removal<'a> {
    object: Identity<'a>,
    /// Empty if all of the object goes.
    keys: HashSet<&'a str>,
}

impl<'a> Removed<'a> {
    fn by(plans: &'a [ResourcePlan]) -> Self {
        let mut removed = Self::default();
        for plan in plans {
            let is_deleted = plan.action == Action::Delete && !comes_back(&plan.resource);
            if is_deleted || !plan.keys_lost.is_empty() {
                budget::make_room_in(&removed.removals, 1);
                let object = plan.resource.identity();
                let keys = plan.keys_lost.iter().map(Text::as_str).collect();
                removed.positions.insert(object, removed.removals.len());
                removed.removals.push(Removal { object, keys });
            }
        }
        removed
    }

    fn find(&self, object: Identity) -> Option<&Removal<'a>> {
        Some(&self.removals[*self.positions.get(&object)?])
    }
}

/// Kubernetes keeps these in every namespace.
fn comes_back(resource: &Resource) -> bool {
    let is = |kind, name| resource.is("", kind) && resource.name == name;
    is("ServiceAccount", "default") || is("ConfigMap", "kube-root-ca.crt")
}

pub fn find(
    target: &LoadedTarget,
    plans: &[ResourcePlan],
    survivors: &[Survivor],
    filters: &Filters,
) -> Result<Vec<Warning>> {
    let mut removed = Removed::by(plans);
    if removed.removals.is_empty() {
        return Ok(Vec::new());
    }
    let deleted = plans.iter().filter(|plan| plan.action == Action::Delete);
    let namespaces = deleted.filter(|plan| plan.resource.is("", "Namespace"));
    let deleted_namespaces: HashSet<&str> = namespaces.map(|it| &*it.resource.name).collect();

    let mut needers = Vec::new();
    for &Survivor { pair, side } in survivors {
        let identity = pair.resource.identity();
        let Some(object) = pair.on(side).map(|object| &object.value) else { continue };
        if deleted_namespaces.contains(identity.namespace) {
            continue;
        }
        if side == Side::Desired {
            // A deleted object that is made anew as a hook is there again.
            if removed.find(identity).is_some_and(|removal| removal.keys.is_empty()) {
                removed.positions.remove(&identity);
            }
            if let Some(secret) = references::secret_made_from(identity, object) {
                removed.positions.remove(&secret);
            }
        }
        if side == Side::Desired || !is_spent(object) {
            budget::make_room_in(&needers, 1);
            needers.push((&pair.resource, object));
        }
    }

    let mut warnings = Vec::new();
    for (resource, object) in needers {
        budget::check();
        warnings.extend(of_needer(resource, object, target, &removed, filters)?);
    }
    Ok(warnings)
}

/// A Job or Pod that has ended needs nothing more, and a controller replaces what it has made.
fn is_spent(object: &Value) -> bool {
    let status = &object["status"];
    items(&object["metadata"]["ownerReferences"]).iter().any(|owner| owner["controller"] == true)
        || !status["completionTime"].is_null()
        || matches!(text(&status["phase"]), "Succeeded" | "Failed")
}

/// One warning for each thing that it loses, at the first place that names it.
fn of_needer(
    resource: &Resource,
    object: &Value,
    target: &LoadedTarget,
    removed: &Removed,
    filters: &Filters,
) -> Result<Vec<Warning>> {
    let needer = resource.identity();
    let shape = target.schemas.kind(&resource.api_version, &resource.kind).shape;
    // Few objects lose anything, and only the paths in those have to go through redaction.
    if needs(needer, Screened::hidden(object), shape, removed)?.is_empty() {
        return Ok(Vec::new());
    }
    let redaction = filters.redaction(Filtered { resource, versions: &[object], shape })?;
    let mut found = needs(needer, redaction.screen(object).root(), shape, removed)?;
    let mut seen = HashSet::default();
    found.retain(|need| seen.insert(need.loss));
    let warnings = found.into_iter().map(|need| {
        let warning = Warning::new(WarningCode::DanglingReference, message(need.loss, needer));
        warning.at(need.path).about(resource.clone())
    });
    Ok(warnings.collect())
}

fn message(loss: Loss, needer: Identity) -> String {
    let Identity { kind, namespace, name, .. } = loss.object;
    let lost = if namespace.is_empty() || namespace == needer.namespace {
        format!("{kind} {name}")
    } else {
        format!("{kind} {namespace}/{name}")
    };
    let deed = match loss.key {
        Some(key) => format!("removes the key {key} from {lost}"),
        None => format!("deletes {lost}"),
    };
    format!("The plan {deed}, which {} {} still needs.", needer.kind, needer.name)
}
