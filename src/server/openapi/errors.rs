//! An operation's errors. Each example is made by the code that makes the real refusal.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value, json};

use super::answers::{answer_to, comment_on};
use super::{order, requests};
use crate::api::archive::gunzip;
use crate::api::{Problem, envelope};
use crate::diagnostic::{Code, Error, ErrorCode};
use crate::history::{Watch, WatchName};
use crate::server::auth::{self, Access, Grants, Scope};
use crate::server::routes::Terms;
use crate::server::{capacity, problem, query, upload};
use crate::snapshot::{ClusterName, stale};
use crate::store::StoreError;

const REFUSED: &str = "the example of an error is refused";

/// The defaults of their flags, for the messages that name them.
const MAX_BODY_BYTES: usize = 64 << 20;
const CLIENT_TIMEOUT: Duration = Duration::from_secs(60);

/// One way in which an operation fails.
struct Failure {
    description: String,
    example: Problem,
}

impl From<Problem> for Failure {
    fn from(example: Problem) -> Self {
        let code = example.code();
        Self { description: format!("`{}`: {}", code.name(), code.meaning()), example }
    }
}

/// One response for each status, which the failures with that status describe.
pub fn add_responses(operation: &mut Value, route: &str, terms: &Terms) {
    let mut failures: Vec<Failure> = Vec::new();
    failures.extend(terms.errors.iter().map(|&code| declared(code, route).into()));
    if terms.takes_body {
        failures.extend(of_a_body().map(Failure::from));
    }
    if let Access::Scope(scope) = terms.access {
        failures.extend(behind_a_token().map(Failure::from));
        failures.extend([lacking(scope), invalid(route)]);
    }

    let mut by_status: BTreeMap<u16, Vec<Failure>> = BTreeMap::new();
    for failure in failures {
        by_status.entry(failure.example.status().as_u16()).or_default().push(failure);
    }
    for (status, failures) in by_status {
        describe(&mut operation["responses"][status.to_string()], &failures);
    }
    if let Some(markdown) = operation.pointer_mut("/responses/409/content/text~1markdown") {
        markdown["example"] = comment_on(&rejected_plan()).into();
    }
}

fn describe(response: &mut Value, failures: &[Failure]) {
    let mut examples = json!({});
    for Failure { example, .. } in failures {
        let mut value = json!(example);
        order::set(&mut value, ["type", "title", "status", "detail", "code"]);
        examples[example.code().name()] = json!({"value": value});
    }
    order::set(&mut examples, failures.iter().map(|failure| failure.example.code().name()));

    let descriptions: Vec<&str> = failures.iter().map(|failure| &*failure.description).collect();
    response["description"] = descriptions.join("\n\n").into();
    response["content"][Problem::MEDIA_TYPE] =
        json!({"schema": {"$ref": "#/components/schemas/Problem"}, "examples": examples});
}

/// An error that a route names in `failing_with`.
fn declared(code: ErrorCode, route: &str) -> Problem {
    match code {
        ErrorCode::PlanRejected => answer_to(route, &rejected_plan()).expect_err(REFUSED),
        ErrorCode::MergeConflict => {
            let gated = first_example_with(route, "failOnConflict", true.into());
            answer_to(route, &gated).expect_err(REFUSED)
        }
        ErrorCode::Refused => {
            let mut gated = first_example_with(route, "failOnRefusal", true.into());
            gated["local"]["metadata"]["labels"] = json!({"team": "web shop"});
            answer_to(route, &gated).expect_err(REFUSED)
        }
        ErrorCode::WatchNotFound => StoreError::NoSuchWatch.into(),
        ErrorCode::ClusterNotFound => StoreError::NoSuchCluster.into(),
        ErrorCode::StaleSnapshot => stale(jiff::Timestamp::constant(1_767_261_600, 0)).into(),
        ErrorCode::LeaseLost => lease_never_given().into(),
        ErrorCode::CursorExpired => StoreError::CursorExpired.into(),
        ErrorCode::StoreUnavailable => problem::store_unavailable().into(),
        ErrorCode::StoreFailed => problem::store_failed().into(),
        other => unreachable!("{} needs an example here", other.name()),
    }
}

fn lease_never_given() -> Error {
    let report =
        envelope::from_value(requests::ACKNOWLEDGEMENT.body()).expect("the example is valid");
    Watch::default().acknowledge(&report).expect_err(REFUSED)
}

fn rejected_plan() -> Value {
    first_example_with(requests::PLAN, "failOn", json!(["change"]))
}

fn first_example_with(route: &str, field: &str, value: Value) -> Value {
    let mut body = requests::examples_of(route).next().expect("the route has an example").body();
    body[field] = value;
    body
}

fn of_a_body() -> [Problem; 6] {
    let unreadable = |body: &[u8]| envelope::to_value(body).expect_err(REFUSED);
    let errors = [
        unreadable(b""),
        unreadable(b"a: [1"),
        unreadable(b"a: \xff"),
        gunzip(b"\x1f\x8b", &mut |_| Ok(())).expect_err(REFUSED),
        upload::too_slow(CLIENT_TIMEOUT),
        upload::too_large(MAX_BODY_BYTES),
    ];
    errors.map(Problem::from)
}

fn behind_a_token() -> [Problem; 4] {
    [
        auth::no_token(),
        problem::rate_limited(),
        capacity::overloaded().into(),
        auth::Flaw::NoKeys.into(),
    ]
}

fn lacking(scope: Scope) -> Failure {
    let no_scopes = Grants { scopes: [].into(), clusters: None };
    let example = Access::Scope(scope).authorize(&no_scopes).expect_err(REFUSED);
    let description =
        format!("`{}`: The token lacks the scope `{}`.", example.code().name(), scope.name());
    Failure { description, example }
}

/// Too many codes have this status to list them on every route, so one stands for them all.
fn invalid(route: &str) -> Failure {
    let misspelt = match route {
        requests::STRATEGY | requests::PLAN | requests::VALIDATE | requests::VERSIONS => {
            Some("targetFrom")
        }
        requests::MERGE => Some("failOnConflicts"),
        requests::HASH | requests::EVALUATIONS => Some("watchField"),
        requests::ACKNOWLEDGEMENTS => Some("results"),
        requests::SNAPSHOT => Some("cover"),
        _ => None,
    };
    let example = match misspelt {
        Some(field) => answer_to(route, &json!({field: null})).expect_err(REFUSED),
        None if route.starts_with("/v1/clusters/") => {
            ClusterName::new("-".into()).expect_err(REFUSED).into()
        }
        None if route.contains("{name}") => WatchName::new("-".into()).expect_err(REFUSED).into(),
        None => query::repeated("limit").into(),
    };
    let description = "The request can be read, but is invalid or over a limit. `code` says how.";
    Failure { description: description.into(), example }
}
