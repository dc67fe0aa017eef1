//! The cursor in one YAML document, and its block structure, by recursive descent.

use std::borrow::Cow;
use std::collections::HashMap;

use super::anchors::{Anchored, Properties};
use super::lines::Spots;
use super::{ReadError, resolve, syntax};
use crate::budget;
use crate::data::value::{Map, Text, Value};
use crate::diagnostic::Error;
use crate::diagnostic::limits::{self, ALIAS_VALUES_PER_BYTE, MAX_DEPTH, MAX_VALUES};

pub type Parsed<T> = Result<T, ReadError>;

/// What a text has left to spend, over all its documents.
#[derive(Clone, Copy)]
pub struct Allowance {
    values: usize,
    pub(super) copies: usize,
}

impl Allowance {
    pub fn for_text(text: &str) -> Self {
        Self { values: MAX_VALUES, copies: MAX_VALUES.min(ALIAS_VALUES_PER_BYTE * text.len()) }
    }

    /// None if that is more than there is.
    pub fn less(self, spent: Self) -> Option<Self> {
        let values = self.values.checked_sub(spent.values)?;
        Some(Self { values, copies: self.copies.checked_sub(spent.copies)? })
    }
}

const USUAL_OPEN_ENTRIES: usize = 32;

/// A node in the place of a key, and where it began.
type Key = (Value, usize);

pub struct Parser<'a, 'b> {
    /// Ends with the document, after a line break. It holds no NUL, so NUL stands for its end.
    pub(super) text: &'a str,
    pub(super) position: usize,
    pub(super) line_start: usize,
    /// Whether a block collection may begin here: at the start of a line, or after `- `.
    pub(super) key_allowed: bool,
    pub(super) flow_depth: usize,
    depth: usize,
    /// Those of all the mappings that are still open, so that each ends up with no spare room.
    pub(super) entries: Vec<(Text, Value)>,
    pub(super) anchors: HashMap<&'a str, Anchored>,
    pub(super) allowance: &'b mut Allowance,
    /// None unless the text is read for its lines.
    pub(super) spots: Option<Spots>,
}

pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | 0)
}

impl<'a, 'b> Parser<'a, 'b> {
    pub fn new(text: &'a str, start: usize, allowance: &'b mut Allowance) -> Self {
        Self {
            text,
            position: start,
            line_start: start,
            key_allowed: true,
            flow_depth: 0,
            depth: 0,
            entries: Vec::with_capacity(USUAL_OPEN_ENTRIES),
            anchors: HashMap::new(),
            allowance,
            spots: None,
        }
    }

    /// The root node and where it begins. Like kubectl, this reads nothing after that node.
    pub fn document(&mut self) -> Parsed<(Value, usize)> {
        self.skip_to_token()?;
        let start = self.position;
        Ok((self.block_node(-1, false, None)?, start))
    }

