//! One side of a request: named files, not yet read.

use std::collections::BTreeMap;
use std::ops::Index;

use super::names::{clean_name, folder_of, is_clutter, is_in_hidden_folder, is_manifest_name};
use super::{Content, Rendering};
use crate::deployer::pipecd::is_config_name;
use crate::diagnostic::limits::{self, MAX_FILE_NAME_BYTES, MAX_FILES};
use crate::diagnostic::{Error, ErrorCode, Place, Result, pointer_step};

/// A side as it arrives: in a request's field, as an upload, or from a disk.
#[derive(Clone)]
pub enum Source {
    /// Contents by path.
    Files(BTreeMap<String, Content>),
    /// One text or list of objects. `label` is the name of the file that it came from.
    Manifests { content: Content, label: Option<String> },
}

pub struct File {
    pub name: String,
    pub content: Content,
}

/// One of the files of a side. Ids sort as the names do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(usize);

#[derive(Clone, Copy, PartialEq)]
enum Arrival {
    /// The request does not have this side.
    Absent,
    /// It came as `manifests`: one file, to which paths do not apply.
    Loose,
    Named,
}

pub struct Files {
    /// The request's field that these came in, for the places of errors.
    field: &'static str,
    arrival: Arrival,
    /// Sorted by name.
    files: Vec<File>,
    pub rendering: Option<Rendering>,
}

impl Files {
    pub fn absent(field: &'static str) -> Self {
        Self { field, arrival: Arrival::Absent, files: Vec::new(), rendering: None }
    }

    pub fn new(field: &'static str, source: Source) -> Result<Self> {
        match source {
            Source::Files(contents) => Self::named(field, contents),
            Source::Manifests { content, label } => {
                let file = File { name: label.unwrap_or_default(), content };
                Ok(Self { field, arrival: Arrival::Loose, files: vec![file], rendering: None })
            }
        }
    }

    fn named(field: &'static str, contents: BTreeMap<String, Content>) -> Result<Self> {
        limits::check(contents.len(), "files on one side", MAX_FILES)?;
        let longest = contents.keys().map(String::len).max().unwrap_or(0);
        limits::check(longest, "bytes in a file's name", MAX_FILE_NAME_BYTES)
            .map_err(|error| error.at_pointer(format!("/{field}")))?;
        let mut files: Vec<File> = contents
            .into_iter()
            .map(|(name, content)| File { name: clean_name(&name), content })
            .filter(|file| !is_clutter(&file.name))
            .collect();
        files.sort_by(|left, right| left.name.cmp(&right.name));
        // Two spellings of one path may come with the same content.
        files.dedup_by(|next, first| {
            let held = |file: &File| file.content.fingerprint().ok();
            next.name == first.name && held(next).is_some_and(|own| Some(own) == held(first))
        });
        if let Some([clash, _]) =
            files.array_windows().find(|[first, next]| first.name == next.name)
        {
            let message = format!("two different files are both {:?}", clash.name);
            return Err(
                Error::new(ErrorCode::InvalidRequest, message).at_pointer(format!("/{field}"))
            );
        }
        Ok(Self { field, arrival: Arrival::Named, files, rendering: None })
    }

    pub fn is_given(&self) -> bool {
        self.arrival != Arrival::Absent
    }

    pub fn is_loose(&self) -> bool {
        self.arrival == Arrival::Loose
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileId, &File)> {
        self.files.iter().enumerate().map(|(position, file)| (FileId(position), file))
    }

    pub fn weight(&self) -> usize {
        self.files.iter().map(|file| file.content.weight()).sum()
    }

    /// One value for each file, to be looked up by its id.
    pub fn each<'a, T>(&'a self, make: impl FnMut(&'a File) -> T) -> ByFile<T> {
        ByFile(self.files.iter().map(make).collect())
    }

    pub fn find(&self, name: &str) -> Option<FileId> {
        self.files.binary_search_by(|file| file.name.as_str().cmp(name)).ok().map(FileId)
    }

    /// The names of the files that stand for a target's paths, if it was rendered.
    pub fn rendered_for(&self, target: &str) -> Option<&[String]> {
        self.rendering.as_ref()?.targets.get(target).map(Vec::as_slice)
    }

    pub fn render_inputs(&self) -> impl Iterator<Item = FileId> {
        let names = self.rendering.iter().flat_map(|rendering| &rendering.inputs);
        names.filter_map(|name| self.find(&clean_name(name)))
    }

    /// The manifest files at a clean path. A file named outright counts whatever it is called.
    pub fn manifests_at(&self, path: &str) -> Vec<FileId> {
        if self.is_loose() {
            return vec![FileId(0)];
        }
        match self.find(path) {
            Some(_) if is_config_name(path) => Vec::new(),
            Some(id) => vec![id],
            None => self.manifests_in_folder(path),
        }
    }

    /// The same, without what is in the subfolders of that path.
    pub fn manifests_directly_at(&self, path: &str) -> Vec<FileId> {
        let mut found = self.manifests_at(path);
        found.retain(|&id| {
            self.is_loose() || self[id].name == path || folder_of(&self[id].name) == path
        });
        found
    }

    fn manifests_in_folder(&self, folder: &str) -> Vec<FileId> {
        let is_read =
            |name| is_manifest_name(name) && !is_config_name(name) && !is_in_hidden_folder(name);
        self.in_folder(folder).filter(|(_, name)| is_read(name)).map(|(id, _)| id).collect()
    }

    /// The files at any depth in a folder, with their paths from there.
    pub fn in_folder(&self, folder: &str) -> impl Iterator<Item = (FileId, &str)> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let first = self.files.partition_point(|file| file.name < prefix);
        (first..self.files.len()).map_while(move |position| {
            Some((FileId(position), self.files[position].name.strip_prefix(&prefix)?))
        })
    }

    pub fn origin(&self, id: FileId) -> Place {
        let name = &self[id].name;
        let pointer = if self.is_loose() {
            format!("/{}/manifests", self.field)
        } else {
            format!("/{}/files/{}", self.field, pointer_step(name))
        };
        Place { file: (!name.is_empty()).then(|| name.clone()), ..Place::pointer(pointer) }
    }

    /// This side's one file, if it came without file names.
    pub fn loose_file(&self) -> Option<FileId> {
        self.is_loose().then_some(FileId(0))
    }
}

impl Index<FileId> for Files {
    type Output = File;

    fn index(&self, id: FileId) -> &File {
        &self.files[id.0]
    }
}

pub struct ByFile<T>(Vec<T>);

impl<T> Index<FileId> for ByFile<T> {
    type Output = T;

    fn index(&self, id: FileId) -> &T {
        &self.0[id.0]
    }
}
