//! A Namespace or a CRD takes its objects with it when it is deleted, whatever marks them as kept.

use std::sync::Arc;

use foldhash::HashSet;

use super::{Action, ResourcePlan};
use crate::data::value::text;
use crate::diagnostic::WarningCode;
use crate::fleet::{Pair, Side};
use crate::kube::Resource;
use crate::warning::Warning;

/// Those that one target's plan deletes.
#[derive(Default)]
pub struct Containers<'a> {
    namespaces: HashSet<&'a str>,
    /// By group and kind.
    kinds: HashSet<(&'a str, &'a str)>,
}

impl<'a> Containers<'a> {
    pub fn note(&mut self, pair: &'a Pair, action: Action) {
        if !matches!(action, Action::Delete | Action::Replace) {
            return;
        }
        if pair.resource.is("", "Namespace") {
            self.namespaces.insert(&pair.resource.name);
        } else if pair.resource.is("apiextensions.k8s.io", "CustomResourceDefinition")
            && let Some(definition) = pair.on(Side::Running)
        {
            let spec = &definition.value["spec"];
            self.kinds.insert((text(&spec["group"]), text(&spec["names"]["kind"])));
        }
    }

    /// Turns each orphan inside one into a deletion.
    pub fn take_orphans_along(&self, plans: &mut [Arc<ResourcePlan>]) -> Vec<Warning> {
        let mut warnings = Vec::new();
        for plan in plans.iter_mut().filter(|plan| plan.action == Action::Orphan) {
            let Some(container) = self.around(&plan.resource) else { continue };
            Arc::make_mut(plan).action = Action::Delete;
            let message =
                format!("It is marked to be kept, but goes when its {container} is deleted.");
            warnings
                .push(Warning::new(WarningCode::DataLoss, message).about(plan.resource.clone()));
        }
        warnings
    }

    fn around(&self, resource: &Resource) -> Option<&'static str> {
        let identity = resource.identity();
        if self.namespaces.contains(identity.namespace) {
            Some("Namespace")
        } else {
            self.kinds
                .contains(&(identity.group, identity.kind))
                .then_some("CustomResourceDefinition")
        }
    }
}
