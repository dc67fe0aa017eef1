mod access;
mod bodies;
mod descriptions;
mod documents;
mod engines;
mod examples;
mod fairness;
mod limits;
mod memory;
mod operation;

use serde_json::{Value, json};

use crate::harness::{gauge, gzip};
use crate::support::objects::config_map;

fn hash_request() -> String {
    json!({"resources": config_map("a", json!({"k": "é"}))}).to_string()
}

/// A plan whose targets all share the same files. Each has its own namespace, so they share no work.
fn fleet(running: Value, desired: Value, targets: usize) -> String {
    let targets: Value = (0..targets)
        .map(|n| json!({"name": format!("t{n}"), "namespace": format!("n{n}")}))
        .collect();
    json!({"running": {"files": running}, "desired": {"files": desired}, "targets": targets})
        .to_string()
}

fn config_map_text(name: impl std::fmt::Display, data: &str) -> String {
    format!("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: c{name}}}\ndata: {data}\n")
}
