//! The `{name}` in a route's path.

use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;

use crate::api::Problem;
use crate::history::WatchName;
use crate::server::problem::Reply;
use crate::snapshot::ClusterName;

/// One that is not UTF-8 reads as empty, and is refused for that.
async fn name_in(parts: &mut Parts) -> String {
    Path::from_request_parts(parts, &()).await.map(|Path(name)| name).unwrap_or_default()
}

impl<S: Send + Sync> FromRequestParts<S> for ClusterName {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Reply<Self> {
        Ok(Self::new(name_in(parts).await)?)
    }
}

impl<S: Send + Sync> FromRequestParts<S> for WatchName {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Reply<Self> {
        Ok(Self::new(name_in(parts).await)?)
    }
}
