//! What bears on admission in a target's cluster, before the plan and after it: the request's
//! `context`, under the target's live objects, under what applying leaves.

use std::borrow::Cow;

use foldhash::HashSet;

use super::Proposal;
use super::apply::Applier;
use crate::apiserver::kinds::has_sops_record;
use crate::budget;
use crate::data::value::{Text, Value, or_null, text};
use crate::deployer::{Handling, Tool};
use crate::fleet::{LoadedTarget, Pair, Side, Subject};
use crate::kube::{Object, Resource, group_of};
use crate::merge::has_text;
use crate::snapshot::has_withheld;
use crate::validate::{ADMISSION_GROUP, Context, Known, POLICY, bears_on_admission};

/// What these take from their target has to be compared in `alike.rs`.
pub struct Contexts<'a> {
    /// Verdicts go by this one.
    pub after: Context<'a>,
    /// The same, with what may be there only while the plan is applied: what it deletes, and hooks.
    /// None if there is no such object.
    pub meanwhile: Option<Context<'a>>,
    /// None if the plan changes none of it.
    before: Option<Context<'a>>,
    reach: Reach,
    /// The positions of the target's pairs that these are made of.
    pub sources: Vec<usize>,
}

/// The objects that the plan's changes to the context can bear on.
#[derive(Default)]
struct Reach {
    is_everywhere: bool,
    namespaces: HashSet<Text>,
}

/// One object of the context over the course of a plan. None stands for absent.
struct Course<'a> {
    before: Option<Known<'a>>,
    after: Option<Known<'a>>,
    is_changed: bool,
    /// For what is deleted, and for a hook.
    meanwhile: Option<Known<'a>>,
}

/// What becomes of one object.
enum Fate<'a> {
    Stays,
    /// With what applying leaves.
    Applied(Cow<'a, Value>),
    Deleted,
    /// It comes and goes with a deployment.
    Hook(&'a Value),
}

impl<'a> Contexts<'a> {
    pub fn of(target: &LoadedTarget<'a>, proposal: &'a Proposal, applier: &Applier) -> Self {
        let mut shared = Context::new(&proposal.context);
        shared.covers = target.snapshot.map(|head| &head.covers);
        let params = param_kinds(target, &shared);
        let (mut courses, mut reach, mut sources) = (Vec::new(), Reach::default(), Vec::new());
        for (position, pair) in target.pairs.iter().enumerate() {
            let identity = pair.resource.identity();
            let is_param = params.contains(&(identity.group, identity.kind));
            if is_param || bears_on_admission(identity.group, identity.kind) {
                // An object that cannot be read counts as the cluster has it. Its own step reports that.
                let subject = Subject::new(target, pair, &proposal.filters).ok().flatten();
                let course = Course::of(pair, subject.as_ref(), &shared, applier);
                if course.is_changed {
                    reach.add(&pair.resource, is_param);
                }
                budget::make_room_in(&courses, 1);
                courses.push((identity, course));
                sources.push(position);
            }
        }
        let context_with = |version: for<'c> fn(&'c Course<'a>) -> Option<&'c Known<'a>>| {
            let mut context = shared.clone();
            courses
                .iter()
                .for_each(|(identity, course)| context.set(*identity, version(course).cloned()));
            context
        };
        let has_meanwhile = courses.iter().any(|(_, course)| course.meanwhile.is_some());
        let has_changes = courses.iter().any(|(_, course)| course.is_changed);
        Self {
            after: context_with(|it| it.after.as_ref()),
            meanwhile: has_meanwhile
                .then(|| context_with(|it| it.meanwhile.as_ref().or(it.after.as_ref()))),
            before: has_changes.then(|| context_with(|it| it.before.as_ref())),
            reach,
            sources,
        }
    }

    /// None if nothing changes that bears on this object.
    pub fn before_if_changed_for(&self, resource: &Resource) -> Option<&Context<'a>> {
        let is_reached = self.reach.is_everywhere
            || self.reach.namespaces.contains(resource.identity().namespace);
        self.before.as_ref().filter(|_| is_reached)
    }
}

