//! One budget counts all that a request parses, builds and answers.
//!
//! The inputs are a tenth of those in `scripts/soak.py`, and so is the budget.

use serde_json::{Value, json};

use super::{config_map_text, fleet, gauge, gzip, hash_request};
use crate::harness::{Service, eventually};
use crate::support::objects::*;

const BUDGET: &str = "--max-request-memory=45000000";

#[track_caller]
fn assert_over_budget(route: &str, headers: &[(&str, &str)], request: impl ToString) {
    let service = Service::with(&[BUDGET]);
    let answer = service.send("POST", route, headers, request.to_string().as_bytes());
    let detail = answer.refused(422, "LimitExceeded");
    assert!(
        detail.contains("45000000 bytes of memory") && detail.contains("--max-request-memory"),
        "{detail}"
    );
    eventually("all is given back", || {
        gauge(&service, "working_bytes") + gauge(&service, "inflight_bytes") == 0
    });
    service.post("/v1/hash", hash_request()).ok();
    service.post("/v1/plan", change(deployment("a:1"), deployment("a:2"), json!({}))).ok();
}

fn tiny_maps(count: usize) -> String {
    format!("[{}]", vec!["{a: 1}"; count].join(","))
}

#[test]
fn warnings_count() {
    let files = json!({"n".repeat(4_000) + ".yaml": config_map_text(0, "{}").repeat(100)});
    assert_over_budget("/v1/plan", &[], fleet(files.clone(), files, 100));
}

#[test]
fn aliases_count_over_all_the_strings() {
    let data = format!("{{a: &a {}, b: [{}]}}", tiny_maps(500), vec!["*a"; 95].join(","));
    let strings: Value = (0..24).map(|n| config_map_text(n, &data) + &"#".repeat(25_000)).collect();
    assert_over_budget("/v1/hash", &[], json!({"resources": strings}));
}

#[test]
fn values_count_over_all_the_strings() {
    let data = format!("{{a: {}}}", tiny_maps(45_000));
    let strings: Value = (0..20).map(|n| config_map_text(n, &data)).collect();
    assert_over_budget("/v1/hash", &[], json!({"resources": strings}));
    assert_over_budget("/v1/watches/w/evaluations", &[], json!({"resources": strings}));
}

#[test]
fn the_lines_of_a_comment_count() {
    let lines =
        json!({"a.json": config_map("a", json!({"a": "x\n".repeat(1_000_000)})).to_string()});
    for format in ["text/markdown", "text/html"] {
        assert_over_budget("/v1/plan", &[("Accept", format)], fleet(json!({}), lines.clone(), 1));
    }
}

#[test]
fn objects_count() {
    let objects: String = (0..25_000).map(|n| config_map_text(n, "{a: b}")).collect();
    assert_over_budget("/v1/plan", &[], fleet(json!({}), json!({"a.yaml": objects}), 1));
}

#[test]
fn what_options_multiply_counts() {
    let folders: Value = (0..1_000).map(|n| (format!("{n}/a.yaml"), "")).collect();
    let paths = vec!["p".repeat(4_000); 100];
    let sides = json!({"running": {"files": {}}, "desired": {"files": folders}});
    assert_over_budget("/v1/plan", &[], with(sides, json!({"targetsFrom": "*", "paths": paths})));
    let objects: String = (0..1_000).map(|n| config_map_text(n, "{}")).collect();
    let fields = ["data.".to_owned() + &"k".repeat(100_000)];
    assert_over_budget("/v1/hash", &[], json!({"resources": objects, "watchFields": fields}));
}

#[test]
fn escapes_count() {
    let object = config_map("a", json!({"a": "<".repeat(7_000_000)}));
    assert_over_budget("/v1/hash", &[], json!({"resources": object}));
}

#[test]
fn an_error_that_would_quote_a_long_string_counts() {
    let text = "\u{7f}".repeat(6_000_000);
    assert_over_budget("/v1/plan", &[], json!({"allowEmpty": text}));
    assert_over_budget("/v1/plan", &[], format!("allowEmpty: \"{}\"", "\\e".repeat(3_000_000)));
}

#[test]
fn a_refusal_holds_only_the_start_of_a_long_key() {
    let answer = Service::start().post("/v1/hash", json!({"/".repeat(1_000_000): 1}));
    answer.refused(422, "UnknownField");
    assert!(answer.text.len() < 20_000);
}

#[test]
fn the_answer_counts() {
    // The plan holds each character once, and its JSON spells it with six bytes.
    let data = format!("{{a: \"{}\"}}", "\\0".repeat(100_000));
    assert_over_budget(
        "/v1/plan",
        &[],
        fleet(json!({}), json!({"a.yaml": config_map_text(0, &data)}), 100),
    );
}

#[test]
fn work_that_begins_again_gives_the_same_answer_and_counts_once() {
    let service = Service::start();
    let side = |image| json!({"a.json": deployment(image).to_string()});
    let request = fleet(side("a:1"), side("a:2"), 3_000);
    let expected = driftgate::unstable::post("/v1/plan", request.as_bytes()).text;
    assert_eq!(service.send("POST", "/v1/plan", &[], &gzip(request.as_bytes())).text, expected);
    let answer = service.post("/v1/plan", &request);
    assert_eq!(answer.text, expected);
    assert!(
        expected.len() > 1 << 20 && answer.header("content-length") == expected.len().to_string()
    );
    assert!(
        service.get("/metrics").text.contains("decisions_total{strategy=\"PipelineSync\"} 2\n")
    );
}
