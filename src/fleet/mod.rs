//! From a request's files to targets, and from a target's files to its objects, side by side.

mod app_config;
mod content;
mod files;
mod glob;
mod layout;
mod library;
mod names;
mod pairing;
mod side;
mod subject;
mod targets;
mod unclaimed;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

pub use content::Content;
pub use files::{Files, Source};
pub use layout::{Layout, TargetInput, WorkloadInput};
pub use names::{clean_name, is_clutter};
pub use pairing::{LoadedTarget, Pair};
pub use side::{BySide, Compared, Side};
pub use subject::{Live, Subject};
pub use targets::Target;

use crate::diagnostic::Result;
use crate::warning::Warning;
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
    /// The targets are those of a PipeCD application config.
    is_from_config: bool,
    allow_empty: bool,
}

impl Fleet {
    pub fn new(sides: BySide<Files>, layout: &Layout) -> Result<Self> {
        let declared = layout.declare(&sides)?;
        let targets = targets::select(layout, &declared, &sides)?;
        Ok(Self {
            sides,
            targets,
            is_from_config: declared.desired.is_from_config,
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

    /// A warning for each file that changed and that no verdict covers.
    pub fn unclaimed_changes(&self) -> Vec<Warning> {
        unclaimed::changes(&self.targets, &self.sides, self.is_from_config)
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
