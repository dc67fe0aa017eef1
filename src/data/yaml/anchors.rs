//! Anchors, aliases and tags.

use super::parser::{Parsed, Parser, is_blank};
use crate::data::value::{Value, deep_copy};
use crate::diagnostic::limits::{self, ALIAS_VALUES_PER_BYTE};

/// Bytes of copied text that cost an alias as much as one value.
const BYTES_PER_VALUE: usize = 32;

pub(super) struct Anchored {
    value: Value,
    cost: usize,
    height: usize,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Properties<'a> {
    pub anchor: Option<&'a str>,
    pub tag: Option<&'a str>,
}

impl Properties<'_> {
    pub fn any(&self) -> bool {
        self.anchor.is_some() || self.tag.is_some()
    }
}

/// What copying a value costs, and how deep it is.
fn measure(value: &Value) -> (usize, usize) {
    let add = |(cost, height): (usize, usize), (key, child): (usize, &Value)| {
        let (child_cost, child_height) = measure(child);
        (cost + child_cost + key / BYTES_PER_VALUE, height.max(child_height + 1))
    };
    match value {
        Value::Object(map) => map.iter().map(|(key, child)| (key.len(), child)).fold((1, 1), add),
        Value::Array(list) => list.iter().map(|child| (0, child)).fold((1, 1), add),
        Value::String(text) => (1 + text.len() / BYTES_PER_VALUE, 0),
        _ => (1, 0),
    }
}

impl<'a> Parser<'a, '_> {
    pub(super) fn properties(&mut self) -> Parsed<Properties<'a>> {
        let (mut properties, line) = (Properties::default(), self.line_start);
        while self.flow_depth > 0 || self.line_start == line {
            match self.peek() {
                b'&' if properties.anchor.is_none() => {
                    let name = self.anchor_name()?;
                    // Within its own node the name must not lead to an older one.
                    self.anchors.remove(name);
                    properties.anchor = Some(name);
                }
                b'!' if properties.tag.is_none() => {
                    let start = self.position;
                    while !is_blank(self.peek()) {
                        self.position += 1;
                    }
                    properties.tag = Some(&self.text[start..self.position]);
                }
                _ => break,
            }
            self.key_allowed = false;
            self.skip_to_token()?;
        }
        Ok(properties)
    }

    fn anchor_name(&mut self) -> Parsed<&'a str> {
        let start = self.position + 1;
        self.position = start;
        while self.peek().is_ascii_alphanumeric() || matches!(self.peek(), b'_' | b'-') {
            self.position += 1;
        }
        if self.position == start || !(is_blank(self.peek()) || b"?:,]}%@`".contains(&self.peek()))
        {
            return self.fail_at(start - 1, "a value that starts with `*` or `&` must be quoted");
        }
        Ok(&self.text[start..self.position])
    }

    pub(super) fn anchored(&mut self, anchor: Option<&'a str>, node: Value) -> Parsed<Value> {
        if let Some(name) = anchor {
            let (cost, height) = measure(&node);
            self.copy(cost)?;
            self.anchors.insert(name, Anchored { value: node.clone(), cost, height });
        }
        Ok(node)
    }

    fn copy(&mut self, cost: usize) -> Parsed<()> {
        let Some(left) = self.allowance.copies.checked_sub(cost) else {
            let what = "values copied by aliases for each byte of text";
            return self.refuse(limits::exceeded(what, ALIAS_VALUES_PER_BYTE));
        };
        self.allowance.copies = left;
        Ok(())
    }

    pub(super) fn alias(&mut self) -> Parsed<Value> {
        let start = self.position;
        let name = self.anchor_name()?;
        let Some(&Anchored { cost, height, .. }) = self.anchors.get(name) else {
            return self.fail_at(start, "no finished anchor in this document has this name");
        };
        self.copy(cost)?;
        self.spend(cost, height)?;
        // What aliases multiply has to take memory, which is what limits the work of a request.
        Ok(deep_copy(&self.anchors[name].value))
    }
}
