//! `--render`: runs Kustomize, Helm or the caller's command, and adds what they print to a side.
//!
//! The request's `rendered` then says which files stand for each target, so the plan is the same
//! here and on a service, which never renders.

mod auto;
mod chart_files;
mod command;
mod dependencies;
mod helm;
mod jobs;
mod kustomize;
mod pipecd;
mod process;
mod targets;
mod tree;
mod values;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde_json::Value;

use super::options::Read;
use crate::api::Uploads;
use crate::fleet::{Blob, DEFAULT_TARGET, RenderedInput, Rendering, Side, Source, clean_name};
use jobs::{Job, JobId, Jobs};
use targets::{Division, Target};
use tree::Tree;

pub use process::Failed;

#[derive(Clone)]
pub enum Renderer {
    Auto,
    Command(String),
}

impl FromStr for Renderer {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim() {
            "" => Err("expected auto, or a command that prints manifests"),
            "auto" => Ok(Self::Auto),
            command => Ok(Self::Command(command.into())),
        }
    }
}

/// Where a side's files are on disk.
pub struct Location<'a> {
    pub side: Side,
    /// The files' names start here.
    pub folder: &'a Path,
    /// Nothing outside it is handed to a renderer on the say of a manifest.
    pub bound: &'a Path,
    /// Files in the place of content that is not at hand. No renderer covers a change to one.
    pub stand_ins: &'a [PathBuf],
}

impl<'a> Location<'a> {
    pub fn of_folder(side: Side, folder: &'a Path) -> Self {
        Self { side, folder, bound: folder, stand_ins: &[] }
    }
}

/// One run of a renderer.
struct Unit {
    /// What is rendered, by its name in the side.
    folder: String,
    job: Job,
    /// By their real paths.
    inputs: BTreeSet<PathBuf>,
}

/// What one target's manifests are made of.
#[derive(Default)]
struct Recipe {
    units: Vec<Unit>,
    /// The files that are read as they are.
    plain: Vec<String>,
    /// The values files in the charts that it renders on their defaults.
    passed_over: Vec<String>,
}

/// A side whose jobs have yet to run.
struct Pending {
    side: Side,
    rendering: Rendering,
    /// By the names of the files that they become.
    outputs: BTreeMap<String, JobId>,
}

impl Renderer {
    /// A side that is one file or standard input is taken to be rendered.
    pub fn render(&self, at: &[Location], sides: &mut Uploads, fields: &mut Value) -> Read<()> {
        let mut trees = Vec::new();
        for location in at {
            if let Some(Source::Files(contents)) = &sides[location.side] {
                trees.push(Tree::new(location, contents)?);
            }
        }
        if trees.is_empty() {
            return Err("--render needs a folder, and is only given files".into());
        }
        let division = Division::of(fields, &trees)?;
        let running = trees.iter().find(|tree| tree.side == Side::Running);
        let mut jobs = Jobs::default();
        let mut pending = Vec::new();
        for tree in &trees {
            pending.push(self.prepare(tree, running, &division, &mut jobs)?);
        }
        let has_no_job = pending.iter().all(|side| side.outputs.is_empty());
        if has_no_job && matches!(self, Self::Command(_)) {
            return Err("no target has a folder for the --render command to run in".into());
        }
        let printed = jobs.run()?;

        let mut rendered = RenderedInput::default();
        for Pending { side, rendering, outputs } in pending {
            if let Some(Source::Files(contents)) = &mut sides[side] {
                for (name, id) in outputs {
                    contents.insert(name, Blob::in_memory(&printed[id]).into());
                }
            }
            match side {
                Side::Running => rendered.running = Some(rendering),
                _ => rendered.desired = Some(rendering),
            }
        }
        fields["rendered"] = serde_json::to_value(rendered)?;
        Ok(())
    }

    fn prepare(
        &self,
        tree: &Tree,
        running: Option<&Tree>,
        division: &Division,
        jobs: &mut Jobs,
    ) -> Read<Pending> {
        let (mut by_target, mut outputs) = (BTreeMap::new(), BTreeMap::new());
        let (mut inputs, mut unused_values) = (BTreeSet::new(), BTreeSet::new());
        let targets = division.targets(tree);
        let all_targets = targets.iter().map(|target| target.name.clone()).collect();
        for target in targets {
            let subject = subject(tree.side, &target);
            if let Some(path) =
                target.missing_paths(tree).find(|path| Path::new(path).starts_with(".."))
            {
                return Err(format!(
                    "the path {path} leaves the folder that is planned; plan a folder that holds it"
                )
                .into());
            }
            let recipe = match self {
                Self::Auto if running.is_some_and(|running| target.is_emptied(running, tree)) => {
                    Ok(None)
                }
                Self::Auto => auto::recipe(tree, &target, &all_targets),
                Self::Command(command) => Ok(command::recipe(command, tree, &target)),
            };
            let recipe = recipe.map_err(|cause| format!("cannot render {subject}: {cause}"))?;
            let Some(Recipe { units, plain: mut names, passed_over }) = recipe else { continue };
            unused_values.extend(passed_over);
            for unit in units {
                let name = output_name(&unit.folder, &target.name);
                outputs.insert(name.clone(), jobs.add(unit.job, &subject, &tree.bound));
                names.push(name);
                inputs.extend(unit.inputs);
            }
            // The plan has its own words for a path that finds nothing.
            names.extend(target.missing_paths(tree).map(String::from));
            by_target.insert(target.name, names);
        }
        inputs.retain(|file| !tree.stand_ins.contains(file));
        unused_values.retain(|name| !tree.is_among(name, &inputs));
        let rendering = Rendering {
            targets: by_target,
            inputs: tree.names_of(&inputs),
            unused_values: Vec::from_iter(unused_values),
        };
        Ok(Pending { side: tree.side, rendering, outputs })
    }
}

fn subject(side: Side, target: &Target) -> String {
    match target.name.as_str() {
        DEFAULT_TARGET => format!("the {} side", side.name()),
        name => format!("target {name} on the {} side", side.name()),
    }
}

/// A refusal gives this as its file. It has no extension, so no other target takes it for its own.
fn output_name(folder: &str, target: &str) -> String {
    let name = match target {
        DEFAULT_TARGET => format!("{folder} (rendered)"),
        _ => format!("{folder} (rendered for {target})"),
    };
    clean_name(name.trim_start())
}
