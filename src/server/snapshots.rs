//! The stored snapshots, as one caller's engines may read them.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use tokio::runtime::Handle;
use tokio::task::block_in_place;

use super::App;
use super::auth::{Grants, Identity, Scope};
use super::problem::{self, Reply};
use crate::api::Problem;
use crate::api::requests::Reach;
use crate::diagnostic::{Error, ErrorCode, Result};
use crate::snapshot::{ClusterRef, Clusters, Snapshot, Want, is_name, no_snapshot};
use crate::store::Excerpt;

/// Enough for most targets. It is also more than work on a connection's own thread may take, so such
/// work begins again on a worker before it waits for the database.
const FIRST_READ_BYTES: usize = 1 << 20;

struct CallersSnapshots {
    app: Arc<App>,
    tenant: Arc<str>,
    grants: Grants,
    runtime: Handle,
}

/// The database is not asked unless the request turns out to name a snapshot.
impl FromRequestParts<Arc<App>> for Reach {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Reply<Self> {
        let caller = parts.extensions.get::<Identity>().zip(parts.extensions.get::<Grants>());
        let (identity, grants) = caller.ok_or_else(problem::internal)?;
        Ok(Self::Store(Arc::new(CallersSnapshots {
            app: app.clone(),
            tenant: identity.tenant.clone(),
            grants: grants.clone(),
            runtime: Handle::current(),
        })))
    }
}

impl Clusters for CallersSnapshots {
    fn read(&self, cluster: ClusterRef, wants: &[Want]) -> Result<Snapshot> {
        if !self.grants.scopes.contains(&Scope::Live) {
            return Err(Error::new(
                ErrorCode::Forbidden,
                "using a stored snapshot needs the scope `live`",
            ));
        }
        if !is_name(cluster.name) || !self.grants.reach(cluster.name) {
            return Err(no_snapshot(cluster));
        }
        let mut max_bytes = FIRST_READ_BYTES;
        loop {
            Excerpt::make_room(max_bytes);
            let fetch = self.app.store.excerpt(&self.tenant, cluster.name, wants, max_bytes);
            let excerpt = block_in_place(|| self.runtime.block_on(fetch))?;
            let excerpt = excerpt.ok_or_else(|| no_snapshot(cluster))?;
            match excerpt.bytes()? {
                bytes if bytes <= max_bytes => return Ok(excerpt.read(cluster.name)?),
                // The next push may be a little larger.
                bytes => max_bytes = bytes + bytes / 16,
            }
        }
    }
}
