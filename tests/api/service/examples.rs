//! The examples in the OpenAPI document are what the service takes and answers.

use std::collections::BTreeMap;
use std::io::{Read, Write};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};

use super::gauge;
use crate::harness::database::Database;
use crate::harness::postgres::Postgres;
use crate::harness::tokens::{guarded, token};
use crate::harness::{Service, eventually};
use crate::support::engine::read_yaml;
use crate::support::{Answer, project};

const JSON: &str = "application/json";
const MARKDOWN: &str = "text/markdown";

struct Operation {
    method: String,
    route: String,
    declared: Value,
}

impl Operation {
    fn all(service: &Service) -> Vec<Self> {
        let mut operations = Vec::new();
        for (route, methods) in service.get("/openapi.json").ok()["paths"].as_object().unwrap() {
            for (method, declared) in methods.as_object().unwrap() {
                let (method, route) = (method.to_uppercase(), route.clone());
                operations.push(Self { method, route, declared: declared.clone() });
            }
        }
        operations
    }

    fn with_id(service: &Service, id: &str) -> Self {
        let mut all = Self::all(service).into_iter();
        all.find(|operation| operation.declared["operationId"] == id).unwrap()
    }

    fn address(&self) -> String {
        self.route.replace("{name}", "shop.eu-1")
    }

    fn send(&self, service: &Service, headers: &[(&str, &str)], body: impl AsRef<[u8]>) -> Answer {
        service.send(&self.method, &self.address(), headers, body.as_ref())
    }

    fn requests(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.declared["requestBody"]["content"][JSON]["examples"].as_object().into_iter().flatten()
    }

    fn request(&self, name: &str) -> Value {
        self.requests().find(|(known, _)| *known == name).unwrap().1["value"].clone()
    }

    fn answer(&self, status: &str, media_type: &str) -> &Value {
        &self.declared["responses"][status]["content"][media_type]
    }
}

#[test]
fn the_examples_of_requests_are_the_files_in_both_forms() {
    let mut offered = BTreeMap::new();
    for operation in Operation::all(&Service::start()) {
        assert_eq!(matches!(&*operation.method, "POST" | "PUT"), operation.requests().count() > 0);
        for (name, example) in operation.requests() {
            let yaml = example["x-yaml"].as_str().unwrap();
            assert_eq!(read_yaml(yaml), example["value"], "{name}");
            assert!(!example["value"].to_string().contains(r"\n"), "{name} has YAML in a string");
            offered.insert(format!("{name}.yaml"), yaml.to_owned());
        }
    }
    let mut files = BTreeMap::new();
    for entry in std::fs::read_dir(project("examples/requests")).unwrap().map(Result::unwrap) {
        let text = std::fs::read_to_string(entry.path()).unwrap();
        files.insert(entry.file_name().into_string().unwrap(), text);
    }
    assert_eq!(offered, files);
}

#[test]
fn each_stateless_example_gets_the_answer_that_is_shown() {
    let service = Service::start();
    for id in ["decide_strategy", "make_plan", "list_versions", "merge_object", "hash_resources"] {
        let operation = Operation::with_id(&service, id);
        for (name, request) in operation.requests() {
            let answer = operation.send(&service, &[], request["value"].to_string()).ok();
            assert_eq!(answer, operation.answer("200", JSON)["examples"][name]["value"], "{name}");
        }
    }
    let plan = Operation::with_id(&service, "make_plan");
    let comment_on = |body: &Value| plan.send(&service, &[("accept", MARKDOWN)], body.to_string());
    for (name, request) in plan.requests() {
        let shown = &plan.answer("200", MARKDOWN)["examples"][name]["value"];
        assert_eq!(&comment_on(&request["value"]).text, shown);
    }
    assert_eq!(comment_on(&rejected_plan(&plan)).text, plan.answer("409", MARKDOWN)["example"]);
}

/// With a blank for each value that depends on the clock or on chance.
fn timeless(mut answer: Value) -> Value {
    match &mut answer {
        Value::Array(items) => items.iter_mut().for_each(|item| *item = timeless(item.take())),
        Value::Object(fields) => {
            for (name, value) in fields {
                let varies =
                    name.ends_with("At") || name == "at" || name == "lease" || name == "next";
                *value =
                    if varies && value.is_string() { "".into() } else { timeless(value.take()) };
            }
        }
        _ => {}
    }
    answer
}

