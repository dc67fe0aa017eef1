//! What a caller may do, and what a route asks of them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use crate::api::Problem;
use crate::diagnostic::ErrorCode;
use crate::server::problem::Reply;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Scope {
    /// Strategy, versions, hash, merge and plan.
    Decide,
    /// Watches, their history and the feed.
    Read,
    /// Evaluations and acknowledgements.
    Write,
    /// Deleting a watch.
    Delete,
}

impl Scope {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone)]
pub struct Grants {
    pub scopes: Arc<[Scope]>,
}

/// Who may use a route, on a service that has tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Anyone, with no token.
    Open,
    /// Any known caller, only to be told that there is no such route.
    Known,
    Scope(Scope),
    /// Nobody: the route has not said who may use it.
    Closed,
}

impl Access {
    pub fn authorize(self, grants: &Grants) -> Reply<()> {
        let detail = match self {
            Self::Open | Self::Known => return Ok(()),
            Self::Scope(scope) if grants.scopes.contains(&scope) => return Ok(()),
            Self::Scope(scope) => format!("this route needs the scope `{}`", scope.name()),
            Self::Closed => "no scope allows this method on this route".into(),
        };
        Err(Problem::new(ErrorCode::Forbidden, detail))
    }
}
