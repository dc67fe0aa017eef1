//! Logs, metrics, the health check and shutdown.

use std::io::{Read, Write};

use rustix::process::Signal;
use serde_json::{Value, json};

use super::hash_request;
use crate::harness::{Service, driftgate, eventually};
use crate::support::objects::*;

#[test]
fn json_logs_carry_the_request_id_and_no_text_of_the_callers() {
    let service = Service::with(&["--log-format=json"]);
    assert_eq!(
        service
            .send("POST", "/v1/hash", &[("X-Request-Id", "job-7")], b"walnut: [")
            .header("x-request-id"),
        "job-7"
    );
    assert_ne!(
        service
            .send("WALNUT", "/walnut?walnut", &[("X-Request-Id", "walnut \" x")], b"")
            .header("x-request-id"),
        ""
    );
    let lines: Vec<Value> =
        service.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        json!([lines[1]["request_id"], lines[1]["route"], lines[1]["status"], lines[1]["code"]]),
        json!(["job-7", "/v1/hash", 400, "SyntaxError"])
    );
    assert!(!(service.log() + &service.get("/metrics").text).to_lowercase().contains("walnut"));
}

#[test]
fn metrics_count_what_was_decided() {
    let service = Service::start();
    service
        .post(
            "/v1/plan",
            change(
                deployment("a:1"),
                deployment("a:2"),
                json!({"live": {"manifests": deployment("a:3")}}),
            ),
        )
        .ok();
    service.post("/v1/watches/w/evaluations", hash_request()).ok();
    let metrics = service.get("/metrics").text;
    for line in [
        r#"driftgate_http_requests_total{route="/v1/watches/{name}/evaluations",method="POST",status="200"} 1"#,
        r#"driftgate_http_request_duration_seconds_count{route="/v1/plan"} 1"#,
        r#"driftgate_decisions_total{strategy="PipelineSync"} 1"#,
        "driftgate_conflicts_total 1",
        r#"driftgate_evaluations_total{outcome="first"} 1"#,
        r#"driftgate_db_pool_connections{state="idle"}"#,
    ] {
        assert!(metrics.contains(line), "no {line} in {metrics}");
    }
}

#[test]
fn shutdown_lets_requests_finish_and_ends_long_polls() {
    let mut service = Service::start();
    let address = service.url.replace("http://", "--listen=");
    let health = || driftgate().args(["health", &address]).output().unwrap().status.code();
    let (mut polling, mut uploading, body) = (service.connect(), service.connect(), hash_request());
    polling.write_all(b"GET /v1/changes?wait=300 HTTP/1.1\r\nHost: a\r\n\r\n").unwrap();
    write!(
        uploading,
        "POST /v1/hash HTTP/1.1\r\nHost: a\r\nContent-Length: {}\r\n\r\n{body}",
        body.len() + 1
    )
    .unwrap();
    eventually("the upload has begun", || {
        !service.get("/metrics").text.contains("driftgate_inflight_bytes 0")
    });
    assert_eq!(health(), Some(0));

    service.signal(Signal::TERM);
    eventually("it is stopping", || service.log().contains("stopping"));
    uploading.write_all(b" ").unwrap();
    for mut connection in [uploading, polling] {
        let mut answer = String::new();
        connection.read_to_string(&mut answer).unwrap();
        assert!(answer.starts_with("HTTP/1.1 200"), "{answer}");
    }
    assert!(service.wait().success());
}
