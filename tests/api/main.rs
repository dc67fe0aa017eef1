//! Every test here runs the real `driftgate` program, and talks HTTP to it or reads its output.

mod harness;
mod history;
mod plan;
mod service;
#[path = "../support/mod.rs"]
mod support;
