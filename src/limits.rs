//! Bounds on what one request may ask of the engines. `docs/operations.md` lists them.

/// Levels of nesting in a document. Every walk recurses, so this is what protects the stack.
pub const MAX_DEPTH: usize = 120;
