//! What the API server would refuse.

mod dangling;
mod decoding;
mod extensions;
mod plan;
mod validate;
mod versions;
