//! What desired objects need, and a snapshot shows their cluster not to have.

use foldhash::{HashMap, HashSet};

use super::removed::{Removed, comes_back};
use super::{Needer, Survivor, about_absence};
use crate::apiserver::kinds::has_config_key;
use crate::budget;
use crate::data::value::Value;
use crate::diagnostic::Result;
use crate::filters::Filters;
use crate::fleet::{LoadedTarget, Pair, Side};
use crate::kube::references::{Needed, needed_by, secrets_made_from};
use crate::kube::{Covers, Identity};
use crate::warning::Warning;

pub fn warnings(
    target: &LoadedTarget,
    survivors: &[Survivor],
    removed: &Removed,
    filters: &Filters,
) -> Result<Vec<Warning>> {
    let Some(snapshot) = target.snapshot else { return Ok(Vec::new()) };
    let stock = Stock::of(target, &snapshot.covers, removed);
    let mut warnings = Vec::new();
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
            if !names.any(is_variable) {
                stock.note_if_absent(&needed, &mut absent);
            }
        }
        if !absent.is_empty() {
            let shape = target.schemas.kind(&resource.api_version, &resource.kind).shape;
            let needer = Needer { resource, shape, removed: &absent };
            warnings.extend(needer.warnings(manifest, filters, about_absence)?);
        }
    }
    Ok(warnings)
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
