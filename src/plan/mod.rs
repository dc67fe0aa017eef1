//! Strategy and merge together.
