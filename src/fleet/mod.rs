//! From a request's files to targets, and from a target's files to its objects, side by side.

mod app_config;
mod blob;
mod cluster;
mod content;
mod dump;
mod durations;
mod files;
mod glob;
mod layout;
mod library;
mod live;
mod names;
mod pairing;
mod rendering;
mod side;
mod subject;
mod targets;
mod unclaimed;
mod wants;
mod withheld;

use std::sync::Arc;

pub use app_config::{Found, configs_in, find as find_app_config};
pub use blob::Blob;
pub use cluster::{Needs, Stamp};
pub use content::Content;
pub use files::{File, Files, Source};
pub use glob::matching_folders;
pub use layout::{DEFAULT_TARGET, Layout, TargetInput, WorkloadInput};
pub use live::{Deviation, Live};
pub use names::{
    CHART, KUSTOMIZATIONS, base_name, clean_name, folder_of, is_clutter, is_manifest_name,
    is_render_input, name_from_bytes,
};
pub use pairing::{Autoscaling, LoadedTarget, Pair};
pub use rendering::{RenderedInput, Rendering};
pub use side::{BySide, Compared, Side};
pub use subject::Subject;
pub use targets::Target;
pub use withheld::Doubt;

use crate::budget::{self, Text};
use crate::deployer::Applying;
use crate::deployer::pipecd::Planner;
use crate::diagnostic::Result;
use crate::snapshot::{ClusterRef, Clusters};
use crate::warning::Warning;
use cluster::Reading;
use library::Library;

/// From this size on, it pays to spread the work over the cores.
const PARALLEL_BYTES: usize = 1 << 20;
/// Of the targets that are worked on at once, so that more cores cannot put a request over its budget.
const LOADED_BYTES: usize = 16 << 20;

/// A request's files, divided into targets. None has been parsed yet.
pub struct Fleet {
    sides: BySide<Files>,
    /// In place of the live side.
    clusters: Option<Arc<dyn Clusters>>,
    targets: Vec<Target>,
    /// What each side names as its workloads.
    pub workloads: Compared<Vec<WorkloadInput>>,
    /// The PipeCD application configs that the targets come from.
    configs: Option<Compared<Arc<Found>>>,
    unfollowed_settings: Vec<Warning>,
    allow_empty: bool,
    applying: Applying,
}

impl Fleet {
    pub fn new(
        sides: BySide<Files>,
        clusters: Option<Arc<dyn Clusters>>,
        layout: &Layout,
    ) -> Result<Self> {
        let configs = layout.configs(&sides)?;
        let declared = layout.declare(&sides, configs.as_ref())?;
        let targets = targets::select(layout, &declared, &sides)?;
        let unfollowed = configs.iter().flat_map(|it| unclaimed::settings(it, &sides, layout));
        Ok(Self {
            unfollowed_settings: unfollowed.collect(),
            sides,
            clusters,
            targets,
            configs,
            workloads: declared.map(|declared| declared.workloads),
            allow_empty: layout.allow_empty,
            applying: layout.applying.clone(),
        })
    }

    /// About the bytes of all its files.
    pub fn weight(&self) -> usize {
        self.sides.iter().map(Files::weight).sum()
    }

    /// The same, with a file counted once for each target that has it.
    fn weight_of_targets(&self) -> usize {
        self.targets.iter().map(|target| target.weight).sum()
    }

    pub fn is_spread_over_threads(&self) -> bool {
        self.weight_of_targets() > PARALLEL_BYTES
    }

    /// Whether the request says what the clusters hold now.
    pub fn has_live(&self) -> bool {
        self.sides.live.is_given() || self.clusters.is_some()
    }

    pub fn has_several_targets(&self) -> bool {
        self.targets.len() > 1
    }

    /// Whether there is a running side. A request for versions has none.
    pub fn has_running(&self) -> bool {
        self.sides.running.is_given()
    }

    /// That of desired's application config, if the targets come from one.
    pub fn planner(&self) -> Option<&Planner> {
        Some(&self.configs.as_ref()?.desired.config.planner)
    }

    /// The name of a desired application config that is not read.
    pub fn unread_config(&self) -> Option<&str> {
        app_config::names_in(&self.sides.desired).next().filter(|_| self.configs.is_none())
    }

    /// A warning for each file and setting that changed and that no verdict covers.
    pub fn unclaimed_changes(&self) -> Vec<Warning> {
        let mut warnings = unclaimed::changes(&self.targets, &self.sides, self.configs.is_some());
        warnings.extend_from_slice(&self.unfollowed_settings);
        warnings.extend(unclaimed::values(&self.sides.desired));
        warnings
    }

    /// A warning if the desired side has manifests that no target reads.
    pub fn unclaimed_manifests(&self) -> Option<Warning> {
        unclaimed::manifests(&self.targets, &self.sides.desired)
    }

    fn reading_for<'a>(&'a self, target: &'a Target) -> Option<Reading<'a>> {
        let is_implied = self.targets.len() == 1 && target.named_cluster.is_none();
        let cluster = ClusterRef { name: target.cluster(), is_implied };
        Some(Reading::new(self.clusters.as_deref()?, cluster))
    }

    /// Loads each target when its turn comes, and keeps only what `work` makes of it. Of several
    /// errors, the first target's is given, whichever thread gets there first.
    pub fn map_targets<T: Send>(
        &self,
        needs: Needs,
        most_threads: usize,
        work: impl Fn(LoadedTarget) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let weight = self.weight_of_targets();
        budget::expect_text(Text { distinct: self.weight().min(weight), with_repeats: weight });
        let library = Library::new(&self.sides, &self.targets)?;
        let threads = if self.is_spread_over_threads() {
            let largest = self.targets.iter().map(|target| target.weight).max().unwrap_or(weight);
            most_threads.min(LOADED_BYTES / largest).min(self.targets.len())
        } else {
            1
        };
        let threads_for_each = most_threads / threads.max(1);
        let load_and_work = |target: &Target| {
            let own_threads = if target.weight > PARALLEL_BYTES { threads_for_each } else { 1 };
            let mut parsed = library.objects_of(target, own_threads)?;
            let mut reading = self.reading_for(target);
            loop {
                let loaded = LoadedTarget::new(target, &parsed, self, own_threads)?;
                // What a snapshot gives can call for more, as a policy does for its params.
                match &mut reading {
                    Some(reading) if let Some(wants) = reading.unasked(&loaded, needs) => {
                        reading.read(wants, &mut parsed.live)?;
                    }
                    _ => return work(loaded),
                }
            }
        };
        budget::try_map_on_threads(&self.targets, threads, load_and_work)
    }
}
