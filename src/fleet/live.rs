//! An object from a cluster, put into the terms of its manifests so that only real differences remain.

use std::ops::RangeInclusive;

use super::{Compared, durations};
use crate::apiserver::ownership::{self, Owner, owner_as_string, owner_of};
use crate::apiserver::{Body, Parts, convert, is_filled_in};
use crate::data::path::{FieldPath, Step, steps_after};
use crate::data::value::{Map, Value, or_null};
use crate::deployer::{EDITORS, remove_tracking};
use crate::diagnostic::Result;
use crate::diff::each_place;
use crate::kube::schema::{Kind, Origin};
use crate::kube::{Object, PathTree};
use crate::merge;

/// The field managers that are Kubernetes itself. k3s runs all of them under its own name.
const CONTROL_PLANE: [&str; 6] = [
    "clusterrole-aggregation-controller",
    "k3s",
    "kube-apiserver",
    "kube-controller-manager",
    "kube-scheduler",
    "kubelet",
];

/// KEDA scales to and from zero itself, and leaves the rest to a HorizontalPodAutoscaler.
const KEDA: [&str; 2] = ["keda", "keda-operator"];

/// What an object from a cluster is held against.
#[derive(Clone)]
pub struct Terms<'a> {
    pub manifests: Compared<Option<&'a Value>>,
    pub api_version: &'a str,
    pub kind: Kind<'a>,
    /// The counts that an autoscaler in the request may give it.
    pub autoscaled: Option<RangeInclusive<i64>>,
}

impl Terms<'_> {
    fn apply_to(&self, object: &mut Value) {
        convert(object, self.api_version, self.kind);
        if let Some(baseline) = self.manifests.running.or(self.manifests.desired) {
            remove_tracking(object, baseline);
        }
        if self.kind.origin != Origin::BuiltIn
            && let Some(spec) = object.get_mut("spec")
        {
            let manifests = [self.manifests.running, self.manifests.desired];
            let written = manifests.map(|manifest| &or_null(manifest)["spec"]);
            durations::respell(spec, written, self.kind.shape.field("spec"));
        }
    }
}

pub struct Live<'a> {
    pub body: Body,
    pub owners: Vec<Owner>,
    pub last_applied: Option<Value>,
    pub status: Value,
    /// What the server sets, such as `uid`.
    pub metadata: Map,
    terms: Terms<'a>,
}

/// One place where a live object differs from a manifest. Null stands for absent.
#[derive(Clone, Copy)]
pub struct Deviation<'a> {
    pub steps: &'a [Step],
    /// As the server would store the manifest.
    pub written: &'a Value,
    pub found: &'a Value,
}

impl<'a> Live<'a> {
    pub(super) fn new(object: &Object, terms: Terms<'a>) -> Result<Self> {
        let mut value = object.value.clone();
        terms.apply_to(&mut value);
        let parts = Parts::of(value, terms.kind);
        Ok(Self {
            owners: ownership::read(parts.managed_fields)?,
            body: Body::new(parts.body, terms.kind.shape)?,
            last_applied: parts.last_applied,
            status: parts.status.unwrap_or_default(),
            metadata: parts.metadata,
            terms,
        })
    }

    /// What its annotation says was applied last.
    pub fn recorded(&self) -> Result<Option<Body>> {
        let kind = self.terms.kind;
        let Some(mut recorded) = merge::read_last_applied(self.last_applied.as_ref(), kind)? else {
            return Ok(None);
        };
        self.terms.apply_to(&mut recorded);
        Body::new(recorded, kind.shape).map(Some)
    }

    pub fn owner_at(&self, steps: &[Step]) -> Option<&Owner> {
        let (owners, shape) = (&self.owners, self.terms.kind.shape);
        let owner = owner_of(owners, steps, shape)?;
        let later = owner_as_string(owners, steps, shape).filter(|it| it.time() > owner.time());
        later.or(Some(owner))
    }

    /// Whether Kubernetes or an autoscaler made this difference from `manifest`, and no person.
    pub fn is_clusters_work(&self, deviation: Deviation, manifest: &Body) -> bool {
        let Deviation { steps, written, found } = deviation;
        let manager = self.owner_at(steps).filter(|_| !found.is_null()).map(Owner::manager);
        let is_among = |managers: &[&str]| manager.is_some_and(|name| managers.contains(&name));
        // An autoscaler that moves a default is no edit; one that moves a written value is.
        let was_unset = written.is_null() || is_left_out(steps, &manifest.sent);
        let written = if was_unset { &Value::Null } else { written };
        let was_filled_in = !is_among(&EDITORS)
            && is_filled_in(steps, written, found, &self.body.stored, self.terms.kind.shape);
        // Scaling leaves no owner where no manager owned the field before.
        let was_autoscaled = steps_after(steps, &["spec", "replicas"]) == Some(&[])
            && (manager.is_none() || is_among(&KEDA))
            && self.may_be_autoscaled_to(found);
        was_filled_in || (was_unset && (is_among(&CONTROL_PLANE) || was_autoscaled))
    }

    fn may_be_autoscaled_to(&self, replicas: &Value) -> bool {
        let allowed = self.terms.autoscaled.as_ref().zip(replicas.as_i64());
        allowed.is_some_and(|(range, replicas)| range.contains(&replicas))
    }

    /// The places where it differs from `manifest` by the cluster's work, and that nobody is known to
    /// have applied.
    pub fn clusters_work(&self, manifest: &Body) -> Result<PathTree> {
        let shape = self.terms.kind.shape;
        let recorded = self.recorded()?;
        let mut places = PathTree::default();
        each_place(&manifest.stored, &self.body.stored, shape, |steps, written, found| {
            let is_applier =
                |owner: &Owner| owner.applied() && !CONTROL_PLANE.contains(&owner.manager());
            let is_in = |recorded: &Body| {
                let path = FieldPath(steps.to_vec());
                // As stored it has its defaults too, and as sent its empty values.
                path.is_in(&recorded.sent, shape) && path.is_in(&recorded.stored, shape)
            };
            let was_applied = self.owner_at(steps).is_some_and(is_applier)
                || recorded.as_ref().is_some_and(is_in);
            if !was_applied && self.is_clusters_work(Deviation { steps, written, found }, manifest)
            {
                places.add_steps(steps);
            }
        })?;
        Ok(places)
    }
}

/// Whether a manifest does not set this field. Fields inside lists are taken to be set.
fn is_left_out(steps: &[Step], manifest: &Value) -> bool {
    let mut found = Some(manifest);
    for step in steps {
        let Step::Field(name) = step else { return false };
        found = found.and_then(|map| map.get(name));
    }
    found.is_none()
}
