//! Text to values, as kubectl reads it.
