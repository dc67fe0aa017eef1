//! Names and values from manifests as Markdown that shows them, and does nothing else.

use url::Url;

use crate::report::lines::Line;
use crate::report::sentence::Span;
use crate::report::{printable, without_runner_commands};

const MAX_LINE_CHARACTERS: usize = 400;

fn shortened(prefix: &str, text: &str) -> String {
    match text.char_indices().nth(MAX_LINE_CHARACTERS) {
        Some((end, _)) => printable(&[prefix, &text[..end]].concat()) + "… (cut)",
        None => printable(&[prefix, text].concat()),
    }
}

/// More backticks than the text has in a row, so that it cannot close them.
pub fn backticks_around(text: &str, at_least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(at_least, usize::max))
}

fn escaped(text: &str) -> String {
    let text = shortened("", text);
    let mut escaped = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(c) = characters.next() {
        match c {
            '<' => escaped.push_str("&lt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '>' | '|' | '~' | '$' | '+' | '=' => {
                escaped.extend(['\\', c])
            }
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

fn code(text: &str) -> String {
    let text = shortened("", text);
    let ticks = backticks_around(&text, 1);
    let pad = if ticks.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

pub fn sentence(spans: &[Span]) -> String {
    let write = |span: &Span| match span {
        Span::Prose(text) => escaped(text),
        Span::Strong(text) => format!("**{}**", escaped(text)),
        Span::Code(text) | Span::Term(text) => code(text),
        Span::Object(label) => code(&label.to_string()),
    };
    spans.iter().map(write).collect()
}

/// An item of a list, without its line's end. Text such as `1. `, `- ` or an indent would open a
/// block of its own there, which it cannot once its first character is a reference.
pub fn bullet(spans: &[Span]) -> String {
    let text = sentence(spans);
    let after_digits = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = after_digits.len() < text.len() && after_digits.starts_with(['.', ')']);
    if is_numbered || text.starts_with(['-', ' ', '\t']) {
        format!("- &#{};{}", text.as_bytes()[0], &text[1..])
    } else {
        format!("- {text}")
    }
}

/// For inside a fence.
pub fn diff_line(line: &Line) -> String {
    shortened(line.mark.prefix(), &line.text) + "\n"
}

/// A parsed URL has no space, control character or angle bracket, but may have these.
pub fn link(words: &str, url: &Url) -> String {
    let address = url.as_str().replace('\\', "%5C").replace('`', "%60");
    format!("[{words}](<{}>)", without_runner_commands(address, "%5B"))
}
