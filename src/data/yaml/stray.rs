//! Finds what pasting left in a text that has been refused. The reader takes most of it for part of
//! a string, as kubectl does, so the refusal often comes lines later and for another reason.

use std::fmt;

use super::{count_lines, split, tidy};
use crate::budget;
use crate::data::odd_space::OddSpace;
use crate::diagnostic::Error;

/// Displays as its name and what to do about it, to follow "has".
#[derive(Clone, Copy)]
pub enum Stray {
    Fence,
    Comment,
    Space(OddSpace),
}

impl Stray {
    /// In a field's name, or in a value that should have been a single word.
    pub fn in_word(word: &str) -> Option<Self> {
        let has_comment = word.contains("/*") || (word.contains("//") && !word.contains("://"));
        OddSpace::first_in(word).map(Self::Space).or(has_comment.then_some(Self::Comment))
    }
}

impl fmt::Display for Stray {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fence => f.write_str("a Markdown fence; keep only what is between the fences"),
            Self::Comment => f.write_str(
                "a `//` or `/* */` comment, which JSON and YAML do not allow; remove it",
            ),
            Self::Space(space) => space.fmt(f),
        }
    }
}

/// A stray and where it is. It displays as a sentence, to follow the refusal that it may explain.
pub struct Sighting {
    pub(super) stray: Stray,
    pub(super) line: usize,
    pub(super) column: usize,
}

impl fmt::Display for Sighting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Line {}, column {} has {}", self.line, self.column, self.stray)
    }
}

/// The first stray in the document that has this line.
pub fn find_stray(text: &str, line: usize) -> Option<Sighting> {
    let text = tidy(text.trim_start_matches('\u{feff}')).ok()?;
    let mut first_line = 1;
    for range in split(&text).ok()? {
        let document = &text[range];
        let marker_line = first_line + count_lines(document);
        if line <= marker_line {
            return first_in(document, first_line);
        }
        first_line = marker_line + 1;
    }
    None
}

/// For a fault in what the document at `line` says. Indented with no-break spaces, a manifest is
/// still YAML, but its fields are not where they seem to be.
pub fn mention_stray(mut error: Error, text: &str, line: usize) -> Error {
    if let Some(found) = find_stray(text, line) {
        let hint = format!(". {found}");
        error.detail += &hint;
        error.errors.iter_mut().for_each(|fault| fault.message += &hint);
    }
    error
}

fn first_in(document: &str, first_line: usize) -> Option<Sighting> {
    let is_json = document.trim_start().starts_with(['{', '[', '/']) && document.contains("\":");
    let mut scanner = Scanner { is_json, ..Scanner::default() };
    for (line, text) in (first_line..).zip(document.lines()) {
        budget::check();
        if let Some((offset, stray)) = scanner.scan(text) {
            return Some(Sighting { stray, line, column: text[..offset].chars().count() + 1 });
        }
    }
    None
}

/// Knows enough YAML to pass over strings and comments, in which anything may stand.
#[derive(Default)]
struct Scanner {
    is_json: bool,
    open_quote: Option<char>,
    open_brackets: usize,
    /// Lines indented further than this are a block scalar's.
    block_parent: Option<usize>,
}

impl Scanner {
    /// The first stray in the next line, with its offset.
    fn scan(&mut self, line: &str) -> Option<(usize, Stray)> {
        let content = line.trim_start_matches(' ');
        let indent = line.len() - content.len();
        if self.block_parent.is_some_and(|parent| content.is_empty() || indent > parent) {
            return None;
        }
        self.block_parent = block_parent(line, indent);
        if self.open_quote.is_none() && (content.starts_with("```") || content.starts_with("~~~")) {
            return Some((indent, Stray::Fence));
        }
        self.scan_tokens(line)
    }

    fn scan_tokens(&mut self, line: &str) -> Option<(usize, Stray)> {
        let (mut in_word, mut is_past_key) = (false, false);
        // An odd space inside unquoted text, which is only a fault if that turns out to be a key.
        let mut inside_word = None;
        let mut characters = line.char_indices();
        while let Some((offset, character)) = characters.next() {
            if let Some(quote) = self.open_quote {
                if character == '\\' && quote == '"' {
                    characters.next();
                } else if character == quote {
                    self.open_quote = None;
                }
                continue;
            }
            let (before, rest) = line.split_at(offset);
            let is_plain_value =
                before.trim_end().ends_with(':') && self.open_brackets == 0 && !self.is_json;
            if !is_plain_value && self.begins_comment(before, rest, in_word) {
                return Some((offset, Stray::Comment));
            }
            if let Some(space) = OddSpace::new(character) {
                let found = Some((offset, Stray::Space(space)));
                if !in_word || self.is_json {
                    return found;
                }
                inside_word = inside_word.or(found);
                continue;
            }
            let stands_alone = characters.as_str().chars().next().is_none_or(passes_for_space);
            let in_brackets = self.open_brackets > 0;
            match character {
                ' ' | '\t' => {}
                '#' if !in_word || before.ends_with(' ') => return None,
                '"' | '\'' if !in_word => self.open_quote = Some(character),
                '-' if !in_word && stands_alone => {}
                ':' if stands_alone && inside_word.is_some() => return inside_word,
                ':' if stands_alone || !in_word => (in_word, is_past_key) = (false, true),
                // A template, which has comments of its own.
                '{' if rest.starts_with("{{") => return None,
                '[' | '{' if !in_word => self.open_brackets += 1,
                ',' | ']' | '}' if in_brackets => {
                    self.open_brackets -= usize::from(character != ',');
                    (in_word, inside_word) = (false, None);
                }
                '|' | '>' if !in_word => {}
                // The rest of the line is one value.
                _ if is_past_key && !in_brackets => return None,
                _ => in_word = true,
            }
        }
        None
    }

    /// In YAML, a path such as `/*` or a URL needs no quotes.
    fn begins_comment(&self, before: &str, rest: &str, in_word: bool) -> bool {
        let Some(comment) = rest.strip_prefix("//").or(rest.strip_prefix("/*")) else {
            return false;
        };
        if in_word {
            self.is_json && !before.ends_with(':')
        } else {
            self.is_json || comment.starts_with(' ')
        }
    }
}

fn passes_for_space(character: char) -> bool {
    character.is_whitespace() || OddSpace::new(character).is_some()
}

/// If the line ends with a block scalar's header, the column of its key or its dash.
fn block_parent(line: &str, indent: usize) -> Option<usize> {
    let code = line.split(" #").next()?.trim_end();
    let modifiers = code.rsplit(' ').next()?.strip_prefix(['|', '>'])?;
    let key = code.trim_start_matches([' ', '-']);
    let parent = if key.contains(": ") { code.len() - key.len() } else { indent };
    modifiers.bytes().all(|byte| b"+-123456789".contains(&byte)).then_some(parent)
}
