//! Changes as the lines of a diff.

use std::fmt::Display;
use std::mem::discriminant;

use similar::{Algorithm, DiffTag, capture_diff_slices, group_diff_ops};

use crate::budget;
use crate::data::path::FieldPath;
use crate::data::value::Value;
use crate::diff::Change;
use crate::redaction::{REDACTED, Shown};

/// Unchanged lines shown around a change inside a value.
const CONTEXT: usize = 2;
/// Beyond this many differing lines, finding a short diff would take too long.
const MAX_DIFFED_LINES: usize = 50_000;
/// A text on one line is compared in parts once it is longer than this, as minified JSON is.
const LONG_LINE_BYTES: usize = 400;
const SHORT_LIST_BYTES: usize = 80;
const NOT_IN_WORDS: [char; 7] = [',', '[', ']', '{', '}', ' ', '\n'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Heading,
    Context,
    Removed,
    Added,
}

impl Mark {
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Heading => "# ",
            Self::Context => "  ",
            Self::Removed => "- ",
            Self::Added => "+ ",
        }
    }
}

pub struct Line {
    pub mark: Mark,
    pub text: String,
}

impl Line {
    pub fn new(mark: Mark, text: impl Into<String>) -> Self {
        Self { mark, text: text.into() }
    }
}

/// A value on one line. A string is quoted only where it could be taken for something else.
pub fn inline(value: &Value) -> String {
    match value {
        Value::String(text)
            if !text.is_empty()
                && text.trim() == text
                && serde_json::from_str::<Value>(text).is_err() =>
        {
            text.to_string()
        }
        other => other.as_json().to_string(),
    }
}

/// A line takes many times the memory of its text, so each is counted as it is made.
fn add<T>(lines: &mut Vec<T>, more: impl Iterator<Item = T>) {
    for line in more {
        budget::make_room_in(lines, 1);
        lines.push(line);
    }
}

/// A value in the manner of YAML.
fn value_lines(value: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    match value {
        Value::String(text) if text.contains('\n') => {
            add(&mut lines, text.split('\n').map(String::from));
        }
        Value::Object(map) if !map.is_empty() => {
            for (key, value) in map {
                if let Some(list) = short_list(value) {
                    lines.push(format!("{key}: {list}"));
                    continue;
                }
                match value_lines(value).as_slice() {
                    [only] if !is_block(value) => lines.push(format!("{key}: {only}")),
                    inner => {
                        lines.push(opening(key, value));
                        add(&mut lines, inner.iter().map(|line| format!("  {line}")));
                    }
                }
            }
        }
        Value::Array(list) if !list.is_empty() => {
            for inner in list.iter().map(value_lines) {
                add(
                    &mut lines,
                    inner
                        .iter()
                        .enumerate()
                        .map(|(n, line)| format!("{} {line}", if n == 0 { '-' } else { ' ' })),
                );
            }
        }
        scalar => lines.push(inline(scalar)),
    }
    lines
}

/// A few words in brackets. With that, a changed verb has its rule's resources among its context.
fn short_list(value: &Value) -> Option<String> {
    let is_word = |item: &Value| {
        item.as_str()
            .is_some_and(|text| text.len() < SHORT_LIST_BYTES && !text.contains(NOT_IN_WORDS))
    };
    let list = value.as_array().filter(|list| list.len() < SHORT_LIST_BYTES)?;
    let words = list.iter().all(is_word).then(|| Vec::from_iter(list.iter().map(inline)))?;
    Some(format!("[{}]", words.join(", "))).filter(|text| text.len() <= SHORT_LIST_BYTES)
}

pub fn is_block(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains('\n'),
        Value::Object(map) => !map.is_empty(),
        Value::Array(list) => !list.is_empty(),
        _ => false,
    }
}

/// The line above a value that takes several. As in YAML, a bar tells a text from a map or a list.
fn opening(name: impl Display, value: &Value) -> String {
    if value.is_string() { format!("{name}: |") } else { format!("{name}:") }
}

