//! Targets that make the same change in the same circumstances, which is then worked out once.
//!
//! The steps of the pass see a target only through a `Subject` and its `Contexts`. The two keys here
//! hold all that those take from it. Where that cannot be said, nothing is shared.

use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;

use super::Proposal;
use super::contexts::Contexts;
use crate::budget;
use crate::data::value::Text;
use crate::deployer::Deployer;
use crate::fleet::{Autoscaling, LoadedTarget, Pair, Side};
use crate::kube::Original;
use crate::kube::schema::ClusterVersion;
use crate::locking::Locking;

/// What bears on every resource of a target.
#[derive(PartialEq, Eq, Hash)]
struct Circumstances {
    version: ClusterVersion,
    deployer: Option<Deployer>,
    own_crds: Vec<Original>,
    /// The positions of those that are only for some targets, and for this one.
    ignore_rules: Vec<usize>,
    /// The target's own objects that bear on admission.
    context: Vec<Case>,
}

/// What bears on one resource alone.
#[derive(PartialEq, Eq, Hash)]
struct Case {
    running: Option<Original>,
    desired: Option<Original>,
    namespace: Option<Text>,
    autoscaling: Option<Autoscaling>,
}

impl Circumstances {
    /// None if no other target can be known to have them.
    fn of(target: &LoadedTarget, contexts: Option<&Contexts>, proposal: &Proposal) -> Option<Self> {
        // What a cluster holds is its own.
        if proposal.fleet.has_live() || !proposal.fleet.has_several_targets() {
            return None;
        }
        let context = contexts.iter().flat_map(|contexts| &contexts.sources);
        Some(Self {
            version: target.schemas.cluster_version(),
            deployer: target.target.deployer,
            own_crds: target.own_crds.iter().map(|crd| crd.original).collect::<Option<_>>()?,
            ignore_rules: proposal.filters.rules_naming(&target.target.name),
            context: context
                .map(|&at| Case::of(target, &target.pairs[at]))
                .collect::<Option<_>>()?,
        })
    }
}

impl Case {
    /// None if no other target has these manifests.
    fn of(target: &LoadedTarget, pair: &Pair) -> Option<Self> {
        let original_on = |side| match pair.on(side) {
            Some(object) => object.original.map(Some),
            None => Some(None),
        };
        Some(Self {
            running: original_on(Side::Running)?,
            desired: original_on(Side::Desired)?,
            namespace: pair.resource.namespace.clone(),
            autoscaling: target.autoscaling(&pair.resource).cloned(),
        })
    }
}

type ByCase<T> = Mutex<HashMap<Case, Arc<OnceLock<T>>>>;

/// What has been found for the resources of one request.
pub struct Precedents<T>(Mutex<HashMap<Circumstances, Arc<ByCase<T>>>>);

/// Those that hold in one target.
pub struct TargetPrecedents<'a, T> {
    target: &'a LoadedTarget<'a>,
    by_case: Option<Arc<ByCase<T>>>,
}

impl<T> Precedents<T> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    pub fn of<'a>(
        &self,
        target: &'a LoadedTarget,
        contexts: Option<&Contexts>,
        proposal: &Proposal,
    ) -> TargetPrecedents<'a, T> {
        let circumstances = Circumstances::of(target, contexts, proposal);
        let by_case = circumstances.map(|key| self.0.locked().entry(key).or_default().clone());
        TargetPrecedents { target, by_case }
    }
}

impl<T: Clone> TargetPrecedents<'_, T> {
    /// What `work` gives for this pair, or has given for one like it.
    pub fn get_or(&self, pair: &Pair, work: impl FnOnce() -> T) -> T {
        let Some(by_case) = &self.by_case else { return work() };
        // An untouched manifest takes too little work to be worth the memory.
        let case = Case::of(self.target, pair).filter(|case| case.running != case.desired);
        let Some(case) = case else { return work() };
        budget::make_room(0);
        let precedent = by_case.locked().entry(case).or_default().clone();
        precedent.get_or_init(work).clone()
    }
}
