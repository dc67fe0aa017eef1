//! Every failure becomes a response here, as an RFC 9457 problem.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use crate::diagnostic::{Code, Error, ErrorCode, InputError};
use crate::merge::Conflict;
use crate::plan::{Plan, Violation};
use crate::store::StoreError;

pub const PROBLEM_JSON: &str = "application/problem+json";

#[derive(Debug, Serialize, ToSchema)]
pub struct Problem {
    /// `urn:driftgate:problem:` and the code.
    r#type: String,
    title: &'static str,
    status: u16,
    detail: String,
    #[schema(schema_with = ErrorCode::openapi_schema)]
    code: ErrorCode,
    /// Where the input is wrong.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    errors: Vec<InputError>,
    /// With `MergeConflict`: all of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conflicts: Option<Vec<Conflict>>,
    /// With `PlanRejected`: what trips `failOn`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub violations: Option<Vec<Violation>>,
    /// With `PlanRejected`: the whole plan.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<Box<Plan>>,
    /// With `MergeConflict`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warnings: Option<Vec<crate::warning::Warning>>,
}

/// A problem on its way up. It is boxed because most results are not one.
pub struct Refusal(pub Box<Problem>);

pub type Reply<T = Response> = Result<T, Refusal>;

impl Problem {
    pub fn new(code: ErrorCode, detail: impl Into<String>) -> Self {
        let status = StatusCode::from_u16(code.http_status()).unwrap_or_default();
        Self {
            r#type: format!("urn:driftgate:problem:{}", code.name()),
            title: status.canonical_reason().unwrap_or_default(),
            status: status.as_u16(),
            detail: detail.into(),
            code,
            errors: Vec::new(),
            conflicts: None,
            violations: None,
            plan: None,
            warnings: None,
        }
    }

    pub fn no_route() -> Self {
        Self::new(ErrorCode::NotFound, "there is no such route; /docs lists them")
    }

    pub fn wrong_method() -> Self {
        Self::new(
            ErrorCode::MethodNotAllowed,
            "this route does not take this method; see the Allow header",
        )
    }

    pub fn internal() -> Self {
        Self::new(
            ErrorCode::InternalError,
            "Driftgate failed on this request, which is a bug; its log has the cause",
        )
    }

    /// The plan as `failOn` rejects it.
    pub fn rejection(mut plan: Plan) -> Self {
        let violations = std::mem::take(&mut plan.violations);
        let first = violations
            .first()
            .map(|first| format!("; in {}: {}", first.target, first.message))
            .unwrap_or_default();
        let detail = format!("the plan trips failOn {} time(s){first}", violations.len());
        Self {
            violations: Some(violations),
            plan: Some(plan.into()),
            ..Self::new(ErrorCode::PlanRejected, detail)
        }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self { errors: error.errors, ..Self::new(error.code, error.detail) }
    }
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        let code = match error {
            StoreError::Refused(error) => return error.into(),
            StoreError::Unavailable(cause) => {
                tracing::warn!(cause, "the database is unavailable");
                return Self::new(
                    ErrorCode::StoreUnavailable,
                    "the database is unavailable; try again shortly",
                );
            }
            StoreError::NoSuchWatch => ErrorCode::WatchNotFound,
            StoreError::LeaseLost => ErrorCode::LeaseLost,
            StoreError::CursorExpired => ErrorCode::CursorExpired,
        };
        Self::new(code, error.to_string())
    }
}

impl<E: Into<Problem>> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self(Box::new(error.into()))
    }
}

/// Tells the log which problem a response is.
#[derive(Clone, Copy)]
pub struct ProblemCode(pub &'static str);

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let mut response = (status, super::extract::json_as(PROBLEM_JSON, &self)).into_response();
        response.extensions_mut().insert(ProblemCode(self.code.name()));
        let advice = match status {
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                Some((header::RETRY_AFTER, "1"))
            }
            StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
            _ => None,
        };
        response
            .headers_mut()
            .extend(advice.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        self.0.into_response()
    }
}
