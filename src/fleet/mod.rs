//! From a request's files to targets, and from a target's files to its objects, side by side.

mod app_config;
mod files;
mod glob;
mod load;
mod subject;
mod targets;

pub use files::{Content, Files, FilesInput, clean_name, is_clutter};
pub use load::{Fleet, LoadedTarget};
pub use subject::{Live, Subject};
pub use targets::{Layout, Target, TargetInput, WorkloadInput};
