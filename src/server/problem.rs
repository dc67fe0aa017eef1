//! Every failure becomes a response here.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};

use super::respond::json_as;
use crate::api::Problem;
use crate::diagnostic::ErrorCode;
use crate::store::StoreError;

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

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Refused(error) => error.into(),
            StoreError::Unavailable(cause) => {
                tracing::warn!(cause, "the database is unavailable");
                Self::new(
                    ErrorCode::StoreUnavailable,
                    "the database is unavailable; try again shortly",
                )
            }
            StoreError::Failed(cause) => {
                tracing::error!(cause, "the database refused a statement");
                let detail = "the database refused a statement, and trying again will not help; the service's log has the cause";
                Self::new(ErrorCode::StoreFailed, detail)
            }
            StoreError::NoSuchWatch => Self::new(ErrorCode::WatchNotFound, error.to_string()),
            StoreError::LeaseLost => Self::new(ErrorCode::LeaseLost, error.to_string()),
            StoreError::CursorExpired => Self::new(ErrorCode::CursorExpired, error.to_string()),
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let mut response = (self.status(), json_as(Self::MEDIA_TYPE, &self)).into_response();
        // For the log.
        response.extensions_mut().insert(self.code());
        let headers = response.headers_mut();
        match self.status() {
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                headers.insert(header::RETRY_AFTER, HeaderValue::from_static("1"));
            }
            StatusCode::UNAUTHORIZED => {
                headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
            }
            _ => {}
        }
        response
    }
}
