//! The routes that decide. They store nothing, and read the store only for a snapshot that a request names.

use axum::extract::RawQuery;
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use serde::Serialize;
use utoipa_axum::routes;

use super::Route;
use super::forms::{StrategyUpload, Upload, ValidateUpload};
use crate::api::answers::{PlanResponse, StrategyResponse, VersionsResponse};
use crate::api::requests::{
    self, HashRequest, MergeRequest, PlanRequest, Reach, StrategyRequest, ValidateRequest,
};
use crate::diagnostic::{Error, ErrorCode, Result};
use crate::hash::HashResponse;
use crate::merge::MergeResponse;
use crate::plan::{Reader, Validation};
use crate::report;
use crate::server::accept::Format;
use crate::server::auth::{Access, Scope};
use crate::server::body::{Content, Payload};
use crate::server::metrics::Findings;
use crate::server::problem::Reply;
use crate::server::respond::Written;

pub fn routes() -> Vec<Route> {
    let decide = Access::Scope(Scope::Decide);
    vec![
        Route::new(decide, routes!(decide_strategy)),
        Route::new(decide, routes!(make_plan))
            .failing_with(&[ErrorCode::PlanRejected])
            .using_the_store(),
        Route::new(decide, routes!(validate_manifests)).using_the_store(),
        Route::new(decide, routes!(list_versions)),
        Route::new(decide, routes!(merge_object))
            .failing_with(&[ErrorCode::MergeConflict, ErrorCode::Refused]),
        Route::new(decide, routes!(hash_resources)).using_the_store(),
    ]
}

/// `?failOn=delete` must not pass for a gate that is on.
fn refuse_query(RawQuery(query): RawQuery) -> Result<()> {
    match query.filter(|query| !query.is_empty()) {
        Some(_) => Err(Error::new(
            ErrorCode::InvalidParameter,
            "this route takes no query parameters; its options go in the body",
        )),
        None => Ok(()),
    }
}

fn answer_or_problem(answer: Reply<impl Serialize>) -> Written {
    answer.map_or_else(Written::from, |answer| Written::json(&answer))
}

/// Does this change need a progressive rollout, on each target?
///
/// Compares the `running` manifests with the `desired` ones. The verdict is `PipelineSync` if the
/// change needs a progressive rollout, and `QuickSync` if it can be applied at once. To upload files,
/// choose the body `multipart/form-data`.
#[utoipa::path(post, path = "/v1/strategy", tag = "decide",
    request_body(content((StrategyRequest = "application/json"), (StrategyUpload = "multipart/form-data"))),
    responses((status = 200, description = "The verdict and every reason for it.", body = StrategyResponse)))]
async fn decide_strategy(query: RawQuery, payload: Payload) -> Reply {
    refuse_query(query)?;
    let job = |content: Content| {
        let decided = requests::decide_strategy(content.submission()?)?;
        let findings = Findings { strategy: Some(decided.strategy), ..Findings::default() };
        Ok(Written::json(&decided).with_extension(findings))
    };
    payload.answer(job).await
}

/// Would the API server accept these manifests?
///
/// Judges each object of the `desired` side as a creation, with no cluster. The status is 200 whether
/// or not some are refused, so read `valid`. To upload files, choose the body `multipart/form-data`.
#[utoipa::path(post, path = "/v1/validate", tag = "decide",
    request_body(content((ValidateRequest = "application/json"), (ValidateUpload = "multipart/form-data"))),
    responses((status = 200, description = "Every refusal, with its file and line.", body = Validation)))]
async fn validate_manifests(query: RawQuery, reach: Reach, payload: Payload) -> Reply {
    refuse_query(query)?;
    let job = move |content: Content| {
        let validation = requests::validate(content.submission()?, &reach)?;
        let findings = Findings { refused: validation.counts.refused, ..Findings::default() };
        Ok(Written::json(&validation).with_extension(findings))
    };
    payload.answer(job).await
}

/// Which images does the desired side run?
///
/// Takes the request of a strategy, and does not read its `running`.
#[utoipa::path(post, path = "/v1/versions", tag = "decide",
    request_body(content((StrategyRequest = "application/json"), (StrategyUpload = "multipart/form-data"))),
    responses((status = 200, description = "Each distinct image.", body = VersionsResponse)))]
