//! Which files a commit or the working tree has, and where their bytes are.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::repository::Repository;

/// By their paths from the top.
#[derive(Default)]
pub struct Listing(pub BTreeMap<PathBuf, Entry>);

pub enum Entry {
    Stored {
        repository: Repository,
        object: String,
        mode: Mode,
    },
    OnDisk {
        path: PathBuf,
        is_link: bool,
    },
    /// On disk with CRLF, where git would store LF.
    Converted {
        path: PathBuf,
    },
    /// One that is not checked out. A file with its commit stands for it, so that moving it warns.
    Submodule {
        commit: String,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    File,
    Executable,
    Link,
    Submodule,
}

impl Mode {
    fn of(octal: &str) -> Self {
        match octal {
            "100755" => Self::Executable,
            "120000" => Self::Link,
            "160000" => Self::Submodule,
            _ => Self::File,
        }
    }
}

impl Entry {
    fn stored(repository: &Repository, object: &str, mode: Mode) -> Self {
        match mode {
            Mode::Submodule => Self::Submodule { commit: object.into() },
            _ => Self::Stored { repository: repository.clone(), object: object.into(), mode },
        }
    }

    pub fn is_link(&self) -> bool {
        matches!(self, Self::Stored { mode: Mode::Link, .. } | Self::OnDisk { is_link: true, .. })
    }
}

/// A line of `git ls-tree` or `git ls-files`: words, a tab and a path.
struct Row<'a> {
    words: Vec<&'a str>,
    path: &'a Path,
}

fn lines(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|line| !line.is_empty())
}

fn as_path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

fn row(line: &[u8]) -> Option<Row<'_>> {
    let tab = line.iter().position(|&byte| byte == b'\t')?;
    let words = str::from_utf8(&line[..tab]).ok()?.split_whitespace().collect();
    Some(Row { words, path: as_path(&line[tab + 1..]) })
}

const UNEXPECTED: &str = "git lists its files in a form that Driftgate does not know";

impl Listing {
    /// Unlike `git archive`, it knows nothing of `export-ignore`. `planned` is the folder that is planned.
    pub fn of_commit(
        repository: &Repository,
        commit: &str,
        planned: &Path,
    ) -> Result<Self, String> {
        let mut listing = Self::default();
        for line in lines(&repository.run(&["ls-tree", "-r", "-z", "--full-tree", commit])?) {
            let Row { words, path } = row(line).ok_or(UNEXPECTED)?;
            let [mode, _, object] = words[..] else { return Err(UNEXPECTED.into()) };
            let mode = Mode::of(mode);
            if mode == Mode::Submodule
                && let Some(nested) = repository.nested_at(path)
            {
                if nested.find(object).is_some() {
                    listing.add_under(path, Self::of_commit(&nested, object, Path::new(""))?);
                    continue;
                }
                // The other side would have its files, and they would all seem to be new or gone.
                if path.starts_with(planned) {
                    let path = path.display();
                    return Err(format!(
                        "the submodule {path} lacks a commit; run `git -C {path} fetch origin {object}`"
                    ));
                }
            }
            listing.0.insert(path.into(), Entry::stored(repository, object, mode));
        }
        Ok(listing)
    }

    /// The files that are tracked, or new and not ignored.
    pub fn of_working_tree(repository: &Repository) -> Result<Self, String> {
        let mut listing = Self::default();
        for line in lines(&repository.run(&["ls-files", "-z", "-t", "--stage"])?) {
            let Row { words, path } = row(line).ok_or(UNEXPECTED)?;
            let [status, mode, object, _] = words[..] else { return Err(UNEXPECTED.into()) };
            let mode = Mode::of(mode);
            // A file that a sparse checkout leaves out has not been deleted.
            let is_empty_submodule = mode == Mode::Submodule && repository.top.join(path).is_dir();
            let is_only_in_index = status == "S" || is_empty_submodule;
            if !listing.add_from_disk(repository, path)? && is_only_in_index {
                listing.0.insert(path.into(), Entry::stored(repository, object, mode));
            }
        }
        for line in lines(&repository.run(&["ls-files", "-z", "--others", "--exclude-standard"])?) {
            listing.add_from_disk(repository, as_path(line))?;
        }
        let converts_all = repository.converts_all_line_ends();
        for line in lines(&repository.run(&["ls-files", "-z", "--eol"])?) {
            let Row { words, path } = row(line).ok_or(UNEXPECTED)?;
            if let ["i/lf", "w/crlf" | "w/mixed", attribute, ..] = words[..]
                && (attribute.starts_with("attr/text") || (attribute == "attr/" && converts_all))
                && let Some(entry) = listing.0.get_mut(path)
            {
                *entry = Entry::Converted { path: repository.top.join(path) };
            }
        }
        Ok(listing)
    }

    /// False if there is nothing to add at that path.
    fn add_from_disk(&mut self, repository: &Repository, path: &Path) -> Result<bool, String> {
        use std::io::ErrorKind::{NotADirectory, NotFound};
        // As for git, the files of a folder are gone once a link has taken its place.
        let mut folders = path.ancestors().skip(1).filter(|it| !it.as_os_str().is_empty());
        if folders.any(|folder| repository.top.join(folder).is_symlink()) {
            return Ok(false);
        }
        let on_disk = repository.top.join(path);
        let about = match on_disk.symlink_metadata() {
            Ok(about) => about,
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => return Ok(false),
            Err(error) => return Err(format!("cannot read {}: {error}", path.display())),
        };
        if about.is_file() || about.is_symlink() {
            self.0
                .insert(path.into(), Entry::OnDisk { path: on_disk, is_link: about.is_symlink() });
        } else if let Some(nested) = repository.nested_at(path) {
            self.add_under(path, Self::of_working_tree(&nested)?);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn add_under(&mut self, folder: &Path, inner: Self) {
        self.0.extend(inner.0.into_iter().map(|(path, entry)| (folder.join(path), entry)));
    }
}
