//! One resource of one target, made ready once for both the strategy and the plan.

use super::LoadedTarget;
use super::load::Pair;
use crate::apiserver::kinds::is_config;
use crate::apiserver::ownership::{self, Owner};
use crate::apiserver::{Body, Parts};
use crate::data::value::Value;
use crate::diagnostic::{Error, Result};
use crate::filters::{Applicable, Filters};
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
    pub rules: Applicable<'a>,
    pub ignored: PathTree,
    pub redaction: Redaction<'a>,
    /// Running and desired are equal as written.
    pub is_untouched: bool,
    sides: [std::cell::OnceCell<Result<Body>>; 2],
}

pub struct Live {
    pub side: Body,
    pub owners: Vec<Owner>,
    pub last_applied: Option<Value>,
    pub status: Value,
}

impl<'a> Subject<'a> {
    /// None for an object that only the live side has.
    pub fn new(
        target: &'a LoadedTarget,
        pair: &'a Pair,
        rules: &'a Filters,
    ) -> Result<Option<Self>> {
        let (resource, [running, desired, live]) = (&pair.resource, pair.objects);
        if running.or(desired).is_none() {
            return Ok(None);
        }
        let kind = target.schemas.kind(&resource.api_version, &resource.kind);
        let values: Vec<&Value> =
            pair.objects.iter().flatten().map(|object| &object.value).collect();
        let rules = rules.on(resource, Some(&target.target.name), &values, kind.shape)?;
        let live = live.map(|live| {
            let parts = Parts::of(live.value.clone(), kind);
            let owners =
                ownership::read(parts.managed_fields).map_err(|error| error.at_pointer("/live"))?;
            let (last_applied, status) = (parts.last_applied, parts.status.unwrap_or_default());
            Ok::<_, Error>(Live {
                side: Body::new(parts.body, kind.shape)?,
                owners,
                last_applied,
                status,
            })
        });
        let live = live.transpose()?;
        let ignored = match (&live, running) {
            (Some(live), _) => rules.ignored(&live.owners, &live.side.sent, kind.shape),
            (None, Some(running)) if rules.names_managers() => {
                let owners =
                    ownership::read(running.value["metadata"].get("managedFields").cloned())?;
                rules.ignored(&owners, &running.value, kind.shape)
            }
            _ => rules.ignored(&[], &Value::Null, kind.shape),
        };
        Ok(Some(Self {
            is_untouched: running
                .zip(desired)
                .is_some_and(|(a, b)| std::ptr::eq(a, b) || a.value == b.value),
            redaction: rules.redaction(kind.shape),
            sides: Default::default(),
            target,
            resource,
            kind,
            running,
            desired,
            live,
            rules,
            ignored,
        }))
    }

    fn side(&self, index: usize, object: Option<&Object>) -> Result<Option<&Body>> {
        let Some(object) = object else { return Ok(None) };
        let read = || Body::new(Parts::of(object.value.clone(), self.kind).body, self.kind.shape);
        self.sides[index].get_or_init(read).as_ref().map(Some).map_err(Error::clone)
    }

    pub fn running_side(&self) -> Result<Option<&Body>> {
        self.side(0, self.running)
    }

    pub fn desired_side(&self) -> Result<Option<&Body>> {
        self.side(usize::from(!self.is_untouched), self.desired)
    }

    pub fn is_config(&self) -> bool {
        is_config(self.resource)
    }
}
