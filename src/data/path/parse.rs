//! Reads a field path, in our spelling or in kubectl's JSONPath.

use std::str::FromStr;

use serde_json::Deserializer;

use super::{FieldPath, Step};
use crate::budget;
use crate::data::value::{Text, Value};
use crate::diagnostic::limits::{self, MAX_DEPTH};

type Parsed<T> = Result<T, &'static str>;

impl FromStr for FieldPath {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let trimmed = text.trim();
        let braced = trimmed.strip_prefix('{').and_then(|inner| inner.strip_suffix('}'));
        let inner = braced.map_or(trimmed, str::trim);
        let mut cursor = Cursor(inner);
        cursor.path().map_err(|cause| {
            let quoted = limits::start_of(inner);
            let read = inner[..inner.len() - cursor.0.len()].chars().count();
            format!("not a field path: {cause} (character {} of {quoted:?})", read + 1)
        })
    }
}

pub(super) fn number(text: &str) -> Option<Value> {
    let numeric = text.starts_with(|c: char| c.is_ascii_digit() || c == '-');
    let mut value = Value::Number(numeric.then(|| text.parse().ok())??);
    crate::data::yaml::json::settle(&mut value).ok().map(|()| value)
}

/// The text still to be read.
struct Cursor<'a>(&'a str);

impl Cursor<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.0.strip_prefix(token).inspect(|rest| self.0 = rest).is_some()
    }

    /// Like `eat`, with any spaces around the token.
    fn eat_spaced(&mut self, token: &str) -> bool {
        self.0 = self.0.trim_start();
        let found = self.eat(token);
        self.0 = self.0.trim_start();
        found
    }

    fn path(&mut self) -> Parsed<FieldPath> {
        if self.0.starts_with("$.") || self.0.starts_with("$[") {
            self.eat("$");
        }
        let mut steps = Vec::new();
        while steps.is_empty() || !self.0.is_empty() {
            budget::make_room(0);
            let dotted = self.eat(".");
            steps.push(if self.eat("[") {
                let step = self.bracketed()?;
                self.0 = self.0.trim_start();
                self.eat("]").then_some(step).ok_or("expected `]`")?
            } else if dotted || steps.is_empty() {
                Step::Field(self.name()?.into())
            } else {
                return Err("expected `.` or `[`; write such a key as [\"key\"]");
            });
            if steps.len() > MAX_DEPTH {
                return Err("too many steps");
            }
        }
        match steps[0] {
            Step::Field(_) => Ok(FieldPath(steps)),
            _ => Err("a path starts with a field"),
        }
    }

    fn name(&mut self) -> Parsed<String> {
        let mut name = String::new();
        while let Some(c) =
            self.0.chars().next().filter(|&c| !".[]\"*".contains(c) && !c.is_whitespace())
        {
            self.0 = &self.0[c.len_utf8()..];
            name.push(if c == '\\' && self.eat(".") { '.' } else { c });
        }
        if name.is_empty() { Err("expected a field name") } else { Ok(name) }
    }

    fn bracketed(&mut self) -> Parsed<Step> {
        if self.eat_spaced("*") {
            return Ok(Step::Every);
        }
        if self.eat_spaced("=") {
            return self.value().map(Step::Member);
        }
        if self.eat_spaced("?(") {
            let step = self.keys("@.", "==", "&&")?;
            return self.eat_spaced(")").then_some(step).ok_or("expected `)`");
        }
        let start = self.0;
        let (word, quoted) = self.word()?;
        if !self.0.trim_start().starts_with(']') {
            self.0 = start;
            return self.keys("", "=", ",");
        }
        if quoted {
            return Ok(Step::Field(word.into()));
        }
        word.parse().map(Step::Index).or(Err("expected a position, `*`, a \"key\" or field=value"))
    }

    fn keys(&mut self, prefix: &str, equals: &str, separator: &str) -> Parsed<Step> {
        let mut keys = Vec::new();
        while keys.is_empty() || self.eat_spaced(separator) {
            if !self.eat_spaced(prefix) {
                return Err("expected `@.`");
            }
            let (name, quoted) = self.word()?;
            if !quoted && name.contains('.') {
                return Err("a filter can only test the item's own fields");
            }
            if !self.eat_spaced(equals) {
                return Err("only a test for equality can select items");
            }
            budget::make_room_in(&keys, 1);
            keys.push((Text::from(name), self.value()?));
        }
        keys.sort_by(|left, right| left.0.cmp(&right.0));
        Ok(Step::Keys(keys))
    }

    fn value(&mut self) -> Parsed<Value> {
        let (word, quoted) = self.word()?;
        Ok(number(&word).filter(|_| !quoted).unwrap_or(word.into()))
    }

    /// A word, and whether it was quoted.
    fn word(&mut self) -> Parsed<(String, bool)> {
        if self.0.starts_with('"') {
            let mut strings = Deserializer::from_str(self.0).into_iter::<String>();
            let word = strings
                .next()
                .and_then(Result::ok)
                .ok_or("a quote is not closed, or has a bad escape")?;
            self.0 = &self.0[strings.byte_offset()..];
            return Ok((word, true));
        }
        if self.eat("'") {
            let (word, rest) = self.0.split_once('\'').ok_or("a quote is not closed")?;
            self.0 = rest;
            return Ok((word.replace("\\.", "."), true));
        }
        let end = self.0.find(|c: char| "[](),=!<>&|".contains(c) || c.is_whitespace());
        let (word, rest) = self.0.split_at(end.unwrap_or(self.0.len()));
        self.0 = rest;
        if word.is_empty() { Err("expected a name or a value") } else { Ok((word.into(), false)) }
    }
}
