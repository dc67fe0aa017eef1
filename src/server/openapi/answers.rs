//! The examples of answers: what the engines make of the examples of requests.

use serde_json::{Value, json};

use super::order;
use super::requests::{
    self, ACKNOWLEDGEMENTS, EVALUATIONS, Example, FIRST_EVALUATION, HASH, LEASED_EVALUATION, MERGE,
    PLAN, PUSH, SNAPSHOT, STRATEGY, VALIDATE, VERSIONS,
};
use crate::api::requests::{
    EvaluationRequest, HashRequest, MergeRequest, Reach, decide_strategy, list_versions, make_plan,
    validate,
};
use crate::api::{Submission, envelope};
use crate::history::{Acknowledgement, HashKey, Past, Watch};
use crate::plan::Reader;
use crate::server::problem::{self, Reply};
use crate::snapshot::Envelope;

const VALID: &str = "the examples are valid requests";

/// What a route makes of a body, short of storing anything.
pub fn answer_to(route: &str, body: &Value) -> Reply<Value> {
    let body = body.clone();
    Ok(match route {
        STRATEGY => json!(decide_strategy(submission(&body))?),
        PLAN => {
            json!(make_plan(submission(&body), Reader::Program, &Reach::Nothing)?.into_answer()?)
        }
        VALIDATE => json!(validate(submission(&body), &Reach::Nothing)?),
        VERSIONS => json!(list_versions(submission(&body))?),
        MERGE => json!(envelope::from_value::<MergeRequest>(body)?.run()?.into_answer()?),
        HASH => json!(envelope::from_value::<HashRequest>(body)?.run(&Reach::Nothing)?),
        // What these answer depends on what is stored, so only their refusals are known here.
        SNAPSHOT => envelope::from_value::<Envelope>(body).map(|_| Value::Null)?,
        EVALUATIONS => envelope::from_value::<EvaluationRequest>(body).map(|_| Value::Null)?,
        ACKNOWLEDGEMENTS => envelope::from_value::<Acknowledgement>(body).map(|_| Value::Null)?,
        _ => return Err(problem::no_route()),
    })
}

fn submission(body: &Value) -> Submission {
    Submission::Whole(body.to_string().into())
}

/// The pull-request comment for a plan request.
pub fn comment_on(body: &Value) -> String {
    make_plan(submission(body), Reader::Person, &Reach::Nothing).expect(VALID).comment()
}

pub fn add_examples(operation: &mut Value, route: &str) {
    // A deletion's answer has no body.
    let Some(content) = operation.pointer_mut("/responses/200/content") else { return };
    let json = "application/json";
    match route {
        "/healthz" | "/readyz" => content["text/plain"]["example"] = "ok\n".into(),
        "/metrics" => {}
        SNAPSHOT | "/v1/clusters/{name}" => content[json]["example"] = cluster(),
        "/v1/clusters" => content[json]["example"] = json!({"items": [cluster()]}),
        EVALUATIONS => {
            let Story { first, leased } = Story::tell();
            let answer = |example: &Example| {
                if example.name == LEASED_EVALUATION.name { leased.clone() } else { first.clone() }
            };
            add_one_for_each_request(&mut content[json], route, answer);
        }
        ACKNOWLEDGEMENTS | "/v1/watches/{name}" => content[json]["example"] = Story::tell().watch(),
        "/v1/watches" => content[json]["example"] = json!({"items": [Story::tell().watch()]}),
        "/v1/watches/{name}/history" => {
            let [older, newer] = Story::tell().revisions();
            content[json]["example"] = json!({"items": [newer, older]});
        }
        "/v1/changes" => {
            content[json]["example"] =
                json!({"items": Story::tell().revisions(), "next": "2-0-1767261900000"});
        }
        _ => {
            let answer = |example: &Example| answer_to(route, &example.body()).expect(VALID);
            add_one_for_each_request(&mut content[json], route, answer);
        }
    }
    if let Some(markdown) = content.get_mut("text/markdown") {
        add_one_for_each_request(markdown, route, |example| comment_on(&example.body()).into());
        order::set(content, [json, "text/markdown"]);
    }
}

fn cluster() -> Value {
    let pushed = PUSH.body();
    json!({
        "name": "eu-1",
        "takenAt": Story::FIRST_AT,
        "kubernetesVersion": pushed["kubernetesVersion"],
        "covers": pushed["covers"],
        "objects": pushed["objects"].as_array().map(Vec::len),
    })
}

fn add_one_for_each_request(media: &mut Value, route: &str, answer: impl Fn(&Example) -> Value) {
    let examples = &mut media["examples"];
    for request in requests::examples_of(route) {
        examples[request.name] = json!({"summary": request.summary(), "value": answer(request)});
    }
    order::set(examples, requests::examples_of(route).map(|request| request.name));
}

/// The answers to a new watch's two example evaluations, of which the second is then acknowledged.
/// The store's pages about it are put together here, and a test compares them with the store's own.
struct Story {
    first: Value,
    leased: Value,
}

impl Story {
    const WATCH: &str = "shop.eu-1";
    const LEASE: &str = "6f1d0c3e9a7b45d2b8e4f0a1c5d7e923";
    const FIRST_AT: &str = "2026-01-01T10:00:00Z";
    const LEASED_AT: &str = "2026-01-01T10:05:00Z";

    fn tell() -> Self {
        let (mut watch, mut snapshots) = (Watch::default(), String::new());
        let mut evaluate = |example: Example| {
            let request: EvaluationRequest = envelope::from_value(example.body()).expect(VALID);
            let observation = request.observe(&HashKey::new(""), &Reach::Nothing).expect(VALID);
            let past = Past { now: 0, snapshots: &snapshots, same_state: None };
            let mut evaluation = watch.evaluate(&observation, &past, Self::LEASE);
            snapshots = evaluation.snapshots_json.take().unwrap_or_default();
            json!(evaluation)
        };
        Self { first: evaluate(FIRST_EVALUATION), leased: evaluate(LEASED_EVALUATION) }
    }

    fn watch(&self) -> Value {
        json!({
            "name": Self::WATCH,
            "hash": self.leased["hash"],
            "revision": self.leased["revision"],
            "acknowledgedRevision": self.leased["revision"],
            "changedAt": Self::LEASED_AT,
            "evaluatedAt": Self::LEASED_AT,
        })
    }

    /// Oldest first.
    fn revisions(&self) -> [Value; 2] {
        [
            Self::revision(&FIRST_EVALUATION, &self.first, Self::FIRST_AT),
            Self::revision(&LEASED_EVALUATION, &self.leased, Self::LEASED_AT),
        ]
    }

    fn revision(request: &Example, evaluation: &Value, time: &str) -> Value {
        let labels = request.body().get("labels").cloned().unwrap_or_else(|| json!({}));
        let mut revision = json!({"watch": Self::WATCH, "labels": labels, "createdAt": time});
        let acknowledged = json!({"result": "succeeded", "at": time});
        revision["attempts"] = evaluation.get("lease").map(|_| acknowledged).into_iter().collect();
        for field in ["revision", "hash", "previousHash", "changedFields"] {
            if let Some(value) = evaluation.get(field) {
                revision[field] = value.clone();
            }
        }
        revision
    }
}
