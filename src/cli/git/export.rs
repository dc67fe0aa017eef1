//! Writes the files of a listing into an empty folder, and nowhere else.

use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Component, Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};

use super::listing::{Entry, Listing, Mode};
use super::repository::{Repository, without_parents};

/// Gives the files that only stand in for a submodule or a link.
pub fn write(listing: &Listing, top: &Path) -> Result<Vec<PathBuf>, String> {
    let failed = |path: &Path, error| format!("cannot copy {}: {error}", path.display());
    // With every folder made before any link, no file can be written through one.
    for path in listing.0.keys() {
        make_folder_for(path, top).map_err(|error| failed(path, error))?;
    }
    let mut writer = Writer::default();
    for (path, entry) in &listing.0 {
        writer.write(entry, &top.join(path)).map_err(|error| failed(path, error))?;
    }
    let mut stand_ins = Vec::new();
    for (path, entry) in &listing.0 {
        let copy = top.join(path);
        let is_cut =
            entry.is_link() && cut_if_it_leaves(&copy, top).map_err(|error| failed(path, error))?;
        if is_cut || matches!(entry, Entry::Submodule { .. }) {
            stand_ins.push(copy);
        }
    }
    Ok(stand_ins)
}

fn make_folder_for(path: &Path, top: &Path) -> io::Result<()> {
    // Git stores any name, and only refuses these when it checks them out.
    let is_plain =
        |part| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
    if !path.components().all(is_plain) {
        return Err(io::Error::other("git would not check this name out"));
    }
    fs::create_dir_all(top.join(path.parent().unwrap_or(Path::new(""))))
}

/// A pull request must not get the runner's own files into a plan, and no deployer would have them.
/// A file that says where the link led takes its place, so that changing it warns.
fn cut_if_it_leaves(link: &Path, top: &Path) -> io::Result<bool> {
    let target = fs::read_link(link)?;
    let end = link
        .canonicalize()
        .unwrap_or_else(|_| without_parents(&link.with_file_name("").join(&target)));
    if end.starts_with(top) {
        return Ok(false);
    }
    fs::remove_file(link)?;
    fs::write(link, format!("a link that leaves the repository, to {}\n", target.display()))?;
    Ok(true)
}

#[derive(Default)]
struct Writer<'a> {
    stores: HashMap<&'a Repository, Objects>,
}

impl<'a> Writer<'a> {
    fn write(&mut self, entry: &'a Entry, to: &Path) -> io::Result<()> {
        match entry {
            Entry::OnDisk { path, is_link: true } => symlink(fs::read_link(path)?, to),
            Entry::OnDisk { path, is_link: false } => fs::copy(path, to).map(drop),
            Entry::Converted { path } => {
                let bytes = fs::read(path)?;
                let lines = bytes.split(|&byte| byte == b'\n');
                let lines: Vec<_> =
                    lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line)).collect();
                fs::write(to, lines.join(&b'\n'))?;
                fs::set_permissions(to, fs::metadata(path)?.permissions())
            }
            Entry::Submodule { commit } => writeln!(File::create_new(to)?, "submodule {commit}"),
            Entry::Stored { repository, object, mode: Mode::Link } => {
                let mut target = Vec::new();
                self.store_of(repository)?.copy(object, &mut target)?;
                symlink(PathBuf::from(OsString::from_vec(target)), to)
            }
            Entry::Stored { repository, object, mode } => {
                let permissions = if *mode == Mode::Executable { 0o755 } else { 0o644 };
                let mut file =
                    File::options().write(true).create_new(true).mode(permissions).open(to)?;
                self.store_of(repository)?.copy(object, &mut file)
            }
        }
    }

    fn store_of(&mut self, repository: &'a Repository) -> io::Result<&mut Objects> {
        Ok(match self.stores.entry(repository) {
            Slot::Occupied(open) => open.into_mut(),
            Slot::Vacant(slot) => slot.insert(Objects::open(repository)?),
        })
    }
}

/// A running `git cat-file --batch`.
struct Objects {
    git: Child,
    answers: BufReader<ChildStdout>,
}

impl Objects {
    fn open(repository: &Repository) -> io::Result<Self> {
        let mut command = repository.command(&["cat-file", "--batch"]);
        let mut git = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(git.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Self { git, answers })
    }

    fn copy(&mut self, object: &str, to: &mut impl Write) -> io::Result<()> {
        let questions = self.git.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        questions.write_all(format!("{object}\n").as_bytes())?;
        // The answer is `ID blob LENGTH`, the bytes, and a line break.
        let mut heading = String::new();
        self.answers.read_line(&mut heading)?;
        let length = heading.trim_end().rsplit(' ').next().and_then(|word| word.parse().ok());
        let length = length.ok_or_else(|| io::Error::other("git lacks its content; fetch it"))?;
        io::copy(&mut self.answers.by_ref().take(length), to)?;
        self.answers.read_exact(&mut [0])
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        self.git.kill().ok();
        self.git.wait().ok();
    }
}
