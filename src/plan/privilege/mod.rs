//! The step that finds what an object is newly allowed to do: to its node, or to the cluster.

mod pods;
mod roles;
mod way;

use indexmap::{IndexMap, IndexSet};

use crate::budget;
use crate::data::path::FieldPath;
use crate::data::value::Value;
use crate::diagnostic::{Result, WarningCode, limits};
use crate::fleet::Subject;
use crate::kube::Resource;
use crate::redaction::{REDACTED, Screened};
use crate::warning::Warning;

const RBAC: &str = "rbac.authorization.k8s.io";

/// One object as stored: before the change, and as applying leaves it.
pub struct Stages<'a> {
    pub running: Option<&'a Value>,
    pub live: Option<&'a Value>,
    pub desired: &'a Value,
    pub applied: &'a Value,
}

/// The privileges of one sort that one object has.
trait Holdings<'a>: Sized {
    type Privilege;

    fn of(object: Screened<'a>, resource: &'a Resource) -> Result<Self>;

    fn listed(&self) -> &[Self::Privilege];

    /// Whether it has this privilege, or a wider one.
    fn covers(&self, privilege: &Self::Privilege) -> bool;

    fn describe(privilege: &Self::Privilege) -> Finding;
}

/// One privilege in words. Those that differ only in their detail make one [`Gain`].
#[derive(Clone)]
struct Finding {
    path: FieldPath,
    opening: &'static str,
    detail: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Gain {
    pub path: FieldPath,
    /// Ends a sentence that starts with the object.
    pub what: String,
}

impl Gain {
    pub fn warning(&self) -> Warning {
        Warning::new(WarningCode::PrivilegeGained, format!("It newly {}.", self.what))
            .at(&self.path)
    }
}

pub fn gained(subject: &Subject, stages: &Stages) -> Result<Vec<Gain>> {
    let resource = subject.resource;
    let find = if resource.is(RBAC, "Role") || resource.is(RBAC, "ClusterRole") {
        |objects: Objects| objects.gains::<roles::Rules>()
    } else if resource.is(RBAC, "RoleBinding") || resource.is(RBAC, "ClusterRoleBinding") {
        |objects: Objects| objects.gains::<roles::Administrators>()
    } else if resource.is("apiextensions.k8s.io", "CustomResourceDefinition")
        // This is most objects, and spares finding out what is redacted in them.
        || pods::Powers::of(Screened::hidden(stages.applied), resource)?.listed().is_empty()
    {
        return Ok(Vec::new());
    } else {
        |objects: Objects| objects.gains::<pods::Powers>()
    };
    let screen = |object| subject.redaction.screen(object);
    let (running, live) = (stages.running.map(screen), stages.live.map(screen));
    let (desired, applied) = (screen(stages.desired), screen(stages.applied));
    find(Objects {
        resource,
        running: running.as_ref().map(|screen| screen.root()),
        live: live.as_ref().map(|screen| screen.root()),
        desired: desired.root(),
        applied: applied.root(),
    })
}

/// The same stages, each with what is redacted in it.
struct Objects<'a> {
    resource: &'a Resource,
    running: Option<Screened<'a>>,
    live: Option<Screened<'a>>,
    desired: Screened<'a>,
    applied: Screened<'a>,
}

impl<'a> Objects<'a> {
    fn gains<H: Holdings<'a>>(&self) -> Result<Vec<Gain>> {
        let holdings = |object| H::of(object, self.resource);
        let (applied, desired) = (holdings(self.applied)?, holdings(self.desired)?);
        let running = self.running.map(holdings).transpose()?;
        let live = self.live.map(holdings).transpose()?;
        let nothing = holdings(Screened::hidden(&Value::Null))?;
        let is_new = |privilege: &&H::Privilege| match (&running, &live) {
            (None, None) => !nothing.covers(privilege),
            (Some(before), None) | (None, Some(before)) => !before.covers(privilege),
            // A hand edit that came first must not let the same through in a manifest.
            (Some(running), Some(live)) => {
                !live.covers(privilege) || (desired.covers(privilege) && !running.covers(privilege))
            }
        };
        Ok(joined(applied.listed().iter().filter(is_new).map(H::describe)))
    }
}

fn joined(findings: impl Iterator<Item = Finding>) -> Vec<Gain> {
    let mut by_field: IndexMap<_, IndexSet<String>> = IndexMap::new();
    for Finding { path, opening, detail } in findings {
        budget::make_room(0);
        by_field.entry((path, opening)).or_default().insert(detail);
    }
    let gain = |((path, opening), details)| Gain {
        path,
        what: format!("{opening} {}", Vec::from_iter(details).join(", ")),
    };
    by_field.into_iter().map(gain).collect()
}

/// A string from a manifest, as a message may have it.
fn told(value: Screened<'_>) -> &str {
    value.visible_text().map_or(REDACTED, limits::start_of)
}
