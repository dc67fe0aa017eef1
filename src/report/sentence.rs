//! Sentences as spans, which each writer marks up in its own way.

use super::place::{Label, Targets};
use crate::budget;
use crate::plan::Counts;

/// Names listed before the rest are only counted.
pub const NAMED: usize = 5;

/// Any of it may come from a manifest, so a writer escapes all of it.
#[derive(Clone)]
pub enum Span<'a> {
    Prose(String),
    Strong(String),
    Code(String),
    /// A word that a message has in backticks. Plain text keeps those.
    Term(String),
    Object(Label<'a>),
}

pub type Sentence<'a> = Vec<Span<'a>>;

/// One item in a report's lists.
pub struct Remark<'a> {
    pub sentence: Sentence<'a>,
    /// Those that it is about, and only counts.
    pub unnamed_objects: Vec<Label<'a>>,
    pub has_unnamed_targets: bool,
    /// Empty if it is about the whole request.
    pub targets: Targets,
}

pub fn prose(text: impl Into<String>) -> Span<'static> {
    budget::make_room(0);
    Span::Prose(text.into())
}

pub fn strong(text: &str) -> Span<'static> {
    Span::Strong(text.into())
}

pub fn code(text: impl ToString) -> Span<'static> {
    budget::make_room(0);
    Span::Code(text.to_string())
}

pub fn codes<T: ToString>(items: Vec<T>) -> impl ExactSizeIterator<Item = Span<'static>> {
    items.into_iter().map(code)
}

pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first `named` of the items, and how many more there are.
pub fn listed<'a>(items: impl ExactSizeIterator<Item = Span<'a>>, named: usize) -> Sentence<'a> {
    let more = items.len().saturating_sub(named);
    let mut spans = Sentence::new();
    for item in items.take(named) {
        if !spans.is_empty() {
            spans.push(prose(", "));
        }
        spans.push(item);
    }
    if more > 0 {
        spans.push(prose(format!(" and {more} more")));
    }
    spans
}

/// Messages put the names of fields and commands in backticks.
pub fn with_terms(message: &str) -> Sentence<'static> {
    let pieces: Vec<&str> = message.split('`').collect();
    if pieces.len().is_multiple_of(2) {
        return vec![prose(message)];
    }
    let span = |(position, piece): (usize, &str)| {
        if position.is_multiple_of(2) { prose(piece) } else { Span::Term(piece.into()) }
    };
    pieces.into_iter().enumerate().map(span).collect()
}

/// Without any markup.
pub fn plain(sentence: &[Span]) -> String {
    let write = |span: &Span| match span {
        Span::Prose(text) | Span::Strong(text) | Span::Code(text) => text.clone(),
        Span::Term(text) => format!("`{text}`"),
        Span::Object(label) => label.to_string(),
    };
    sentence.iter().map(write).collect()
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
