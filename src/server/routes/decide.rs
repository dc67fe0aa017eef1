//! The stateless routes.

use std::sync::Arc;

use axum::extract::{RawQuery, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::IntoResponse;
use utoipa::ToSchema;

use crate::diagnostic::{Error, ErrorCode, Result};
use crate::hash::{self, HashRequest, HashResponse};
use crate::merge::{self, MergeRequest, MergeResponse};
use crate::plan::{self, Plan, PlanRequest};
use crate::report;
use crate::server::App;
use crate::server::body::{Cost, Payload};
use crate::server::extract::{json, typed};
use crate::server::problem::{Problem, Reply};
use crate::strategy::{self, StrategyRequest, StrategyResponse, VersionsResponse};

/// Each side is a tar archive, gzipped or not, or one manifest file.
#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes the form")]
struct Upload {
    #[schema(value_type = Option<String>, format = Binary, nullable = false)]
    running: (),
    #[schema(value_type = String, format = Binary)]
    desired: (),
    /// Only for a plan.
    #[schema(value_type = Option<String>, format = Binary, nullable = false)]
    live: (),
    /// The rest of the request, as JSON or YAML.
    #[schema(value_type = Option<String>, nullable = false, example = "targetsFrom: '*'")]
    options: (),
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

fn strategy_request(payload: &mut Payload) -> Result<StrategyRequest> {
    let (mut request, [running, desired, live]) = payload.read_with_uploads::<StrategyRequest>()?;
    if live.is_some() {
        return Err(
            Error::new(ErrorCode::UnknownField, "only a plan takes `live`").at_pointer("/live")
        );
    }
    request.running = running.or(request.running);
    request.desired = desired.or(request.desired);
    Ok(request)
}

/// Does this change need a progressive rollout, on each target?
#[utoipa::path(post, path = "/v1/strategy", tag = "decide",
    request_body(content((StrategyRequest = "application/json"), (Upload = "multipart/form-data"))),
    responses((status = 200, description = "The verdict and every reason for it.", body = StrategyResponse)))]
pub async fn decide_strategy(
    State(app): State<Arc<App>>,
    query: RawQuery,
    payload: Payload,
) -> Reply {
    refuse_query(query)?;
    let job = move |payload: &mut Payload| {
        let decided = strategy::decide(strategy_request(payload)?)?;
        app.metrics.decision(decided.strategy);
        Ok(json(&decided))
    };
    payload.answer(Cost::Multiplied, job).await
}

/// Which images does the desired side run?
#[utoipa::path(post, path = "/v1/versions", tag = "decide",
    request_body(content((StrategyRequest = "application/json"), (Upload = "multipart/form-data"))),
    responses((status = 200, description = "Each distinct image.", body = VersionsResponse)))]
pub async fn list_versions(query: RawQuery, payload: Payload) -> Reply {
    refuse_query(query)?;
    payload
        .answer(Cost::Multiplied, |payload| {
            Ok(json(&strategy::versions(strategy_request(payload)?)?))
        })
        .await
}

/// Hash the watched fields of objects
#[utoipa::path(post, path = "/v1/hash", tag = "decide", request_body = HashRequest,
    responses((status = 200, description = "The hashes.", body = HashResponse)))]
pub async fn hash_resources(query: RawQuery, payload: Payload) -> Reply {
    refuse_query(query)?;
    payload.answer(Cost::Linear, |payload| Ok(json(&hash::hash(payload.read()?)?))).await
}

/// What does applying this object leave, and whose edits does it overwrite?
#[utoipa::path(post, path = "/v1/merge", tag = "decide", request_body = MergeRequest, responses(
    (status = 200, description = "The merged object.", body = MergeResponse),
    (status = 409, description = "`MergeConflict`: there are conflicts, and `failOnConflict` is set."),
))]
pub async fn merge_object(State(app): State<Arc<App>>, query: RawQuery, payload: Payload) -> Reply {
    refuse_query(query)?;
    let job = move |payload: &mut Payload| {
        let request: MergeRequest = payload.read()?;
        let fails_on_conflict = request.fail_on_conflict;
        let merged = merge::merge(request)?;
        app.metrics.conflicts(merged.conflicts.len());
        let Some(first) = merged.conflicts.first().filter(|_| fails_on_conflict) else {
            return Ok(json(&merged));
        };
        let detail = format!(
            "applying would overwrite {} edit(s), the first at {}",
            merged.conflicts.len(),
            first.path
        );
        let mut problem = Problem::new(ErrorCode::MergeConflict, detail);
        (problem.conflicts, problem.warnings) = (Some(merged.conflicts), Some(merged.warnings));
        Ok(problem.into_response())
    };
    payload.answer(Cost::Linear, job).await
}

fn prefers_markdown(headers: &HeaderMap) -> bool {
    let ranges = || {
        headers
            .get_all(header::ACCEPT)
            .iter()
            .filter_map(|value| value.to_str().ok())
            .flat_map(|value| value.split(','))
    };
    let weight = |media_type: &str| {
        let range = ranges().find(|range| {
            range.split(';').next().is_some_and(|name| name.trim().eq_ignore_ascii_case(media_type))
        });
        range.map_or(0.0, |range| {
            range
                .split(';')
                .find_map(|part| part.trim().strip_prefix("q=")?.parse().ok())
                .unwrap_or(1.0_f32)
        })
    };
    weight("text/markdown") > 0.0 && weight("text/markdown") >= weight("application/json")
}

/// What will this change do, to each object of each target?
///
/// With `Accept: text/markdown` the answer is a pull-request comment, on a 409 too.
#[utoipa::path(post, path = "/v1/plan", tag = "decide",
    request_body(content((PlanRequest = "application/json"), (Upload = "multipart/form-data"))),
    responses(
        (status = 200, description = "The plan.", content((Plan = "application/json"), (String = "text/markdown")), headers(
            ("Driftgate-Strategy" = String, description = "`PipelineSync` or `QuickSync`."),
            ("Driftgate-Changed" = bool, description = "Whether anything changes."),
        )),
        (status = 409, description = "`PlanRejected`: the plan trips `failOn`.", content((String = "text/markdown"))),
    ))]
pub async fn make_plan(
    State(app): State<Arc<App>>,
    query: RawQuery,
    headers: HeaderMap,
    payload: Payload,
) -> Reply {
    refuse_query(query)?;
    let wants_comment = prefers_markdown(&headers);
    let job = move |payload: &mut Payload| {
        let (mut request, [running, desired, live]) = payload.read_with_uploads::<PlanRequest>()?;
        request.running = running.or(request.running);
        request.desired = desired.or(request.desired);
        request.live = live.or(request.live);
        let plan = plan::plan(request)?;
        app.metrics.decision(plan.strategy);
        app.metrics.conflicts(
            plan.targets
                .iter()
                .flat_map(|target| &target.resources)
                .map(|plan| plan.conflicts.len())
                .sum(),
        );
        let changed = if plan.changed { "true" } else { "false" };
        let verdict = [
            ("driftgate-strategy", plan.strategy.name()),
            ("driftgate-changed", changed),
            ("vary", "accept"),
        ];
        let status = if plan.violations.is_empty() { StatusCode::OK } else { StatusCode::CONFLICT };
        let body = match status {
            _ if wants_comment => typed("text/markdown; charset=utf-8", report::markdown(&plan)),
            StatusCode::OK => json(&plan),
            _ => Problem::rejection(plan).into_response(),
        };
        Ok((status, verdict.map(|(name, value)| (name, HeaderValue::from_static(value))), body)
            .into_response())
    };
    payload.answer(Cost::Multiplied, job).await
}
