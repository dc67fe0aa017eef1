//! One target's objects, with each resource's running, desired and live versions side by side.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::OnceLock;

use foldhash::{HashMap, HashMapExt, HashSet};

use super::files::FileId;
use super::library::Parsed;
use super::targets::VersionSource;
use super::withheld::Filled;
use super::{BySide, File, Files, Fleet, Side, Target};
use crate::apiserver::kinds::ScaleTarget;
use crate::budget;
use crate::data::value::{Text, Value, text};
use crate::deployer::{Applying, Deployer, Marked, Tool};
use crate::diagnostic::{Error, ErrorCode, InputError, Place, Result, WarningCode};
use crate::kube::schema::Schemas;
use crate::kube::{Identity, Object, Resource};
use crate::snapshot::Head;
use crate::warning::Warning;

pub struct LoadedTarget<'a> {
    pub target: &'a Target,
    /// With the CRDs among its own manifests.
    pub schemas: Schemas,
    /// Those CRDs, the strongest last.
    pub own_crds: Vec<&'a Object>,
    /// How many threads its work may be spread over.
    pub threads: usize,
    /// In desired's order, then running's, then live's.
    pub pairs: Vec<Pair<'a>>,
    /// About the target's files. They name no target yet.
    pub warnings: Vec<Warning>,
    /// None unless its live objects come from one.
    pub snapshot: Option<&'a Head>,
    pub(super) applying: &'a Applying,
    desired_files: &'a Files,
    autoscaled: HashMap<Scaled<'a>, Autoscaling>,
    /// Kinds that no schema knows, but that the cluster gave without a namespace.
    cluster_scoped: HashSet<(&'a str, &'a str)>,
}

/// What the autoscalers on all sides say of one workload.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Autoscaling {
    /// The counts that one of them may have set.
    pub replicas: RangeInclusive<i64>,
    /// False if only running has one, which is on its way out.
    pub goes_on: bool,
}

/// One resource, as each side has it.
pub struct Pair<'a> {
    pub resource: Resource,
    /// The request says whether the cluster has it, so without a live object there is none.
    pub is_seen: bool,
    found: BySide<Option<InFile<'a>>>,
    /// The live object with what its snapshot withholds, made on first use.
    pub(super) filled_in: OnceLock<Box<Filled>>,
}

#[derive(Clone, Copy)]
struct InFile<'a> {
    object: &'a Object,
    /// None for an object of a stored snapshot.
    file: Option<FileId>,
}

/// A workload as an autoscaler names it, which is without its API group.
#[derive(PartialEq, Eq, Hash)]
struct Scaled<'a> {
    kind: &'a str,
    namespace: &'a str,
    name: &'a str,
}

/// What makes objects of different sides one resource.
#[derive(PartialEq, Eq, Hash)]
struct PairKey<'a> {
    identity: Identity<'a>,
    /// Objects with one `generateName` pair in their order, and never with a named one.
    occurrence: Option<usize>,
}

impl<'a> Pair<'a> {
    fn new(resource: Resource) -> Self {
        Self { resource, is_seen: false, found: BySide::default(), filled_in: OnceLock::new() }
    }

    pub fn on(&self, side: Side) -> Option<&'a Object> {
        self.found[side].map(|found| found.object)
    }

    pub(super) fn forget_live(&mut self) {
        self.found.live = None;
    }

    pub fn has_manifest(&self) -> bool {
        self.found.desired.is_some() || self.found.running.is_some()
    }

    pub(super) fn marked(&self) -> Marked<'a> {
        let BySide { running, desired, live } = BySide::from_fn(|side| Some(&self.on(side)?.value));
        Marked { running, desired, live, has_snapshot: self.is_seen }
    }
}

fn objects_in(parsed: &[Parsed]) -> impl Iterator<Item = InFile<'_>> {
    parsed.iter().flat_map(|parsed| {
        parsed.read.objects.iter().map(|object| InFile { object, file: parsed.file })
    })
}

