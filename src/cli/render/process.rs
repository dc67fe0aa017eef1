//! One run of a renderer.

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::cli::{credentials, forge};

/// A renderer works on what a pull request says, so it is not given Driftgate's credentials.
const WITHHELD_VARIABLES: [&str; 6] = [
    credentials::TOKEN_VARIABLE,
    credentials::FILE_VARIABLE,
    credentials::GITHUB_REQUEST_URL,
    credentials::GITHUB_REQUEST_TOKEN,
    forge::GITHUB_TOKEN,
    forge::GITLAB_TOKEN,
];
/// A renderer gives its reason last.
const MAX_SAID_LINES: usize = 40;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Invocation {
    program: &'static str,
    /// What a message calls it.
    called: &'static str,
    /// For the message, if it fails.
    hint: Option<String>,
    folder: PathBuf,
    words: Vec<OsString>,
    variables: Vec<(&'static str, OsString)>,
}

#[derive(Debug, thiserror::Error)]
#[error("{summary}")]
pub struct Failed {
    pub(super) summary: String,
    /// The renderer's own message, by lines.
    pub said: Vec<String>,
}

impl Failed {
    pub(super) fn because(summary: String) -> Self {
        Self { summary, said: Vec::new() }
    }

    /// With paths that start at this folder, which may be gone by the time that anyone reads them.
    pub(super) fn without(mut self, folder: &Path) -> Self {
        if folder.parent().is_some() {
            let prefix = format!("{}/", folder.display());
            self.said.iter_mut().for_each(|line| *line = line.replace(&prefix, ""));
        }
        self
    }
}

impl Invocation {
    pub fn new(program: &'static str, folder: &Path) -> Self {
        let (words, variables) = (Vec::new(), Vec::new());
        Self { program, called: program, hint: None, folder: folder.into(), words, variables }
    }

    pub fn called(self, called: &'static str) -> Self {
        Self { called, ..self }
    }

    pub fn with_hint(self, hint: String) -> Self {
        Self { hint: Some(hint), ..self }
    }

    pub fn with(mut self, words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.words.extend(words.into_iter().map(|word| word.as_ref().into()));
        self
    }

    pub fn with_variable(mut self, name: &'static str, value: impl AsRef<OsStr>) -> Self {
        self.variables.push((name, value.as_ref().into()));
        self
    }

    /// What it prints. Its warnings are dropped, unless it fails.
    pub fn run(&self) -> Result<Vec<u8>, Failed> {
        let Self { program, called, .. } = self;
        let mut command = Command::new(program);
        command.args(&self.words).current_dir(&self.folder).stdin(Stdio::null());
        // Kustomize clones remote bases, and nobody is there to type a password.
        command.env("GIT_TERMINAL_PROMPT", "0").envs(self.variables.iter().cloned());
        for variable in WITHHELD_VARIABLES {
            command.env_remove(variable);
        }
        let output = command.output().map_err(|error| {
            Failed::because(match error.kind() {
                ErrorKind::NotFound => format!("{program} is not installed, or not on the PATH"),
                _ => format!("cannot run {program}: {error}"),
            })
        })?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let said = String::from_utf8_lossy(&output.stderr);
        let lines: Vec<&str> = said.lines().filter(|line| !line.trim().is_empty()).collect();
        let last = &lines[lines.len().saturating_sub(MAX_SAID_LINES)..];
        let hint = self.hint.as_ref().map(|hint| format!("; {hint}")).unwrap_or_default();
        Err(Failed {
            summary: format!("{called} failed ({}){hint}", output.status),
            said: last.iter().map(ToString::to_string).collect(),
        })
    }
}
