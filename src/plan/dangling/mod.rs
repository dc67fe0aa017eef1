//! Objects that need what a plan removes, or what their cluster lacks. The API server accepts these, and Pods then fail.

mod absent;
mod removed;
mod search;
mod survivor;

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashSet;

pub use absent::{Absence, find_absent};
pub use removed::keys_lost;
pub use survivor::{Afterwards, Survivor};

use super::{Action, ResourcePlan};
use crate::budget;
use crate::data::value::{Value, items, or_null, text};
use crate::diagnostic::{Result, WarningCode};
use crate::filters::{Filtered, Filters};
use crate::fleet::{LoadedTarget, Pair, Side};
use crate::kube::schema::Shape;
use crate::kube::{Identity, Resource, has_controller};
use crate::redaction::Screened;
use crate::warning::Warning;
use removed::Removed;
use search::{Need, needs};

/// `merge` applies an object's manifest once more, since keeping every result would take much room.
pub fn find(
    target: &LoadedTarget,
    plans: &[Arc<ResourcePlan>],
    survivors: &[Survivor],
    filters: &Filters,
    merge: impl Fn(&Pair) -> Result<Option<Value>>,
) -> Result<Vec<Warning>> {
    let mut removed = Removed::by(plans);
    if removed.is_empty() {
        return Ok(Vec::new());
    }
    for survivor in survivors.iter().filter(|it| it.afterwards.side() == Side::Desired) {
        removed.spare_what_is_made_by(survivor.pair);
    }
    let deleted = plans.iter().filter(|plan| plan.action == Action::Delete);
    let namespaces = deleted.filter(|plan| plan.resource.is("", "Namespace"));
    let deleted_namespaces: HashSet<&str> = namespaces.map(|it| &*it.resource.name).collect();

    let mut warnings = Vec::new();
    for &Survivor { pair, afterwards } in survivors {
        budget::check();
        let resource = &pair.resource;
        let on = |side| or_null(pair.on(side).map(|object| &object.value));
        let shape = target.schemas.kind(&resource.api_version, &resource.kind).shape;
        let needer = Needer { resource, shape, removed: &removed };
        if deleted_namespaces.contains(resource.identity().namespace) {
            continue;
        }
        let object = match afterwards {
            // A controller replaces what it has made.
            Afterwards::Stays(side) if has_ended(on(side)) || has_controller(on(side)) => continue,
            Afterwards::MergedInto(side) if has_ended(on(side)) => continue,
            Afterwards::MergedInto(side) if needer.loses_anything(on(side))? => {
                Cow::Owned(merge(pair)?.unwrap_or_default())
            }
            _ => Cow::Borrowed(on(afterwards.side())),
        };
        if needer.loses_anything(&object)? {
            for need in needer.needs(&object, filters)? {
                warnings.push(needer.warning(&need, about_removal(&need, resource.identity())));
            }
        }
    }
    Ok(warnings)
}

/// Such a Job or Pod needs nothing more.
fn has_ended(object: &Value) -> bool {
    let status = &object["status"];
    let is_failure =
        |condition: &Value| condition["type"] == "Failed" && condition["status"] == "True";
    match text(&object["kind"]) {
        "Job" => {
            !status["completionTime"].is_null()
                || items(&status["conditions"]).iter().any(is_failure)
        }
        "Pod" => matches!(text(&status["phase"]), "Succeeded" | "Failed"),
        _ => false,
    }
}

struct Needer<'a> {
    resource: &'a Resource,
    shape: Shape<'a>,
    removed: &'a Removed<'a>,
}

impl<'a> Needer<'a> {
    /// Few objects do, and only the paths in those have to go through redaction.
    fn loses_anything(&self, object: &Value) -> Result<bool> {
        let found =
            needs(self.resource.identity(), Screened::hidden(object), self.shape, self.removed)?;
        Ok(!found.is_empty())
    }

    /// One for each thing that it loses, at the first place that names it.
    fn needs(&self, object: &Value, filters: &Filters) -> Result<Vec<Need<'a>>> {
        let &Self { resource, shape, removed } = self;
        let needer = resource.identity();
        let redaction = filters.redaction(Filtered { resource, versions: &[object], shape })?;
        let mut found = needs(needer, redaction.screen(object).root(), shape, removed)?;
        let mut seen = HashSet::default();
        found.retain(|need| seen.insert(need.loss));
        Ok(found)
    }

    fn warning(&self, need: &Need, message: String) -> Warning {
        Warning::new(WarningCode::DanglingReference, message)
            .at(&need.path)
            .about(self.resource.clone())
    }
}

fn about_removal(need: &Need, needer: Identity) -> String {
    let lost = name_for(needer, need.loss.object);
    let deed = match need.loss.key {
        Some(key) => format!("removes the key {key} from {lost}"),
        None => format!("deletes {lost}"),
    };
    format!("The plan {deed}, which {} {} still needs.", needer.kind, needer.name)
}

fn name_for(needer: Identity, object: Identity) -> String {
    let Identity { kind, namespace, name, .. } = object;
    if namespace.is_empty() || namespace == needer.namespace {
        format!("{kind} {name}")
    } else {
        format!("{kind} {namespace}/{name}")
    }
}
