//! Regular expressions as Go matches them, within bounds of size and time.

mod syntax;

use regex_automata::nfa::thompson::pikevm::PikeVM;
use regex_automata::nfa::thompson::{Config, WhichCaptures};

use crate::budget;

const MAX_BYTES: usize = 16 << 10;
const MAX_COMPILED_BYTES: usize = 4 << 20;

/// Each stands for hundreds of ranges, which are spelt out before the limit above applies.
const MAX_UNICODE_CLASSES: usize = 64;
const BYTES_PER_UNICODE_CLASS: usize = 16 << 10;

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

/// What the text to be searched is made of. For ASCII, a class such as `\pL` is a few states and not
/// hundreds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Alphabet {
    Ascii,
    Unicode,
}

/// The fault is a clause.
pub fn check(pattern: &str) -> Result<(), &'static str> {
    syntax::translate(pattern, Alphabet::Unicode).map(drop)
}

fn unicode_classes(source: &str) -> usize {
    source.matches(r"\p").count() + source.matches(r"\P").count()
}

impl Pattern {
    pub fn compile(source: &str, alphabet: Alphabet) -> Result<Self, Unusable> {
        if source.len() > MAX_BYTES || unicode_classes(source) > MAX_UNICODE_CLASSES {
            return Err(Unusable::TooLarge);
        }
        let translation = syntax::translate(source, alphabet).map_err(|_| Unusable::Invalid)?;
        budget::check();
        let config = Config::new()
            .nfa_size_limit(Some(MAX_COMPILED_BYTES))
            .which_captures(WhichCaptures::Implicit);
        let machine = PikeVM::builder().thompson(config).build(&translation);
        machine.map(Self).map_err(|_| Unusable::TooLarge)
    }

    /// About the bytes that compiling has gone through, which its time goes by too.
    pub fn effort(source: &str, compiled: &Result<Self, Unusable>) -> usize {
        let machine = match compiled {
            Ok(pattern) => pattern.0.get_nfa().memory_usage(),
            Err(Unusable::Invalid) => 0,
            Err(Unusable::TooLarge) => MAX_COMPILED_BYTES,
        };
        machine + source.len() + unicode_classes(source) * BYTES_PER_UNICODE_CLASS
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
