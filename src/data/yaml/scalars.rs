//! The text of scalars in their three styles: plain, quoted and block.

use std::borrow::Cow;
use std::iter::repeat_n;

use super::parser::{Parsed, Parser, is_blank};

/// Bytes at which a plain scalar may end, in either context.
const MAY_END_PLAIN: [bool; 256] = {
    let (mut table, bytes, mut index) = ([false; 256], b" \t\n:,?[]{}", 0);
    while index < bytes.len() {
        table[bytes[index] as usize] = true;
        index += 1;
    }
    table
};

/// One line break folds into a space; of several, the first is dropped.
fn fold(text: &mut String, breaks: usize) {
    if breaks == 1 {
        text.push(' ');
    }
    text.extend(repeat_n('\n', breaks.saturating_sub(1)));
}

impl<'a> Parser<'a, '_> {
    /// Leaves the cursor at the next token or comment. Further lines must pass `indent`.
    pub(super) fn plain(&mut self, indent: isize) -> Parsed<Cow<'a, str>> {
        let mut text = Cow::Borrowed(self.plain_line());
        loop {
            let mut breaks = 0;
            while self.peek() == b'\n' {
                breaks += 1;
                self.next_line();
                self.skip_spaces();
                if self.peek() == b'\t' && self.column() <= indent {
                    return self.fail("a tab cannot indent a line");
                }
                self.skip_blanks();
            }
            let dedented = self.flow_depth == 0 && self.column() <= indent;
            if breaks == 0 || dedented || self.peek() == b'#' || self.at_document_end() {
                return Ok(text);
            }
            let line = self.plain_line();
            if line.is_empty() {
                return Ok(text);
            }
            self.key_allowed = false;
            fold(text.to_mut(), breaks);
            text.to_mut().push_str(line);
        }
    }

    fn plain_line(&mut self) -> &'a str {
        let (start, bytes) = (self.position, self.text.as_bytes());
        loop {
            let rest = &bytes[self.position..];
            let run = rest.iter().position(|&byte| MAY_END_PLAIN[usize::from(byte)]);
            self.position += run.unwrap_or(rest.len());
            let ends = match self.peek() {
                b'\n' | 0 => true,
                b':' => is_blank(self.peek_at(1)),
                b' ' | b'\t' => self.peek_at(1) == b'#',
                _ => self.flow_depth > 0,
            };
            if ends {
                let line = self.text[start..self.position].trim_ascii_end();
                self.skip_blanks();
                return line;
            }
            self.position += 1;
        }
    }

    pub(super) fn quoted(&mut self) -> Parsed<Cow<'a, str>> {
        let (opening, quote) = (self.position, self.peek());
        let escape = if quote == b'"' { b'\\' } else { quote };
        self.position += 1;
        let mut text = String::new();
        loop {
            let rest = &self.text[self.position..];
            let Some(length) = memchr::memchr3(quote, escape, b'\n', rest.as_bytes()) else {
                return self.fail_at(opening, "this quote is never closed");
            };
            self.position += length;
            let (run, stop) = (&rest[..length], self.peek());
            text.push_str(if stop == b'\n' { run.trim_ascii_end() } else { run });
            match (stop, self.peek_at(1)) {
                (b'\n', _) => {
                    let breaks = self.quoted_breaks(opening)?;
                    fold(&mut text, breaks);
                }
                (b'\'', b'\'') => {
                    text.push('\'');
                    self.position += 2;
                }
                (b'\\', b'\n') => {
                    self.position += 1;
                    text.extend(repeat_n('\n', self.quoted_breaks(opening)? - 1));
                }
                (b'\\', _) => text.push(self.escape()?),
                _ => {
                    self.position += 1;
                    self.key_allowed = false;
                    return Ok(text.into());
                }
            }
        }
    }

    fn quoted_breaks(&mut self, opening: usize) -> Parsed<usize> {
        let mut breaks = 0;
        while self.peek() == b'\n' {
            breaks += 1;
            self.next_line();
            if self.at_document_end() {
                return self.fail_at(opening, "this quote is never closed");
            }
            self.skip_blanks();
        }
        Ok(breaks)
    }

    fn escape(&mut self) -> Parsed<char> {
        let hex = |digits: usize| {
            let code = self.text.get(self.position + 2..self.position + 2 + digits)?;
            let code = u32::from_str_radix(code, 16).ok().filter(|_| !code.starts_with('+'))?;
            Some((char::from_u32(code)?, digits))
        };
        let escaped = match self.peek_at(1) {
            b'x' => hex(2),
            b'u' => hex(4),
            b'U' => hex(8),
            letter => (b"0abt\tnvfre \"'\\N_LP".iter())
                .zip("\0\x07\x08\t\t\n\x0b\x0c\r\x1b \"'\\\u{85}\u{a0}\u{2028}\u{2029}".chars())
                .find_map(|(&known, meaning)| (known == letter).then_some((meaning, 0))),
        };
        let Some((character, digits)) = escaped else {
            return self.fail("unknown escape; double the backslash or use single quotes");
        };
        self.position += 2 + digits;
        Ok(character)
    }

    /// A `|` or `>` scalar whose parent stands at `parent`.
    pub(super) fn block_scalar(&mut self, parent: isize) -> Parsed<Cow<'a, str>> {
        let folds = self.peek() == b'>';
        let (chomping, mut indent) = self.block_header(parent)?;
        let mut text = String::new();
        let mut blank_lines = self.block_breaks(&mut indent, parent)?;
        // Whether the line before was indented further, which keeps it from folding.
        let mut previous: Option<bool> = None;
        while Some(self.column()) == indent && self.peek() != 0 {
            let indented = matches!(self.peek(), b' ' | b'\t');
            match previous {
                Some(false) if folds && !indented => fold(&mut text, blank_lines + 1),
                _ => text.extend(repeat_n('\n', blank_lines + usize::from(previous.is_some()))),
            }
            previous = Some(indented);
            let start = self.position;
            self.skip_line();
            text.push_str(&self.text[start..self.position]);
            self.next_line();
            blank_lines = self.block_breaks(&mut indent, parent)?;
        }
        let last_break = usize::from(previous.is_some() && chomping != Some(b'-'));
        let kept = if chomping == Some(b'+') { blank_lines } else { 0 };
        text.extend(repeat_n('\n', last_break + kept));
        Ok(text.into())
    }

    fn block_header(&mut self, parent: isize) -> Parsed<(Option<u8>, Option<isize>)> {
        let (mut chomping, mut indent) = (None, None);
        loop {
            self.position += 1;
            match self.peek() {
                sign @ (b'+' | b'-') if chomping.is_none() => chomping = Some(sign),
                digit @ b'1'..=b'9' if indent.is_none() => {
                    indent = Some(parent.max(0) + isize::from(digit - b'0'));
                }
                _ => break,
            }
        }
        self.skip_blanks();
        if !matches!(self.peek(), b'#' | b'\n') {
            return self.fail("text cannot follow `|` or `>` on its line; quote the value");
        }
        self.skip_line();
        self.next_line();
        Ok((chomping, indent))
    }

    /// Skips blank lines and the next line's indentation, which sets `indent` if nothing has.
    fn block_breaks(&mut self, indent: &mut Option<isize>, parent: isize) -> Parsed<usize> {
        let (mut breaks, mut deepest) = (0, 0);
        loop {
            let limit = indent.unwrap_or(isize::MAX);
            while self.column() < limit && self.peek() == b' ' {
                self.position += 1;
            }
            deepest = deepest.max(self.column());
            match self.peek() {
                b'\t' if self.column() < limit => return self.fail("a tab cannot indent a line"),
                b'\n' => self.next_line(),
                _ => break,
            }
            breaks += 1;
        }
        indent.get_or_insert(deepest.max(parent + 1).max(1));
        Ok(breaks)
    }
}
