//! CEL expressions, which the API server compiles before it stores them.
//!
//! Only what surely does not compile is refused. The server knows more types than we do, and also
//! estimates what an expression costs.

mod check;
mod functions;
mod parse;
mod sort;

pub use functions::is_function_of_known_versions;
pub use parse::parse;
pub use sort::{Sort, is_hidden, unescaped};

use super::at::At;
use super::syntax::{C_IDENTIFIER, Syntax};
use check::{Checker, Fault};
use parse::Unparsed;

pub const IDENTIFIER: Syntax = Syntax {
    test: |text| C_IDENTIFIER.accepts(text) && !RESERVED.contains(&text),
    demand: "must be letters, digits and `_`, start with no digit, and not be a word that CEL reserves",
};

/// What users are told when an expression is false.
pub const MESSAGE: Syntax = Syntax {
    test: |text| !text.trim().is_empty() && !text.trim().contains(['\n', '\r']),
    demand: "must be one line of text",
};

const RESERVED: &[&str] = &[
    "as",
    "break",
    "const",
    "continue",
    "else",
    "false",
    "for",
    "function",
    "if",
    "import",
    "in",
    "let",
    "loop",
    "namespace",
    "null",
    "package",
    "return",
    "true",
    "var",
    "void",
    "while",
];

#[derive(Clone, Copy)]
pub struct Variable<'a> {
    pub name: &'a str,
    pub sort: Sort<'a>,
}

/// What an expression has to give.
#[derive(Clone, Copy)]
pub enum Wanted {
    Bool,
    Text,
    TextOrNull,
    Anything,
}

impl Wanted {
    fn unmet_demand(self, sort: Sort) -> Option<String> {
        let wanted = match (self, sort) {
            (Self::Anything, _)
            | (_, Sort::Unknown)
            | (Self::Bool, Sort::Bool)
            | (Self::Text | Self::TextOrNull, Sort::Text)
            | (Self::TextOrNull, Sort::Null) => return None,
            (Self::Bool, Sort::Dynamic) => "true or false for certain: compare it with `== true`",
            (Self::Bool, _) => "true or false",
            (_, Sort::Dynamic) => "a string for certain: put it inside `string()`",
            (Self::Text, _) => "a string",
            (Self::TextOrNull, _) => "a string or null",
        };
        Some(format!("must give {wanted}"))
    }
}

/// Holds a field to be an expression that compiles. If it is, and could be read, this returns the
/// names of the variables that it uses.
pub fn require<'a>(field: At, variables: &[Variable<'a>], wanted: Wanted) -> Option<Vec<&'a str>> {
    if field.text().trim().is_empty() {
        field.missing();
        return None;
    }
    let fault: Fault = match parse(field.text()) {
        Err(Unparsed::TooLarge) => return None,
        Err(Unparsed::Syntax { line, column }) => {
            format!("must be CEL, and has a syntax error at line {line}, column {column}").into()
        }
        Ok(tree) => {
            let minor = (!field.is_version_guessed()).then(|| field.minor());
            let mut checker = Checker::new(variables, minor);
            match checker.sort_of(&tree).map(|sort| wanted.unmet_demand(sort)) {
                Ok(None) => return checker.used_variables(),
                Ok(Some(demand)) => demand.into(),
                Err(fault) => fault,
            }
        }
    };
    match fault.word {
        Some(word) => field.invalid_word(&word, fault.demand),
        None => field.invalid(fault.demand),
    }
    None
}