impl<'a> LoadedTarget<'a> {
    pub(super) fn new(
        target: &'a Target,
        parsed: &'a BySide<Vec<Parsed>>,
        fleet: &'a Fleet,
        threads: usize,
    ) -> Result<Self> {
        let files = &fleet.sides;
        let snapshot = parsed.live.last().and_then(|parsed| parsed.read.head.as_ref());
        let (mut schemas, mut warnings) = on_own_version(target, snapshot);
        let own_crds = crds_in_use(parsed);
        for crd in &own_crds {
            // A manifest need not be valid. Its kind then has no schema, which is a warning.
            schemas.add_crd(&crd.value).ok();
        }
        warnings.extend_from_slice(&target.warnings);
        let mut loaded = Self {
            target,
            schemas,
            own_crds,
            threads,
            pairs: Vec::new(),
            warnings,
            snapshot,
            applying: &fleet.applying,
            desired_files: &files.desired,
            autoscaled: HashMap::default(),
            cluster_scoped: kinds_without_namespace(parsed),
        };
        let expected = objects_in(&parsed.desired).count();
        budget::make_room(expected * (size_of::<Pair>() + 2 * size_of::<PairKey>()));
        loaded.pairs.reserve(expected);
        let mut positions = HashMap::with_capacity(expected);
        for side in [Side::Desired, Side::Running, Side::Live] {
            loaded.add_side(side, &parsed[side], &files[side], &mut positions)?;
        }
        match snapshot {
            Some(head) => loaded.keep_to(head),
            None => loaded.pairs.iter_mut().for_each(|pair| pair.is_seen = fleet.has_live()),
        }
        if !fleet.allow_empty && !target.is_removed {
            loaded.require_desired_objects(files.running.is_given())?;
        }
        Ok(loaded)
    }

    /// `positions` says where each resource met so far stands in `pairs`.
    fn add_side(
        &mut self,
        side: Side,
        parsed: &'a [Parsed],
        files: &Files,
        positions: &mut HashMap<PairKey<'a>, usize>,
    ) -> Result<()> {
        let selection = &self.target.sides[side];
        let mut generated: HashMap<Identity, usize> = HashMap::default();
        for found in objects_in(parsed) {
            budget::make_room_in(&self.pairs, 1);
            let written = &found.object.resource;
            let is_namespaced = self.is_namespaced(written);
            let namespace = match written.namespace.as_deref() {
                _ if !is_namespaced => "",
                Some(own) if !selection.overrides_namespace => own,
                _ => &selection.namespace,
            };
            let identity = Identity { namespace, ..written.identity() };
            let occurrence = found.object.has_generated_name.then(|| {
                let count = generated.entry(identity).or_default();
                *count += 1;
                *count
            });
            let position =
                *positions.entry(PairKey { identity, occurrence }).or_insert_with(|| {
                    let namespace = is_namespaced.then(|| namespace.into());
                    let resource = Resource { namespace, ..written.clone() };
                    self.pairs.push(Pair::new(resource));
                    self.pairs.len() - 1
                });
            let pair = &mut self.pairs[position];
            match pair.found[side] {
                None => pair.found[side] = Some(found),
                Some(first) => {
                    let warning = accept_equal_copies(&pair.resource, first, found, files)?;
                    // Only desired's copies are the author's to remove.
                    if side == Side::Desired {
                        self.warnings.push(warning);
                    }
                }
            }
            if let Some(scaled) = ScaleTarget::of(identity.kind, &found.object.value) {
                self.add_autoscaler(side, namespace, scaled);
            }
        }
        Ok(())
    }

    /// Those that its manifests are in, or make.
    pub fn namespaces(&self) -> BTreeSet<&str> {
        let resources = self.pairs.iter().filter(|it| it.has_manifest()).map(|it| &it.resource);
        let namespaces = resources.filter_map(|resource| {
            resource.namespace.as_ref().or(resource.is("", "Namespace").then_some(&resource.name))
        });
        namespaces.map(Text::as_str).collect()
    }

    fn is_namespaced(&self, resource: &Resource) -> bool {
        let Identity { group, kind, .. } = resource.identity();
        let known = self.schemas.scope_is_namespace(resource);
        known.unwrap_or_else(|| !self.cluster_scoped.contains(&(group, kind)))
    }

    fn add_autoscaler(&mut self, side: Side, namespace: &'a str, target: ScaleTarget<'a>) {
        let ScaleTarget { kind, name, replicas } = target;
        let known = self.autoscaled.entry(Scaled { kind, namespace, name });
        let known = known.or_insert(Autoscaling { replicas: replicas.clone(), goes_on: false });
        let least = *known.replicas.start().min(replicas.start());
        known.replicas = least..=*known.replicas.end().max(replicas.end());
        known.goes_on |= side != Side::Running;
    }

    fn require_desired_objects(&mut self, has_running: bool) -> Result<()> {
        let has_objects = |side| self.pairs.iter().any(|pair| pair.on(side).is_some());
        if has_objects(Side::Desired) {
            return Ok(());
        }
        if has_objects(Side::Running) {
            let name = &self.target.name;
            let message = format!(
                "target {name} has running objects and no desired ones, as after a failed render; set allowEmpty if that is meant"
            );
            return Err(Error::new(ErrorCode::EmptyTarget, message).at_pointer("/desired"));
        }
        let message = if has_running {
            "Neither side has any object here."
        } else {
            "There is no object here."
        };
        self.warnings.push(Warning::new(WarningCode::NoObjects, message));
        Ok(())
    }

