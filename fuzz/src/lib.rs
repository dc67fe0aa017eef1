//! The engines, compiled from their own sources so that the library need not make them public.

#![allow(dead_code, unused_imports, reason = "only part of each engine is fuzzed")]

pub mod checks;
mod generate;

#[path = "../../src/diff/mod.rs"]
mod diff;
#[path = "../../src/envelope.rs"]
mod envelope;
#[path = "../../src/error.rs"]
mod error;
#[path = "../../src/limits.rs"]
mod limits;
#[path = "../../src/merge/mod.rs"]
mod merge;
#[path = "../../src/object/mod.rs"]
mod object;
#[path = "../../src/ownership/mod.rs"]
mod ownership;
#[path = "../../src/path/mod.rs"]
mod path;
#[path = "../../src/rules/mod.rs"]
mod rules;
#[path = "../../src/schema/mod.rs"]
mod schema;
#[path = "../../src/stored/mod.rs"]
mod stored;
#[path = "../../src/value/mod.rs"]
mod value;
#[path = "../../src/warning.rs"]
mod warning;
#[path = "../../src/yaml/mod.rs"]
mod yaml;
