mod evaluations;
mod failures;
mod feed;
mod model;
mod opening;
mod released;
mod replicas;
mod secrets;

use serde_json::{Value, json};

use crate::harness::Service;
use crate::support::Answer;
use crate::support::objects::*;

/// An evaluation whose watched state is this number.
fn state(number: usize) -> Value {
    json!({"resources": config_map("a", json!({"k": number.to_string()})), "watchFields": ["data"]})
}

fn evaluations(watch: &str) -> String {
    format!("/v1/watches/{watch}/evaluations")
}

fn evaluate(service: &Service, watch: &str, request: Value) -> Value {
    service.post(&evaluations(watch), request).ok()
}

fn acknowledge(service: &Service, watch: &str, lease: &Value, result: &str) -> Answer {
    service.post(
        &format!("/v1/watches/{watch}/acknowledgements"),
        json!({"lease": lease, "result": result}),
    )
}

/// The outcome, the revision, and `act` if the caller should.
fn gist(answer: &Value) -> String {
    format!(
        "{} {}{}",
        answer["outcome"].as_str().unwrap(),
        answer["revision"],
        if answer["reevaluate"] == true { " act" } else { "" }
    )
}

/// Follows the feed to its present end, and gives each item's watch and revision.
fn read_feed(service: &Service, query: &str, cursor: &mut String) -> Vec<(String, u64)> {
    let mut read = Vec::new();
    loop {
        let page = service.get(&format!("/v1/changes?{query}&cursor={cursor}")).ok();
        *cursor = page["next"].as_str().unwrap().into();
        match page["items"].as_array().unwrap().as_slice() {
            [] => return read,
            items => read.extend(items.iter().map(feed_item)),
        }
    }
}

fn feed_item(item: &Value) -> (String, u64) {
    (item["watch"].as_str().unwrap().into(), item["revision"].as_u64().unwrap())
}
