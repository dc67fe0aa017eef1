//! Driftgate as a pull-request check: git, renderers, forges and OIDC.

mod comments;
mod forge;
mod git;
mod issuer;
mod oidc;
mod recipes;
mod render;
mod renderers;

use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::harness::{driftgate, shell, text, write};
use crate::support::each;
use crate::support::objects::{claim, deployment};

/// A git repository, on its branch `main`.
struct Repository(TempDir);

impl Repository {
    fn empty() -> Self {
        let repository = Self(TempDir::new().unwrap());
        repository.sh("git init -qb main && git commit -q --allow-empty -m start");
        repository
    }

    /// `main` has the clusters `eu` and `us`, and the branch `change` gives `eu` a new image.
    fn with_change() -> Self {
        let repository = Self::empty();
        for cluster in ["eu", "us"] {
            repository.write(&format!("k8s/{cluster}/web.yaml"), deployment("web:1"));
            repository.write(&format!("k8s/{cluster}/claim.yaml"), claim());
        }
        repository.commit();
        repository.sh("git checkout -qb change");
        repository.write("k8s/eu/web.yaml", deployment("web:2"));
        repository.commit();
        repository
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    #[track_caller]
    fn sh(&self, script: &str) -> String {
        shell(self.path(), script).trim().into()
    }

    fn write(&self, name: &str, content: impl ToString) {
        write(self.path(), name, content.to_string());
    }

    fn commit(&self) -> String {
        self.sh("git add -A && git commit -qm next && git rev-parse HEAD")
    }

    /// As a forge does for a pull request's job, after `main` has lost a claim. It gives the merge.
    fn merge_into_a_main_that_moved(&self) -> String {
        self.sh("git checkout -q main && git rm -q k8s/us/claim.yaml && git commit -qm other");
        self.sh("git checkout -q --detach && git merge -q --no-ff -m merge change && git rev-parse HEAD")
    }

    /// The words are separated by spaces.
    fn driftgate(&self, words: &str) -> Command {
        let mut command = driftgate();
        command.args(words.split_whitespace()).current_dir(self.path());
        command
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("HOME", self.path().join(".git/home"));
        command
    }

    fn plan(&self, words: &str) -> Run {
        Run::of(&mut self.driftgate(&format!("plan --output=json {words}")))
    }
}

#[derive(Debug)]
struct Run {
    code: i32,
    output: String,
    said: String,
}

impl Run {
    fn of(command: &mut Command) -> Self {
        let done = command.output().unwrap();
        Self {
            code: done.status.code().unwrap(),
            output: text(&done.stdout),
            said: text(&done.stderr),
        }
    }

    #[track_caller]
    fn json(&self) -> Value {
        assert_eq!(self.code, 0, "{}", self.said);
        serde_json::from_str(&self.output).unwrap()
    }

    /// Each object that changes, as `TARGET ACTION NAME`.
    #[track_caller]
    fn changes(&self) -> Vec<String> {
        let mut changes = Vec::new();
        for target in self.json()["targets"].as_array().unwrap() {
            for object in target["resources"].as_array().unwrap() {
                let words = [&target["name"], &object["action"], &object["resource"]["name"]];
                changes.push(words.map(|word| word.as_str().unwrap()).join(" "));
            }
        }
        changes.retain(|change| !change.contains(" unchanged "));
        changes.sort();
        changes
    }

    /// The files that changed and that nothing reads.
    #[track_caller]
    fn unclaimed(&self) -> Vec<String> {
        let messages = each(&self.json()["warnings"], "message");
        messages.iter().filter_map(|it| Some(it.split_once(" changed, but")?.0.into())).collect()
    }

    #[track_caller]
    fn fails_with(&self, words: &str) {
        assert!(self.code == 2 && self.output.is_empty() && self.said.contains(words), "{self:?}");
    }
}

const NOTHING: [&str; 0] = [];
