//! Runs the renderers of all targets side by side, and equal jobs once.

use std::ops::Index;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use indexmap::IndexMap;
use indicatif::{ProgressBar, ProgressStyle};

use super::helm::{Fingerprint, Release};
use super::process::{Failed, Invocation};
use crate::budget;

/// Renderers also wait for disks and networks, so even a small machine runs several.
const AT_ONCE: std::ops::RangeInclusive<usize> = 4..=16;

pub enum Job {
    Plain(Invocation),
    /// Kustomize with Helm charts. It unpacks them beside a base that other targets may share, so
    /// these run one at a time.
    Inflating(Invocation),
    Helm {
        release: Release,
        fingerprint: Option<Fingerprint>,
    },
}

#[derive(PartialEq, Eq, Hash)]
enum Sameness {
    Invocation(Invocation),
    /// A chart that makes random passwords would otherwise change in every plan.
    Release(Fingerprint),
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
            Job::Helm { fingerprint, .. } => {
                fingerprint.map_or(Sameness::Unique(self.tasks.len()), Sameness::Release)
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
        let threads = budget::cores().clamp(*AT_ONCE.start(), *AT_ONCE.end());
        let inflating = Mutex::new(());
        let tasks: Vec<&Task> = self.tasks.values().collect();
        let printed = budget::try_map_on_threads(&tasks, threads, |task| {
            let outcome = task.run(&inflating);
            progress.inc(1);
            outcome
        });
        progress.finish_and_clear();
        printed.map(Printed)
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
            Job::Helm { release, .. } => release.run(),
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
