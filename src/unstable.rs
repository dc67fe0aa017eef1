//! What this project's own tests and fuzz targets use.
//!
//! **No part of the public API.** Anything here may change or go in any release.

use serde::Serialize;

pub use crate::apiserver::ownership::FieldSet;
pub use crate::data::path::FieldPath;
pub use crate::data::value::Value;
pub use crate::data::{go_json, yaml};
pub use crate::diagnostic::{Code, ErrorCode, ReasonCode, RefusalCode, WarningCode};
pub use crate::kube::quantity;
pub use crate::kube::schema::{ClusterVersion, Form, KubernetesVersion, Schemas, Shape};
pub use crate::strategy::Strategy;

use crate::api::requests::{self, HashRequest, MergeRequest, Planned, Reach};
use crate::api::{Problem, Submission, envelope};
use crate::plan::Reader;
use crate::report;

/// The status and the body that the service would answer with.
#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub text: String,
}

/// Runs the engine of a stateless route in this process.
pub fn post(route: &str, body: &[u8]) -> Answer {
    run(route, body).unwrap_or_else(Answer::from)
}

/// The pull-request comment for a plan request.
pub fn comment(body: &[u8]) -> Answer {
    for_people(body, Planned::comment)
}

/// The HTML page for a plan request.
pub fn page(body: &[u8]) -> Answer {
    for_people(body, |planned| report::page(&planned.plan))
}

fn for_people(body: &[u8], write: impl Fn(&Planned) -> String) -> Answer {
    match plan(body, Reader::Person) {
        Ok(planned) if planned.is_rejected() => {
            Answer { status: ErrorCode::PlanRejected.http_status(), text: write(&planned) }
        }
        Ok(planned) => Answer { status: 200, text: write(&planned) },
        Err(problem) => problem.into(),
    }
}

fn run(route: &str, body: &[u8]) -> Result<Answer, Problem> {
    let whole = || Submission::Whole(body.to_vec().into());
    Ok(match route {
        "/v1/strategy" => json(200, &requests::decide_strategy(whole())?),
        "/v1/versions" => json(200, &requests::list_versions(whole())?),
        "/v1/validate" => json(200, &requests::validate(whole(), &Reach::Nothing)?),
        "/v1/hash" => json(200, &envelope::from_bytes::<HashRequest>(body)?.run(&Reach::Nothing)?),
        "/v1/merge" => {
            json(200, &envelope::from_bytes::<MergeRequest>(body)?.run()?.into_answer()?)
        }
        "/v1/plan" => json(200, &plan(body, Reader::Program)?.into_answer()?),
        _ => return Err(Problem::new(ErrorCode::NotFound, "there is no such stateless route")),
    })
}

fn plan(body: &[u8], reader: Reader) -> Result<Planned, Problem> {
    Ok(requests::make_plan(Submission::Whole(body.to_vec().into()), reader, &Reach::Nothing)?)
}

fn json(status: u16, answer: &impl Serialize) -> Answer {
    Answer { status, text: serde_json::to_string(answer).expect("answers serialise") }
}

impl From<Problem> for Answer {
    fn from(problem: Problem) -> Self {
        json(problem.status().as_u16(), &problem)
    }
}
