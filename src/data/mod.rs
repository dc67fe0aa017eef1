//! JSON and YAML data, and paths into it. Nothing here knows what a Kubernetes object is.

pub mod go_json;
pub mod path;
pub mod value;
pub mod yaml;
