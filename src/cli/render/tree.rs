//! A side's files, both by their names and on disk.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::Location;
use crate::cli::options::Read;
use crate::data::value::Value;
use crate::data::yaml;
use crate::fleet::{Content, Files, Side, Source, clean_name, is_clutter};

pub struct Tree {
    pub side: Side,
    pub files: Files,
    /// These are real paths, with no link in them.
    pub root: PathBuf,
    pub bound: PathBuf,
    pub stand_ins: Vec<PathBuf>,
}

impl Tree {
    pub fn new(location: &Location, contents: &BTreeMap<String, Content>) -> Read<Self> {
        if !location.folder.is_dir() {
            return Err(format!("--render needs {} unpacked", location.folder.display()).into());
        }
        Ok(Self {
            side: location.side,
            files: Files::new(location.side.name(), Source::Files(contents.clone()))?,
            root: location.folder.canonicalize()?,
            bound: location.bound.canonicalize()?,
            stand_ins: location.stand_ins.to_vec(),
        })
    }

    pub fn has(&self, path: &str) -> bool {
        self.has_file(path) || self.has_folder(path)
    }

    pub fn has_file(&self, name: &str) -> bool {
        self.files.find(name).is_some()
    }

    /// Only a folder with a file in it counts, as in git.
    pub fn has_folder(&self, name: &str) -> bool {
        self.files.in_folder(name).next().is_some()
    }

    pub fn manifests_at(&self, path: &str) -> impl Iterator<Item = &str> {
        self.files.manifests_at(path).into_iter().map(|id| self.files[id].name.as_str())
    }

    pub fn real_path(&self, name: &str) -> Option<PathBuf> {
        self.root.join(name).canonicalize().ok()
    }

    pub fn is_among(&self, name: &str, real_paths: &BTreeSet<PathBuf>) -> bool {
        self.real_path(name).is_some_and(|path| real_paths.contains(&path))
    }

    /// Every name that leads to one of these files.
    pub fn names_of(&self, real_paths: &BTreeSet<PathBuf>) -> Vec<String> {
        let names = self.files.iter().map(|(_, file)| &file.name);
        names.filter(|name| self.is_among(name, real_paths)).cloned().collect()
    }
}

pub fn join(folder: &str, path: &str) -> String {
    clean_name(&format!("{folder}/{path}"))
}

pub fn is_within(name: &str, folder: &str) -> bool {
    Path::new(name).starts_with(folder)
}

/// The files at or under a path, in a fixed order. Links are followed, as Helm follows them.
pub fn files_under(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    let entries = entries.filter_entry(|entry| !is_clutter(&entry.file_name().to_string_lossy()));
    entries.flatten().filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

pub fn real_paths(paths: impl IntoIterator<Item = PathBuf>) -> impl Iterator<Item = PathBuf> {
    paths.into_iter().filter_map(|path| path.canonicalize().ok())
}

/// The documents of a YAML file. Empty if it cannot be read, which the renderer or the plan will explain.
pub fn read_documents(path: &Path) -> Vec<Value> {
    let read = || yaml::documents(&yaml::decode(&std::fs::read(path).ok()?).ok()?).ok();
    read().into_iter().flatten().map(|document| document.value).collect()
}

pub fn read_document(path: &Path) -> Option<Value> {
    read_documents(path).into_iter().next()
}
