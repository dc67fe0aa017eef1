//! On which line of a text a field stands. Values keep no positions, so a document that something
//! has to be said of is read a second time.

use std::borrow::Cow;
use std::ops::Range;

use super::parser::{Allowance, Parser};
use super::{split, tidy};
use crate::budget;
use crate::data::path::Step;
use crate::data::value::Text;

/// Where one entry of a mapping, or one item of a list, begins.
#[derive(Default)]
pub(super) struct Spot {
    depth: usize,
    /// None for an item.
    key: Option<Text>,
    offset: usize,
    /// Entries by their keys, and items in their order.
    children: Vec<Spot>,
}

/// The spots that the parser has passed, and whose parent it has not finished yet.
#[derive(Default)]
pub(super) struct Spots(Vec<Spot>);

impl Spots {
    /// The parser finishes a child before its parent.
    pub fn add(&mut self, depth: usize, key: Option<Text>, offset: usize) {
        let first_child =
            self.0.iter().rposition(|spot| spot.depth <= depth).map_or(0, |at| at + 1);
        let mut children = self.0.split_off(first_child);
        children.sort_by(|left, right| left.key.cmp(&right.key));
        budget::make_room_in(&self.0, 1);
        self.0.push(Spot { depth, key, offset, children });
    }

    /// For `[key: value]`, where an entry is an item by itself.
    pub fn make_last_an_item(&mut self) {
        if let Some(last) = self.0.last_mut() {
            (last.key, last.children) = (None, Vec::new());
        }
    }
}

impl Spot {
    /// Of a key that is written twice, the last counts.
    fn child(&self, step: &Step) -> Option<&Self> {
        match step {
            Step::Field(name) => {
                let name = Some(name);
                let end = self.children.partition_point(|child| child.key.as_ref() <= name);
                self.children[..end].last().filter(|child| child.key.as_ref() == name)
            }
            Step::Index(position) => self.children.get(*position).filter(|it| it.key.is_none()),
            Step::Keys(_) | Step::Member(_) | Step::Every => None,
        }
    }
}

/// A text that [`super::documents`] has read.
pub struct Lines<'a> {
    text: Cow<'a, str>,
    line_starts: Vec<usize>,
    /// What stands between the `---` lines.
    sections: Vec<Range<usize>>,
    /// The document that was asked about last, and its first line.
    document: Option<(usize, Spot)>,
    /// Some JSON is not YAML. Each failure takes a pass over the text, so one is enough.
    is_unreadable: bool,
}

impl<'a> Lines<'a> {
    /// None for JSON that is too far from YAML.
    pub fn of(mut text: Cow<'a, str>) -> Option<Self> {
        if let Cow::Owned(tidied) = tidy(text.trim_start_matches('\u{feff}')).ok()? {
            text = tidied.into();
        } else if text.starts_with('\u{feff}') {
            text = text.trim_start_matches('\u{feff}').to_owned().into();
        }
        let mut line_starts = vec![0];
        for end in memchr::memchr_iter(b'\n', text.as_bytes()) {
            budget::make_room_in(&line_starts, 1);
            line_starts.push(end + 1);
        }
        let sections = split(&text).ok()?;
        Some(Self { text, line_starts, sections, document: None, is_unreadable: false })
    }

    /// The line that `steps` lead to in the document that begins on `first_line`, or as far as
    /// they can be followed. Items are named by their positions.
    pub fn find(&mut self, first_line: usize, steps: &[Step]) -> Option<usize> {
        self.document.take_if(|(line, _)| *line != first_line);
        if self.document.is_none() && !self.is_unreadable {
            self.document = self.read(first_line).map(|root| (first_line, root));
            self.is_unreadable = self.document.is_none();
        }
        let (_, root) = self.document.as_ref()?;
        let mut spot = root;
        for step in steps {
            let Some(child) = spot.child(step) else { break };
            spot = child;
        }
        Some(self.line_starts.partition_point(|&start| start <= spot.offset))
    }

    fn read(&self, first_line: usize) -> Option<Spot> {
        let start = *self.line_starts.get(first_line.checked_sub(1)?)?;
        let section = self.sections.get(self.sections.partition_point(|it| it.end <= start))?;
        let mut allowance = Allowance::for_text(&self.text);
        let mut parser = Parser::new(&self.text[..section.end], start, &mut allowance);
        parser.spots = Some(Spots::default());
        parser.document().ok()?;
        let mut spots = parser.spots?;
        spots.add(0, None, start);
        spots.0.pop()
    }
}