#[test]
fn the_examples_of_a_watch_tell_what_happens_to_it() {
    let service = Service::start();
    let evaluate = Operation::with_id(&service, "evaluate");
    let mut lease = Value::Null;
    for name in ["evaluation", "evaluation-with-lease"] {
        let answer = evaluate.send(&service, &[], evaluate.request(name).to_string()).ok();
        lease = answer["lease"].clone();
        let shown = evaluate.answer("200", JSON)["examples"][name]["value"].clone();
        assert_eq!(timeless(answer), timeless(shown), "{name}");
    }
    let mut report = Operation::with_id(&service, "acknowledge").request("acknowledgement");
    report["lease"] = lease;
    for id in ["acknowledge", "list_watches", "list_history", "list_changes", "get_watch"] {
        let operation = Operation::with_id(&service, id);
        let body = if id == "acknowledge" { report.to_string() } else { String::new() };
        let shown = operation.answer("200", JSON)["example"].clone();
        assert_eq!(timeless(operation.send(&service, &[], body).ok()), timeless(shown), "{id}");
    }
}

#[test]
fn the_examples_of_a_cluster_tell_what_is_stored() {
    let service = Service::start();
    let pushed = Operation::with_id(&service, "push_snapshot").request("snapshot").to_string();
    for (id, body) in [("push_snapshot", &*pushed), ("get_cluster", ""), ("list_clusters", "")] {
        let operation = Operation::with_id(&service, id);
        let address = operation.route.replace("{name}", "eu-1");
        let answer = service.send(&operation.method, &address, &[], body.as_bytes()).ok();
        assert_eq!(timeless(answer), timeless(operation.answer("200", JSON)["example"].clone()));
    }
}

fn rejected_plan(plan: &Operation) -> Value {
    let mut request = plan.request("plan-changed-setting");
    request["failOn"] = json!(["change"]);
    request
}

/// The problem that answers the head of a request, whose body never comes.
fn answer_to_head(service: &Service, headers: &str) -> String {
    let (mut connection, mut answer) = (service.connect(), String::new());
    let head =
        format!("POST /v1/hash HTTP/1.1\r\nHost: a\r\nConnection: close\r\n{headers}\r\n\r\n");
    connection.write_all(head.as_bytes()).unwrap();
    connection.read_to_string(&mut answer).unwrap();
    answer.split_once("\r\n\r\n").unwrap().1.into()
}

fn too_large() -> String {
    answer_to_head(&Service::start(), "Expect: 100-continue\r\nContent-Length: 99999999")
}

/// The example names the default timeout, which is too long to wait for.
fn too_slow() -> String {
    let service = Service::with(&["--client-timeout=2"]);
    answer_to_head(&service, "Content-Length: 9").replace("2 seconds", "60 seconds")
}

fn rate_limited() -> String {
    let service = Service::with(&["--rate-limit=1"]);
    (0..100).map(|_| service.get("/v1/watches")).find(|answer| answer.status != 200).unwrap().text
}

fn overloaded() -> String {
    let flags = ["--max-body-bytes=1000000", "--max-inflight-bytes=1000000", "--queue-timeout=1"];
    let service = Service::with(&flags);
    let mut slow = service.connect();
    slow.write_all(b"POST /v1/hash HTTP/1.1\r\nHost: a\r\nContent-Length: 999999\r\n\r\n").unwrap();
    slow.write_all(&[b' '; 900_000]).unwrap();
    eventually("its bytes are counted", || gauge(&service, "inflight_bytes") >= 900_000);
    service.post("/v1/hash", " ".repeat(500_000)).text
}

fn without_a_database() -> [String; 2] {
    let database = Database::postgres();
    let service = database.service();
    Postgres::shared().drop_database(&database);
    // A connection that was open fails first, as in any outage.
    eventually("it is told", || service.get("/v1/watches").status == 500);
    [service.get("/v1/watches").text, service.get("/readyz").text]
}

/// Its issuer never answers.
fn without_keys() -> String {
    let issuer = "http://127.0.0.1:1";
    let entry = json!({"name": "a", "issuer": issuer, "audience": "a", "claims": {"sub": "a"}, "tenant": "a", "scopes": []});
    let parts = [json!({"alg": "RS256"}), json!({"iss": issuer}), json!("signature")];
    let jwt = parts.map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    let token = (format!("Bearer {jwt}"), json!([entry]).to_string());
    let (service, _file) = guarded("sqlite::memory:", &[&token], &[]);
    service.send("GET", "/v1/watches", &[("authorization", &token.0)], b"").text
}

