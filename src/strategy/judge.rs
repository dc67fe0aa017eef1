//! The verdict on one target, from its resources one by one.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::Strategy::{self, PipelineSync, QuickSync};
use super::{Gate, Reason, RuleSet, TargetDecision, reasons, templates};
use crate::diagnostic::{Error, ErrorCode, ReasonCode, Result, WarningCode};
use crate::fleet::{LoadedTarget, Subject};
use crate::kube::Object;
use crate::redaction::Screened;
use crate::warning::Warning;

pub struct Judge<'a> {
    gate: &'a Gate,
    target: &'a LoadedTarget<'a>,
    /// Whether running and desired have any.
    has_workloads: [bool; 2],
    /// Something of a named workload's kind goes, so that workload may only be its new name.
    loses_named_kind: bool,
    reasons: Vec<Reason>,
    images: BTreeSet<String>,
    found_workloads: HashSet<usize>,
    pub warnings: Vec<Warning>,
}

pub struct Verdict {
    pub decision: TargetDecision,
    pub images: BTreeSet<String>,
    /// The entries of `workloads` that match a desired object here.
    pub found_workloads: HashSet<usize>,
    pub warnings: Vec<Warning>,
}

impl<'a> Judge<'a> {
    pub fn new(gate: &'a Gate, target: &'a LoadedTarget) -> Result<Self> {
        let has_objects =
            |side: usize| target.pairs.iter().any(|pair| pair.objects[side].is_some());
        let mut warnings = target.warnings.clone();
        if !has_objects(1) && !gate.allow_empty && !target.target.is_removed {
            if has_objects(0) {
                let name = &target.target.name;
                let message = format!(
                    "target {name} has running objects and no desired ones, as after a failed render; set allowEmpty if that is meant"
                );
                return Err(Error::new(ErrorCode::EmptyTarget, message).at_pointer("/desired"));
            }
            warnings
                .push(Warning::new(WarningCode::NoObjects, "Neither side has any object here."));
        }
        let (reasons, images, found_workloads) = Default::default();
        Ok(Self {
            gate,
            target,
            has_workloads: [false; 2],
            loses_named_kind: false,
            reasons,
            images,
            found_workloads,
            warnings,
        })
    }

    fn is_workload(&self, subject: &Subject, side: usize, has_template: bool) -> bool {
        let named = &self.gate.fleet.workloads[side];
        match self.gate.rule_set {
            _ if !named.is_empty() => {
                named.iter().any(|workload| workload.selects(subject.resource))
            }
            RuleSet::Standard => has_template,
            RuleSet::Pipecd => subject.resource.kind == "Deployment",
        }
    }

    pub fn see(&mut self, subject: &Subject) -> Result<()> {
        let (resource, shape) = (subject.resource, subject.kind.shape);
        let find = |object: Option<&'_ Object>| {
            object.is_some_and(|object| {
                !templates::find(Screened::hidden(&object.value), shape).is_empty()
            })
        };
        let mut has_template = false;
        self.gate.rules.work.spend(self.gate.fleet.workloads.iter().map(Vec::len).sum(), || 1)?;
        if let Some(desired) = subject.desired {
            let screen = subject.redaction.screen(&desired.value);
            let templates = templates::find(screen.root(), shape);
            has_template = !templates.is_empty();
            self.images
                .extend(templates.iter().flat_map(templates::Template::images).map(String::from));
            let named = self.gate.fleet.workloads[1].iter().enumerate();
            self.found_workloads.extend(
                named.filter(|(_, workload)| workload.selects(resource)).map(|(index, _)| index),
            );
        }
        has_template |= !subject.is_untouched && find(subject.running);
        let is_workload = self.is_workload(subject, 1, has_template);
        let was_workload = is_workload || self.is_workload(subject, 0, has_template);
        let stays = subject.desired.is_some() || subject.rules.ignores_object;
        self.has_workloads[0] |= was_workload && subject.running.is_some();
        self.loses_named_kind |= !stays
            && self.gate.fleet.workloads[1].iter().any(|named| named.kind() == resource.kind);
        self.has_workloads[1] |= is_workload && stays;
        if subject.is_untouched || (subject.rules.ignores_object && subject.running.is_some()) {
            return Ok(());
        }

