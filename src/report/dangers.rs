//! What in a plan needs a reviewer's attention: what is lost, gained or overwritten.

use foldhash::HashSet;

use super::echo::without_echo;
use super::place::{Label, Place};
use super::repeats::{Wording, grouped, once_each, remarks};
use super::sentence::{NAMED, Remark, Sentence, code, codes, listed, prose, strong, with_terms};
use super::steps::{Step, steps};
use super::warnings::ByObject;
use crate::data::path::FieldPath;
use crate::diagnostic::WarningCode;
use crate::plan::{Action, Drift, FailOn, Gain, Plan, ResourcePlan};

/// It matters more here than elsewhere which objects are meant.
const NAMED_OBJECTS: usize = 20;

/// The server accepts the plan, but something then does not start.
const BREAKAGES: [WarningCode; 2] = [WarningCode::PodsRefused, WarningCode::DanglingReference];

/// Each `loss` is the message of a `DataLoss` warning.
#[derive(PartialEq, Eq, Hash)]
enum Danger<'a> {
    Deletion {
        loss: Option<&'a str>,
    },
    Replacement {
        immutable_fields: &'a [FieldPath],
        loss: Option<&'a str>,
    },
    /// The old half of a rename, which only matters if deletions trip the gate.
    Renaming,
    /// A hook that holds data.
    Remaking {
        loss: &'a str,
    },
    /// With the message and the path of a `DanglingReference` or `PodsRefused` warning.
    Breakage {
        message: &'a str,
        path: Option<&'a str>,
    },
    Privilege(&'a Gain),
    Conflict(Edit<'a>),
    Drift(Edit<'a>),
    Missing,
    Unmanaged {
        manager: Option<&'a str>,
    },
}

#[derive(PartialEq, Eq, Hash)]
struct Edit<'a> {
    manager: Option<&'a str>,
    paths: Vec<&'a FieldPath>,
}

/// The gravest first.
pub fn dangers<'a>(plan: &'a Plan, warnings: &ByObject<'a>) -> Vec<Remark<'a>> {
    let gates_deletions = plan.violations.iter().any(|it| it.rule == FailOn::Delete);
    let found = steps(plan).flat_map(|step| {
        let mut dangers = in_step(&step, warnings);
        dangers.extend((gates_deletions && step.renames.is_some()).then_some(Danger::Renaming));
        dangers.into_iter().map(move |danger| (danger, step.place))
    });
    let breakages = BREAKAGES.into_iter().flat_map(|code| warnings.with_code(code));
    let breakages = breakages.map(|(warning, place)| {
        (Danger::Breakage { message: &warning.message, path: warning.path.as_deref() }, place)
    });
    let mut dangers = once_each(found.chain(breakages).chain(unmanaged(plan)));
    dangers.sort_by_key(|danger| danger.what.rank());
    remarks(plan, dangers, Danger::wording, NAMED_OBJECTS)
}

fn unmanaged(plan: &Plan) -> impl Iterator<Item = (Danger<'_>, Place<'_>)> {
    plan.targets.iter().enumerate().flat_map(|(position, target)| {
        target.unmanaged.iter().flatten().map(move |found| {
            let object = Some(Label::of(&found.resource, Some(target)));
            (
                Danger::Unmanaged { manager: found.manager.as_deref() },
                Place { target: position, object },
            )
        })
    })
}

fn in_step<'a>(step: &Step<'a>, warnings: &ByObject<'a>) -> Vec<Danger<'a>> {
    let mut found = Vec::new();
    let loss = warnings.at(step.place).find(|warning| warning.code == WarningCode::DataLoss);
    let loss = loss.map(|warning| warning.message.as_str());
    match step.plan.action {
        Action::Delete => found.push(Danger::Deletion { loss }),
        Action::Replace => {
            found.push(Danger::Replacement { immutable_fields: &step.plan.immutable_fields, loss })
        }
        _ => found.extend(loss.map(|loss| Danger::Remaking { loss })),
    }
    found.extend(step.plan.privileges_gained.iter().map(Danger::Privilege));
    for plan in step.renames.into_iter().chain([step.plan]) {
        if plan.is_missing() {
            found.push(Danger::Missing);
            continue;
        }
        let conflicts = without_echo(&plan.conflicts).into_iter();
        for (manager, paths) in grouped(conflicts.map(|it| (it.manager.as_deref(), &it.path))) {
            found.push(Danger::Conflict(Edit { manager, paths }));
        }
        let untold = drift_without_conflict(plan);
        for (manager, paths) in grouped(untold.map(|it| (it.manager.as_deref(), &it.change.path))) {
            found.push(Danger::Drift(Edit { manager, paths }));
        }
    }
    found
}

/// A conflict already tells of the edit that it overwrites.
pub fn drift_without_conflict(plan: &ResourcePlan) -> impl Iterator<Item = &Drift> {
    let overwritten: HashSet<&FieldPath> = plan.conflicts.iter().map(|it| &it.path).collect();
    without_echo(&plan.drift).into_iter().filter(move |it| !overwritten.contains(&it.change.path))
}

impl Danger<'_> {
    fn rank(&self) -> u8 {
        match self {
            Self::Deletion { loss: Some(_) }
            | Self::Replacement { loss: Some(_), .. }
            | Self::Remaking { .. } => 0,
            Self::Breakage { .. } | Self::Privilege(_) => 1,
            Self::Deletion { .. } => 2,
            Self::Replacement { .. } => 3,
            Self::Conflict(_) => 4,
            Self::Drift(_) => 5,
            Self::Missing => 6,
            Self::Unmanaged { .. } => 7,
            Self::Renaming => 8,
        }
    }

    fn wording(&self) -> Wording {
        let verb = |verb| vec![strong(verb), prose(" ")];
        let then = |loss: Option<&str>| Vec::from_iter(loss.map(|loss| prose(format!(". {loss}"))));
        let (before, after) = match self {
            Self::Deletion { loss } => (verb("deletes"), then(*loss)),
            Self::Replacement { immutable_fields, loss } => {
                (verb("replaces"), [why_replaced(immutable_fields), then(*loss)].concat())
            }
            Self::Renaming => (vec![strong("deletes"), prose(" the predecessor of ")], Vec::new()),
            Self::Remaking { loss } => (verb("remakes"), then(Some(loss))),
            Self::Breakage { message, path } => {
                let mut after = path.map_or_else(Vec::new, |path| vec![prose(" at "), code(path)]);
                after.push(prose(". "));
                after.extend(with_terms(message));
                (verb("breaks"), after)
            }
            Self::Privilege(Gain { what, path }) => {
                let after = vec![prose(format!(": it newly {what} (")), code(path), prose(")")];
                (vec![strong("grants a privilege"), prose(" to ")], after)
            }
            Self::Conflict(edit) => {
                let before = [verb("overwrites"), edit.words(), vec![prose(" in ")]].concat();
                (before, Vec::new())
            }
            Self::Drift(edit) => {
                let before = vec![strong("drifted"), prose(": ")];
                (before, [vec![prose(", through ")], edit.words()].concat())
            }
            Self::Unmanaged { manager } => {
                let mut after = vec![prose(", made by hand")];
                after.extend(manager.iter().flat_map(|manager| [prose(" with "), code(manager)]));
                (vec![strong("unmanaged"), prose(": ")], after)
            }
            Self::Missing => {
                let after = prose(". It was deleted by hand, or left out of the live snapshot.");
                (vec![strong("missing"), prose(": ")], vec![after])
            }
        };
        Wording { before, after }
    }
}

fn why_replaced(immutable_fields: &[FieldPath]) -> Sentence<'static> {
    if immutable_fields.is_empty() {
        return vec![prose(", as its mark asks")];
    }
    let fields = listed(immutable_fields.iter().map(code), NAMED);
    [vec![prose(" to change the immutable ")], fields].concat()
}

impl Edit<'_> {
    fn words(&self) -> Sentence<'static> {
        let mut words = vec![prose("an edit")];
        if let Some(manager) = self.manager {
            words.extend([prose(" by "), code(manager)]);
        }
        words.push(prose(" to "));
        words.extend(listed(codes(self.paths.clone()), NAMED));
        words
    }
}
