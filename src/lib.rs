//! Driftgate tells CI what a Kubernetes change will do, without cluster credentials.
//!
//! Its interfaces are the HTTP API and the command line. The library exposes only [`run`], so that
//! the engines stay free to change.

// Pure: no async, clock, I/O, HTTP or SQL.
mod archive;
mod diff;
mod envelope;
mod error;
mod fleet;
mod hash;
mod history;
mod limits;
mod merge;
mod object;
mod ownership;
mod path;
mod plan;
mod report;
mod rules;
mod schema;
mod stored;
mod strategy;
mod value;
mod warning;
mod yaml;

// The rim.
mod cli;
mod http;
mod store;

pub use cli::run;
