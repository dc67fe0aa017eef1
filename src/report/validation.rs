//! A validation as coloured text: a line for each refusal, which starts as a compiler's would.

use anstyle::AnsiColor;

use super::refusals::source;
use super::repeats::grouped;
use super::sentence::{NAMED, Sentence, code, codes, listed, plural, prose, strong, with_terms};
use super::terminal::{BOLD, painted, sentence};
use crate::diagnostic::Code;
use crate::kube::Resource;
use crate::plan::{Validation, ValidationCounts};

pub fn validation(validation: &Validation) -> String {
    let mut lines = warnings(validation);
    lines.extend(refusals(validation));
    lines.push(painted(BOLD, &tally(validation.counts)));
    lines.join("\n") + "\n"
}

/// Targets that share a file share its refusals.
fn refusals(validation: &Validation) -> Vec<String> {
    let found = validation.refusals.iter();
    let found = grouped(found.map(|it| ((&it.resource, &it.refusal), it.target.as_str())));
    let mut lines = Vec::new();
    for ((resource, refusal), targets) in found {
        let mut words = vec![code(name_of(resource))];
        words.extend(on_targets(targets, validation));
        if let Some(path) = &refusal.path {
            words.extend([prose(" at "), code(path)]);
        }
        words.push(prose(": "));
        words.extend(with_terms(&refusal.message));
        words.push(prose(format!(" [{}]", refusal.reason.name())));
        let start = source(refusal).map(|source| sentence(&[strong(&source), prose(": ")]));
        let label = painted(AnsiColor::Red.on_default().bold(), "error");
        lines.push(format!("{}{label}: {}", start.unwrap_or_default(), sentence(&words)));
    }
    lines
}

fn warnings(validation: &Validation) -> Vec<String> {
    let found = validation.warnings.iter();
    let found = grouped(found.map(|it| ((it.code, &it.message, &it.path), it)));
    let mut lines = Vec::new();
    for ((kind, message, path), all) in found {
        let objects =
            grouped(all.iter().filter_map(|it| Some((name_of(it.resource.as_ref()?), ()))));
        let targets = grouped(all.iter().filter_map(|it| Some((it.target.as_deref()?, ()))));
        let mut words = listed(objects.keys().map(code), NAMED);
        words.extend(on_targets(targets.into_keys().collect(), validation));
        if let Some(path) = path {
            words.extend([prose(" at "), code(path)]);
        }
        let place = sentence(&words);
        let separator = if place.is_empty() { "" } else { ": " };
        let label = painted(AnsiColor::Yellow.on_default().bold(), "warning");
        let message = sentence(&with_terms(message));
        lines.push(format!("{label}: {}{separator}{message} [{}]", place.trim(), kind.name()));
    }
    lines
}

fn name_of(resource: &Resource) -> String {
    format!("{} {}", resource.kind, resource.name)
}

/// Empty where it holds for all targets alike.
fn on_targets(targets: Vec<&str>, validation: &Validation) -> Sentence<'static> {
    if targets.is_empty() || targets.len() >= validation.targets {
        return Sentence::new();
    }
    [vec![prose(" on ")], listed(codes(targets), NAMED)].concat()
}

fn tally(counts: ValidationCounts) -> String {
    let ValidationCounts { accepted, refused, unchecked } = counts;
    let objects = plural(accepted + refused + unchecked, "object");
    format!("{objects}: {refused} refused, {accepted} accepted, {unchecked} unchecked.")
}
