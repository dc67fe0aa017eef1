//! What desired objects need, and a snapshot shows their cluster not to have.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::removed::{Removed, comes_back};
use super::search::Need;
use super::{Needer, Survivor, name_for};
use crate::apiserver::kinds::has_config_key;
use crate::budget;
use crate::data::value::{Value, items};
use crate::diagnostic::Result;
use crate::filters::Filters;
use crate::fleet::{LoadedTarget, Pair, Side};
use crate::kube::references::{Needed, needed_by, secrets_made_from};
use crate::kube::{Covers, Identity};
use crate::plan::ResourcePlan;
use crate::redaction::REDACTED;
use crate::warning::Warning;

/// A warning that stands unless another target brings the object into the same cluster.
pub struct Absence {
    pub warning: Warning,
    /// Its group, kind, namespace and name.
    object: [String; 4],
    /// None if all of the object is lacking.
    pub key: Option<String>,
}

impl Absence {
    pub fn object(&self) -> Identity<'_> {
        let [group, kind, namespace, name] = &self.object;
        Identity { group, kind, namespace, name }
    }
}

pub fn find_absent(
    target: &LoadedTarget,
    plans: &[Arc<ResourcePlan>],
    survivors: &[Survivor],
    filters: &Filters,
) -> Result<Vec<Absence>> {
    let Some(snapshot) = target.snapshot else { return Ok(Vec::new()) };
    let removed = Removed::by(plans);
    let stock = Stock::of(target, &snapshot.covers, &removed);
    let mut found = Vec::new();
    for Survivor { pair, .. } in survivors.iter().filter(|it| it.afterwards.side() == Side::Desired)
    {
        budget::check();
        let (resource, Some(desired)) = (&pair.resource, pair.on(Side::Desired)) else { continue };
        let manifest = &desired.value;
        let is_variable =
            |text: &str| target.tool().is_some_and(|it| (it.substitutes)(manifest, text));
        let mut absent = Removed::default();
        for needed in needed_by(resource.identity(), manifest) {
            let mut names = needed.keys().chain([needed.object.namespace, needed.object.name]);
            if !names.any(is_variable) && !is_replaced_claim(needed.object, manifest) {
                stock.note_if_absent(&needed, &mut absent);
            }
        }
        if !absent.is_empty() {
            let shape = target.schemas.kind(&resource.api_version, &resource.kind).shape;
            let needer = Needer { resource, shape, removed: &absent };
            for need in needer.needs(manifest, filters)? {
                let Identity { group, kind, namespace, name } = need.loss.object;
                let warning = needer.warning(&need, about_absence(&need, resource.identity()));
                found.push(Absence {
                    warning,
                    key: need.loss.key.map(String::from),
                    object: [group, kind, namespace, name].map(String::from),
                });
            }
        }
    }
    Ok(found)
}

/// What desired and the cluster have between them.
struct Stock<'a> {
    covers: &'a Covers,
    pairs: HashMap<Identity<'a>, &'a Pair<'a>>,
    /// The Secrets that a controller is about to make or fill.
    promised: HashSet<Identity<'a>>,
    /// What the plan itself removes is told as that.
    removed: &'a Removed<'a>,
}

impl<'a> Stock<'a> {
    fn of(target: &'a LoadedTarget, covers: &'a Covers, removed: &'a Removed) -> Self {
        let (mut pairs, mut promised) = (HashMap::default(), HashSet::default());
        for pair in &target.pairs {
            let identity = pair.resource.identity();
            if versions(pair).next().is_some() {
                pairs.insert(identity, pair);
            }
            if let Some(desired) = pair.on(Side::Desired) {
                promised.extend(secrets_made_from(identity, &desired.value));
                let is_token = desired.value["type"] == "kubernetes.io/service-account-token";
                promised.extend(is_token.then_some(identity));
            }
        }
        Self { covers, pairs, promised, removed }
    }

    fn note_if_absent<'n>(&self, needed: &Needed<'n>, absent: &mut Removed<'n>) {
        let object = needed.object;
        if !self.covers.has(object) || comes_back(object) || self.promised.contains(&object) {
            return;
        }
        let removal = self.removed.find(object);
        if removal.is_some_and(|it| it.keys.is_empty()) {
            return;
        }
        let Some(pair) = self.pairs.get(&object) else { return absent.add(object, None) };
        for key in needed.keys() {
            let is_removed = removal.is_some_and(|it| it.keys.contains(key));
            if !is_removed && !versions(pair).any(|version| has_config_key(version, key)) {
                absent.add(object, Some(key));
            }
        }
    }
}

fn versions<'a>(pair: &Pair<'a>) -> impl Iterator<Item = &'a Value> {
    [Side::Desired, Side::Live].into_iter().filter_map(|side| Some(&pair.on(side)?.value))
}

/// Only the needer's text has these names, so they may be hidden.
fn about_absence(need: &Need, needer: Identity) -> String {
    let lacking = match need.loss.key {
        _ if need.is_hidden => REDACTED.into(),
        Some(key) => format!("the key {key} in {}", name_for(needer, need.loss.object)),
        None => name_for(needer, need.loss.object),
    };
    format!(
        "{} {} needs {lacking}, which neither desired nor the cluster has.",
        needer.kind, needer.name
    )
}

/// A StatefulSet's Pods get a claim from its template in place of a volume with that template's name.
fn is_replaced_claim(needed: Identity, manifest: &Value) -> bool {
    let templates = items(&manifest["spec"]["volumeClaimTemplates"]);
    let is_replaced = |volume: &Value| {
        volume["persistentVolumeClaim"]["claimName"] == needed.name
            && templates.iter().any(|template| template["metadata"]["name"] == volume["name"])
    };
    needed.kind == "PersistentVolumeClaim"
        && items(manifest.at(&["spec", "template", "spec", "volumes"])).iter().any(is_replaced)
}
