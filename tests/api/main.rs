//! Tests that talk to the real `driftgate` binary, over HTTP and on the command line.

mod harness;

mod apply;
mod cli;
mod hash;
mod history;
mod merge;
mod plan;
mod service;
mod strategy;
