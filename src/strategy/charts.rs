//! A HelmRelease changes when the source of its chart does, though its own manifest is the same.

use foldhash::HashMap;

use super::changes::NOT_A_WORKLOAD;
use super::{Judgement, Reason};
use crate::deployer::{SourceRef, chart_source, is_release, is_source_version};
use crate::diagnostic::{ReasonCode, WarningCode};
use crate::fleet::Subject;
use crate::kube::{Identity, Resource};
use crate::warning::Warning;

#[derive(Clone)]
pub struct ChartUse {
    user: Resource,
    is_workload: bool,
    source: SourceRef,
}

impl ChartUse {
    /// None for a new object, which has its own reason.
    pub fn of(subject: &Subject, is_workload: bool) -> Option<Self> {
        let desired = subject.running.and(subject.desired)?;
        let source = chart_source(subject.resource, &desired.value)?;
        Some(Self { user: subject.resource.clone(), is_workload, source })
    }
}

/// Gives a reason to each release among one target's judgements whose source changes its version.
/// For a release that is no workload, it returns a warning instead.
pub fn follow_chart_sources(judgements: &mut [Judgement]) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for (position, reason) in reasons_from_sources(judgements) {
        let judgement = &mut judgements[position];
        if judgement.chart.as_ref().is_some_and(|chart| chart.is_workload) {
            judgement.reasons.push(reason.into());
        } else {
            let warning = Warning::new(WarningCode::NotGated, NOT_A_WORKLOAD);
            warnings.push(Warning { resource: reason.resource, ..warning });
        }
    }
    warnings
}

/// Each with the position of its release's judgement.
fn reasons_from_sources(judgements: &[Judgement]) -> Vec<(usize, Reason)> {
    let uses = || {
        let numbered = judgements.iter().enumerate();
        numbered.filter_map(|(position, judgement)| Some((position, judgement.chart.as_ref()?)))
    };
    if uses().next().is_none() {
        return Vec::new();
    }
    // The source that changes, by each source that leads to it.
    let mut changed: HashMap<Identity, &Resource> = HashMap::default();
    for reason in judgements.iter().flat_map(|judgement| &judgement.reasons) {
        if let (Some(source), Some(path)) = (&reason.resource, &reason.path)
            && is_source_version(source, path)
        {
            changed.insert(source.identity(), source);
        }
    }
    // A HelmChart stands between a release and a repository.
    for (_, chart) in uses().filter(|(_, chart)| !is_release(&chart.user)) {
        if let Some(&source) = changed.get(&chart.source.identity()) {
            changed.entry(chart.user.identity()).or_insert(source);
        }
    }
    let mut reasons = Vec::new();
    for (position, chart) in uses().filter(|(_, chart)| is_release(&chart.user)) {
        if let Some(source) = changed.get(&chart.source.identity()) {
            let what = format_args!("gets another chart from {source}");
            let reason = Reason::about(&chart.user, ReasonCode::SpecChanged, what);
            reasons.push((position, Reason { path: Some(chart.source.path.clone()), ..reason }));
        }
    }
    reasons
}
