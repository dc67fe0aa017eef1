//! The routes give what their engines give, so what `tests/engine` shows holds over HTTP too.

use serde_json::json;

use crate::harness::Service;
use crate::support::objects::*;
use crate::support::{cases, engine};

#[test]
fn each_recorded_request_gets_its_engines_answer_byte_for_byte() {
    let service = Service::start();
    for case in cases::all() {
        let served = service.post(&case.route, &case.request);
        let computed = engine::post(&case.route, &case.request);
        assert_eq!((served.status, served.text), (computed.status, computed.text), "{}", case.id);
    }
}

#[test]
fn a_rejected_plan_is_a_comment_too_with_its_verdict_in_the_headers() {
    let request = change(deployment("web:1"), deployment("web:2"), json!({"failOn": ["pipeline"]}));
    let accept = [("Accept", "text/markdown, */*;q=0.1")];
    let answer = Service::start().send("POST", "/v1/plan", &accept, request.to_string().as_bytes());
    assert_eq!(
        (answer.status, answer.header("driftgate-strategy"), answer.header("driftgate-changed")),
        (409, "PipelineSync", "true")
    );
    assert_eq!(answer.header("content-type"), "text/markdown; charset=utf-8");
    assert_eq!(answer.text, engine::comment(request).text);
}

#[test]
fn a_rejected_plan_is_a_page_too_with_its_policy_in_a_header() {
    let request = change(deployment("web:1"), deployment("web:2"), json!({"failOn": ["pipeline"]}));
    let accept = [("Accept", "text/html")];
    let answer = Service::start().send("POST", "/v1/plan", &accept, request.to_string().as_bytes());
    assert_eq!((answer.status, answer.header("content-type")), (409, "text/html; charset=utf-8"));
    assert!(answer.header("content-security-policy").starts_with("default-src 'none';"));
    assert_eq!(answer.text, engine::page(request).text);
}

#[test]
fn markdown_and_html_are_for_those_who_name_them_and_do_not_prefer_json() {
    let (service, request) = (Service::start(), change(claim(), claim(), json!({})).to_string());
    for (accept, content_type) in [
        ("TEXT/Markdown; charset=utf-8", "text/markdown"),
        ("application/json;q=0.5, text/markdown;q=0.5", "text/markdown"),
        ("*; q=.2, text/markdown", "text/markdown"),
        ("text/markdown;", "text/markdown"),
        ("text/html, text/markdown", "text/markdown"),
        ("text/html,application/xhtml+xml,image/avif,*/*;q=0.8", "text/html"),
        ("text/markdown;q=0.9, application/json", "application/json"),
        ("text/markdown;q=0", "application/json"),
        ("text/*, */*", "application/json"),
        ("text/html, application/json", "application/json"),
        ("text/html;q=0.1, */*", "application/json"),
        ("text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2", "application/json"),
    ] {
        let answer = service.send("POST", "/v1/plan", &[("Accept", accept)], request.as_bytes());
        assert!(answer.header("content-type").starts_with(content_type), "{accept}");
    }
}

#[test]
fn a_refused_merge_leaves_no_secret_in_the_log() {
    let service = Service::start();
    let request = json!({"recorded": secret("walnut-1"), "local": secret("walnut-2"), "remote": secret("walnut-3"), "failOnConflict": true});
    service.post("/v1/merge", request).refused(409, "MergeConflict");
    let log = service.log();
    assert!(
        log.contains("MergeConflict") && !log.contains("walnut") && !log.contains("d2FsbnV0"),
        "{log}"
    );
}
