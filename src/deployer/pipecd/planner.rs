//! The steps of PipeCD's planner that come before it looks at any manifest.

use regex_lite::RegexBuilder;

use crate::diagnostic::{Error, ErrorCode, Result, limits};

/// Matching takes time by the size of the pattern times that of the message.
const MAX_PATTERN_BYTES: usize = 32 << 10;
const MAX_MESSAGE_BYTES: usize = 64 << 10;

#[derive(Clone)]
pub struct Planner {
    pub has_pipeline: bool,
    pub(super) always_uses_pipeline: bool,
    /// Patterns for the commit message.
    pub(super) pipeline_commits: Option<String>,
    pub(super) quick_sync_commits: Option<String>,
}

/// A decision that no manifest can change.
#[derive(Clone, Copy)]
pub enum Ruling {
    NoPipeline,
    AlwaysUsePipeline,
    CommitAsksForPipeline,
    CommitAsksForQuickSync,
}

impl Planner {
    /// None if the manifests decide.
    pub fn ruling(&self, commit_message: Option<&str>) -> Result<Option<Ruling>> {
        let matches = |pattern: &Option<String>| match (pattern, commit_message) {
            (Some(pattern), Some(message)) => is_match(pattern, message),
            _ => Ok(false),
        };
        Ok(if !self.has_pipeline {
            Some(Ruling::NoPipeline)
        } else if self.always_uses_pipeline {
            Some(Ruling::AlwaysUsePipeline)
        } else if matches(&self.pipeline_commits)? {
            Some(Ruling::CommitAsksForPipeline)
        } else if matches(&self.quick_sync_commits)? {
            Some(Ruling::CommitAsksForQuickSync)
        } else {
            None
        })
    }

    pub fn reads_commit_message(&self) -> bool {
        self.pipeline_commits.is_some() || self.quick_sync_commits.is_some()
    }
}

fn is_match(pattern: &str, message: &str) -> Result<bool> {
    limits::check(message.len(), "bytes in a commit message", MAX_MESSAGE_BYTES)
        .map_err(|error| error.at_pointer("/commitMessage"))?;
    // The whole pattern is parsed before its compiled size is looked at.
    limits::check(pattern.len(), "bytes in a commitMatcher pattern", MAX_PATTERN_BYTES)
        .map_err(|error| error.at_pointer("/desired"))?;
    let regex =
        RegexBuilder::new(pattern).size_limit(MAX_PATTERN_BYTES).build().map_err(|cause| {
            let message =
                format!("a pattern of the config's commitMatcher cannot be used: {cause}");
            Error::new(ErrorCode::InvalidAppConfig, message).at_pointer("/desired")
        })?;
    Ok(regex.is_match(message))
}
