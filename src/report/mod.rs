//! A plan for people: the pull-request comment, and the same for a terminal.

mod lines;
mod markdown;
mod outline;
mod renames;
mod sentence;
mod terminal;

pub use markdown::markdown;
pub use terminal::{printable, terminal};
