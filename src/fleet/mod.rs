//! From a request's files to targets, and from a target's files to its objects, side by side.

mod app_config;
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
mod side;
mod subject;
mod targets;
mod unclaimed;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

pub use content::Content;
pub use files::{Files, Source};
pub use layout::{Layout, TargetInput, WorkloadInput};
pub use live::{Deviation, Live};
pub use names::{clean_name, is_clutter};
pub use pairing::{LoadedTarget, Pair};
pub use side::{BySide, Compared, Side};
pub use subject::Subject;
pub use targets::Target;

use crate::deployer::pipecd::Planner;
use crate::diagnostic::Result;
use crate::warning::Warning;
use app_config::Found;
use library::Library;

/// From this size on, a request's targets are spread over the cores. A smaller one must not queue
/// behind a large one for the shared threads.
const PARALLEL_BYTES: usize = 1 << 20;

/// A request's files, divided into targets. None has been parsed yet.
pub struct Fleet {
    sides: BySide<Files>,
    targets: Vec<Target>,
    /// What each side names as its workloads.
    pub workloads: Compared<Vec<WorkloadInput>>,
    /// The PipeCD application configs that the targets come from.
    configs: Option<Compared<Arc<Found>>>,
    unfollowed_settings: Vec<Warning>,
    allow_empty: bool,
}

impl Fleet {
    pub fn new(sides: BySide<Files>, layout: &Layout) -> Result<Self> {
        let configs = layout.configs(&sides)?;
        let declared = layout.declare(&sides, configs.as_ref())?;
        let targets = targets::select(layout, &declared, &sides)?;
        let unfollowed = configs.iter().flat_map(|it| unclaimed::settings(it, &sides, layout));
        Ok(Self {
            unfollowed_settings: unfollowed.collect(),
            sides,
            targets,
            configs,
            workloads: declared.map(|declared| declared.workloads),
            allow_empty: layout.allow_empty,
        })
    }

    /// About the bytes of all its files.
    pub fn weight(&self) -> usize {
        self.sides.iter().map(Files::weight).sum()
    }

    /// Whether the request says what the clusters hold now.
    pub fn has_live(&self) -> bool {
        self.sides.live.is_given()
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
        warnings
    }

    /// Loads each target when its turn comes, and keeps only what `work` makes of it. Of several
    /// errors, the first target's is given, whichever thread gets there first.
    pub fn map_targets<T: Send>(
        &self,
        work: impl Fn(LoadedTarget) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let library = Library::new(&self.sides, &self.targets);
        let load_and_work = |target: &Target| {
            let parsed = library.objects_of(target)?;
            work(LoadedTarget::new(target, &parsed, &self.sides, self.allow_empty)?)
        };
        let first_failed = AtomicUsize::new(usize::MAX);
        let unless_pointless = |(position, target): (usize, &Target)| {
            if position > first_failed.load(Relaxed) {
                return None;
            }
            let outcome = load_and_work(target);
            if outcome.is_err() {
                first_failed.fetch_min(position, Relaxed);
            }
            Some(outcome)
        };
        let outcomes: Vec<Result<T>> = if self.targets.len() > 1 && self.weight() > PARALLEL_BYTES {
            self.targets.par_iter().enumerate().filter_map(unless_pointless).collect()
        } else {
            self.targets.iter().enumerate().filter_map(unless_pointless).collect()
        };
        outcomes.into_iter().collect()
    }
}
