//! One resource of one target, made ready once for every step of the pass.

use std::cell::OnceCell;

use super::live::Terms;
use super::withheld::Filled;
use super::{Autoscaling, Compared, Live, LoadedTarget, Pair, Side, dump, withheld};
use crate::apiserver::kinds::is_sops_encrypted;
use crate::apiserver::{Body, Parts};
use crate::data::path::FieldPath;
use crate::data::value::{Map, Value};
use crate::deployer::{Handling, Marked, Overwrite, Tool};
use crate::diagnostic::Result;
use crate::diff::{each_place, remove_changed};
use crate::filters::{Filtered, Filters, Ignoring};
use crate::kube::schema::{Kind, Schemas};
use crate::kube::{Object, PathTree, Resource, is_byproduct};
use crate::redaction::Redaction;

/// It does not lead back to its target. Targets share what is found in a subject where all that it
/// takes from them is the same, so whatever it gains here has to be compared in `plan/alike.rs`.
pub struct Subject<'a> {
    pub resource: &'a Resource,
    pub schemas: &'a Schemas,
    tool: Option<&'static Tool>,
    pub autoscaling: Option<&'a Autoscaling>,
    /// Its target's snapshot does not say whether the cluster has it.
    pub is_outside_snapshot: bool,
    pub kind: Kind<'a>,
    /// Every side's object as it came, whatever the deployer makes of it.
    pub marked: Marked<'a>,
    pub handling: Handling,
    /// These three lack a manifest that the deployer does not apply, and a hook's live object.
    pub running: Option<&'a Object>,
    pub desired: Option<&'a Object>,
    pub live: Option<Live<'a>>,
    pub ignoring: Ignoring<'a>,
    /// The fields that keep their value.
    pub ignored: PathTree,
    pub redaction: Redaction<'a>,
    pub filters: &'a Filters,
    /// Running and desired are equal as written.
    pub is_untouched: bool,
    /// Set if its live object came without some of its values.
    pub withheld: Option<&'a Filled>,
    /// Normalising is costly and most subjects never need it, so these are made on first use.
    running_body: OnceCell<Body>,
    desired_body: OnceCell<Body>,
}

impl<'a> Subject<'a> {
    /// None for an object that no manifest is for.
    pub fn new(
        target: &'a LoadedTarget,
        pair: &'a Pair,
        filters: &'a Filters,
    ) -> Result<Option<Self>> {
        let (mut running, mut desired) = (pair.on(Side::Running), pair.on(Side::Desired));
        if desired.is_none() && running.is_none_or(|it| it.is_from_cluster() && is_byproduct(it)) {
            return Ok(None);
        }
        let resource = &pair.resource;
        let kind = target.schemas.kind(&resource.api_version, &resource.kind);
        let withheld = withheld::filled(pair, kind, target).map_err(|it| it.at_pointer("/live"))?;
        let mut live = withheld.map(|filled| &filled.object).or(pair.on(Side::Live));
        let marked = Marked { live: live.map(|object| &object.value), ..pair.marked() };
        let handling = target.tool().map_or(Handling::Applied, |tool| tool.handling(marked));
        match handling {
            Handling::Adopted => running = None,
            Handling::Withdrawn { .. } => desired = None,
            Handling::Hook { .. } | Handling::LeftOut => live = None,
            Handling::Applied | Handling::LeftAsItIs | Handling::Resumed => {}
        }

        let versions: Vec<&Value> =
            [marked.running, marked.desired, marked.live].into_iter().flatten().collect();
        let filtered = Filtered { resource, versions: &versions, shape: kind.shape };
        let mut subject = Self {
            ignoring: filters.ignoring(filtered, Some(&target.target.name))?,
            redaction: filters.redaction(filtered)?,
            is_untouched: running.zip(desired).is_some_and(|(old, new)| old.value == new.value),
            live: None,
            ignored: PathTree::default(),
            running_body: OnceCell::new(),
            desired_body: OnceCell::new(),
            filters,
            schemas: &target.schemas,
            tool: target.tool(),
            autoscaling: target.autoscaling(resource),
            is_outside_snapshot: target.snapshot.is_some() && !marked.has_snapshot,
            resource,
            kind,
            marked,
            handling,
            withheld,
            running,
            desired,
        };
        subject.read_cluster(live)?;
        Ok(Some(subject))
    }