        let (code, strategy, verb) = match (subject.running, subject.desired) {
            (None, _) if is_workload => (ReasonCode::WorkloadAdded, PipelineSync, "added"),
            (None, _) if subject.is_config() => (ReasonCode::ConfigAdded, PipelineSync, "added"),
            (None, _) => (ReasonCode::ResourceAdded, QuickSync, "added"),
            (_, None) if was_workload => (ReasonCode::WorkloadRemoved, QuickSync, "removed"),
            (_, None) if subject.is_config() => {
                (ReasonCode::ConfigRemoved, PipelineSync, "removed")
            }
            (_, None) => (ReasonCode::ResourceRemoved, QuickSync, "removed"),
            _ => return self.compare(subject, is_workload),
        };
        let reason = Reason::new(code, strategy, format!("{resource} is {verb}"));
        self.gate.answer.add(1 + reason.message.len() / 32)?;
        self.reasons.push(Reason { resource: Some(resource.clone()), ..reason });
        Ok(())
    }

    fn compare(&mut self, subject: &Subject, is_workload: bool) -> Result<()> {
        if let Some(sides) = subject.running_side()?.zip(subject.desired_side()?) {
            let (gate, warnings) = (self.gate, &mut self.warnings);
            self.reasons.extend(reasons::of_change(
                gate,
                subject,
                sides.into(),
                is_workload,
                warnings,
            )?);
        }
        Ok(())
    }

    pub fn finish(mut self) -> Verdict {
        let target = self.target.target;
        let is_pipecd = self.gate.rule_set == RuleSet::Pipecd;
        self.has_workloads[0] |= self.has_workloads[1] && self.loses_named_kind && !is_pipecd;
        for reason in &mut self.reasons {
            match reason.code {
                ReasonCode::WorkloadAdded if !self.has_workloads[0] => {
                    (reason.code, reason.strategy) = (ReasonCode::ResourceAdded, QuickSync)
                }
                ReasonCode::WorkloadAdded if is_pipecd => reason.strategy = QuickSync,
                _ if is_pipecd && self.has_workloads == [false; 2] => reason.strategy = QuickSync,
                _ => {}
            }
        }
        let overriding = match self.has_workloads {
            _ if target.is_removed => Some((ReasonCode::TargetRemoved, "the target is removed")),
            _ if self.reasons.is_empty() => None,
            [false, true] => Some((
                ReasonCode::NoRunningWorkloads,
                "no workload runs yet, so nothing can roll out progressively",
            )),
            [true, false] => Some((
                ReasonCode::NoDesiredWorkloads,
                "no workload is left, so nothing can roll out progressively",
            )),
            _ => None,
        };
        let mut strategy =
            self.reasons.iter().map(|reason| reason.strategy).max().unwrap_or(QuickSync);
        if let Some((code, message)) = overriding {
            self.reasons.insert(0, Reason::new(code, QuickSync, message.into()));
            strategy = QuickSync;
        }
        if target.is_removed {
            self.warnings.push(Warning::new(
                WarningCode::TargetRemoved,
                "Only the running side has this target. All its objects go.",
            ));
        }
        self.warnings.iter_mut().for_each(|warning| warning.target = Some(target.name.clone()));
        let changed = !self.reasons.is_empty();
        let summary = if changed {
            format!("{}: {}.", strategy.name(), cause(strategy, &self.reasons))
        } else {
            "Nothing changes.".into()
        };
        let namespace = target.sides[usize::from(!target.is_removed)].namespace.clone();
        let decision = TargetDecision {
            name: target.name.clone(),
            strategy,
            changed,
            summary,
            reasons: self.reasons,
            namespace,
        };
        Verdict {
            decision,
            images: self.images,
            found_workloads: self.found_workloads,
            warnings: self.warnings,
        }
    }
}

/// The reason that says most about a verdict, and how many others there are.
pub fn cause(strategy: Strategy, reasons: &[Reason]) -> String {
    let deciding = reasons.iter().filter(|reason| reason.strategy == strategy);
    let leading = deciding
        .min_by_key(|reason| reason.code != ReasonCode::ImageChanged)
        .map_or("", |reason| &reason.message);
    match reasons.len() {
        ..=1 => leading.into(),
        2 => format!("{leading}, and 1 more reason"),
        count => format!("{leading}, and {} more reasons", count - 1),
    }
}
