//! A plan for people: the pull-request comment, and the same for a terminal.

mod dangers;
mod group;
mod lines;
mod markdown;
mod outline;
mod renames;
mod sentence;
mod terminal;

use std::hash::Hash;

use indexmap::IndexMap;

pub use markdown::markdown;
pub use terminal::{printable, terminal, without_runner_commands};

use crate::budget;

/// The distinct keys in order of first appearance, each with its values.
fn grouped<K: Hash + Eq, V>(pairs: impl IntoIterator<Item = (K, V)>) -> IndexMap<K, Vec<V>> {
    let mut groups: IndexMap<K, Vec<V>> = IndexMap::new();
    for (key, value) in pairs {
        budget::make_room(0);
        groups.entry(key).or_default().push(value);
    }
    groups
}
