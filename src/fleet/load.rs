//! Reads each target's files when its turn comes, each distinct file once, and pairs the objects.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::targets::{Resolved, unclaimed_changes};
use super::{Content, Files, Layout, Target, WorkloadInput};
use crate::apiserver::kinds::ScaleTarget;
use crate::data::value::{size, text};
use crate::diagnostic::limits::{self, MAX_TARGET_OBJECTS, MAX_VALUES, Tally};
use crate::diagnostic::{Error, ErrorCode, Place, Result, WarningCode};
use crate::kube::schema::Schemas;
use crate::kube::{Identity, Object, Resource, group_of};
use crate::warning::Warning;

const PARALLEL_BYTES: usize = 1 << 20;

pub struct Fleet {
    /// Running, desired and live.
    sides: [Files; 3],
    targets: Vec<Target>,
    /// The targets are those of a PipeCD application config.
    is_from_config: bool,
    /// Running's and desired's.
    pub workloads: [Vec<WorkloadInput>; 2],
}

/// One target's objects.
pub struct LoadedTarget<'a> {
    pub target: &'a Target,
    pub schemas: &'a Schemas,
    /// In desired's order, then running's, then live's.
    pub pairs: Vec<Pair<'a>>,
    pub warnings: Vec<Warning>,
    /// The kind, namespace and name of what its autoscalers control.
    autoscaled: HashSet<(&'a str, &'a str, &'a str)>,
}

/// One resource, as running, desired and live have it.
pub struct Pair<'a> {
    pub resource: Resource,
    pub objects: [Option<&'a Object>; 3],
    files: [usize; 3],
}

/// A distinct file: its objects while some target has yet to use them, and how many still will.
#[derive(Default)]
struct Shared {
    objects: Option<Arc<Vec<Object>>>,
    uses_left: usize,
}

struct Library {
    /// For each side and file, its position in `distinct`.
    ids: [Vec<usize>; 3],
    distinct: Vec<Mutex<Shared>>,
    objects: Tally,
}

/// The objects of one side of a target, by the position of their file.
type Read = Vec<(usize, Arc<Vec<Object>>)>;

impl Fleet {
    pub fn new(sides: [Files; 3], layout: &Layout) -> Result<Self> {
        let Resolved { targets, workloads, is_from_config } = layout.resolve(&sides)?;
        Ok(Self { sides, targets, workloads, is_from_config })
    }

    pub fn weight(&self) -> usize {
        self.sides.iter().flat_map(|side| &side.entries).map(|(_, content)| content.weight()).sum()
    }

    pub fn unclaimed_changes(&self) -> Vec<Warning> {
        unclaimed_changes(&self.targets, &self.sides, self.is_from_config)
    }

    /// Spreads the targets over the cores. Of several errors, the first target's is given.
    pub fn each_target<T: Send>(
        &self,
        schemas: &Arc<Schemas>,
        visit: impl Fn(LoadedTarget) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let library = self.library();
        let first_failed = AtomicUsize::new(usize::MAX);
        let load_and_visit = |target| {
            let read = [
                self.read(0, target, &library)?,
                self.read(1, target, &library)?,
                self.read(2, target, &library)?,
            ];
            let schemas = with_own_crds(schemas, &read);
            visit(self.pair(target, &schemas, &read)?)
        };
        let run = |(index, target)| {
            let outcome = (index < first_failed.load(Relaxed)).then(|| load_and_visit(target))?;
            if outcome.is_err() {
                first_failed.fetch_min(index, Relaxed);
            }
            Some(outcome)
        };
        // A small request must not queue behind a large one for the shared threads.
        let outcomes: Vec<Result<T>> = if self.targets.len() > 1 && self.weight() > PARALLEL_BYTES {
            self.targets.par_iter().enumerate().filter_map(run).collect()
        } else {
            self.targets.iter().enumerate().filter_map(run).collect()
        };
        outcomes.into_iter().collect()
    }

    fn library(&self) -> Library {
        let mut known: HashMap<&Content, usize> = HashMap::default();
        let ids = self.sides.each_ref().map(|side| {
            let id = |content| {
                let next = known.len();
                *known.entry(content).or_insert(next)
            };
            side.entries.iter().map(|(_, content)| content).map(id).collect::<Vec<_>>()
        });
        let mut distinct: Vec<Shared> = (0..known.len()).map(|_| Shared::default()).collect();
        for (selection, ids) in self.targets.iter().flat_map(|target| target.sides.iter().zip(&ids))
        {
            selection.files.iter().for_each(|&file| distinct[ids[file]].uses_left += 1);
        }
        let objects = Tally::new("objects summed over the targets", MAX_TARGET_OBJECTS);
        Library { ids, distinct: distinct.into_iter().map(Mutex::new).collect(), objects }
    }