/// The problems that come of the service's state and are alike on every route, by their codes.
fn problems_of_the_service() -> BTreeMap<String, Value> {
    let texts = [too_large(), too_slow(), rate_limited(), overloaded(), without_keys()];
    let mut by_code = BTreeMap::new();
    for text in texts.into_iter().chain(without_a_database()) {
        let problem: Value = serde_json::from_str(&text).unwrap();
        by_code.insert(problem["code"].as_str().unwrap().into(), problem);
    }
    by_code
}

/// Makes the mistake that `example` is about, on a service that has the watch `shop.eu-1`.
fn provoke(service: &Service, operation: &Operation, example: &Value) -> Answer {
    let with_body = |body: &[u8]| operation.send(service, &[], body);
    let with_json = |body: Value| with_body(body.to_string().as_bytes());
    let with_query = |query: &str| service.get(&format!("{}?{query}", operation.address()));
    let on_watch = |name: &str| {
        let body = operation.requests().next().map(|(_, request)| request["value"].to_string());
        let address = operation.route.replace("{name}", name);
        service.send(&operation.method, &address, &[], body.unwrap_or_default().as_bytes())
    };
    match example["code"].as_str().unwrap() {
        "UnreadableBody" => with_body(b""),
        "SyntaxError" => with_body(b"a: [1"),
        "BadEncoding" => with_body(b"a: \xff"),
        "BadGzip" => with_body(b"\x1f\x8b"),
        "UnknownField" => {
            let field = &example["errors"][0]["pointer"].as_str().unwrap()[1..];
            with_json(json!({field: "x"}))
        }
        "InvalidParameter" => with_query("limit=1&limit=2"),
        "InvalidWatchName" | "InvalidClusterName" => on_watch("-"),
        "WatchNotFound" | "ClusterNotFound" => on_watch("unheard-of"),
        "StaleSnapshot" => {
            with_json(json!({"objects": [], "takenAt": "2026-01-01T10:00:00Z"})).ok();
            with_json(json!({"objects": [], "takenAt": "2026-01-01T09:00:00Z"}))
        }
        "LeaseLost" => on_watch("shop.eu-1"),
        "CursorExpired" if operation.route == "/v1/changes" => with_query("cursor=9-0-1"),
        "CursorExpired" => with_query("cursor=1"),
        "PlanRejected" => with_json(rejected_plan(operation)),
        "MergeConflict" => {
            let mut request = operation.request("merge-three-way");
            request["failOnConflict"] = true.into();
            with_json(request)
        }
        "Refused" => {
            let mut request = operation.request("merge-three-way");
            request["failOnRefusal"] = true.into();
            request["local"]["metadata"]["labels"] = json!({"team": "web shop"});
            with_json(request)
        }
        other => panic!("nothing here provokes {other}"),
    }
}

#[test]
fn each_error_has_an_example_that_the_service_really_gives() {
    let service = Service::start();
    // It comes back after a deletion, so that a cursor into its first life has expired.
    let evaluate = Operation::with_id(&service, "evaluate");
    evaluate.send(&service, &[], evaluate.request("evaluation").to_string()).ok();
    Operation::with_id(&service, "delete_watch").send(&service, &[], "");
    evaluate.send(&service, &[], evaluate.request("evaluation").to_string()).ok();

    let (decider, reader) = (token("a", "shop", "decide"), token("b", "shop", "read"));
    let (locked, _file) = guarded("sqlite::memory:", &[&decider, &reader], &[]);
    let of_the_service = problems_of_the_service();
    let real_problem = |operation: &Operation, code: &str, example: &Value| match code {
        "Unauthorized" => operation.send(&locked, &[], "").json,
        "Forbidden" => {
            let (wrong, _) =
                if operation.declared["tags"][0] == "decide" { &reader } else { &decider };
            operation.send(&locked, &[("authorization", wrong)], "").json
        }
        _ if of_the_service.contains_key(code) => of_the_service[code].clone(),
        _ => provoke(&service, operation, example).json,
    };

    let mut compared = 0;
    for operation in Operation::all(&service) {
        let statuses = operation.declared["responses"].as_object().unwrap().keys();
        for status in statuses.filter(|status| !status.starts_with('2')) {
            let examples = &operation.answer(status, "application/problem+json")["examples"];
            for (code, example) in examples.as_object().unwrap() {
                let shown = &example["value"];
                assert_eq!(shown, &real_problem(&operation, code, shown), "{}", operation.route);
                assert_eq!((&shown["status"].to_string(), &shown["code"]), (status, &json!(code)));
                compared += 1;
            }
        }
    }
    assert!(compared > 100, "{compared}");
}
