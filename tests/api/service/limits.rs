//! Limits and slow clients.

use std::io::{Read, Write};

use serde_json::{Value, json};

use super::gzip;
use crate::harness::{Service, eventually};
use crate::support::objects::*;

#[test]
fn a_client_that_is_still_uploading_gets_its_refusal() {
    let (service, large) = (Service::with(&["--max-body-bytes=1000"]), vec![b' '; 30 << 20]);
    for (headers, body) in [
        (&[][..], &large),
        (&[("Transfer-Encoding", "chunked")], &large),
        (&[], &gzip(&large[..100_000])),
    ] {
        assert!(
            service
                .send("POST", "/v1/hash", headers, body)
                .refused(413, "BodyTooLarge")
                .contains("1000 bytes")
        );
    }
    service.send("POST", "/v1/nothing", &[], &large).refused(404, "NotFound");
}

#[test]
fn work_that_multiplies_is_refused_by_the_name_of_its_limit() {
    let service = Service::start();
    let targets = |count| (0..count).map(|n| json!({"name": format!("t{n}")})).collect::<Value>();
    let shared = |files: Value, count| json!({"running": {"files": {}}, "desired": {"files": files}, "targets": targets(count)});
    let many_files: Value = (0..200).map(|n| (format!("{n}.yaml"), "")).collect();
    let large = json!({"a.yaml": config_map("a", json!({"k": "x".repeat(60_000)})).to_string()});
    let paths: Value = (0..9_000).map(|n| format!("spec.items[k{n}=1]")).collect();
    let nested = (0..125).fold(json!(1), |inner, _| json!([inner]));
    for (route, request, limit) in [
        ("/v1/plan", shared(json!({}), 10_001), "10000 targets"),
        ("/v1/plan", shared(many_files, 6_000), "files summed over the targets"),
        ("/v1/plan", shared(large, 5_000), "values in the answer"),
        ("/v1/plan", shared(json!({"n".repeat(4_097): ""}), 1), "bytes in a file's name"),
        (
            "/v1/hash",
            json!({"resources": object("a/v1", "A", "a", json!({"spec": {"items": vec![0; 30_000]}})), "watchFields": paths}),
            "paths times values",
        ),
        (
            "/v1/hash",
            json!({"resources": object("a/v1", "A", "a", json!({"spec": nested}))}),
            "levels of nesting",
        ),
        (
            "/v1/hash",
            json!({"resources": object("a/v1", "A", "a", json!({"spec": vec![0; 1_000_001]}))}),
            "1000000 values",
        ),
    ] {
        let answer = service.post(route, request);
        assert!(answer.refused(422, "LimitExceeded").contains(limit), "{}", answer.text);
    }
}

#[test]
fn the_deepest_object_that_is_allowed_goes_through_every_engine() {
    let service = Service::start();
    let deep = |leaf: u8| {
        object(
            "a/v1",
            "A",
            "a",
            json!({"spec": (0..118).fold(json!(leaf), |inner, _| json!({"a": inner}))}),
        )
    };
    for mode in ["three-way", "client-side", "server-side"] {
        assert_eq!(
            service
                .post(
                    "/v1/merge",
                    json!({"mode": mode, "recorded": deep(1), "local": deep(2), "remote": deep(3)})
                )
                .status,
            200
        );
        assert_eq!(
            service.post("/v1/plan", change(deep(1), deep(2), json!({"mode": mode}))).ok()["counts"]
                ["update"],
            1
        );
    }
    for leaf in [1, 2] {
        assert_eq!(service.post("/v1/watches/w/evaluations", json!({"resources": deep(leaf)})).ok()["changedFields"].as_array().unwrap().len(), usize::from(leaf) - 1);
    }
}

#[test]
fn a_list_of_20000_keyed_items_merges_in_every_mode() {
    let service = Service::start();
    let side = |value: &str| {
        deployment_with(
            json!({"env": (0..20_000).map(|n| json!({"name": format!("v{n}"), "value": value})).collect::<Value>()}),
        )
    };
    for mode in ["three-way", "client-side", "server-side"] {
        let answer = service.post("/v1/merge", json!({"mode": mode, "recorded": side("1"), "local": side("2"), "remote": side("3")})).ok();
        assert_eq!(
            [&answer["changes"], &answer["conflicts"]].map(|list| list.as_array().unwrap().len()),
            [20_000; 2],
            "{mode}"
        );
    }
}

#[test]
fn slow_clients_are_dropped() {
    let service = Service::with(&["--client-timeout=3"]);
    let answer_to = |start: &[u8]| {
        let (mut connection, mut answer) = (service.connect(), String::new());
        connection.write_all(start).unwrap();
        connection.read_to_string(&mut answer).unwrap();
        answer
    };
    assert!(!answer_to(b"GET /healthz HTTP/1.1\r\nHo").contains("200"));
    assert!(
        answer_to(b"POST /v1/hash HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n{")
            .contains("RequestTimeout")
    );

    let body = json!({"local": config_map("a", json!({"k": "x".repeat(16 << 20)}))}).to_string();
    let mut stops_reading = service.connect();
    write!(
        stops_reading,
        "POST /v1/merge HTTP/1.1\r\nHost: a\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
    .unwrap();
    let mut status = [0; 12];
    stops_reading.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 200");
    eventually("its answer is let go", || {
        service.get("/metrics").text.contains("driftgate_inflight_bytes 0\n")
    });
}

#[test]
fn a_long_key_over_many_values_cannot_multiply_the_answer() {
    let service = Service::start();
    let side = |leaf: u8| {
        object(
            "a/v1",
            "A",
            "a",
            json!({"spec": {"k".repeat(50_000): (0..3_000).map(|n| (n.to_string(), leaf)).collect::<Value>()}}),
        )
    };
    for (route, request) in [
        ("/v1/merge", json!({"local": side(1), "remote": side(2)})),
        ("/v1/plan", change(side(1), side(2), json!({}))),
    ] {
        assert!(
            service
                .post(route, request)
                .refused(422, "LimitExceeded")
                .contains("bytes of field paths")
        );
    }
    let answers = [1, 2].map(|leaf| {
        service.post("/v1/watches/w/evaluations", json!({"resources": side(leaf)})).ok()
    });
    assert_eq!(
        (&answers[1]["outcome"], &answers[1]["changedFieldsCut"]),
        (&json!("changed"), &json!(true))
    );
    service
        .post("/v1/merge", json!({"local": config_map(&"n".repeat(1025), json!({}))}))
        .refused(422, "InvalidObject");
}

#[test]
fn headers_over_their_limit_are_refused() {
    let service = Service::start();
    let status =
        |bytes| service.send("GET", "/healthz", &[("X-Padding", &"x".repeat(bytes))], b"").status;
    assert_eq!([30_000, 33_000].map(status), [200, 431]);
}
