//! The expressions and patterns of one request, each compiled when it is first needed.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use super::rewrite::{self, Program};
use crate::validate::expression::parse;
use crate::validate::pattern::{Pattern, Unusable};

/// All the targets share it, and so do its clones.
#[derive(Clone, Default)]
pub struct Programs(Arc<Compiled>);

#[derive(Default)]
struct Compiled {
    expressions: BySource<Option<Arc<Program>>>,
    patterns: BySource<Result<Arc<Pattern>, Unusable>>,
}

type BySource<T> = Mutex<HashMap<String, T>>;

impl Programs {
    /// None if it cannot be read, or is too large.
    pub(super) fn expression(&self, source: &str) -> Option<Arc<Program>> {
        let compile = || rewrite::prepare(parse(source).ok()?).map(Arc::new);
        once(&self.0.expressions, source, compile)
    }

    pub(super) fn pattern(&self, source: &str) -> Result<Arc<Pattern>, Unusable> {
        once(&self.0.patterns, source, || Pattern::compile(source).map(Arc::new))
    }
}

fn once<T: Clone>(known: &BySource<T>, source: &str, compile: impl FnOnce() -> T) -> T {
    let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(compiled) = known.get(source) {
        return compiled.clone();
    }
    let compiled = compile();
    known.insert(source.into(), compiled.clone());
    compiled
}
