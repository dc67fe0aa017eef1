//! The objects that a cluster holds once a plan is carried out.

use crate::deployer::Handling;
use crate::fleet::{Pair, Side, Subject};
use crate::plan::{Action, ResourcePlan};

/// What says best what the cluster holds of an object once the plan is carried out.
#[derive(Clone, Copy, PartialEq)]
pub enum Afterwards {
    /// Nothing touches it, and this side has it.
    Stays(Side),
    /// It is made from the desired manifest alone.
    AsDesired,
    /// The desired manifest is merged into what this side has.
    MergedInto(Side),
}

impl Afterwards {
    /// None if the cluster holds nothing, as far as the manifests tell.
    pub fn of(subject: &Subject, plan: &ResourcePlan) -> Option<Self> {
        let as_it_is = if subject.live.is_some() { Side::Live } else { Side::Running };
        match plan.action {
            Action::Delete
                if subject.handling == (Handling::Withdrawn { is_remade_as_hook: true }) =>
            {
                Some(Self::AsDesired)
            }
            Action::Delete => None,
            Action::Orphan => Some(Self::Stays(as_it_is)),
            Action::Unchanged if subject.is_left_alone() => Some(Self::Stays(as_it_is)),
            _ if subject.desired.is_none() => None,
            Action::Unchanged | Action::Update
                if subject.may_keep_more() && !plan.is_hook && subject.overwrite().is_none() =>
            {
                Some(Self::MergedInto(as_it_is))
            }
            _ => Some(Self::AsDesired),
        }
    }

    pub fn side(self) -> Side {
        match self {
            Self::Stays(side) => side,
            Self::AsDesired | Self::MergedInto(_) => Side::Desired,
        }
    }
}

/// An object that the cluster holds afterwards, unless its Namespace is deleted.
pub struct Survivor<'a> {
    pub pair: &'a Pair<'a>,
    pub afterwards: Afterwards,
}
