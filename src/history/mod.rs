//! What an evaluation means.
