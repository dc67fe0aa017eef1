//! What bears on admission in a target's cluster, before the plan and after it: the request's
//! `context`, under the target's live objects, under what applying leaves.

use std::borrow::Cow;

use foldhash::HashSet;

use super::apply::Applier;
use crate::apiserver::kinds::has_sops_record;
use crate::budget;
use crate::data::value::{Value, or_null, text};
use crate::deployer::{Handling, Tool};
use crate::filters::Filters;
use crate::fleet::{LoadedTarget, Pair, Side, Subject};
use crate::kube::{Object, group_of};
use crate::merge::has_text;
use crate::validate::{ADMISSION_GROUP, Context, Known, POLICY, SharedContext, bears_on_admission};

pub struct Contexts<'a> {
    /// Verdicts go by this one.
    pub after: Context<'a>,
    /// The same, with what may be there only while the plan is applied: what it deletes, and hooks.
    /// None if there is no such object.
    pub meanwhile: Option<Context<'a>>,
    /// None if the plan changes none of it.
    pub before: Option<Context<'a>>,
}

/// What becomes of one object.
enum Fate<'a> {
    Stays,
    /// What applying leaves, and whether that differs from what the cluster has.
    Applied {
        value: Cow<'a, Value>,
        is_changed: bool,
    },
    Deleted,
    /// It comes and goes with a deployment.
    Hook(&'a Value),
}

impl<'a> Contexts<'a> {
    pub fn new(shared: &'a SharedContext) -> Self {
        Self { after: Context::new(shared), meanwhile: None, before: None }
    }

    /// An object that cannot be read or merged counts as it is written. Its own step reports that.
    pub fn of(target: &LoadedTarget<'a>, applier: &Applier<'a>, filters: &Filters) -> Self {
        let mut after = applier.contexts.after.clone();
        let params = param_kinds(target, &applier.contexts.after);
        let is_param =
            |pair: &Pair| params.contains(&(pair.resource.identity().group, &pair.resource.kind));
        // These two are kept as what differs from `after`.
        let (mut passing, mut former) = (Vec::new(), Vec::new());
        for pair in
            target.pairs.iter().filter(|pair| bears_on_admission(&pair.resource) || is_param(pair))
        {
            budget::make_room(0);
            let identity = pair.resource.identity();
            let in_cluster =
                value_of(pair.on(Side::Live)).or_else(|| Some(&after.shared(identity)?.value));
            let subject = Subject::new(target, pair, filters).ok().flatten();
            let deployed = subject.as_ref().filter(|it| it.running.is_some() && was_applied(it));
            let held = in_cluster.or(deployed.and(value_of(pair.on(Side::Running))));
            let known = |value: Cow<'a, Value>| Known {
                resource: pair.resource.clone(),
                is_from_cluster: in_cluster.is_some(),
                has_placeholders: has_placeholders(target, &value),
                value,
            };
            let fate = subject.map_or(Fate::Stays, |subject| fate(&subject, pair, held, applier));
            let held = held.map(Cow::Borrowed).map(known);
            match fate {
                Fate::Stays => after.set(identity, held),
                Fate::Applied { value, is_changed } => {
                    after.set(identity, Some(known(value)));
                    former.extend(is_changed.then_some((identity, held)));
                }
                Fate::Deleted => {
                    after.set(identity, None);
                    former.push((identity, held.clone()));
                    passing.push((identity, held));
                }
                Fate::Hook(value) => {
                    after.set(identity, held);
                    passing.push((identity, Some(known(Cow::Borrowed(value)))));
                }
            }
        }
        let [meanwhile, before] = [passing, former].map(|differences| {
            let mut context = (!differences.is_empty()).then(|| after.clone())?;
            differences.into_iter().for_each(|(identity, known)| context.set(identity, known));
            Some(context)
        });
        Self { after, meanwhile, before }
    }
}

fn value_of(object: Option<&Object>) -> Option<&Value> {
    object.map(|object| &object.value)
}

/// Without a snapshot, the running manifest stands for what the cluster has.
fn was_applied(subject: &Subject) -> bool {
    !subject.target.has_snapshot
        && !matches!(subject.handling, Handling::Hook { .. } | Handling::LeftOut)
}

/// By group and kind.
fn param_kinds<'a>(target: &'a LoadedTarget, shared: &'a Context) -> HashSet<(&'a str, &'a str)> {
    let pairs = target.pairs.iter().filter(|pair| pair.resource.is(ADMISSION_GROUP, POLICY));
    let own = pairs.flat_map(|pair| Side::ALL.map(|side| value_of(pair.on(side)))).flatten();
    let shared = shared.list(ADMISSION_GROUP, POLICY, None).into_iter().map(|known| &*known.value);
    let kinds = own.chain(shared).map(|policy| &policy["spec"]["paramKind"]);
    kinds.map(|kind| (group_of(text(&kind["apiVersion"])), text(&kind["kind"]))).collect()
}

/// `held` is what the cluster has now.
fn fate<'a>(
    subject: &Subject,
    pair: &Pair<'a>,
    held: Option<&Value>,
    applier: &Applier,
) -> Fate<'a> {
    let desired = value_of(pair.on(Side::Desired));
    let desired = match (subject.handling, desired.filter(|_| subject.desired.is_some())) {
        (Handling::Hook { .. }, Some(desired)) => return Fate::Hook(desired),
        (Handling::Hook { .. } | Handling::LeftOut, _) => return Fate::Stays,
        _ if subject.is_left_alone() && held.is_some() => return Fate::Stays,
        (_, None) if applier.keeps(subject) => return Fate::Stays,
        (_, None) => return Fate::Deleted,
        (_, Some(desired)) => desired,
    };
    let has_more = subject.live.is_some() || !subject.ignored.is_empty();
    let merged = has_more.then(|| applier.merged(subject).ok().flatten()).flatten();
    let mut value = merged.map_or(Cow::Borrowed(desired), Cow::Owned);
    if let Some(held) = held.filter(|_| subject.live.is_none()) {
        keep_others_entries(&mut value, or_null(value_of(subject.running)), held);
    }
    // A label that was taken off by hand comes back.
    let is_as_held =
        held.is_some_and(|held| held["metadata"]["labels"] == value["metadata"]["labels"]);
    Fate::Applied { value, is_changed: !subject.is_untouched || !is_as_held }
}

/// A platform team often labels a Namespace that another team's manifest makes. Applying leaves such
/// entries, also in an object that comes in `context` and so is not merged.
fn keep_others_entries(applied: &mut Cow<Value>, running: &Value, held: &Value) {
    let maps: [&[&str]; 3] = [&["metadata", "annotations"], &["metadata", "labels"], &["data"]];
    for map in maps {
        for (key, entry) in held.at(map).as_object().into_iter().flatten() {
            if applied.at(map).get(key).is_none() && running.at(map).get(key).is_none() {
                let map = map.iter().fold(applied.to_mut(), |value, name| &mut value[name]);
                map[key] = entry.clone();
            }
        }
    }
}

fn has_placeholders(target: &LoadedTarget, manifest: &Value) -> bool {
    let has_variable = |tool: &Tool| has_text(manifest, &|text| (tool.substitutes)(manifest, text));
    has_sops_record(manifest) || target.tool().is_some_and(has_variable)
}
