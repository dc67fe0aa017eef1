//! What the API server does to an object: defaults, ownership, and the changes it refuses.
//!
//! The walks here name no kind. What is particular to one is in [`kinds`].

mod body;
mod convert;
mod filled_in;
mod gates;
mod immutable;
pub mod kinds;
mod normalise;
pub mod ownership;
mod parts;
mod pruned;

pub use body::{Body, View};
pub use convert::convert;
pub use filled_in::{is_filled_in, keep_filled_in};
pub use gates::{gated_fields, without_gated_fields};
pub use immutable::{Update, immutable_fields};
pub use normalise::{Fidelity, normalised};
pub use parts::Parts;
pub use pruned::pruned_change;
