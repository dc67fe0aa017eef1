mod administered;
mod deletion;
mod evaluations;
mod failures;
mod feed;
mod large;
mod model;
mod opening;
mod poolers;
mod released;
mod replicas;
mod secrets;
mod sharing;
mod tls;
mod who_and_when;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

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

/// Ends the threads that watch it when the test ends, however it does.
struct Running<'a>(&'a AtomicBool);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.0.store(false, Relaxed);
    }
}

/// Has callers race on the watches `w0` and `w1`, each time with a new state. Every call must be
/// answered, and must be in the feed once.
fn assert_racing_writes_all_count(replicas: &[Service]) {
    const CALLERS: usize = 8;
    const CALLS: usize = 12;
    let call = |caller: usize| {
        for number in caller * CALLS..(caller + 1) * CALLS {
            let key = if number % 3 == 0 { number.to_string() } else { String::new() };
            let (route, body) =
                (evaluations(&format!("w{}", number % 2)), state(number).to_string());
            let replica = &replicas[caller % replicas.len()];
            replica.send("POST", &route, &[("Idempotency-Key", &key)], body.as_bytes()).ok();
        }
    };
    thread::scope(|scope| (0..CALLERS).for_each(|caller| drop(scope.spawn(move || call(caller)))));
    for watch in ["w0", "w1"] {
        let fed = read_feed(&replicas[0], &format!("prefix={watch}"), &mut String::new());
        let revisions = Vec::from_iter(fed.into_iter().map(|(_, revision)| revision as usize));
        assert_eq!(revisions, Vec::from_iter(1..=CALLERS * CALLS / 2));
    }
}