    fn read(&self, side: usize, target: &Target, library: &Library) -> Result<Read> {
        let (files, selected) = (&self.sides[side], &target.sides[side].files);
        // So little text cannot reach the limit, so its values need no counting.
        let is_small = selected.iter().map(|&file| files.entries[file].1.weight()).sum::<usize>()
            < MAX_VALUES / 8;
        let mut values = 0;
        let read_file = |&file: &usize| {
            let content = &files.entries[file].1;
            let mut shared = library.distinct[library.ids[side][file]]
                .lock()
                .unwrap_or_else(PoisonError::into_inner);
            // Other files share these objects, so only an error may name this one.
            let objects = match shared.objects.take() {
                Some(objects) => objects,
                None => Arc::new(
                    content
                        .objects(&Place::default())
                        .or_else(|_| content.objects(&files.origin(file)))?,
                ),
            };
            shared.uses_left -= 1;
            shared.objects = (shared.uses_left > 0).then(|| objects.clone());
            drop(shared);
            library.objects.add(objects.len())?;
            if !is_small {
                values += objects.iter().map(|object| size(&object.value)).sum::<usize>();
                limits::check(values, "values on one side of one target", 2 * MAX_VALUES)?;
            }
            Ok((file, objects))
        };
        selected.iter().map(read_file).collect()
    }

    fn pair<'a>(
        &self,
        target: &'a Target,
        schemas: &'a Schemas,
        read: &'a [Read; 3],
    ) -> Result<LoadedTarget<'a>> {
        let mut loaded = LoadedTarget {
            target,
            schemas,
            pairs: Vec::new(),
            warnings: target.warnings.clone(),
            autoscaled: HashSet::default(),
        };
        // Objects with a generateName pair by occurrence, and never with a named one.
        let mut positions: HashMap<(Identity, usize), usize> = HashMap::default();
        for side in [1, 0, 2] {
            let default = &*target.sides[side].namespace;
            let mut occurrences: HashMap<Identity, usize> = HashMap::default();
            for (file, object) in read[side]
                .iter()
                .flat_map(|(file, objects)| objects.iter().map(move |object| (*file, object)))
            {
                let is_namespaced = schemas.is_namespaced(&object.resource);
                let namespace = if is_namespaced {
                    object.resource.namespace.as_deref().unwrap_or(default)
                } else {
                    ""
                };
                let identity = Identity { namespace, ..object.resource.identity() };
                let occurrence = if object.has_generated_name {
                    *occurrences.entry(identity).and_modify(|n| *n += 1).or_insert(1)
                } else {
                    0
                };
                let position =
                    *positions.entry((identity, occurrence)).or_insert(loaded.pairs.len());
                if position == loaded.pairs.len() {
                    loaded.pairs.push(Pair {
                        resource: object.resource.placed(is_namespaced, default),
                        objects: [None; 3],
                        files: [0; 3],
                    });
                }
                let pair = &mut loaded.pairs[position];
                if let Some(first) = pair.objects[side] {
                    let warning = self.duplicate(
                        side,
                        (pair.files[side], first),
                        (file, object),
                        &pair.resource,
                    )?;
                    loaded.warnings.extend(Some(warning).filter(|_| side == 1));
                } else {
                    (pair.objects[side], pair.files[side]) = (Some(object), file);
                }
                if side > 0
                    && let Some(scaled) = ScaleTarget::of(identity.kind, &object.value)
                {
                    loaded.autoscaled.insert((scaled.kind, namespace, scaled.name));
                }
            }
        }
        Ok(loaded)
    }

    /// An error if the two differ, and a warning if they do not.
    fn duplicate(
        &self,
        side: usize,
        first: (usize, &Object),
        second: (usize, &Object),
        resource: &Resource,
    ) -> Result<Warning> {
        let place = |(file, object): (usize, &Object)| Place {
            document: object.place.document,
            line: object.place.line,
            ..self.sides[side].origin(file)
        };
        let without_namespace = |object: &Object| {
            let mut value = object.value.clone();
            value["metadata"]["namespace"] = crate::data::value::Value::Null;
            value
        };
        if without_namespace(first.1) != without_namespace(second.1) {
            let mut error = Error::new(
                ErrorCode::DuplicateResource,
                format!("{resource} is also in {}, with different content", place(first)),
            )
            .at(place(second));
            error.errors.push(crate::diagnostic::InputError {
                message: format!("{resource} is first here"),
                place: place(first),
            });
            return Err(error);
        }
        let message = format!("Equal copies are in {} and in {}.", place(first), place(second));
        Ok(Warning::new(WarningCode::DuplicateResource, message).about(resource.clone()))
    }
}

/// Adds the CRDs among a target's manifests that define a kind it uses. Desired's win.
fn with_own_crds(schemas: &Arc<Schemas>, read: &[Read; 3]) -> Schemas {
    let objects = || {
        [2, 0, 1].into_iter().flat_map(|side| &read[side]).flat_map(|(_, objects)| objects.iter())
    };
    let mut layer = schemas.layer();
    let used = std::cell::LazyCell::new(|| {
        objects()
            .map(|o| (group_of(&o.resource.api_version), &*o.resource.kind))
            .collect::<HashSet<_>>()
    });
    for crd in objects()
        .filter(|object| object.resource.is("apiextensions.k8s.io", "CustomResourceDefinition"))
    {
        let spec = &crd.value["spec"];
        if used.contains(&(text(&spec["group"]), text(&spec["names"]["kind"]))) {
            // A manifest need not be valid. Its kind then has no schema, which is a warning.
            layer.add_crd(&crd.value).ok();
        }
    }
    layer
}

impl LoadedTarget<'_> {
    pub fn is_autoscaled(&self, resource: &Resource) -> bool {
        let identity = resource.identity();
        self.autoscaled.contains(&(identity.kind, identity.namespace, identity.name))
    }
}