impl Reach {
    fn add(&mut self, changed: &Resource, is_param: bool) {
        if changed.is("", "Namespace") && !is_param {
            self.namespaces.insert(changed.name.clone());
        } else if changed.is("", "LimitRange") && !is_param {
            self.namespaces.extend(changed.namespace.clone());
        } else {
            self.is_everywhere = true;
        }
    }
}

impl<'a> Course<'a> {
    /// `subject` is None for an object that no manifest is for.
    fn of(
        pair: &Pair<'a>,
        subject: Option<&Subject>,
        shared: &Context<'a>,
        applier: &Applier,
    ) -> Self {
        let in_context = || shared.shared(pair.resource.identity()).map(|known| &*known.value);
        let in_cluster = value_of(pair.on(Side::Live)).or_else(in_context);
        let running =
            value_of(pair.on(Side::Running)).filter(|_| subject.is_some_and(stands_for_cluster));
        let held = in_cluster.or(running);
        let known = |value: Cow<'a, Value>| Known {
            resource: pair.resource.clone(),
            is_from_cluster: in_cluster.is_some(),
            has_placeholders: has_placeholders(&pair.resource, subject, &value),
            value,
        };
        let before = held.map(|held| known(Cow::Borrowed(held)));
        let staying = Self { after: before.clone(), before, is_changed: false, meanwhile: None };
        match subject.map_or(Fate::Stays, |subject| fate(subject, pair, held, applier)) {
            Fate::Stays => staying,
            Fate::Applied(value) => {
                let is_changed = held.is_none_or(|held| differ(held, &value));
                Self { after: Some(known(value)), is_changed, ..staying }
            }
            Fate::Deleted => {
                Self { after: None, is_changed: true, meanwhile: staying.after, ..staying }
            }
            Fate::Hook(value) => Self { meanwhile: Some(known(Cow::Borrowed(value))), ..staying },
        }
    }
}

/// In anything but what the server keeps on an object. Two spellings of one value only cost time.
fn differ(held: &Value, applied: &Value) -> bool {
    let names =
        [held, applied].into_iter().filter_map(Value::as_object).flat_map(|object| object.keys());
    let mut content = names.filter(|name| !matches!(name.as_str(), "metadata" | "status"));
    content.any(|name| held[name] != applied[name])
        || ["annotations", "labels"]
            .iter()
            .any(|name| held["metadata"][name] != applied["metadata"][name])
}

fn value_of(object: Option<&Object>) -> Option<&Value> {
    object.map(|object| &object.value)
}

/// Whether its running manifest says what the cluster has.
fn stands_for_cluster(subject: &Subject) -> bool {
    let was_applied = !matches!(subject.handling, Handling::Hook { .. } | Handling::LeftOut);
    subject.running.is_some() && was_applied && !subject.marked.has_snapshot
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
        // No object outlasts its Namespace.
        (_, None) if applier.keeps(subject) || subject.resource.is("", "Namespace") => {
            return Fate::Stays;
        }
        (_, None) => return Fate::Deleted,
        (_, Some(desired)) if subject.overwrite().is_some() => {
            return Fate::Applied(Cow::Borrowed(desired));
        }
        (_, Some(desired)) => desired,
    };
    let merged = subject.may_keep_more().then(|| applier.merged(subject).ok().flatten()).flatten();
    let mut value = merged.map_or(Cow::Borrowed(desired), Cow::Owned);
    if let Some(held) = held.filter(|_| subject.live.is_none()) {
        keep_others_entries(&mut value, or_null(value_of(subject.running)), held);
    }
    Fate::Applied(value)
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

/// Of a Namespace, only the labels count.
fn has_placeholders(resource: &Resource, subject: Option<&Subject>, manifest: &Value) -> bool {
    let read =
        if resource.is("", "Namespace") { &manifest["metadata"]["labels"] } else { manifest };
    let has_variable = |tool: &Tool| has_text(read, &|text| (tool.substitutes)(manifest, text));
    has_withheld(read)
        || subject
            .is_some_and(|it| has_sops_record(manifest) || it.tool().is_some_and(has_variable))
}
