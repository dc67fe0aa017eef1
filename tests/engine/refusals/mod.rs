//! What the API server would refuse.

mod dangling;
mod plan;
mod validate;
