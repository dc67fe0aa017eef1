//! Every test here runs an engine in this process, from a request's bytes to its answer's.

mod deployers;
mod hash;
mod manual;
mod merge;
mod messages;
mod plan;
mod refusals;
mod secrets;
mod strategy;
#[path = "../support/mod.rs"]
mod support;
