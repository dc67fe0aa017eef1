//! Driftgate tells CI what a Kubernetes change will do, without cluster credentials.
//!
//! Its interfaces are the HTTP API and the command line. The library's public API is [`run`] alone,
//! so that the engines stay free to change. `docs/code-map.md` says how the modules are layered.

// Pure: no async, clock, I/O, HTTP or SQL.
mod api;
mod apiserver;
mod budget;
mod data;
mod deployer;
mod diagnostic;
mod diff;
mod filters;
mod fleet;
mod hash;
mod history;
mod kube;
mod locking;
mod merge;
mod plan;
mod redaction;
mod report;
mod snapshot;
mod strategy;
mod validate;
mod warning;

// The rim.
mod cli;
mod cluster;
mod server;
mod store;
mod web;

#[doc(hidden)]
pub mod unstable;

pub use cli::run;
