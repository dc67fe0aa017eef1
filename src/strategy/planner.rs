//! What a PipeCD application config says about the strategy, whatever the manifests are.

use super::{Reason, RuleSet, Strategy, Verdict};
use crate::deployer::pipecd::Ruling;
use crate::diagnostic::{ReasonCode, Result, WarningCode};
use crate::fleet::Fleet;
use crate::warning::Warning;

pub struct Planning<'a> {
    fleet: &'a Fleet,
    rule_set: RuleSet,
    has_commit_message: bool,
    /// Only under PipeCD's rules.
    ruling: Option<Ruling>,
}

impl<'a> Planning<'a> {
    pub fn new(fleet: &'a Fleet, rule_set: RuleSet, commit_message: Option<&str>) -> Result<Self> {
        let ruling = match fleet.planner() {
            Some(planner) if rule_set == RuleSet::Pipecd => planner.ruling(commit_message)?,
            _ => None,
        };
        Ok(Self { fleet, rule_set, has_commit_message: commit_message.is_some(), ruling })
    }

    /// The reason that decides every target, if there is one.
    pub fn reason(&self) -> Option<Reason> {
        Some(match self.ruling? {
            Ruling::NoPipeline => Reason::new(ReasonCode::NoPipeline, "the config has no pipeline"),
            Ruling::AlwaysUsePipeline => {
                Reason::new(ReasonCode::AlwaysUsePipeline, "the config sets alwaysUsePipeline")
            }
            Ruling::CommitAsksForPipeline => {
                Reason::new(ReasonCode::CommitMatched, "the commit message asks for the pipeline")
            }
            Ruling::CommitAsksForQuickSync => Reason {
                strategy: Strategy::QuickSync,
                ..Reason::new(ReasonCode::CommitMatched, "the commit message asks for a quick sync")
            },
        })
    }

    /// Where PipeCD may not do what this verdict says.
    pub fn doubt_about(&self, verdict: &Verdict) -> Option<Warning> {
        let planner = self.fleet.planner().filter(|_| self.fleet.has_running())?;
        if verdict.strategy == Strategy::PipelineSync && !planner.has_pipeline {
            let message = "The config has no pipeline, so PipeCD will apply this change at once.";
            return Some(Warning::new(WarningCode::NoPipeline, message));
        }
        let is_open = self.rule_set == RuleSet::Pipecd && self.ruling.is_none();
        let message = "The config's commitMatcher can overrule this verdict. Send `commitMessage`.";
        (is_open
            && verdict.is_change()
            && planner.reads_commit_message()
            && !self.has_commit_message)
            .then(|| Warning::new(WarningCode::NoCommitMessage, message))
    }

    /// What the request gives for the planner in vain.
    pub fn unused(&self) -> Option<Warning> {
        let is_planned = self.rule_set == RuleSet::Pipecd && self.fleet.planner().is_some();
        let message = match self.fleet.unread_config() {
            Some(name) if self.rule_set == RuleSet::Pipecd => format!(
                "{name} is not read, so its planner does not apply. A config counts only if it is for Kubernetes and the request names no targets."
            ),
            _ if self.has_commit_message && !is_planned => {
                "commitMessage counts only under `rules: pipecd`, with an application config."
                    .into()
            }
            _ => return None,
        };
        Some(Warning::new(WarningCode::UnusedOption, message))
    }
}
