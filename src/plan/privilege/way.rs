//! Where a walk without a schema is. It takes any list item to be known by its `name`.

use crate::data::path::{FieldPath, Step};
use crate::diagnostic::Result;
use crate::diagnostic::limits::{self, MAX_PATH_BYTES};
use crate::redaction::Screened;

pub enum Turn<'a> {
    Field(&'a str),
    Named(&'a str),
    /// An item whose name is absent or redacted.
    Position(usize),
}

impl<'a> Turn<'a> {
    pub fn item(position: usize, item: Screened<'a>) -> Self {
        item.field("name").visible_text().map_or(Self::Position(position), Self::Named)
    }
}

#[derive(Default)]
pub struct Way<'a> {
    turns: Vec<Turn<'a>>,
    /// Of all the paths made so far. Long keys above many values multiply them.
    path_bytes: usize,
}

impl<'a> Way<'a> {
    pub fn push(&mut self, turn: Turn<'a>) {
        self.turns.push(turn);
    }

    pub fn pop(&mut self) {
        self.turns.pop();
    }

    /// To here, and then through these fields.
    pub fn path(&mut self, fields: &[&str]) -> Result<FieldPath> {
        let step = |turn: &Turn| match *turn {
            Turn::Field(name) => Step::Field(name.into()),
            Turn::Named(name) => Step::Keys(vec![("name".into(), name.into())]),
            Turn::Position(position) => Step::Index(position),
        };
        let below = FieldPath::of_fields(fields).0;
        let path = FieldPath(self.turns.iter().map(step).chain(below).collect());
        self.path_bytes += path.bytes();
        limits::check(self.path_bytes, "bytes of field paths for one object", MAX_PATH_BYTES)?;
        Ok(path)
    }
}
