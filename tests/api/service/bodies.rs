//! Requests as people send them.

use serde_json::json;

use super::{gzip, hash_request};
use crate::harness::Service;
use crate::support::objects::*;

const YAML: &str =
    "resources:\n  apiVersion: v1\n  kind: ConfigMap\n  metadata: {name: a}\n  data:\n    k: é\n";

#[test]
fn every_way_of_saving_and_sending_gives_the_clean_result() {
    let service = Service::start();
    let clean = service.post("/v1/hash", hash_request()).ok();
    for text in [hash_request(), YAML.into(), format!("---\n{YAML}---\n")] {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for content_type in [
            "",
            "application/x-www-form-urlencoded",
            "application/json",
            "application/yaml",
            "text/plain",
        ] {
            for body in [text.as_bytes(), windows.as_bytes(), &utf16, &gzip(&utf16)] {
                assert_eq!(
                    service.send("POST", "/v1/hash", &[("Content-Type", content_type)], body).ok(),
                    clean
                );
            }
        }
        assert_eq!(
            service
                .send("POST", "/v1/hash", &[("Content-Encoding", "gzip")], &gzip(text.as_bytes()))
                .ok(),
            clean
        );
    }
}

#[test]
fn a_common_mistake_is_named() {
    let service = Service::start();
    for (body, status, code, said) in [
        (YAML.replace('\n', ""), 400, "SyntaxError", "--data-binary"),
        (format!("# note\n{YAML}").replace('\n', ""), 400, "UnreadableBody", "--data-binary"),
        ("request.yaml".into(), 400, "UnreadableBody", "put @"),
        (String::new(), 400, "UnreadableBody", "empty"),
        ("{\"local\":\n {\"a\" 1".into(), 400, "SyntaxError", "line 2, column 7"),
        (secret("a").to_string(), 422, "MissingEnvelope", "`local`"),
        (
            json!({"local": secret("a"), "failOnConflicts": true}).to_string(),
            422,
            "UnknownField",
            "nearest known one is `failOnConflict`",
        ),
        (
            json!({"local": secret("a"), "ignore": [{"knd": "a"}]}).to_string(),
            422,
            "UnknownField",
            "/ignore/0/knd",
        ),
        (
            json!({"local": secret("a"), "mode": "serverside"}).to_string(),
            422,
            "InvalidRequest",
            "`server-side`",
        ),
        (
            json!({"local": "kind: A\n"}).to_string(),
            422,
            "InvalidObject",
            "/local, document 1, line 1: the object has no apiVersion",
        ),
        ("[[], null, null]".into(), 400, "UnreadableBody", "mapping"),
    ] {
        let answer = service.post("/v1/merge", &body);
        assert!(answer.refused(status, code).contains(said), "{body}: {}", answer.text);
    }
    service
        .send("POST", "/v1/hash", &[("Content-Encoding", "gzip")], b"{}")
        .refused(400, "BadGzip");
    service
        .post("/v1/merge?failOnConflict=true", json!({"local": secret("a")}))
        .refused(422, "InvalidParameter");
    service.get("/v1/nothing").refused(404, "NotFound");
    let wrong = service.get("/v1/merge");
    wrong.refused(405, "MethodNotAllowed");
    assert_eq!(wrong.header("allow"), "POST");
}

#[test]
fn a_null_list_is_an_empty_one_unless_it_is_a_gate() {
    let service = Service::start();
    let nulls = json!({"ignore": null, "redact": null, "workloads": null, "targets": [{"name": "a", "paths": null}]});
    assert_eq!(service.post("/v1/plan", change(claim(), claim(), nulls)).ok()["changed"], false);
    service
        .post("/v1/plan", change(claim(), claim(), json!({"failOn": null})))
        .refused(422, "InvalidRequest");
}

#[test]
fn an_error_never_quotes_a_value() {
    let service = Service::start();
    let misplaced = "kind: Secret\nstringData: {a: walnut}, expected walnut";
    for request in [
        json!({"running": misplaced}),
        json!({"prune": misplaced}),
        json!({"mode": misplaced}),
        json!({"live": {"files": misplaced}}),
    ] {
        let answer = service.post("/v1/plan", request);
        assert!(answer.status == 422 && !answer.text.contains("walnut"), "{}", answer.text);
    }
}

#[test]
fn a_parameter_or_an_encoding_that_only_looks_right_is_told_so() {
    let service = Service::start();
    for (limit, said) in [("%225%22", "write it without quotes"), ("5%C2%A0", "a no-break space")] {
        let answer = service.get(&format!("/v1/watches?limit={limit}"));
        assert!(answer.refused(422, "InvalidParameter").contains(said), "{}", answer.text);
    }
    let zstd = b"\x28\xb5\x2f\xfd\x04\x58";
    let answer = service.send("POST", "/v1/hash", &[("Content-Encoding", "gzip")], zstd);
    assert!(answer.refused(400, "BadGzip").contains("a zstd archive"), "{}", answer.text);
}
