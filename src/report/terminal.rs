//! The plan as coloured text. The caller strips the colours where they are not wanted.

use anstyle::{AnsiColor, Style};

use super::lines::Mark;
use super::outline::Outline;
use super::sentence::{Sentence, Span};
use crate::plan::Plan;

const BOLD: Style = Style::new().bold();

/// Spells out what could break a line, drive a terminal or reorder text, and puts a backslash into
/// what a CI runner would obey.
pub fn printable(text: &str) -> String {
    let is_unsafe = |c: char| {
        (c.is_control() && c != '\t')
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let mut printable = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unsafe(c) { printable.extend(c.escape_default()) } else { printable.push(c) }
    }
    // GitHub's runner obeys a line that starts with `::`, however far it is indented. A lone colon
    // could be followed by one of ours.
    let content = printable.trim_start();
    if content.starts_with("::") || content == ":" {
        printable.insert(printable.len() - content.len(), '\\');
    }
    without_runner_commands(printable, "\\[")
}

/// Puts `bracket` in place of the bracket in `##[`, `##vso[`, `##teamcity[` and their like. Runners
/// obey these anywhere in a line.
pub fn without_runner_commands(text: String, bracket: &str) -> String {
    if !text.contains("##") {
        return text;
    }
    let mut harmless = String::with_capacity(text.len());
    for piece in text.split_inclusive('[') {
        let is_opening = |before: &&str| {
            before.trim_end_matches(|c: char| c.is_ascii_alphabetic()).ends_with("##")
        };
        match piece.strip_suffix('[').filter(is_opening) {
            Some(before) => harmless.extend([before, bracket]),
            None => harmless.push_str(piece),
        }
    }
    harmless
}

fn painted(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", printable(text))
}

fn sentence(spans: &Sentence) -> String {
    let write = |span: &Span| match span {
        Span::Prose(text) => printable(text),
        Span::Strong(text) => painted(BOLD, text),
        Span::Code(text) => painted(AnsiColor::Cyan.on_default(), text),
    };
    spans.iter().map(write).collect()
}

pub fn terminal(plan: &Plan) -> String {
    let Outline { verdict, tally, dangers, warnings, groups } = Outline::of(plan);
    let mut lines = vec![painted(BOLD, &format!("Driftgate: {verdict}")), tally];
    for (heading, colour, sentences) in
        [("Needs attention", AnsiColor::Red, dangers), ("Warnings", AnsiColor::Yellow, warnings)]
    {
        if !sentences.is_empty() {
            lines.extend([String::new(), painted(colour.on_default().bold(), heading)]);
            lines.extend(sentences.iter().map(|spans| format!("  * {}", sentence(spans))));
        }
    }
    for group in groups {
        lines.extend([String::new(), format!("{} ({})", sentence(&group.headline), group.counts)]);
        lines.extend(group.diff().iter().map(|(mark, text)| {
            let style = match mark {
                Mark::Heading => BOLD,
                Mark::Context => Style::new(),
                Mark::Removed => AnsiColor::Red.on_default(),
                Mark::Added => AnsiColor::Green.on_default(),
            };
            format!("  {}", painted(style, &[mark.prefix(), text].concat()))
        }));
    }
    lines.join("\n") + "\n"
}
