//! Every test here runs the real `driftgate` program, and talks HTTP to it or reads its output.

mod harness;
mod hash;
mod history;
mod merge;
mod plan;
mod recorded;
mod service;
mod strategy;
