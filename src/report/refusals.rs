//! What the API server would refuse, each message once with all that it is about.

use indexmap::IndexSet;

use super::place::Place;
use super::repeats::{Wording, grouped, once_each, remarks};
use super::sentence::{NAMED, Remark, Sentence, code, listed, prose, with_terms};
use super::steps::steps;
use crate::data::path::FieldPath;
use crate::plan::Plan;
use crate::validate::Refusal;

/// Each is something to mend, so more are named than elsewhere.
const NAMED_OBJECTS: usize = 20;

/// A refusal apart from where it is written, which often differs between targets.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Fault<'a> {
    path: Option<&'a FieldPath>,
    message: &'a str,
}

pub fn refusals(plan: &Plan) -> Vec<Remark<'_>> {
    if plan.refused() == 0 {
        return Vec::new();
    }
    let found = grouped(steps(plan).flat_map(|step| {
        step.plan.refusals.iter().map(move |refusal| {
            let fault = Fault { path: refusal.path.as_ref(), message: &refusal.message };
            ((fault, step.place), refusal)
        })
    }));
    let mut repeated = Vec::new();
    for group in once_each(found.keys().copied()) {
        let mut sources = IndexSet::new();
        for &object in &group.objects {
            for &target in group.targets.positions() {
                let refusals = found.get(&(group.what, Place { target, object: Some(object) }));
                sources.extend(refusals.into_iter().flatten().filter_map(|it| source(it)));
            }
        }
        repeated.push(group.map(|fault| (fault, sources)));
    }
    remarks(plan, repeated, |(fault, sources)| wording(*fault, sources), NAMED_OBJECTS)
}

/// As editors and terminals follow it, such as `web.yaml:12`.
pub fn source(refusal: &Refusal) -> Option<String> {
    match (&refusal.file, refusal.line) {
        (Some(file), Some(line)) => Some(format!("{file}:{line}")),
        (Some(file), None) => Some(file.clone()),
        (None, line) => line.map(|line| format!("line {line}")),
    }
}

fn wording(fault: Fault, sources: &IndexSet<String>) -> Wording {
    let mut after = Sentence::new();
    if let Some(path) = fault.path {
        after.extend([prose(" at "), code(path)]);
    }
    if !sources.is_empty() {
        after.push(prose(" ("));
        after.extend(listed(sources.iter().map(code), NAMED));
        after.push(prose(")"));
    }
    after.push(prose(": "));
    after.extend(with_terms(fault.message));
    Wording { after, ..Wording::default() }
}
