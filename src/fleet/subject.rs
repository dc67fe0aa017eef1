//! One resource of one target, made ready once for every step of the pass.

use std::cell::OnceCell;

use super::{LoadedTarget, Pair, Side};
use crate::apiserver::kinds::is_sops_encrypted;
use crate::apiserver::ownership::{self, Owner};
use crate::apiserver::{Body, Parts};
use crate::data::value::Value;
use crate::diagnostic::Result;
use crate::filters::{Filters, ObjectFilters};
use crate::kube::schema::Kind;
use crate::kube::{Object, PathTree, Resource};
use crate::redaction::Redaction;

pub struct Subject<'a> {
    pub target: &'a LoadedTarget<'a>,
    pub resource: &'a Resource,
    pub kind: Kind<'a>,
    pub running: Option<&'a Object>,
    pub desired: Option<&'a Object>,
    pub live: Option<Live>,
    pub filters: ObjectFilters<'a>,
    pub ignored: PathTree,
    pub redaction: Redaction<'a>,
    /// Running and desired are equal as written.
    pub is_untouched: bool,
    /// Normalising is costly and most subjects never need it, so these are made on first use.
    running_body: OnceCell<Body>,
    desired_body: OnceCell<Body>,
}

/// The object in the cluster.
pub struct Live {
    pub body: Body,
    pub owners: Vec<Owner>,
    pub last_applied: Option<Value>,
    pub status: Value,
}

impl Live {
    fn new(object: &Object, kind: Kind) -> Result<Self> {
        let parts = Parts::of(object.value.clone(), kind);
        let owners =
            ownership::read(parts.managed_fields).map_err(|error| error.at_pointer("/live"))?;
        Ok(Self {
            body: Body::new(parts.body, kind.shape)?,
            owners,
            last_applied: parts.last_applied,
            status: parts.status.unwrap_or_default(),
        })
    }
}

impl<'a> Subject<'a> {
    /// None for an object that only the live side has.
    pub fn new(
        target: &'a LoadedTarget,
        pair: &'a Pair,
        filters: &'a Filters,
    ) -> Result<Option<Self>> {
        let (running, desired) = (pair.on(Side::Running), pair.on(Side::Desired));
        if running.is_none() && desired.is_none() {
            return Ok(None);
        }
        let resource = &pair.resource;
        let kind = target.schemas.kind(&resource.api_version, &resource.kind);
        let objects = Side::ALL.into_iter().filter_map(|side| pair.on(side));
        let versions: Vec<&Value> = objects.map(|object| &object.value).collect();
        let filters = filters.on(resource, Some(&target.target.name), &versions, kind.shape)?;
        let live = pair.on(Side::Live).map(|live| Live::new(live, kind)).transpose()?;
        let ignored = match (&live, running) {
            (Some(live), _) => filters.ignored(&live.owners, &live.body.sent, kind.shape),
            // The running side may be a dump of the cluster, which says who owns what.
            (None, Some(running)) if filters.names_managers() => {
                let owners =
                    ownership::read(running.value["metadata"].get("managedFields").cloned())?;
                filters.ignored(&owners, &running.value, kind.shape)
            }
            (None, _) => filters.ignored(&[], &Value::Null, kind.shape),
        };
        let is_untouched = match (running, desired) {
            // Equal files share their objects, which spares comparing them.
            (Some(running), Some(desired)) => {
                std::ptr::eq(running, desired) || running.value == desired.value
            }
            _ => false,
        };
        Ok(Some(Self {
            redaction: filters.redaction(kind.shape),
            running_body: OnceCell::new(),
            desired_body: OnceCell::new(),
            target,
            resource,
            kind,
            running,
            desired,
            live,
            filters,
            ignored,
            is_untouched,
        }))
    }

    pub fn running_body(&self) -> Result<Option<&Body>> {
        self.running.map(|object| self.body_of(object, &self.running_body)).transpose()
    }

    pub fn desired_body(&self) -> Result<Option<&Body>> {
        if self.is_untouched {
            return self.running_body();
        }
        self.desired.map(|object| self.body_of(object, &self.desired_body)).transpose()
    }

    fn body_of<'s>(&self, object: &Object, cell: &'s OnceCell<Body>) -> Result<&'s Body> {
        if let Some(body) = cell.get() {
            return Ok(body);
        }
        let body = Body::of(object.value.clone(), self.kind)?;
        Ok(cell.get_or_init(|| body))
    }

    /// Whether it is a Secret that SOPS encrypts, in either manifest.
    pub fn is_encrypted(&self) -> bool {
        let mut manifests = self.running.into_iter().chain(self.desired);
        manifests.any(|object| is_sops_encrypted(self.resource, &object.value))
    }

    /// Whether the server gives it a new name each time it is applied.
    pub fn has_generated_name(&self) -> bool {
        self.desired.or(self.running).is_some_and(|object| object.has_generated_name)
    }
}
