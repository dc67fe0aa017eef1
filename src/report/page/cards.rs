//! The page's entry for each object, with all that the plan says of it on any target.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::budget;
use crate::data::path::FieldPath;
use crate::diagnostic::{Code, ReasonCode, WarningCode};
use crate::diff::Change;
use crate::merge::Conflict;
use crate::plan::{Action, Drift, Plan};
use crate::report::dangers::drift_without_conflict;
use crate::report::echo::without_echo;
use crate::report::lines::{self, Line, Mark};
use crate::report::place::{Label, Place, Targets};
use crate::report::printable;
use crate::report::refusals::source;
use crate::report::repeats::{Groups, grouped};
use crate::report::sentence::{Sentence, code, prose, strong, with_terms};
use crate::report::steps::{Deed, Step, steps};
use crate::report::warnings::ByObject;
use crate::strategy::Strategy;
use crate::validate::Refusal;

pub struct Card<'a> {
    /// What a link to it ends in.
    pub id: String,
    pub label: Label<'a>,
    pub api_versions: String,
    pub deed: Deed<'a>,
    pub targets: Targets,
    pub badges: Vec<Badge>,
    /// Those of the most targets first.
    pub parts: Vec<Part>,
}

pub struct Badge {
    pub flag: Flag,
    pub targets: Targets,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Flag {
    Refused,
    Rollout,
    Warning,
    #[strum(serialize = "data loss")]
    DataLoss,
    Dangling,
    Privilege,
    Missing,
    Conflict,
    Drift,
}

impl Badge {
    pub fn is_grave(&self) -> bool {
        !matches!(self.flag, Flag::Rollout | Flag::Warning)
    }
}

/// What holds on exactly these targets.
pub struct Part {
    pub targets: Targets,
    pub passages: Vec<Passage>,
}

/// A note, lines, or a note about its lines.
pub struct Passage {
    pub note: Sentence<'static>,
    pub runs: Vec<Run>,
}

/// Lines in a row with one mark. An element for each line would make a large diff slow to open.
pub struct Run {
    pub mark: Mark,
    pub text: String,
}

#[derive(PartialEq, Eq, Hash)]
enum Fact<'a> {
    Refused(&'a Refusal),
    CallsForRollout(ReasonCode),
    Warning { code: WarningCode, message: &'a str, path: Option<&'a str> },
    Immutable(&'a FieldPath),
    Conflict(&'a Conflict),
    Drift(&'a Drift),
    Change(Cow<'a, Change>),
}

/// The refused first, then the gravest action, and within it those that need a look.
pub fn cards(plan: &Plan) -> Vec<Card<'_>> {
    let (warnings, reasons) = (ByObject::of(plan), rollout_reasons(plan));
    let mut by_object =
        grouped(steps(plan).filter_map(|step| Some(((step.place.object?, step.deed()), step))));
    by_object.sort_by_key(|(_, deed), _| deed.rank());
    let mut ids = Ids::default();
    let mut cards = Vec::new();
    for ((label, deed), steps) in by_object {
        let facts = grouped(steps.iter().flat_map(|step| {
            facts(step, &warnings, &reasons).into_iter().map(|fact| (fact, step.place.target))
        }));
        let targets = steps.iter().map(|step| step.place.target).collect();
        let (badges, parts) = (badges(&facts), parts(&facts));
        let api_versions: BTreeSet<&str> =
            steps.iter().map(|step| step.plan.resource.api_version.as_str()).collect();
        let api_versions = Vec::from_iter(api_versions).join(", ");
        budget::make_room_in(&cards, 1);
        cards.push(Card { id: ids.make(label), label, api_versions, deed, targets, badges, parts });
    }
    cards.sort_by_key(|card| {
        let is_refused = card.badges.iter().any(|badge| badge.flag == Flag::Refused);
        (!is_refused, card.deed.rank(), !card.badges.iter().any(Badge::is_grave))
    });
    cards
}

fn rollout_reasons(plan: &Plan) -> Groups<Place<'_>, ReasonCode> {
    let progressive = plan.targets.iter().enumerate();
    let progressive = progressive.filter(|(_, it)| it.verdict.strategy == Strategy::PipelineSync);
    grouped(progressive.flat_map(|(position, target)| {
        let reasons = target.verdict.reasons.iter();
        reasons.filter(|reason| reason.strategy == Strategy::PipelineSync).filter_map(
            move |reason| {
                Some((Place::of(position, target, reason.resource.as_ref()?), reason.code))
            },
        )
    }))
}

fn facts<'a>(
    step: &Step<'a>,
    warnings: &ByObject<'a>,
    reasons: &Groups<Place<'a>, ReasonCode>,
) -> Vec<Fact<'a>> {
    let mut facts = Vec::from_iter(step.plan.refusals.iter().map(Fact::Refused));
    facts.extend(warnings.at(step.place).map(|warning| Fact::Warning {
        code: warning.code,
        message: &warning.message,
        path: warning.path.as_deref(),
    }));
    facts.extend(step.plan.immutable_fields.iter().map(Fact::Immutable));
    // That an object is missing is told by its warning.
    for plan in step.renames.into_iter().chain([step.plan]).filter(|plan| !plan.is_missing()) {
        facts.extend(without_echo(&plan.conflicts).into_iter().map(Fact::Conflict));
        facts.extend(drift_without_conflict(plan).map(Fact::Drift));
    }
    facts
        .extend(reasons.get(&step.place).into_iter().flatten().copied().map(Fact::CallsForRollout));
    facts.extend(step.changes().into_iter().map(Fact::Change));
    facts
}

fn badges(facts: &Groups<Fact, usize>) -> Vec<Badge> {
    let by_flag = grouped(facts.iter().filter_map(|(fact, targets)| Some((fact.flag()?, targets))));
    let badge = |(flag, targets): (Flag, Vec<&Vec<usize>>)| Badge {
        flag,
        targets: targets.into_iter().flatten().copied().collect(),
    };
    by_flag.into_iter().map(badge).collect()
}

fn parts(facts: &Groups<Fact, usize>) -> Vec<Part> {
    let mut by_targets = grouped(
        facts.iter().map(|(fact, targets)| (Targets::from_iter(targets.iter().copied()), fact)),
    );
    by_targets.sort_by_key(|targets, _| Reverse(targets.len()));
    by_targets
        .into_iter()
        .map(|(targets, facts)| Part { targets, passages: passages(&facts) })
        .collect()
}

/// The notes, and then all changes as one diff.
fn passages(facts: &[&Fact]) -> Vec<Passage> {
    let (mut passages, mut changes) = (Vec::new(), Vec::new());
    for fact in facts {
        let (note, lines) = match fact {
            Fact::Change(change) => {
                add_runs(&mut changes, &lines::of_change(change));
                continue;
            }
            Fact::Refused(refusal) => (about_refusal(refusal), vec![]),
            Fact::CallsForRollout(reason) => {
                (vec![code(reason.name()), prose(" calls for a progressive rollout.")], vec![])
            }
            Fact::Warning { code: kind, message, path } => {
                let mut note = vec![strong(kind.name()), prose(format!(": {message} "))];
                note.extend(path.map(code));
                (note, vec![])
            }
            Fact::Immutable(path) => (vec![code(path), prose(" is immutable.")], vec![]),
            Fact::Conflict(conflict) => {
                (about_edit("Overwrites", &conflict.manager, &conflict.path), sides_of(conflict))
            }
            Fact::Drift(Drift { change, manager }) => {
                (about_edit("Has drifted", manager, &change.path), lines::of_change(change))
            }
        };
        let mut runs = Vec::new();
        add_runs(&mut runs, &lines);
        passages.push(Passage { note, runs });
    }
    if !changes.is_empty() {
        let follows_lines = passages.iter().any(|passage| !passage.runs.is_empty());
        let note = Vec::from_iter(follows_lines.then(|| strong("Applying changes this:")));
        passages.push(Passage { note, runs: changes });
    }
    passages
}

fn about_refusal(refusal: &Refusal) -> Sentence<'static> {
    let mut note = vec![strong("Refused")];
    if let Some(path) = &refusal.path {
        note.extend([prose(" at "), code(path)]);
    }
    if let Some(source) = source(refusal) {
        note.extend([prose(" ("), code(source), prose(")")]);
    }
    note.push(prose(": "));
    note.extend(with_terms(&refusal.message));
    note
}

