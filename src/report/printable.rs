//! Text that is safe to print, on a terminal or in a CI job's log.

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
