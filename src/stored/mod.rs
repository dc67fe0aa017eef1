//! Objects as the API server would store them.

mod defaults;
mod filled_in;
mod immutable;
mod normalise;
mod parts;
mod pruned;
pub mod quantity;
mod update;

pub use defaults::aliases;
pub use filled_in::{is_filled_in, keep_filled_in};
pub use immutable::immutable_fields;
pub use normalise::{Fidelity, fold_string_data, normalise};
pub use parts::{Parts, Side, View};
pub use pruned::pruned_change;
pub use update::{count_template_change, has_unowned_spec};
