//! Characters that pass for a space, or for nothing, in text copied from a page or a chat.

use std::fmt;

/// Displays as its name and what to do about it, to follow "has".
#[derive(Clone, Copy)]
pub struct OddSpace {
    character: char,
    is_invisible: bool,
}

impl OddSpace {
    pub fn new(character: char) -> Option<Self> {
        let is_invisible = matches!(
            character,
            '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}'
        );
        let is_odd = is_invisible || (character.is_whitespace() && !character.is_ascii());
        is_odd.then_some(Self { character, is_invisible })
    }

    pub fn first_in(text: &str) -> Option<Self> {
        text.chars().find_map(Self::new)
    }
}

impl fmt::Display for OddSpace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let code = format!("U+{:04X}", u32::from(self.character));
        let name = match self.character {
            _ if self.is_invisible => {
                return write!(f, "an invisible character ({code}); delete it");
            }
            '\u{a0}' | '\u{2007}' | '\u{202f}' => "a no-break space",
            _ => "a look-alike space",
        };
        write!(f, "{name} ({code}); replace it with a plain space, or delete it")
    }
}
