//! What the API server would refuse.

mod admission;
mod custom;
mod dangling;
mod decoding;
mod doubts;
mod expressions;
mod extensions;
mod plan;
mod pods;
mod rules;
mod updates;
mod validate;
mod versions;

use serde_json::Value;

use crate::support::each;
use crate::support::engine::post;

/// The reasons of an answer's refusals, and then the codes of its warnings, with spaces between them.
/// A plan's refusals are those of all its objects.
fn outcome(answer: &Value) -> String {
    let resources = answer["targets"][0]["resources"].as_array();
    let holders = resources.map_or(std::slice::from_ref(answer), Vec::as_slice);
    let reasons = holders.iter().flat_map(|holder| each(&holder["refusals"], "reason"));
    reasons.chain(each(&answer["warnings"], "code")).collect::<Vec<_>>().join(" ")
}

/// The last field in the path of each refusal, with spaces between them.
fn refused_in(request: Value) -> String {
    let paths = each(&post("/v1/merge", request).ok()["refusals"], "path");
    let last_field = |path: &String| {
        let last = path.rsplit('.').next().unwrap();
        last.split('[').next().unwrap().to_owned()
    };
    paths.iter().map(last_field).collect::<Vec<_>>().join(" ")
}