    pub(super) fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    pub(super) fn peek_at(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.position + ahead).copied().unwrap_or(0)
    }

    pub(super) fn column(&self) -> isize {
        (self.position - self.line_start).cast_signed()
    }

    fn at_indicator(&self, indicator: u8) -> bool {
        self.peek() == indicator && is_blank(self.peek_at(1))
    }

    pub(super) fn at_document_end(&self) -> bool {
        let at_marker =
            || self.text[self.position..].starts_with("...") && is_blank(self.peek_at(3));
        self.peek() == 0 || (self.position == self.line_start && at_marker())
    }

    /// Steps over the line break under the cursor.
    pub(super) fn next_line(&mut self) {
        self.position += 1;
        self.line_start = self.position;
        self.key_allowed = true;
    }

    pub(super) fn skip_line(&mut self) {
        let rest = &self.text.as_bytes()[self.position..];
        self.position += memchr::memchr(b'\n', rest).unwrap_or(rest.len());
    }

    pub(super) fn skip_spaces(&mut self) {
        let rest = self.text.as_bytes().get(self.position..).unwrap_or_default();
        self.position += rest.iter().take_while(|&&byte| byte == b' ').count();
    }

    pub(super) fn skip_blanks(&mut self) {
        while matches!(self.peek(), b' ' | b'\t') {
            self.position += 1;
        }
    }

    pub(super) fn skip_to_token(&mut self) -> Parsed<()> {
        loop {
            self.skip_spaces();
            match self.peek() {
                b'\n' => self.next_line(),
                b'#' => self.skip_line(),
                b'\t' if self.flow_depth > 0 || !self.key_allowed => self.position += 1,
                b'\t' => return self.fail("a tab cannot indent a line"),
                _ => return Ok(()),
            }
        }
    }

    pub(super) fn fail<T>(&self, message: &str) -> Parsed<T> {
        self.fail_at(self.position, message)
    }

    #[cold]
    pub(super) fn fail_at<T>(&self, offset: usize, message: &str) -> Parsed<T> {
        Err(ReadError::new(syntax(message), self.text, offset))
    }

    #[cold]
    pub(super) fn refuse<T>(&self, error: Error) -> Parsed<T> {
        Err(ReadError::new(error, self.text, self.position))
    }

    pub(super) fn spend(&mut self, values: usize, height: usize) -> Parsed<()> {
        budget::make_room(0);
        if self.depth + height > MAX_DEPTH {
            return self.refuse(limits::exceeded("levels of nesting", MAX_DEPTH));
        }
        match self.allowance.values.checked_sub(values) {
            Some(left) => self.allowance.values = left,
            None => return self.refuse(limits::exceeded("values in one text", MAX_VALUES)),
        }
        Ok(())
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.spend(0, 1)?;
        self.depth += 1;
        let node = parse(self);
        self.depth -= 1;
        node
    }

    /// The node inside a collection at column `parent`. A list that is a mapping's value may stand
    /// at its key's column. `outer` holds properties from an earlier line.
    fn block_node(
        &mut self,
        parent: isize,
        is_value: bool,
        outer: Option<Properties<'a>>,
    ) -> Parsed<Value> {
        self.skip_to_token()?;
        let (start, column, line) = (self.position, self.column(), self.line_start);
        let (key_allowed, is_item) = (self.key_allowed, self.at_indicator(b'-'));
        let outer_tag = outer.and_then(|outer| outer.tag);
        let flush = column == parent && (is_value && is_item || matches!(self.peek(), b'|' | b'>'));
        if self.at_document_end() || (column <= parent && !flush) {
            return self.scalar(outer_tag, "".into(), true, start);
        }
        if is_item || self.at_indicator(b'?') {
            return match (key_allowed, is_item) {
                (false, _) => self.fail("a list or mapping cannot begin on its key's line"),
                (true, true) => self.nested(|parser| parser.block_list(column, column == parent)),
                (true, false) => self.nested(|parser| parser.block_map(column, None)),
            };
        }
        let own = self.properties()?;
        if self.line_start != line {
            let outer = match outer {
                Some(outer)
                    if outer.anchor.and(own.anchor).or(outer.tag.and(own.tag)).is_some() =>
                {
                    return self.fail("a value can have only one anchor and one tag");
                }
                Some(outer) => {
                    Properties { anchor: own.anchor.or(outer.anchor), tag: own.tag.or(outer.tag) }
                }
                None => own,
            };
            let node = self.block_node(parent, is_value, Some(outer))?;
            return self.anchored(own.anchor, node);
        }
        let is_block_scalar = matches!(self.peek(), b'|' | b'>');
        let node = if is_block_scalar {
            let text = self.block_scalar(parent)?;
            self.scalar(own.tag.or(outer_tag), text, false, start)?
        } else {
            self.inline_node(parent, own, outer_tag)?
        };
        let node = self.anchored(own.anchor, node)?;
        if self.key_allowed || !self.at_indicator(b':') {
            Ok(node)
        } else if key_allowed && self.line_start == line {
            self.nested(|parser| parser.block_map(column, Some((node, start))))
        } else {
            self.fail("a second `: ` on this line; quote the value, or check the indentation")
        }
    }

    fn block_list(&mut self, column: isize, is_flush: bool) -> Parsed<Value> {
        let mut items = Vec::new();
        loop {
            let start = self.position;
            self.position += 1;
            self.key_allowed = true;
            self.spend(1, 0)?;
            items.push(self.block_node(column, false, None)?);
            self.note_spot(None, start);
            if !self.continues_at(column)? || (is_flush && !self.at_indicator(b'-')) {
                return Ok(items.into());
            }
            if !self.at_indicator(b'-') {
                return self.fail("expected `- `, the next item of the list");
            }
        }
    }

    fn block_map(&mut self, column: isize, mut first: Option<Key>) -> Parsed<Value> {
        let first_entry = self.entries.len();
        loop {
            let explicit = first.is_none() && self.at_indicator(b'?');
            let key = match first.take() {
                Some(key) => key,
                None if explicit => {
                    self.position += 1;
                    let start = self.position;
                    (self.block_node(column, true, None)?, start)
                }
                None => self.implicit_key(column)?,
            };
            let value = if !explicit || (self.continues_at(column)? && self.at_indicator(b':')) {
                self.position += 1;
                self.key_allowed = explicit;
                self.block_node(column, true, None)?
            } else {
                Value::Null
            };
            self.insert(key, value)?;
            if !self.continues_at(column)? {
                return Ok(self.close_map(first_entry));
            }
        }
    }

    fn implicit_key(&mut self, column: isize) -> Parsed<Key> {
        let (start, line) = (self.position, self.line_start);
        if let Some(word) = self.word_before_colon() {
            self.key_allowed = false;
            return Ok((self.scalar(None, word.into(), true, start)?, start));
        }
        let properties = self.properties()?;
        let key = self.inline_node(column, properties, None)?;
        if self.line_start != line || !self.at_indicator(b':') {
            return self.fail_at(start, "expected `key: value`");
        }
        Ok((self.anchored(properties.anchor, key)?, start))
    }

    /// Nearly every key is one such word, which needs none of the general reading. Steps over it.
    fn word_before_colon(&mut self) -> Option<&'a str> {
        let rest = &self.text[self.position..];
        let length = rest.bytes().take_while(u8::is_ascii_alphanumeric).count();
        let is_whole =
            length > 0 && self.peek_at(length) == b':' && is_blank(self.peek_at(length + 1));
        is_whole.then(|| {
            self.position += length;
            &rest[..length]
        })
    }

    /// Moves to the next token, and tells whether it belongs to the collection at `column`.
    fn continues_at(&mut self, column: isize) -> Parsed<bool> {
        self.skip_to_token()?;
        if self.at_document_end() || self.column() < column {
            Ok(false)
        } else if !self.key_allowed {
            self.fail("unexpected text after a value")
        } else if self.column() > column {
            self.fail("this line's indentation matches no line above it")
        } else {
            Ok(true)
        }
    }

    /// For an entry or an item that has just been read.
    pub(super) fn note_spot(&mut self, key: Option<&str>, start: usize) {
        if let Some(spots) = &mut self.spots {
            spots.add(self.depth, key.map(Text::from), start);
        }
    }

    pub(super) fn close_map(&mut self, first_entry: usize) -> Value {
        self.entries.drain(first_entry..).collect::<Map>().into()
    }

    /// Adds to the innermost open mapping.
    pub(super) fn insert(&mut self, (key, at): Key, value: Value) -> Parsed<()> {
        self.spend(1, 0)?;
        if key == "<<" && self.text[at..].trim_start().starts_with("<<") {
            let sources = if let Value::Array(list) = value { list } else { vec![value] };
            for source in sources.into_iter().rev() {
                let Value::Object(fields) = source else {
                    return self.fail_at(at, "`<<` needs a mapping or a list of mappings");
                };
                self.entries.extend(fields);
            }
            self.note_spot(Some("<<"), at);
        } else {
            let key = resolve::key(key).or_else(|message| self.fail_at(at, message))?;
            self.note_spot(Some(&key), at);
            self.entries.push((key, value));
        }
        Ok(())
    }

    /// A scalar, an alias or a bracketed collection, and the blanks after it. `outer_tag` applies
    /// unless the node turns out to be a key.
    pub(super) fn inline_node(
        &mut self,
        indent: isize,
        own: Properties<'a>,
        outer_tag: Option<&'a str>,
    ) -> Parsed<Value> {
        let (start, in_flow) = (self.position, self.flow_depth > 0);
        self.key_allowed = false;
        let (text, is_plain) = match self.peek() {
            b'"' | b'\'' => (self.quoted()?, false),
            b'*' if !own.any() => return self.alias().inspect(|_| self.skip_blanks()),
            b'[' | b'{' => return self.nested(Self::flow_collection),
            b',' | b']' | b'}' | b':' if in_flow && own.any() => ("".into(), true),
            b':' if own.any() && self.at_indicator(b':') => ("".into(), true),
            first => {
                let reserved = match first {
                    b'-' => is_blank(self.peek_at(1)),
                    b'?' | b':' => in_flow || is_blank(self.peek_at(1)),
                    b',' | b']' | b'}' | b'&' | b'*' | b'!' | b'|' | b'>' | b'%' | b'@' | b'`' => {
                        true
                    }
                    _ => false,
                };
                if reserved {
                    return self.fail("no value can start with this character here; quote it");
                }
                (self.plain(indent)?, true)
            }
        };
        self.skip_blanks();
        let tag = own.tag.or(outer_tag.filter(|_| !self.at_indicator(b':')));
        self.scalar(tag, text, is_plain, start)
    }

    fn scalar(
        &self,
        tag: Option<&str>,
        text: Cow<str>,
        is_plain: bool,
        at: usize,
    ) -> Parsed<Value> {
        match tag {
            Some(tag) => resolve::tagged(tag, text),
            None if is_plain => resolve::plain(text),
            None => Ok(text.into()),
        }
        .or_else(|message| self.fail_at(at, message))
    }
}
