//! The plan as coloured text. The caller strips the colours where they are not wanted.

use anstyle::{AnsiColor, Style};

use super::lines::{Line, Mark};
use super::outline::{CAUSES, CHANGES, DANGERS, REFUSALS, Section, Summary, WARNINGS, sections};
use super::printable;
use super::sentence::{Remark, Span};
use crate::plan::Plan;

pub const BOLD: Style = Style::new().bold();
const CODE: Style = AnsiColor::Cyan.on_default();

pub fn painted(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", printable(text))
}

pub fn sentence(spans: &[Span]) -> String {
    let write = |span: &Span| match span {
        Span::Prose(text) => printable(text),
        Span::Strong(text) => painted(BOLD, text),
        Span::Code(text) => painted(CODE, text),
        Span::Term(text) => printable(&format!("`{text}`")),
        Span::Object(label) => painted(CODE, &label.to_string()),
    };
    spans.iter().map(write).collect()
}

fn diff_line(line: &Line) -> String {
    let style = match line.mark {
        Mark::Heading => BOLD,
        Mark::Context => Style::new(),
        Mark::Removed => AnsiColor::Red.on_default(),
        Mark::Added => AnsiColor::Green.on_default(),
    };
    format!("  {}", painted(style, &[line.mark.prefix(), &line.text].concat()))
}

fn list(heading: &str, style: Style, remarks: &[Remark]) -> Vec<String> {
    if remarks.is_empty() {
        return Vec::new();
    }
    let mut lines = vec![String::new(), painted(style, heading)];
    lines.extend(remarks.iter().map(|remark| format!("  * {}", sentence(&remark.sentence))));
    lines
}

fn changes(section: &Section, plan: &Plan) -> Vec<String> {
    let scope = section.scope.as_ref().map(|words| format!(" on {}", sentence(words)));
    let mut lines = vec![String::new(), painted(BOLD, CHANGES) + &scope.unwrap_or_default()];
    lines.extend(section.target_lines(plan).iter().map(diff_line));
    for row in &section.rows {
        let names: Vec<String> = row.names.iter().map(|name| sentence(name)).collect();
        lines.push(format!("  * {}{}", sentence(&row.opening), names.join(", ")));
    }
    if !section.rows.is_empty() && !section.diffs.is_empty() {
        lines.push(String::new());
    }
    for diff in &section.diffs {
        lines.push(diff_line(&Line::new(Mark::Heading, &diff.heading)));
        lines.extend(diff.changes.iter().flatten().chain(&diff.object_lines()).map(diff_line));
    }
    lines
}

pub fn terminal(plan: &Plan) -> String {
    let Summary { verdict, tally, refusals, causes, dangers, warnings } = Summary::of(plan);
    let warnings: Vec<Remark> = warnings.into_iter().flat_map(|kind| kind.remarks).collect();
    let mut lines = vec![painted(BOLD, &format!("Driftgate: {verdict}")), tally];
    lines.extend(list(REFUSALS, AnsiColor::Red.on_default().bold(), &refusals));
    lines.extend(list(CAUSES, BOLD, &causes));
    lines.extend(list(DANGERS, AnsiColor::Red.on_default().bold(), &dangers));
    lines.extend(list(WARNINGS, AnsiColor::Yellow.on_default().bold(), &warnings));
    lines.extend(sections(plan).iter().flat_map(|section| changes(section, plan)));
    lines.join("\n") + "\n"
}
