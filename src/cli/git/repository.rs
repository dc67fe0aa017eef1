//! Asks git about a repository, with commands that leave its working tree and index alone, and run no filter.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};

const HOW_TO_FETCH: &str = "run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, \
    or check out with `fetch-depth: 0` on GitHub or `GIT_DEPTH: 0` on GitLab";

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Repository {
    pub top: PathBuf,
}

impl Repository {
    /// The repository that holds `path`, and the path from its top. The path need not exist.
    pub fn around(path: &Path) -> Result<(Self, PathBuf), String> {
        let unusable = |error| format!("cannot use {}: {error}", path.display());
        let path = without_parents(&std::path::absolute(path).map_err(unusable)?);
        let nearest = path.ancestors().find(|folder| folder.is_dir()).unwrap_or(&path);
        let printed = Self { top: nearest.into() }.run(&["rev-parse", "--show-toplevel"])?;
        let top = Path::new(OsStr::from_bytes(printed.strip_suffix(b"\n").unwrap_or(&printed)));
        // Links above the top are resolved. Those below it are part of the change.
        let is_top = |folder: &&Path| folder.canonicalize().is_ok_and(|real| real == top);
        let inner = match path.ancestors().filter(is_top).last() {
            Some(spelt) => path.strip_prefix(spelt).map(PathBuf::from),
            None => path.canonicalize().map_err(unusable)?.strip_prefix(top).map(PathBuf::from),
        };
        let inner = inner.map_err(|_| format!("{} is outside the repository", path.display()))?;
        Ok((Self { top: top.into() }, inner))
    }

    /// None unless a submodule or another repository is checked out there.
    pub fn nested_at(&self, path: &Path) -> Option<Self> {
        let top = self.top.join(path);
        top.join(".git").exists().then_some(Self { top })
    }

    pub fn command(&self, words: &[&str]) -> Command {
        let mut git = Command::new("git");
        git.args(["-c", "core.fsmonitor=false"]).args(words).current_dir(&self.top);
        // Git sets these for a hook, and they would lead it away from a submodule.
        for variable in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"] {
            git.env_remove(variable);
        }
        git.stdin(Stdio::null());
        git
    }

    pub fn run(&self, words: &[&str]) -> Result<Vec<u8>, String> {
        let output = self.command(words).output();
        let output = output.map_err(|error| format!("--git cannot run git: {error}"))?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            return Err(format!("git: {}", Vec::from_iter(said.split_whitespace()).join(" ")));
        }
        Ok(output.stdout)
    }

    fn line(&self, words: &[&str]) -> Option<String> {
        Some(String::from_utf8_lossy(&self.run(words).ok()?).trim().into())
    }

    fn is_shallow(&self) -> bool {
        self.line(&["rev-parse", "--is-shallow-repository"]).is_some_and(|answer| answer == "true")
    }

    /// A partial clone would fetch each missing file by itself, but a diff fetches them all at once.
    pub fn fetch_files_of(&self, commit: &str, folder: &Path) {
        if self.line(&["config", "--get-regexp", r"^remote\..*\.promisor$"]).is_some()
            && let Some(empty) = self.line(&["hash-object", "-t", "tree", "--stdin"])
        {
            let words =
                ["--literal-pathspecs", "diff-tree", "-r", "--shortstat", &empty, commit, "--"];
            self.command(&words).arg(Path::new(".").join(folder)).output().ok();
        }
    }

    pub fn converts_all_line_ends(&self) -> bool {
        self.line(&["config", "--type=bool-or-str", "core.autocrlf"])
            .is_some_and(|it| it == "true" || it == "input")
    }

    /// Its id, if the repository has it.
    pub fn find(&self, revision: &str) -> Option<String> {
        let commit = format!("{revision}^{{commit}}");
        self.line(&["rev-parse", "--verify", "--quiet", "--end-of-options", &commit])
    }

    pub fn commit(&self, revision: &str) -> Result<String, String> {
        self.find(revision).ok_or_else(|| {
            let remote = format!("origin/{revision}");
            if self.find(&remote).is_some() {
                format!("there is no commit {revision}, but there is {remote}")
            } else if self.is_shallow() {
                format!("this clone is shallow and lacks {revision}; {HOW_TO_FETCH}")
            } else {
                format!("there is no commit {revision}; check its name, or fetch it")
            }
        })
    }

    pub fn merge_base(&self, base: &str, head: &str) -> Result<String, String> {
        self.line(&["merge-base", &self.commit(base)?, head]).ok_or_else(|| {
            if self.is_shallow() {
                format!("this clone is shallow and lacks the commit where the change left {base}; {HOW_TO_FETCH}")
            } else {
                format!("the change has no history in common with {base}")
            }
        })
    }
}

/// Git too reads `..` by the names alone.
pub fn without_parents(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    plain
}
