//! Every test here runs an engine in this process, from a request's bytes to its answer's.

mod hash;
mod manual;
mod merge;
mod plan;
mod strategy;
#[path = "../support/mod.rs"]
mod support;
