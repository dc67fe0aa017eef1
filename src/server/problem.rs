//! Every failure becomes a response here.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

use super::respond::Written;
use crate::api::Problem;
use crate::diagnostic::{Error, ErrorCode};
use crate::store::{LOCKED, StoreError};

pub type Reply<T = Response> = Result<T, Problem>;

pub fn no_route() -> Problem {
    Problem::new(ErrorCode::NotFound, "there is no such route; /docs lists them")
}

pub fn wrong_method() -> Problem {
    Problem::new(
        ErrorCode::MethodNotAllowed,
        "this route does not take this method; see the Allow header",
    )
}

pub fn internal() -> Problem {
    let detail = "Driftgate failed on this request, which is a bug; its log has the cause";
    Problem::new(ErrorCode::InternalError, detail)
}

pub fn rate_limited() -> Problem {
    Problem::new(ErrorCode::RateLimited, "this tenant is over its rate of requests (--rate-limit)")
}

pub fn store_unavailable() -> Error {
    Error::new(ErrorCode::StoreUnavailable, "the database is unavailable; try again shortly")
}

pub fn store_failed() -> Error {
    let detail = "the database refused a statement, and trying again will not help; the service's log has the cause";
    Error::new(ErrorCode::StoreFailed, detail)
}

fn log_outage(cause: &str) -> Error {
    tracing::warn!(cause, "the database is unavailable");
    store_unavailable()
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        Error::from(error).into()
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Refused(error) => error,
            StoreError::Unavailable(cause) => log_outage(&cause),
            StoreError::Locked => log_outage(LOCKED),
            StoreError::Failed(cause) => {
                tracing::error!(cause, "the database refused a statement");
                store_failed()
            }
            StoreError::Stopped => super::capacity::overloaded(),
            StoreError::NoSuchWatch => Self::new(ErrorCode::WatchNotFound, error.to_string()),
            StoreError::NoSuchCluster => Self::new(ErrorCode::ClusterNotFound, error.to_string()),
            StoreError::CursorExpired => Self::new(ErrorCode::CursorExpired, error.to_string()),
        }
    }
}

impl From<Problem> for Written {
    fn from(problem: Problem) -> Self {
        let written = Self::json_as(Problem::MEDIA_TYPE, &problem);
        // The extension is for the log.
        let written = written.with_status(problem.status()).with_extension(problem.code());
        match problem.status() {
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                written.with_header(header::RETRY_AFTER, "1")
            }
            StatusCode::UNAUTHORIZED => written.with_header(header::WWW_AUTHENTICATE, "Bearer"),
            _ => written,
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        Written::from(self).into_response_holding(())
    }
}
