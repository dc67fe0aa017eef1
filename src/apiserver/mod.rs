//! What the API server does to an object: defaults, ownership, and the changes it refuses.

mod defaults;
mod filled_in;
mod immutable;
mod normalise;
pub mod ownership;
mod parts;
mod pruned;
mod update;

pub use defaults::aliases;
pub use filled_in::{is_filled_in, keep_filled_in};
pub use immutable::immutable_fields;
pub use normalise::{Fidelity, fold_string_data, normalise};
pub use parts::{Body, Parts, View};
pub use pruned::pruned_change;
pub use update::{count_template_change, has_unowned_spec};
