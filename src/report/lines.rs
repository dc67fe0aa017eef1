//! Changes as the lines of a diff.

use similar::{Algorithm, DiffTag, capture_diff_slices, group_diff_ops};

use crate::budget;
use crate::data::value::Value;
use crate::diff::Change;
use crate::redaction::{REDACTED, Shown};

/// Unchanged lines shown around a change inside a value.
const CONTEXT: usize = 2;
/// Beyond this many differing lines, finding the shortest diff would take too long.
const MAX_DIFFED_LINES: usize = 2_000;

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

pub type Line = (Mark, String);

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
                match value_lines(value).as_slice() {
                    [only] if !is_block(value) => lines.push(format!("{key}: {only}")),
                    inner => {
                        lines.push(format!("{key}:"));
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

fn is_block(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains('\n'),
        Value::Object(map) => !map.is_empty(),
        Value::Array(list) => !list.is_empty(),
        _ => false,
    }
}

pub fn of_change(change: &Change, lines: &mut Vec<Line>) {
    budget::check();
    let path = &change.path;
    let before = change.before.as_ref().map(Shown::value);
    let after = change.after.as_ref().map(Shown::value);
    if !before.is_some_and(is_block) && !after.is_some_and(is_block) {
        lines.extend(before.map(|value| (Mark::Removed, format!("{path}: {}", inline(value)))));
        lines.extend(after.map(|value| (Mark::Added, format!("{path}: {}", inline(value)))));
        return;
    }
    let mut old = before.map(value_lines).unwrap_or_default();
    let mut new = after.map(value_lines).unwrap_or_default();
    // The line break that ends a text is only worth a line if it is what changed.
    if old.last().is_none_or(String::is_empty) && new.last().is_none_or(String::is_empty) {
        old.pop();
        new.pop();
    }
    let heading = match (before, after) {
        (None, _) => Mark::Added,
        (_, None) => Mark::Removed,
        _ => Mark::Context,
    };
    lines.push((heading, format!("{path}:")));
    if old == new {
        lines.push((Mark::Context, format!("  a value that is {REDACTED} changes")));
    } else {
        diff_lines(&old, &new, lines);
    }
}

/// The lines that differ between two blocks, with some context, indented.
fn diff_lines(old: &[String], new: &[String], lines: &mut Vec<Line>) {
    let mut show =
        |mark, shown: &[String]| add(lines, shown.iter().map(|line| (mark, format!("  {line}"))));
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
