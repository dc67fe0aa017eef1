//! Regular expressions, in Go's syntax.

use std::sync::Arc;

use cel::ExecutionError;
use cel::common::types::{INT_TYPE as INT, STRING_TYPE as TEXT};

use super::{Args, Given, Library, cannot_use, give, int, text};
use crate::validate::evaluate::meter;
use crate::validate::pattern::{Pattern, Unusable};

pub fn add_to(library: &mut Library) {
    library.function("matches", [TEXT, TEXT], matches);
    library.method(TEXT, "matches", [TEXT], matches);
    library.method(TEXT, "find", [TEXT], |args| give(find(&args, 1)?.pop().unwrap_or_default()));
    library.method(TEXT, "findAll", [TEXT], |args| give(find(&args, usize::MAX)?));
    library.method(TEXT, "findAll", [TEXT, INT], |args| {
        give(find(&args, usize::try_from(int(&*args[2])?).unwrap_or(usize::MAX))?)
    });
}

/// The pattern in the second argument, once a search through the first is paid for.
fn pattern(args: &Args) -> Result<Arc<Pattern>, ExecutionError> {
    match meter::programs().pattern(text(&args[1])?, text(&args[0])?) {
        Ok(pattern) => meter::spend(pattern.cost(text(&args[0])?)).map(|()| pattern),
        Err(Unusable::Invalid) => Err(cannot_use()),
        Err(Unusable::TooLarge) => meter::spend(usize::MAX).and(Err(cannot_use())),
    }
}

fn matches<'b, 'v>(args: Args<'b, 'v>) -> Given<'b, 'v> {
    give(pattern(&args)?.is_match(text(&args[0])?))
}

fn find(args: &Args, most: usize) -> Result<Vec<String>, ExecutionError> {
    let (pattern, whole) = (pattern(args)?, text(&args[0])?);
    let mut found = Vec::new();
    // The search for each match may run on to the end of the text.
    pattern.find_each(whole, |part| {
        found.push(part.to_owned());
        found.len() < most && meter::spend(pattern.cost(whole)).is_ok()
    });
    found.truncate(most);
    Ok(found)
}