fn about_edit(opening: &str, manager: &Option<String>, path: &FieldPath) -> Sentence<'static> {
    let mut note = vec![strong(opening), prose(": an edit")];
    if let Some(manager) = manager {
        note.extend([prose(" by "), code(manager)]);
    }
    note.extend([prose(" to "), code(path)]);
    note
}

fn sides_of(conflict: &Conflict) -> Vec<Line> {
    let sides = [
        (Mark::Context, "applied last", &conflict.recorded),
        (Mark::Removed, "live", &conflict.remote),
        (Mark::Added, "desired", &conflict.local),
    ];
    let mut lines = Vec::new();
    for (mark, name, side) in sides {
        match side {
            Some(shown) => lines.extend(lines::of_value(mark, name, shown.value())),
            None if mark == Mark::Context => {}
            None => lines.push(Line::new(mark, format!("{name} does not have it"))),
        }
    }
    lines
}

fn add_runs(runs: &mut Vec<Run>, lines: &[Line]) {
    for lines in lines.chunk_by(|line, next| line.mark == next.mark) {
        let mut text = String::new();
        for line in lines {
            budget::make_room(line.text.len());
            text.extend([line.mark.prefix(), &printable(&line.text), "\n"]);
        }
        runs.push(Run { mark: lines[0].mark, text });
    }
}

