//! What the server and the command line share: how requests arrive and how answers look.
//!
//! A request is a plain struct that converts into an engine's options. An answer is made from what
//! the engine gives.

pub mod answers;
pub mod archive;
pub mod envelope;
mod problem;
pub mod requests;
mod submission;

pub use problem::{Details as ProblemDetails, Problem};
pub use submission::{Submission, Uploads, has_side, read_beside_uploads};
