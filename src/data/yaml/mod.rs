//! Text to values, as kubectl reads it: a stream of JSON objects, or of YAML 1.1 documents.

mod anchors;
mod encoding;
mod flow;
pub mod json;
mod lines;
mod parser;
mod repeats;
mod resolve;
mod scalars;
mod stray;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use memchr::memmem;

pub use encoding::decode;
pub use lines::Lines;
pub use repeats::Repeats;
pub use stray::{Stray, find_stray, mention_stray};

use crate::budget;
use crate::data::packed;
use crate::data::value::Value;
use crate::diagnostic::{Error, ErrorCode, Place, Result};
use parser::Allowance;

/// A document that is not empty.
#[derive(Debug)]
pub struct Document {
    pub value: Value,
    /// From 1, counting empty documents too.
    pub number: usize,
    /// The line of its first content.
    pub line: usize,
    /// Which of the [`Repeats`] it is, if it is one.
    pub repeat: Option<usize>,
}

/// Why a text cannot be read. It never quotes the text, which may be a Secret.
#[derive(Debug)]
pub struct ReadError {
    // Boxed, since every step of the parser returns room for one.
    error: Box<Error>,
    place: Box<Place>,
}

impl ReadError {
    fn new(error: Error, text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        Self::on_line(error, 1 + count_lines(before), column)
    }

    fn on_line(error: Error, line: usize, column: usize) -> Self {
        let place = Place { line: Some(line), column: Some(column), ..Place::default() };
        Self { error: error.into(), place: place.into() }
    }

    /// None unless the bytes are an archive, in which lines and columns mean nothing.
    fn for_archive(code: ErrorCode, bytes: &[u8]) -> Option<Self> {
        Some(Self {
            error: Error::new(code, packed::refusal(bytes)?).into(),
            place: Box::default(),
        })
    }

    /// A stray on the line that failed is the cause. One on an earlier line only may be.
    #[cold]
    fn blame_stray(mut self, text: &str) -> Self {
        let (ErrorCode::SyntaxError, Some(line)) = (self.error.code, self.place.line) else {
            return self;
        };
        match find_stray(text, line) {
            Some(found) if found.line == line => {
                self.error.detail = format!("this line has {}", found.stray);
                self.place.column = Some(found.column);
            }
            Some(found) if found.line < line => self.error.detail += &format!(". {found}"),
            _ => {}
        }
        self
    }

    fn in_document(mut self, number: usize) -> Self {
        self.place.document = Some(number);
        self
    }

    /// The error, in the file or request field that `origin` names.
    pub fn within(self, origin: &Place) -> Error {
        let (pointer, file) = (origin.pointer.clone(), origin.file.clone());
        self.error.at(Place { pointer, file, ..*self.place })
    }
}

fn syntax(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::SyntaxError, message)
}

fn count_lines(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

pub fn documents(text: &str) -> Result<Vec<Document>, ReadError> {
    documents_among(text, &Repeats::default())
}

/// The same, for one of the texts that `repeats` were found in.
pub fn documents_among(text: &str, repeats: &Repeats) -> Result<Vec<Document>, ReadError> {
    let read = json_or_yaml(text.trim_start_matches('\u{feff}'), repeats);
    read.map_err(|error| error.blame_stray(text))
}

fn json_or_yaml(text: &str, repeats: &Repeats) -> Result<Vec<Document>, ReadError> {
    if !text.trim_start().starts_with('{') {
        return yaml_documents(text, repeats);
    }
    // Like kubectl, take it for YAML after all unless a second object has shown it to be JSON.
    match json::stream(text) {
        Ok(documents) => Ok(documents),
        Err((read, error)) if read > 1 => Err(error),
        Err((read, error)) => match yaml_documents(text, repeats) {
            Ok(documents) if documents.len() > read || json::is_followed_by_yaml(text) => {
                Ok(documents)
            }
            Err(yaml_error)
                if read > 0 || !text.trim_start()[1..].trim_start().starts_with('"') =>
            {
                Err(yaml_error)
            }
            _ => Err(error),
        },
    }
}

fn yaml_documents(text: &str, repeats: &Repeats) -> Result<Vec<Document>, ReadError> {
    let text = tidy(text)?;
    let mut allowance = Allowance::for_text(&text);
    let mut documents = Vec::new();
    let (mut line, mut counted_to) = (1, 0);
    let mut number = 0;
    for (position, range) in split(&text)?.into_iter().enumerate() {
        number += 1;
        budget::make_room_in(&documents, 1);
        let section = repeats.read(&text, range.clone(), &mut allowance);
        let section = section.map_err(|error| error.in_document(number))?;
        match section.value {
            // What stands before a leading `---` is no document, unless it has content.
            Value::Null if position == 0 => number = 0,
            Value::Null => {}
            value => {
                let start = range.start + section.offset;
                line += count_lines(&text[counted_to..start]);
                counted_to = start;
                documents.push(Document { value, number, line, repeat: section.repeat });
            }
        }
    }
    Ok(documents)
}

/// kubectl cuts at `---` lines before it parses, so even a quoted scalar cannot span one.
fn split(text: &str) -> Result<Vec<std::ops::Range<usize>>, ReadError> {
    let later = memmem::find_iter(text.as_bytes(), "\n---").map(|found| found + 1);
    let mut ranges = Vec::new();
    let mut start = 0;
    for marker in text.starts_with("---").then_some(0).into_iter().chain(later) {
        let rest = text[marker + 3..].split('\n').next().unwrap_or_default();
        if !matches!(rest.trim().bytes().next(), None | Some(b'#')) {
            let error = syntax("only a comment may follow `---` on its line");
            return Err(ReadError::new(error, text, marker + 3));
        }
        budget::make_room_in(&ranges, 1);
        ranges.push(start..marker);
        start = marker + 3 + rest.len() + 1;
    }
    ranges.push(start..text.len());
    Ok(ranges)
}

/// The text with `\n` for every line break and at its end, and nothing that YAML forbids.
fn tidy(text: &str) -> Result<Cow<'_, str>, ReadError> {
    let is_plain = |byte: u8| (b' '..=b'~').contains(&byte) | (byte == b'\n') | (byte == b'\t');
    let bytes = text.as_bytes();
    let mut text = Cow::Borrowed(text);
    // No early exit, so that the compiler can look at many bytes at once.
    if !text.bytes().fold(true, |plain, byte| plain & is_plain(byte)) {
        budget::make_room(2 * text.len());
        let lines = text.replace("\r\n", "\n").replace(['\r', '\u{85}'], "\n");
        // Files joined with `cat` keep their byte order marks.
        text = Cow::Owned(lines.replace("\n\u{feff}", "\n"));
        let is_forbidden = |c: char| {
            c.is_control() && c != '\n' && c != '\t' || matches!(c, '\u{fffe}' | '\u{ffff}')
        };
        if let Some(offset) = text.find(is_forbidden) {
            let error = syntax("control characters are not allowed");
            let archive = ReadError::for_archive(error.code, bytes);
            return Err(archive.unwrap_or_else(|| ReadError::new(error, &text, offset)));
        }
    }
    if !text.ends_with('\n') {
        budget::make_room(text.len());
        text = Cow::Owned([&text, "\n"].concat());
    }
    Ok(text)
}
