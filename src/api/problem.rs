//! A failure as an RFC 9457 problem.

use http::StatusCode;
use serde::Serialize;
use utoipa::ToSchema;

use super::answers::PlanResponse;
use crate::diagnostic::{Code, Error, ErrorCode, InputError};
use crate::merge::Conflict;
use crate::plan::Violation;
use crate::validate::Refusal;
use crate::warning::Warning;

/// Boxed, because most results are not one.
#[derive(Debug, Serialize)]
pub struct Problem(Box<Details>);

/// Why a request failed, as RFC 9457 lays it out.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Problem)]
pub struct Details {
    /// `urn:driftgate:problem:` and the code.
    r#type: String,
    /// The name of the HTTP status.
    title: &'static str,
    /// The HTTP status.
    status: u16,
    /// What went wrong, for people. Programs should match on `code`.
    detail: String,
    #[schema(schema_with = ErrorCode::openapi_schema)]
    code: ErrorCode,
    /// Where the input is wrong.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    errors: Vec<InputError>,
    /// With `MergeConflict`: all of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    conflicts: Option<Vec<Conflict>>,
    /// With `Refused`: all of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    refusals: Option<Vec<Refusal>>,
    /// With `PlanRejected`: what trips `failOn`.
    #[serde(skip_serializing_if = "Option::is_none")]
    violations: Option<Vec<Violation>>,
    /// With `PlanRejected`: the whole plan.
    #[serde(skip_serializing_if = "Option::is_none")]
    plan: Option<PlanResponse>,
    /// With `MergeConflict` or `Refused`: the merge's warnings.
    #[serde(skip_serializing_if = "Option::is_none")]
    warnings: Option<Vec<Warning>>,
}

fn status_of(code: ErrorCode) -> StatusCode {
    StatusCode::from_u16(code.http_status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
}

impl Problem {
    pub const MEDIA_TYPE: &str = "application/problem+json";

    pub fn new(code: ErrorCode, detail: impl Into<String>) -> Self {
        Self(Box::new(Details {
            r#type: format!("urn:driftgate:problem:{}", code.name()),
            title: status_of(code).canonical_reason().unwrap_or_default(),
            status: code.http_status(),
            detail: detail.into(),
            code,
            errors: Vec::new(),
            conflicts: None,
            refusals: None,
            violations: None,
            plan: None,
            warnings: None,
        }))
    }

    pub(super) fn merge_conflict(conflicts: Vec<Conflict>, warnings: Vec<Warning>) -> Self {
        let mut detail = format!("applying would overwrite {} edit(s)", conflicts.len());
        if let Some(first) = conflicts.first() {
            detail += &format!(", the first at {}", first.path);
        }
        let mut problem = Self::new(ErrorCode::MergeConflict, detail);
        problem.0.conflicts = Some(conflicts);
        problem.0.warnings = Some(warnings);
        problem
    }

    pub(super) fn refused(refusals: Vec<Refusal>, warnings: Vec<Warning>) -> Self {
        let mut detail =
            format!("the API server would refuse the object for {} reason(s)", refusals.len());
        if let Some(path) = refusals.first().and_then(|first| first.path.as_ref()) {
            detail += &format!(", the first at {path}");
        }
        let mut problem = Self::new(ErrorCode::Refused, detail);
        problem.0.refusals = Some(refusals);
        problem.0.warnings = Some(warnings);
        problem
    }

    pub(super) fn plan_rejected(plan: PlanResponse, violations: Vec<Violation>) -> Self {
        let mut detail = format!("the plan trips failOn {} time(s)", violations.len());
        if let Some(first) = violations.first() {
            detail += &format!("; in {}: {}", first.target, first.message);
        }
        let mut problem = Self::new(ErrorCode::PlanRejected, detail);
        problem.0.violations = Some(violations);
        problem.0.plan = Some(plan);
        problem
    }

    pub fn code(&self) -> ErrorCode {
        self.0.code
    }

    pub fn status(&self) -> StatusCode {
        status_of(self.0.code)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let mut problem = Self::new(error.code, error.detail);
        problem.0.errors = error.errors;
        problem
    }
}
