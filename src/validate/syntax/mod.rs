//! The forms of text that the API server asks for.

mod address;
pub mod cron;
pub mod duration;
pub mod field_path;
pub mod format;
mod name;
mod path;
mod spelling;
pub mod url;

pub use address::*;
pub use name::*;
pub use path::*;
pub use spelling::*;

/// A form of text, with the words that ask for it.
#[derive(Clone, Copy)]
pub struct Syntax {
    pub test: fn(&str) -> bool,
    /// It starts with a verb, to follow a field's name.
    pub demand: &'static str,
}

impl Syntax {
    pub fn accepts(self, text: &str) -> bool {
        (self.test)(text)
    }

    /// As the start of a name, which may end in a dash.
    pub fn accepts_start(self, text: &str) -> bool {
        match text.strip_suffix('-') {
            Some(start) if !start.is_empty() => self.accepts(&format!("{start}a")),
            _ => self.accepts(text),
        }
    }
}

/// `words` has single spaces between them.
pub fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}