    pub fn autoscaling<'s>(&'s self, resource: &'s Resource) -> Option<&'s Autoscaling> {
        let Identity { kind, namespace, name, .. } = resource.identity();
        self.autoscaled.get(&Scaled { kind, namespace, name })
    }

    pub fn desired_file(&self, pair: &Pair) -> Option<&'a File> {
        Some(&self.desired_files[pair.found.desired?.file?])
    }

    pub fn tool(&self) -> Option<&'static Tool> {
        self.target.deployer.map(Deployer::tool)
    }
}

/// By group and kind. The server gives every namespaced object its namespace, but people take that
/// out of what they export, so a kind counts only if none of the cluster's objects has one.
fn kinds_without_namespace(parsed: &BySide<Vec<Parsed>>) -> HashSet<(&str, &str)> {
    let mut has_namespace: HashMap<(&str, &str), bool> = HashMap::default();
    let has_live = !parsed.live.is_empty();
    // What people export into a repository often keeps its `resourceVersion`, and seldom its `uid`.
    let is_as_given = |found: &InFile| {
        let has_uid = !text(&found.object.value["metadata"]["uid"]).is_empty();
        has_uid || (has_live && found.object.is_from_cluster())
    };
    for found in
        objects_in(if has_live { &parsed.live } else { &parsed.running }).filter(is_as_given)
    {
        let Identity { group, kind, namespace, .. } = found.object.resource.identity();
        *has_namespace.entry((group, kind)).or_default() |= !namespace.is_empty();
    }
    has_namespace.into_iter().filter(|(_, has)| !has).map(|(kind, _)| kind).collect()
}

/// For a resource that one side has twice: an error if the copies differ, else a warning.
fn accept_equal_copies(
    resource: &Resource,
    first: InFile,
    second: InFile,
    files: &Files,
) -> Result<Warning> {
    let place_of = |found: InFile| Place {
        document: found.object.place.document,
        line: found.object.place.line,
        ..found.file.map(|file| files.origin(file)).unwrap_or_default()
    };
    // One copy may spell out the namespace that the other gets by default.
    let content_of = |found: InFile| {
        let mut value = found.object.value.clone();
        value["metadata"]["namespace"] = Value::Null;
        value
    };
    let (first_place, second_place) = (place_of(first), place_of(second));
    if content_of(first) != content_of(second) {
        let message = format!("{resource} is also in {first_place}, with different content");
        let mut error = Error::new(ErrorCode::DuplicateResource, message).at(second_place);
        error
            .errors
            .push(InputError { message: format!("{resource} is first here"), place: first_place });
        return Err(error);
    }
    let message = format!("Equal copies are in {first_place} and in {second_place}.");
    Ok(Warning::new(WarningCode::DuplicateResource, message).about(resource.clone()))
}

/// The target's schemas on the version that its cluster runs, and what there is to say of that version.
fn on_own_version(target: &Target, snapshot: Option<&Head>) -> (Schemas, Vec<Warning>) {
    let given = target.schemas.cluster_version();
    let reported = snapshot.and_then(|head| head.kubernetes_version);
    let version =
        reported.filter(|_| target.version_source != VersionSource::Target).unwrap_or(given);
    let mut warnings = Vec::from_iter(Warning::unknown_kubernetes(version));
    if version != given && target.version_source == VersionSource::Request {
        let message = format!(
            "The snapshot's Kubernetes {version} wins over the request's {given}. To judge by another version, set the target's own `kubernetesVersion`."
        );
        warnings.push(Warning::new(WarningCode::UnusedOption, message));
    }
    (target.schemas.on_version(version), warnings)
}

/// The CRDs among a target's objects that define a kind it uses.
fn crds_in_use(parsed: &BySide<Vec<Parsed>>) -> Vec<&Object> {
    // A later CRD overrides an earlier one, so desired's win.
    let objects = || {
        let sides = [&parsed.live, &parsed.running, &parsed.desired];
        sides.into_iter().flat_map(|side| objects_in(side)).map(|found| found.object)
    };
    let used_kinds = LazyCell::new(|| {
        let identities = objects().map(|object| object.resource.identity());
        identities.map(|identity| (identity.group, identity.kind)).collect::<HashSet<_>>()
    });
    let is_in_use = |crd: &&Object| {
        let spec = &crd.value["spec"];
        used_kinds.contains(&(text(&spec["group"]), text(&spec["names"]["kind"])))
    };
    objects().filter(|object| object.is_crd()).filter(is_in_use).collect()
}