    /// Sets all that depends on objects from a cluster, which the running one may be too.
    fn read_cluster(&mut self, live: Option<&Object>) -> Result<()> {
        let desired = self.desired.map(|object| &object.value);
        let mut manifests = Compared { running: self.running.map(|object| &object.value), desired };
        let mut dump = None;
        if let Some((running, desired)) = self.running.zip(self.desired)
            && self.is_running_a_dump()
        {
            manifests.running = None;
            let read =
                self.in_terms_of(running, manifests).map_err(|e| e.at_pointer("/running"))?;
            let desired = self.body_of(desired, &self.desired_body)?;
            self.running_body = dump::as_manifest(&read, desired, self.kind.shape)?.into();
            dump = Some(read);
        }
        if let Some(live) = live {
            let read =
                self.in_terms_of(live, manifests).map_err(|error| error.at_pointer("/live"))?;
            self.live = Some(read);
        }
        self.ignored = self.ignoring.with(self.owned_and_unchanged(dump.as_ref())?);
        Ok(())
    }

    fn in_terms_of(
        &self,
        object: &Object,
        manifests: Compared<Option<&'a Value>>,
    ) -> Result<Live<'a>> {
        let terms = Terms {
            manifests,
            api_version: &self.resource.api_version,
            kind: self.kind,
            autoscaled: self.autoscaling.map(|it| it.replicas.clone()),
        };
        Live::new(object, terms)
    }

    /// What the ignored managers own, apart from what the manifests themselves change.
    fn owned_and_unchanged(&self, dump: Option<&Live>) -> Result<PathTree> {
        let Some(cluster) = self.live.as_ref().or(dump) else { return Ok(PathTree::default()) };
        let shape = self.kind.shape;
        let mut owned = self.ignoring.owned(&cluster.owners, &cluster.body.sent, shape);
        if owned.is_empty() || self.is_untouched {
            return Ok(owned);
        }
        let Some(desired) = self.desired_body()? else { return Ok(owned) };
        if let Some(dump) = dump {
            dump::remove_authored(&mut owned, dump, desired, shape)?;
            return Ok(owned);
        }
        let nothing = Map::new().into();
        let (before, after) = match self.running_body()? {
            Some(running) => (&running.stored, &desired.stored),
            None => (&nothing, &desired.sent),
        };
        remove_changed(&mut owned, before, after, shape)?;
        Ok(owned)
    }

    /// Whether the live object already holds all that the manifests change.
    pub fn is_live_ahead(&self) -> Result<bool> {
        let (Some(live), Some(running), Some(desired)) =
            (&self.live, self.running_body()?, self.desired_body()?)
        else {
            return Ok(self.live.is_some());
        };
        let shape = self.kind.shape;
        let mut changed = PathTree::default();
        each_place(&running.stored, &desired.stored, shape, |steps, _, _| {
            changed.add_steps(steps)
        })?;
        let mut is_ahead = true;
        each_place(&live.body.stored, &desired.stored, shape, |steps, _, _| {
            is_ahead &= !changed.covers(&FieldPath(steps.to_vec()));
        })?;
        Ok(is_ahead)
    }

    /// Whether the running object was read from a cluster, and the desired one written by someone.
    pub fn is_running_a_dump(&self) -> bool {
        self.running.is_some_and(Object::is_from_cluster)
            && self.desired.is_some_and(|desired| !desired.is_from_cluster())
    }

    pub fn tool(&self) -> Option<&'static Tool> {
        self.tool
    }

    /// What its deployer does in place of applying the desired manifest, if anything.
    pub fn overwrite(&self) -> Option<Overwrite> {
        (self.tool()?.overwrite)(self.marked.desired?)
    }

    /// Whether an ignore rule or the deployer leaves the object as it is, if there is one.
    pub fn is_left_alone(&self) -> bool {
        self.ignoring.whole_object || self.handling == Handling::LeftAsItIs
    }

    /// Whether applying can leave more than the desired manifest has.
    pub fn may_keep_more(&self) -> bool {
        self.live.is_some() || !self.ignored.is_empty()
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
        let sent = Parts::of(object.value.clone(), self.kind).body;
        let other = self.running_body.get().or(self.live.as_ref().map(|live| &live.body));
        let body = Body::beside(sent, other, self.kind.shape)?;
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
