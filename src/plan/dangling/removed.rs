//! The objects and the keys that a plan removes.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::apiserver::kinds::is_config;
use crate::apiserver::{Body, View};
use crate::budget;
use crate::data::value::{Text, Value};
use crate::diagnostic::Result;
use crate::fleet::{Pair, Side, Subject};
use crate::kube::{Identity, references};
use crate::plan::{Action, ResourcePlan};

/// The keys that a ConfigMap or Secret loses. `merged` is what applying to `remote` leaves.
pub fn keys_lost(
    subject: &Subject,
    action: Action,
    remote: Option<View>,
    merged: &Body,
) -> Result<Vec<Text>> {
    if !is_config(subject.resource) {
        return Ok(Vec::new());
    }
    let (running, desired) = (subject.running_body()?, subject.desired_body()?.unwrap_or(merged));
    Ok(match (running, remote) {
        // A snapshot often leaves Secrets out, and the merge keeps an encrypted one's live data.
        (Some(running), _) if remote.is_none() || subject.is_encrypted() => {
            missing_keys(&running.stored, &desired.stored)
        }
        (_, Some(remote)) if action == Action::Replace => {
            missing_keys(remote.stored, &desired.stored)
        }
        (_, Some(remote)) => missing_keys(remote.stored, &merged.stored),
        (_, None) => Vec::new(),
    })
}

fn missing_keys(old: &Value, new: &Value) -> Vec<Text> {
    const FIELDS: [&str; 2] = ["data", "binaryData"];
    let entries = FIELDS.iter().filter_map(|field| old[*field].as_object()).flatten();
    let is_kept = |key: &str| FIELDS.iter().any(|field| new[*field].get(key).is_some());
    entries.map(|(key, _)| key).filter(|key| !is_kept(key)).cloned().collect()
}

/// What a cluster lacks after a target's plan.
#[derive(Default)]
pub struct Removed<'a> {
    removals: Vec<Removal<'a>>,
    /// Where each object stands among the `removals`.
    positions: HashMap<Identity<'a>, usize>,
}

pub struct Removal<'a> {
    pub object: Identity<'a>,
    /// Empty if all of the object goes.
    pub keys: HashSet<&'a str>,
}

impl<'a> Removed<'a> {
    pub fn by(plans: &'a [Arc<ResourcePlan>]) -> Self {
        let mut removed = Self::default();
        for plan in plans {
            let is_deleted = plan.action == Action::Delete && !comes_back(plan.resource.identity());
            if is_deleted || !plan.keys_lost.is_empty() {
                budget::make_room_in(&removed.removals, 1);
                let object = plan.resource.identity();
                let keys = plan.keys_lost.iter().map(Text::as_str).collect();
                removed.positions.insert(object, removed.removals.len());
                removed.removals.push(Removal { object, keys });
            }
        }
        removed
    }

    /// Without a key, all of the object is lacking.
    pub fn add(&mut self, object: Identity<'a>, key: Option<&'a str>) {
        let position = *self.positions.entry(object).or_insert(self.removals.len());
        if position == self.removals.len() {
            budget::make_room_in(&self.removals, 1);
            self.removals.push(Removal { object, keys: HashSet::default() });
        }
        self.removals[position].keys.extend(key);
    }

    pub fn is_empty(&self) -> bool {
        self.removals.is_empty()
    }

    pub fn spare_what_is_made_by(&mut self, pair: &'a Pair) {
        let identity = pair.resource.identity();
        // A deleted object that is made anew as a hook is there again.
        if self.find(identity).is_some_and(|removal| removal.keys.is_empty()) {
            self.positions.remove(&identity);
        }
        let Some(desired) = pair.on(Side::Desired) else { return };
        for secret in references::secrets_made_from(identity, &desired.value) {
            self.positions.remove(&secret);
        }
    }

    pub fn find(&self, object: Identity) -> Option<&Removal<'a>> {
        Some(&self.removals[*self.positions.get(&object)?])
    }
}

/// Kubernetes keeps these in every namespace.
pub fn comes_back(object: Identity) -> bool {
    matches!(
        (object.group, object.kind, object.name),
        ("", "ServiceAccount", "default") | ("", "ConfigMap", "kube-root-ca.crt")
    )
}
