//! The pull-request comment. Names and values from manifests stay text in it.

use super::group::Group;
use super::lines::{Line, Mark};
use super::outline::Outline;
use super::printable;
use super::sentence::{Sentence, Span, plural};
use crate::plan::Plan;

/// Lets a bot find its earlier comment.
const MARKER: &str = "<!-- driftgate:plan -->";
/// Room kept for saying what was left out.
const FOOTER_BYTES: usize = 150;
/// The least room worth giving to a diff.
const MIN_DIFF_BYTES: usize = 1_500;
const MAX_LINE_CHARACTERS: usize = 400;

fn shortened(text: &str) -> String {
    shortened_after("", text)
}

fn shortened_after(prefix: &str, text: &str) -> String {
    match text.char_indices().nth(MAX_LINE_CHARACTERS) {
        Some((end, _)) => printable(&[prefix, &text[..end]].concat()) + "… (cut)",
        None => printable(&[prefix, text].concat()),
    }
}

/// More backticks than the text has in a row, so that it cannot close them.
fn backticks_around(text: &str, at_least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(at_least, usize::max))
}

fn escaped(text: &str) -> String {
    let text = shortened(text);
    let mut escaped = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(c) = characters.next() {
        match c {
            '<' => escaped.push_str("&lt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '>' | '|' | '~' | '$' | '+' | '=' => {
                escaped.extend(['\\', c])
            }
            '-' if escaped.is_empty() => escaped.push_str("\\-"),
            _ => escaped.push(c),
        }
        // Mentions, references and bare links are found after escapes are undone.
        let may_link =
            matches!(c, '@' | '#' | '!' | '%' | ':') || (c == '.' && escaped.ends_with("www."));
        if may_link && (c == '#' || characters.peek().is_some_and(|next| *next != ' ')) {
            escaped.push_str("&#8203;");
        }
    }
    escaped
}

fn sentence(spans: &Sentence) -> String {
    let write = |span: &Span| match span {
        Span::Prose(text) => escaped(text),
        Span::Strong(text) => format!("**{}**", escaped(text)),
        Span::Code(text) => {
            let text = shortened(text);
            let ticks = backticks_around(&text, 1);
            let pad = if ticks.len() > 1 || text.is_empty() { " " } else { "" };
            format!("{ticks}{pad}{text}{pad}{ticks}")
        }
    };
    spans.iter().map(write).collect()
}

/// The group's folded diff within `room` bytes, and how many of its lines that leaves out.
fn folded(group: &Group, room: usize) -> (String, usize) {
    let names = group.names.chunks(8).filter(|_| group.has_unnamed_targets());
    let mut lines: Vec<Line> = group.diff();
    lines.extend(names.map(|names| (Mark::Heading, format!("in {}", names.join(", ")))));
    let wrap = |body: &str, fence: &str, left_out: usize| {
        let note = if left_out > 0 {
            format!("# … {} left out\n", plural(left_out, "more line"))
        } else {
            String::new()
        };
        format!(
            "\n<details><summary>{}</summary>\n\n{fence}diff\n{body}{note}{fence}\n\n</details>\n",
            group.counts
        )
    };
    let frame = wrap("", "", lines.len()).len();
    let (mut body, mut fence, mut shown) = (String::new(), String::new(), 0);
    for (mark, text) in &lines {
        let line = shortened_after(mark.prefix(), text) + "\n";
        let needed = backticks_around(&line, fence.len().max(3));
        if frame + body.len() + line.len() + 2 * needed.len() > room {
            break;
        }
        (fence, shown) = (needed, shown + 1);
        body.push_str(&line);
    }
    let left_out = lines.len() - shown;
    (if shown == 0 { String::new() } else { wrap(&body, &fence, left_out) }, left_out)
}

/// As many of the items as fit, under a heading that is only written with the first.
fn fitting(heading: &str, items: impl Iterator<Item = String>, room: &mut usize) -> Vec<String> {
    let mut shown = Vec::new();
    for item in items {
        let item = if shown.is_empty() { format!("\n#### {heading}\n{item}") } else { item };
        let Some(left) = room.checked_sub(item.len()) else { break };
        *room = left;
        shown.push(item);
    }
    shown
}

pub fn markdown(plan: &Plan, max_bytes: usize) -> String {
    let Outline { verdict, tally, dangers, warnings, groups } = Outline::of(plan);
    let mut comment = format!("### Driftgate: {verdict}\n{MARKER}\n");
    if comment.len() + tally.len() + 2 + FOOTER_BYTES <= max_bytes {
        comment += &format!("\n{tally}\n");
    }
    let mut room = max_bytes.saturating_sub(comment.len() + FOOTER_BYTES);
    let bullets = |sentences: &[Sentence]| {
        Vec::from_iter(sentences.iter().map(|spans| format!("- {}\n", sentence(spans)))).into_iter()
    };
    let shown_dangers = fitting("Needs attention", bullets(&dangers), &mut room);
    // Many warnings must not crowd out the changes.
    let kept_back = if groups.is_empty() { 0 } else { room / 2 };
    room -= kept_back;
    let shown_warnings = fitting("Warnings", bullets(&warnings), &mut room);
    room += kept_back;
    let headlines = fitting(
        "Changes",
        groups.iter().map(|group| format!("\n{}\n", sentence(&group.headline))),
        &mut room,
    );

    comment.extend(shown_dangers.iter().chain(&shown_warnings).map(String::as_str));
    let mut lines_left_out = 0;
    for (index, (headline, group)) in headlines.iter().zip(&groups).enumerate() {
        let share = (room / (headlines.len() - index)).max(MIN_DIFF_BYTES).min(room);
        let (diff, left_out) = folded(group, share);
        room -= diff.len();
        lines_left_out += left_out;
        comment.extend([headline.as_str(), &diff]);
    }
    let left_out = [
        (dangers.len() - shown_dangers.len(), "dangerous item"),
        (warnings.len() - shown_warnings.len(), "warning"),
        (groups[headlines.len()..].iter().map(|group| group.names.len()).sum(), "changed target"),
        (lines_left_out, "diff line"),
    ];
    let left_out: Vec<_> = left_out
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| plural(*count, noun))
        .collect();
    if !left_out.is_empty() {
        comment +=
            &format!("\n_Left out to fit: {}. The JSON plan has all._\n", left_out.join(", "));
    }
    comment
}