impl Fact<'_> {
    fn flag(&self) -> Option<Flag> {
        Some(match self {
            Self::Refused(_) | Self::Warning { code: WarningCode::PodsRefused, .. } => {
                Flag::Refused
            }
            Self::Warning { code: WarningCode::DanglingReference, .. } => Flag::Dangling,
            Self::CallsForRollout(_) => Flag::Rollout,
            Self::Warning { code: WarningCode::DataLoss, .. } => Flag::DataLoss,
            Self::Warning { code: WarningCode::PrivilegeGained, .. } => Flag::Privilege,
            Self::Warning { code: WarningCode::NotInSnapshot, .. } => Flag::Missing,
            Self::Warning { .. } => Flag::Warning,
            Self::Conflict(_) => Flag::Conflict,
            Self::Drift(_) => Flag::Drift,
            Self::Immutable(_) | Self::Change(_) => return None,
        })
    }
}

impl Card<'_> {
    /// What the filter by action finds it under.
    pub fn actions(&self) -> String {
        let mut actions = vec![self.deed.action.name()];
        if self.deed.former_name.is_some() {
            actions.push(Action::Delete.name());
        }
        if self.deed.action != Action::Unchanged || !self.parts.is_empty() {
            actions.push("notable");
        }
        actions.join(" ")
    }
}

/// Counts the uses of each id, so that none is given twice.
#[derive(Default)]
struct Ids(HashMap<String, usize>);

impl Ids {
    /// Such as `Deployment/shop/web`. The slash keeps it apart from the page's own ids.
    fn make(&mut self, label: Label) -> String {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '.');
        let kind = label.kind.to_string();
        let names = [Some(kind.as_str()), label.namespace, Some(label.name)].into_iter().flatten();
        let names: Vec<String> = names.map(|name| name.replace(|c| !is_plain(c), "_")).collect();
        let id = names.join("/");
        let uses = self.0.entry(id.clone()).or_default();
        *uses += 1;
        if *uses == 1 { id } else { format!("{id}~{uses}") }
    }
}
