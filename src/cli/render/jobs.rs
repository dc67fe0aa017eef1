//! Runs the renderers of all targets side by side, and equal jobs once.

use std::num::NonZero;
use std::ops::Index;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::thread;

use indexmap::IndexMap;
use indicatif::{ProgressBar, ProgressStyle};

use super::helm::Release;
use super::process::{Failed, Invocation};

/// Renderers also wait for disks and networks, so even a small machine runs several.
const AT_ONCE: std::ops::RangeInclusive<usize> = 4..=16;

pub enum Job {
    Plain(Invocation),
    /// Kustomize with Helm charts. It unpacks them beside a base that other targets may share, so
    /// these run one at a time.
    Inflating(Invocation),
    Helm(Release),
}

#[derive(PartialEq, Eq, Hash)]
enum Sameness {
    Invocation(Invocation),
    /// A chart that makes random passwords would otherwise change in every plan.
    Release([u8; 32]),
    Unique(usize),
}

struct Task {
    job: Job,
    /// The first target that needs it, in words.
    subject: String,
    /// Paths in the renderer's messages are shown from here.
    top: PathBuf,
}

#[derive(Default)]
pub struct Jobs {
    tasks: IndexMap<Sameness, Task>,
}

#[derive(Clone, Copy)]
pub struct JobId(usize);

/// What each job printed.
pub struct Printed(Vec<Vec<u8>>);

impl Index<JobId> for Printed {
    type Output = [u8];

    fn index(&self, id: JobId) -> &[u8] {
        &self.0[id.0]
    }
}

impl Jobs {
    pub fn add(&mut self, job: Job, subject: &str, top: &Path) -> JobId {
        let sameness = match &job {
            Job::Plain(run) | Job::Inflating(run) => Sameness::Invocation(run.clone()),
            Job::Helm(release) => {
                release.fingerprint().map_or(Sameness::Unique(self.tasks.len()), Sameness::Release)
            }
        };
        let entry = self.tasks.entry(sameness);
        let id = JobId(entry.index());
        entry.or_insert(Task { job, subject: subject.into(), top: top.into() });
        id
    }

    /// No job starts after one has failed. Of several failures, the first job's is given.
    pub fn run(&self) -> Result<Printed, Failed> {
        let progress = progress_line(self.tasks.len());
        let (next, has_failed) = (AtomicUsize::new(0), AtomicBool::new(false));
        let (inflating, outcomes) = (Mutex::new(()), Mutex::new(Vec::new()));
        let work_through = || {
            while !has_failed.load(Relaxed) {
                let position = next.fetch_add(1, Relaxed);
                let Some((_, task)) = self.tasks.get_index(position) else { break };
                let outcome = task.run(&inflating);
                has_failed.fetch_or(outcome.is_err(), Relaxed);
                outcomes.lock().unwrap_or_else(PoisonError::into_inner).push((position, outcome));
                progress.inc(1);
            }
        };
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        thread::scope(|scope| {
            for _ in 1..cores.clamp(*AT_ONCE.start(), *AT_ONCE.end()) {
                // Where the system has no more threads, those that there are do all the work.
                thread::Builder::new().spawn_scoped(scope, work_through).ok();
            }
            work_through();
        });
        progress.finish_and_clear();
        let mut outcomes = outcomes.into_inner().unwrap_or_else(PoisonError::into_inner);
        outcomes.sort_unstable_by_key(|(position, _)| *position);
        outcomes.into_iter().map(|(_, outcome)| outcome).collect::<Result<_, _>>().map(Printed)
    }
}

impl Task {
    fn run(&self, inflating: &Mutex<()>) -> Result<Vec<u8>, Failed> {
        let outcome = match &self.job {
            Job::Plain(invocation) => invocation.run(),
            Job::Inflating(invocation) => {
                let _turn = inflating.lock();
                invocation.run()
            }
            Job::Helm(release) => release.run(),
        };
        outcome.map_err(|failed| {
            let summary = format!("cannot render {}: {}", self.subject, failed.summary);
            Failed { summary, ..failed.without(&self.top) }
        })
    }
}

/// It is only drawn on a terminal.
fn progress_line(jobs: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("Rendering {pos}/{len} {bar:30}");
    let line = ProgressBar::new(jobs as u64).with_style(style.expect("the template is valid"));
    line.tick();
    line
}
