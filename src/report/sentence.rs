//! Sentences as spans, which each writer marks up in its own way.

use crate::budget;
use crate::kube::Resource;
use crate::plan::{Counts, TargetPlan};

/// Names listed before the rest are only counted.
pub const NAMED: usize = 5;

/// Any of it may come from a manifest, so a writer escapes all of it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Span {
    Prose(String),
    Strong(String),
    Code(String),
}

pub type Sentence = Vec<Span>;

pub fn prose(text: impl Into<String>) -> Span {
    budget::make_room(0);
    Span::Prose(text.into())
}

pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn listed<T: ToString>(items: impl ExactSizeIterator<Item = T>) -> Sentence {
    let more = items.len().saturating_sub(NAMED);
    let mut spans = Sentence::new();
    for item in items.take(NAMED) {
        if !spans.is_empty() {
            spans.push(prose(", "));
        }
        spans.push(Span::Code(item.to_string()));
    }
    if more > 0 {
        spans.push(prose(format!(" and {more} more")));
    }
    spans
}

pub fn about_targets(names: &[&str]) -> Sentence {
    match names.len() {
        0 => Vec::new(),
        1..=3 => [listed(names.iter()), vec![prose(": ")]].concat(),
        count => [
            vec![Span::Strong(plural(count, "target")), prose(" (")],
            listed(names.iter()),
            vec![prose("): ")],
        ]
        .concat(),
    }
}

/// Leaves out the target's own namespace, so that targets that differ only in it read the same.
pub fn label(resource: &Resource, target: &TargetPlan) -> String {
    budget::make_room(0);
    match &resource.namespace {
        Some(namespace) if *namespace != target.namespace => resource.to_string(),
        _ => format!("{} {}", resource.kind, resource.name),
    }
}

pub fn describe(counts: Counts) -> String {
    let Counts { create, update, replace, delete, orphan, unchanged } = counts;
    let parts = [
        (create, "to create"),
        (update, "to update"),
        (replace, "to replace"),
        (delete, "to delete"),
        (orphan, "orphaned"),
        (unchanged, "unchanged"),
    ];
    let parts: Vec<_> = parts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{count} {what}"))
        .collect();
    if parts.is_empty() { "no objects".into() } else { parts.join(", ") }
}
