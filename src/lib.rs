//! Driftgate tells CI what a Kubernetes change will do, without cluster credentials.
//!
//! Its interfaces are the HTTP API and the command line. The library exposes only [`run`], so that
//! the engines stay free to change.

// Pure: no async, clock, I/O, HTTP or SQL.
mod api;
mod apiserver;
mod data;
mod diagnostic;
mod diff;
mod filters;
mod fleet;
mod hash;
mod history;
mod kube;
mod merge;
mod plan;
mod redaction;
mod report;
mod strategy;
mod warning;

// The rim.
mod cli;
mod server;
mod store;

pub use cli::run;
