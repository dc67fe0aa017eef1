//! What can be wrong with a request: errors, their places, and the limits.

mod error;
pub mod limits;

pub use error::{Error, Fault, InputError, Place, Result};
