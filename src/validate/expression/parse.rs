//! Reading an expression within bounds of time and stack.

use cel::IdedExpr;
use cel::parser::PrattParser;

use crate::budget;

const MAX_BYTES: usize = 16 << 10;

/// The parser limits only brackets. Each link of a chain such as `a.b.c` deepens the tree too,
/// which is copied and dropped by recursion.
const MAX_PUNCTUATION: usize = 1000;

/// The parser itself recurses for each `?` of a chain of conditions.
const MAX_CONDITIONS: usize = 64;

const MAX_BRACKET_DEPTH: u16 = 32;

pub enum Unparsed {
    /// It may well be valid.
    TooLarge,
    Syntax {
        line: isize,
        column: isize,
    },
}

/// This is not the crate's default parser, which takes 16 times as long, and in a debug build
/// overflows a thread's stack on 20 parentheses.
pub fn parse(source: &str) -> Result<IdedExpr, Unparsed> {
    if source.len() > MAX_BYTES
        || source.bytes().filter(u8::is_ascii_punctuation).count() > MAX_PUNCTUATION
        || source.matches('?').count() - source.matches(".?").count() > MAX_CONDITIONS
    {
        return Err(Unparsed::TooLarge);
    }
    budget::check();
    let parser =
        PrattParser::new().max_recursion_depth(MAX_BRACKET_DEPTH).enable_optional_syntax(true);
    parser.parse(source).map_err(|failure| {
        let is_too_deep = failure.errors.iter().any(|it| it.msg.contains("recursion limit"));
        let first = failure.errors.iter().map(|error| error.pos).find(|(line, _)| *line > 0);
        match first {
            Some((line, column)) if !is_too_deep => Unparsed::Syntax { line, column },
            _ => Unparsed::TooLarge,
        }
    })
}
