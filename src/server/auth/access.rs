//! What a caller may do, and what a route asks of them.

use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};
use strum::{EnumIter, IntoEnumIterator, IntoStaticStr};
use wildmatch::WildMatch;

use crate::api::Problem;
use crate::diagnostic::ErrorCode;
use crate::server::problem::Reply;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    EnumIter,
    IntoStaticStr,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Scope {
    /// Strategy, versions, hash, merge, plan and validate.
    Decide,
    /// Watches, their history and the feed.
    Read,
    /// Evaluations and acknowledgements.
    Write,
    /// Deleting a watch or a snapshot.
    Delete,
    /// Pushing a cluster's snapshot.
    Push,
    /// Listing snapshots and using them, which shows what they hold.
    Live,
}

impl Scope {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone)]
pub struct Grants {
    pub scopes: Arc<[Scope]>,
    /// The only clusters whose snapshots the scopes are for. None stands for all.
    pub clusters: Option<Arc<[WildMatch]>>,
}

impl Grants {
    /// Everyone's, on a service that has no tokens.
    pub fn all() -> Self {
        static SCOPES: LazyLock<Arc<[Scope]>> = LazyLock::new(|| Scope::iter().collect());
        Self { scopes: SCOPES.clone(), clusters: None }
    }

    pub fn includes_cluster(&self, cluster: &str) -> bool {
        self.clusters.as_ref().is_none_or(|globs| globs.iter().any(|glob| glob.matches(cluster)))
    }

    /// Whether the caller may see what this cluster's snapshot holds.
    pub fn may_use(&self, cluster: &str) -> bool {
        self.scopes.contains(&Scope::Live) && self.includes_cluster(cluster)
    }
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
