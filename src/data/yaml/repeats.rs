//! The documents that several texts have word for word, each of which is parsed once.

use std::ops::Range;
use std::sync::Mutex;

use foldhash::HashMap;

use super::parser::{Allowance, Parsed, Parser};
use super::split;
use crate::budget;
use crate::data::value::Value;
use crate::locking::Locking;

/// What stands between two `---` lines.
#[derive(Clone)]
pub(super) struct Section {
    /// Null if it has no content.
    pub value: Value,
    /// From its start to its first content.
    pub offset: usize,
    /// Which of the [`Repeats`] it is, if it is one.
    pub repeat: Option<usize>,
    spent: Allowance,
}

/// By their text.
#[derive(Default)]
pub struct Repeats<'a>(HashMap<&'a str, Repeat>);

struct Repeat {
    number: usize,
    kept: Mutex<Kept>,
}

struct Kept {
    /// Held only between the first use and the last.
    section: Option<Section>,
    uses_left: usize,
}

impl<'a> Repeats<'a> {
    /// For texts that are each about to be read once.
    pub fn among(texts: impl Iterator<Item = &'a str>) -> Self {
        let mut uses: HashMap<&str, usize> = HashMap::default();
        for text in texts {
            let ranges = split(text).unwrap_or_default().into_iter();
            for section in ranges.filter_map(|range| text.get(range)) {
                // Growing doubles the table in one step.
                let growth = if uses.len() == uses.capacity() { 2 * uses.len() } else { 0 };
                budget::make_room(growth * size_of::<(&str, usize)>());
                *uses.entry(section).or_default() += 1;
            }
        }
        let repeated = uses.into_iter().filter(|(_, uses)| *uses > 1).enumerate();
        let repeat = |(number, (text, uses_left))| {
            (text, Repeat { number, kept: Kept { section: None, uses_left }.into() })
        };
        Self(repeated.map(repeat).collect())
    }

    /// The same as parsing this range of the text, also in what it takes of the allowance.
    pub(super) fn read(
        &self,
        text: &str,
        range: Range<usize>,
        allowance: &mut Allowance,
    ) -> Parsed<Section> {
        let Some(repeat) = self.0.get(&text[range.clone()]) else {
            return parse(text, range, allowance);
        };
        let mut kept = repeat.kept.locked();
        let section = match kept.section.take() {
            Some(section) if let Some(left) = allowance.less(section.spent) => {
                *allowance = left;
                section
            }
            _ => Section { repeat: Some(repeat.number), ..parse(text, range, allowance)? },
        };
        kept.uses_left = kept.uses_left.saturating_sub(1);
        kept.section = (kept.uses_left > 0).then(|| section.clone());
        Ok(section)
    }
}

fn parse(text: &str, range: Range<usize>, allowance: &mut Allowance) -> Parsed<Section> {
    let before = *allowance;
    let (value, start) = Parser::new(&text[..range.end], range.start, allowance).document()?;
    let spent = before.less(*allowance).unwrap_or(before);
    Ok(Section { value, offset: start - range.start, repeat: None, spent })
}
