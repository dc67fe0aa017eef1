//! `--git`: both sides of a plan from a repository, copied to a temporary folder.

mod export;
mod listing;
mod repository;

use std::path::{Path, PathBuf};
use std::str::FromStr;

use tempfile::TempDir;

use super::folder::private_folder;
use super::forge;
use super::options::Read;
use crate::fleet::Compared;
use listing::Listing;
use repository::Repository;

/// `BASE[..HEAD]`.
#[derive(Clone)]
pub struct Range {
    base: String,
    /// None stands for the working tree.
    head: Option<String>,
}

impl FromStr for Range {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (base, head) = match text.split_once("...").or(text.split_once("..")) {
            Some((base, "")) => (base, Some("HEAD")),
            Some((base, head)) => (base, Some(head)),
            None => (text, None),
        };
        if base.trim().is_empty() {
            return Err("expected BASE or BASE..HEAD, such as origin/main");
        }
        Ok(Self { base: base.into(), head: head.map(String::from) })
    }
}

/// One side as files. Dropping it removes them.
pub struct Checkout {
    _scratch: TempDir,
    /// The top of the repository.
    pub top: PathBuf,
    /// The folder or file that is planned. An empty folder stands for one that this side lacks.
    pub path: PathBuf,
    /// The files in the place of submodules and links whose content is not at hand.
    pub stand_ins: Vec<PathBuf>,
}

/// A renderer may read any file of the repository, so with `is_for_rendering` all are copied.
pub fn check_out(range: &Range, path: &Path, is_for_rendering: bool) -> Read<Compared<Checkout>> {
    let (repository, inner) = Repository::around(path)?;
    let head = repository.commit(range.head.as_deref().unwrap_or("HEAD"))?;
    let base = repository.merge_base(&base_of(range, &head), &head)?;
    if forge::checkout_without_the_change().is_some_and(|commit| commit == head) {
        return Err("on this event, HEAD is not the pull request; check the change out first, or give its commit after `..`".into());
    }
    for commit in [&base, &head] {
        repository.fetch_files_of(commit, if is_for_rendering { Path::new("") } else { &inner });
    }
    let running = Listing::of_commit(&repository, &base, &inner)?;
    let desired = match range.head {
        Some(_) => Listing::of_commit(&repository, &head, &inner)?,
        None => Listing::of_working_tree(&repository)?,
    };
    let check_out = |mut listing: Listing| -> Read<Checkout> {
        let touches = |path: &Path| path.starts_with(&inner) || inner.starts_with(path);
        // A link may lead anywhere in the repository.
        let has_link = listing.0.iter().any(|(path, entry)| entry.is_link() && touches(path));
        if !is_for_rendering && !has_link {
            listing.0.retain(|path, _| touches(path));
        }
        let scratch = private_folder()?;
        let top = scratch.path().canonicalize()?;
        let stand_ins = export::write(&listing, &top)?;
        Ok(Checkout { _scratch: scratch, path: top.join(&inner), top, stand_ins })
    };
    let sides = Compared { running: check_out(running)?, desired: check_out(desired)? };
    if !sides.running.path.exists() && !sides.desired.path.exists() {
        let path = path.display();
        return Err(format!("git has no file in {path}, before or after the change").into());
    }
    for side in [&sides.running, &sides.desired] {
        if !side.path.exists() {
            std::fs::create_dir_all(&side.path)
                .map_err(|_| format!("{} is a broken link on one side", path.display()))?;
        }
    }
    Ok(sides)
}

/// The base that a forge states for a pull request can lag the one that it merged into. The commits
/// between the two are other people's.
fn base_of(range: &Range, head: &str) -> String {
    match forge::trial_merge() {
        Some(merge) if merge.commit == head && merge.stated_base == range.base => {
            format!("{head}^1")
        }
        _ => range.base.clone(),
    }
}
