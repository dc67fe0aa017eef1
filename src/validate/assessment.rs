//! All that is found against one object.

use foldhash::HashSet;
use indexmap::IndexSet;

use super::Refusal;
use crate::budget;
use crate::data::path::FieldPath;
use crate::diagnostic::{RefusalCode, WarningCode};
use crate::warning::Warning;

const OF_PODS: &str = "Its Pods would be refused";

#[derive(Clone, Default)]
pub struct Assessment {
    pub refusals: Vec<Refusal>,
    /// Those of a workload's Pods. They stay refusals until `finish`, so that they can be doubted too.
    pub of_pods: Vec<Refusal>,
    /// They name no resource yet.
    pub warnings: Vec<Warning>,
}

/// What makes refusals under two contexts the same one. A message may quote a bound that differs.
#[derive(PartialEq, Eq, Hash)]
struct Cause<'a> {
    reason: RefusalCode,
    policy: Option<&'a str>,
    path: Option<&'a FieldPath>,
    /// Only for a policy's, which has no path.
    message: Option<&'a str>,
}

impl<'a> Cause<'a> {
    fn of(refusal: &'a Refusal) -> Self {
        let (policy, path) = (refusal.policy.as_deref(), refusal.path.as_ref());
        Self {
            reason: refusal.reason,
            policy,
            path,
            message: path.is_none().then_some(&refusal.message),
        }
    }
}

impl Assessment {
    pub fn of_warnings(warnings: Vec<Warning>) -> Self {
        Self { warnings, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.refusals.is_empty() && self.of_pods.is_empty() && self.warnings.is_empty()
    }

    pub fn append(&mut self, mut other: Self) {
        budget::make_room_in(&self.refusals, other.refusals.len());
        self.refusals.append(&mut other.refusals);
        self.of_pods.append(&mut other.of_pods);
        budget::make_room_in(&self.warnings, other.warnings.len());
        self.warnings.append(&mut other.warnings);
    }

    /// Leaves what `other` has not found too.
    pub fn subtract(&mut self, other: &Self) {
        let causes: HashSet<_> =
            other.refusals.iter().chain(&other.of_pods).map(Cause::of).collect();
        self.refusals.retain(|refusal| !causes.contains(&Cause::of(refusal)));
        self.of_pods.retain(|refusal| !causes.contains(&Cause::of(refusal)));
        let warnings = HashSet::from_iter(&other.warnings);
        self.warnings.retain(|warning| !warnings.contains(warning));
    }

    /// Turns all its refusals into warnings, each after a clause that says why.
    pub fn soften(&mut self, code: WarningCode, why: &str) {
        let own = self.refusals.drain(..).map(|refusal| refusal.into_warning_after(code, why));
        self.warnings.extend(own);
        for refusal in self.of_pods.drain(..) {
            self.warnings.push(refusal.into_warning_after(code, &format!("{why}: {OF_PODS}")));
        }
    }

    /// Makes `PodsRefused` of what is left in `of_pods`.
    pub fn finish(&mut self) {
        let of_pods = self.of_pods.drain(..);
        self.warnings
            .extend(of_pods.map(|it| it.into_warning_after(WarningCode::PodsRefused, OF_PODS)));
    }

    pub(super) fn drop_repeats(&mut self) {
        self.refusals = IndexSet::<_>::from_iter(self.refusals.drain(..)).into_iter().collect();
        self.warnings = IndexSet::<_>::from_iter(self.warnings.drain(..)).into_iter().collect();
    }
}