/// One side of a change, all with one mark.
pub fn of_value(mark: Mark, name: impl Display, value: &Value) -> Vec<Line> {
    if !is_block(value) {
        return vec![Line::new(mark, format!("{name}: {}", inline(value)))];
    }
    let mut lines = vec![Line::new(mark, opening(name, value))];
    let mut inner = value_lines(value);
    inner.pop_if(|last| last.is_empty());
    add(&mut lines, inner.iter().map(|line| Line::new(mark, format!("  {line}"))));
    lines
}

pub fn of_change(change: &Change) -> Vec<Line> {
    budget::check();
    let path = &change.path;
    let before = change.before.as_ref().map(Shown::value);
    let after = change.after.as_ref().map(Shown::value);
    if let Some(lines) = before.zip(after).and_then(|(old, new)| compared(path, old, new)) {
        return lines;
    }
    let mut lines = before.map(|value| of_value(Mark::Removed, path, value)).unwrap_or_default();
    add(&mut lines, after.into_iter().flat_map(|value| of_value(Mark::Added, path, value)));
    lines
}

/// None unless the two values are alike enough to be compared line by line.
fn compared(path: &FieldPath, before: &Value, after: &Value) -> Option<Vec<Line>> {
    let (heading, mut old, mut new) = match (before, after) {
        (Value::String(old), Value::String(new)) if is_long_line(old) && is_long_line(new) => {
            (format!("{path}: (one line, shown in parts)"), parts_of(old), parts_of(new))
        }
        _ if is_block(before) && is_block(after) && discriminant(before) == discriminant(after) => {
            (opening(path, after), value_lines(before), value_lines(after))
        }
        _ => return None,
    };
    // The line break that ends a text is only worth a line if it is what changed.
    if old.last().is_some_and(String::is_empty) && new.last().is_some_and(String::is_empty) {
        old.pop();
        new.pop();
    }
    let mut lines = vec![Line::new(Mark::Context, heading)];
    if before == after {
        lines.push(Line::new(Mark::Context, format!("  a value that is {REDACTED} changes")));
    } else if old == new {
        return None;
    } else {
        diff_lines(&old, &new, &mut lines);
    }
    Some(lines)
}

fn is_long_line(text: &str) -> bool {
    text.len() > LONG_LINE_BYTES && !text.trim_end().contains('\n')
}

/// Ends each part at a comma, or where it gets too long to read.
fn parts_of(line: &str) -> Vec<String> {
    let mut parts = Vec::new();
    for mut rest in line.split_inclusive(',') {
        while !rest.is_empty() {
            let (part, after) = rest.split_at(rest.floor_char_boundary(LONG_LINE_BYTES / 2));
            add(&mut parts, [part.into()].into_iter());
            rest = after;
        }
    }
    parts
}

/// The lines that differ between two blocks, with some context, indented.
fn diff_lines(old: &[String], new: &[String], lines: &mut Vec<Line>) {
    let mut show = |mark, shown: &[String]| {
        add(lines, shown.iter().map(|line| Line::new(mark, format!("  {line}"))))
    };
    let equal_at_start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let start = equal_at_start.saturating_sub(CONTEXT);
    let (old, new) = (&old[start..], &new[start..]);
    let from_the_end = old.iter().rev().zip(new.iter().rev());
    let equal_at_end = from_the_end.take_while(|(old, new)| old == new).count();
    let end = equal_at_end.saturating_sub(CONTEXT);
    let (old, new) = (&old[..old.len() - end], &new[..new.len() - end]);
    if old.len() + new.len() > MAX_DIFFED_LINES {
        show(Mark::Removed, old);
        show(Mark::Added, new);
        return;
    }
    budget::make_room((old.len() + new.len()) * 128);
    let hunks = group_diff_ops(capture_diff_slices(Algorithm::Myers, old, new), CONTEXT);
    for (index, hunk) in hunks.iter().enumerate() {
        if index > 0 || start > 0 {
            show(Mark::Context, &["…".into()]);
        }
        for operation in hunk {
            if operation.tag() == DiffTag::Equal {
                show(Mark::Context, &old[operation.old_range()]);
            } else {
                show(Mark::Removed, &old[operation.old_range()]);
                show(Mark::Added, &new[operation.new_range()]);
            }
        }
    }
}
