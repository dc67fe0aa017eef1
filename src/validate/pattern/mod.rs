//! Regular expressions as Go matches them, within bounds of size and time.

mod syntax;

use regex_automata::nfa::thompson::pikevm::PikeVM;
use regex_automata::nfa::thompson::{Config, WhichCaptures};

use crate::budget;

const MAX_BYTES: usize = 16 << 10;
const MAX_COMPILED_BYTES: usize = 4 << 20;

/// Each stands for hundreds of ranges, which are spelt out before the limit above applies.
const MAX_UNICODE_CLASSES: usize = 64;

/// Trying this many states on one byte counts as a step. Few of them are active at once.
const STATES_PER_STEP: usize = 32;

/// What setting a search up counts as.
const STEPS_PER_SEARCH: usize = 20;

pub struct Pattern(PikeVM);

#[derive(Clone, Copy)]
pub enum Unusable {
    /// Go refuses it too.
    Invalid,
    /// Go may well take it.
    TooLarge,
}

/// The fault is a clause.
pub fn check(pattern: &str) -> Result<(), &'static str> {
    syntax::translate(pattern).map(drop)
}

impl Pattern {
    pub fn compile(source: &str) -> Result<Self, Unusable> {
        let unicode_classes = source.matches(r"\p").count() + source.matches(r"\P").count();
        if source.len() > MAX_BYTES || unicode_classes > MAX_UNICODE_CLASSES {
            return Err(Unusable::TooLarge);
        }
        let translation = syntax::translate(source).map_err(|_| Unusable::Invalid)?;
        budget::check();
        let config = Config::new()
            .nfa_size_limit(Some(MAX_COMPILED_BYTES))
            .which_captures(WhichCaptures::Implicit);
        let machine = PikeVM::builder().thompson(config).build(&translation);
        machine.map(Self).map_err(|_| Unusable::TooLarge)
    }

    /// The steps that one search through this text counts as.
    pub fn cost(&self, text: &str) -> usize {
        let states = self.0.get_nfa().states().len();
        STEPS_PER_SEARCH + states.saturating_mul(text.len() + 1) / STATES_PER_STEP
    }

    pub fn is_match(&self, text: &str) -> bool {
        budget::make_room(0);
        self.0.is_match(&mut self.0.create_cache(), text)
    }

    /// Hands `take` one match after the other, until it returns false.
    pub fn find_each<'t>(&self, text: &'t str, mut take: impl FnMut(&'t str) -> bool) {
        let mut cache = self.0.create_cache();
        for found in self.0.find_iter(&mut cache, text) {
            if !take(text.get(found.range()).unwrap_or_default()) {
                break;
            }
        }
    }
}
