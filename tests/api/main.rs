//! Every test here runs the real `driftgate` program, and talks HTTP to it or reads its output.

mod ci;
mod harness;
mod history;
mod plan;
mod service;
mod snapshots;
#[path = "../support/mod.rs"]
mod support;