async fn list_versions(query: RawQuery, payload: Payload) -> Reply {
    refuse_query(query)?;
    payload
        .answer(|content| Ok(Written::json(&requests::list_versions(content.submission()?)?)))
        .await
}

/// Hash the watched fields of objects
///
/// Nothing is stored. To learn whether a hash has changed, evaluate a watch.
#[utoipa::path(post, path = "/v1/hash", tag = "decide", request_body = HashRequest,
    responses((status = 200, description = "The hashes.", body = HashResponse)))]
async fn hash_resources(query: RawQuery, reach: Reach, payload: Payload) -> Reply {
    refuse_query(query)?;
    payload
        .answer(move |content| Ok(Written::json(&content.read::<HashRequest>()?.run(&reach)?)))
        .await
}

/// What does applying this object leave, and whose edits does it overwrite?
///
/// `local` is the manifest that you apply, `remote` is the live object, and `recorded` is what was
/// applied last.
#[utoipa::path(post, path = "/v1/merge", tag = "decide", request_body = MergeRequest, responses(
    (status = 200, description = "The merged object.", body = MergeResponse),
))]
async fn merge_object(query: RawQuery, payload: Payload) -> Reply {
    refuse_query(query)?;
    let job = |content: Content| {
        let merged = content.read::<MergeRequest>()?.run()?;
        let findings = Findings {
            conflicts: merged.response.conflicts.len(),
            refused: usize::from(!merged.response.refusals.is_empty()),
            ..Findings::default()
        };
        Ok(answer_or_problem(merged.into_answer()).with_extension(findings))
    };
    payload.answer(job).await
}

/// What will this change do, to each object of each target?
///
/// Gives the strategy, each object's action and changes, and what the API server would refuse. With
/// `live` dumps or stored snapshots it also finds hand edits, and `failOn` makes it a gate. With
/// `Accept: text/markdown` the answer is a pull-request comment, and with `Accept: text/html` it is
/// the whole plan as one self-contained page, on a 409 too. To upload files, choose the body
/// `multipart/form-data`.
#[utoipa::path(post, path = "/v1/plan", tag = "decide",
    request_body(content((PlanRequest = "application/json"), (Upload = "multipart/form-data"))),
    responses(
        (status = 200, description = "The plan.", content((PlanResponse = "application/json"), (String = "text/markdown"), (String = "text/html")), headers(
            ("Driftgate-Strategy" = String, description = "`PipelineSync` if some target needs a progressive rollout, or else `QuickSync`."),
            ("Driftgate-Changed" = bool, description = "Whether anything changes."),
        )),
        (status = 409, content((String = "text/markdown"), (String = "text/html")), headers(
            ("Driftgate-Violation" = String, description = "The first thing that trips `failOn`, for people. It is percent-encoded."),
        )),
    ))]
async fn make_plan(query: RawQuery, headers: HeaderMap, reach: Reach, payload: Payload) -> Reply {
    refuse_query(query)?;
    let format = Format::accepted(&headers);
    let reader = if format == Format::Json { Reader::Program } else { Reader::Person };
    let job = move |content: Content| {
        let planned = requests::make_plan(content.submission()?, reader, &reach)?;
        let plan = &planned.plan;
        let strategy = plan.strategy();
        let changed = if plan.changes_objects() { "true" } else { "false" };
        let findings = Findings::of_plan(plan);
        let violation = plan.violations.first().map(ToString::to_string);
        let status = if planned.is_rejected() { StatusCode::CONFLICT } else { StatusCode::OK };
        let written = match format {
            Format::Json => answer_or_problem(planned.into_answer()),
            Format::Markdown => Written::text("text/markdown; charset=utf-8", planned.comment()),
            Format::Terminal => Written::text("text/x-ansi; charset=utf-8", report::terminal(plan)),
            Format::Html => Written::text("text/html; charset=utf-8", report::page(plan))
                .with_header(header::CONTENT_SECURITY_POLICY, report::page_policy()),
        };
        Ok(written
            .with_status(status)
            .with_header(HeaderName::from_static("driftgate-strategy"), strategy.name())
            .with_header(HeaderName::from_static("driftgate-changed"), changed)
            .with_text_header(HeaderName::from_static("driftgate-violation"), violation)
            .with_header(header::VARY, "accept")
            .with_extension(findings))
    };
    payload.answer(job).await
}
