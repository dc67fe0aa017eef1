//! What the API server would refuse.

mod dangling;
mod decoding;
mod doubts;
mod extensions;
mod plan;
mod rules;
mod updates;
mod validate;
mod versions;

use serde_json::Value;

use crate::support::each;
use crate::support::engine::post;

/// The last field in the path of each refusal, with spaces between them.
fn refused_in(request: Value) -> String {
    let paths = each(&post("/v1/merge", request).ok()["refusals"], "path");
    let last_field = |path: &String| {
        let last = path.rsplit('.').next().unwrap();
        last.split('[').next().unwrap().to_owned()
    };
    paths.iter().map(last_field).collect::<Vec<_>>().join(" ")
}
