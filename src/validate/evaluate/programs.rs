//! The expressions and patterns of one request, each compiled when it is first needed.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use super::rewrite::{self, Program};
use crate::locking::Locking;
use crate::validate::expression::parse;
use crate::validate::pattern::{Alphabet, Pattern, Unusable};

/// For all of them together, since an expression can make new ones without end.
const MAX_PATTERN_BYTES: usize = 64 << 20;

/// All the targets share it, and so do its clones.
#[derive(Clone, Default)]
pub struct Programs(Arc<Compiled>);

#[derive(Default)]
struct Compiled {
    expressions: BySource<Option<Arc<Program>>>,
    patterns: BySource<Result<Arc<Pattern>, Unusable>>,
    ascii_patterns: BySource<Result<Arc<Pattern>, Unusable>>,
    pattern_bytes: AtomicUsize,
}

type BySource<T> = Mutex<HashMap<String, T>>;

impl Programs {
    /// None if it cannot be read, or is too large.
    pub(super) fn expression(&self, source: &str) -> Option<Arc<Program>> {
        let compile = || rewrite::prepare(parse(source).ok()?).map(Arc::new);
        once(&self.0.expressions, source, compile)
    }

    pub(in crate::validate) fn forget_patterns_if_spent(&self) -> bool {
        let Compiled { ascii_patterns, patterns, pattern_bytes, .. } = &*self.0;
        let is_spent = pattern_bytes.load(Relaxed) > MAX_PATTERN_BYTES;
        if is_spent {
            ascii_patterns.locked().clear();
            patterns.locked().clear();
            pattern_bytes.store(0, Relaxed);
        }
        is_spent
    }

    /// For a search through this text.
    pub(super) fn pattern(&self, source: &str, text: &str) -> Result<Arc<Pattern>, Unusable> {
        let Compiled { ascii_patterns, patterns, pattern_bytes, .. } = &*self.0;
        let (known, alphabet) = if text.is_ascii() {
            (ascii_patterns, Alphabet::Ascii)
        } else {
            (patterns, Alphabet::Unicode)
        };
        once(known, source, || {
            if pattern_bytes.load(Relaxed) > MAX_PATTERN_BYTES {
                return Err(Unusable::TooLarge);
            }
            let compiled = Pattern::compile(source, alphabet);
            pattern_bytes.fetch_add(Pattern::effort(source, &compiled), Relaxed);
            compiled.map(Arc::new)
        })
    }
}

fn once<T: Clone>(known: &BySource<T>, source: &str, compile: impl FnOnce() -> T) -> T {
    let mut known = known.locked();
    if let Some(compiled) = known.get(source) {
        return compiled.clone();
    }
    let compiled = compile();
    known.insert(source.into(), compiled.clone());
    compiled
}
