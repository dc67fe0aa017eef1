//! What the server and the command line share: how requests arrive and how answers look.

pub mod archive;
pub mod envelope;
