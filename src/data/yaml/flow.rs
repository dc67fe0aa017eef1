//! Lists and mappings in brackets.

use super::parser::{Parsed, Parser};
use crate::data::value::Value;

impl Parser<'_, '_> {
    pub(super) fn flow_collection(&mut self) -> Parsed<Value> {
        let (opening, is_list) = (self.position, self.peek() == b'[');
        let closer = if is_list { b']' } else { b'}' };
        let (mut items, first_entry) = (Vec::new(), self.entries.len());
        self.flow_depth += 1;
        self.position += 1;
        while self.flow_token(opening)? != closer {
            let explicit = self.peek() == b'?';
            self.position += usize::from(explicit);
            self.flow_token(opening)?;
            let (start, line) = (self.position, self.line_start);
            let node = self.flow_node()?;
            let has_value =
                self.flow_token(opening)? == b':' && (explicit || self.line_start == line);
            self.position += usize::from(has_value);
            let value = match self.flow_token(opening)? {
                next if has_value && next != b',' && next != closer => self.flow_node()?,
                _ => Value::Null,
            };
            if is_list && !has_value && !explicit {
                self.spend(1, 0)?;
                items.push(node);
                self.note_spot(None, start);
            } else {
                self.insert((node, start), value)?;
                if is_list {
                    items.push(self.close_map(first_entry));
                    if let Some(spots) = &mut self.spots {
                        spots.make_last_an_item();
                    }
                }
            }
            match self.flow_token(opening)? {
                b',' => self.position += 1,
                next if next == closer => {}
                _ => return self.fail(&format!("expected `,` or `{}`", char::from(closer))),
            }
        }
        self.position += 1;
        self.flow_depth -= 1;
        self.key_allowed = false;
        self.skip_blanks();
        Ok(if is_list { items.into() } else { self.close_map(first_entry) })
    }

    fn flow_token(&mut self, opening: usize) -> Parsed<u8> {
        self.skip_to_token()?;
        if self.at_document_end() {
            return self.fail_at(opening, "this bracket is never closed");
        }
        Ok(self.peek())
    }

    fn flow_node(&mut self) -> Parsed<Value> {
        let properties = self.properties()?;
        let node = self.inline_node(-1, properties, None)?;
        self.anchored(properties.anchor, node)
    }
}
