//! The stored snapshots, as one caller's engines may read them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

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
use crate::locking::Locking;
use crate::snapshot::{ClusterRef, Clusters, Snapshot, Want, is_name, no_snapshot};
use crate::store::{Excerpt, StoreError};

/// Enough for most targets. It is also more than work on a connection's own thread may take, so such
/// work begins again on a worker before it waits for the database.
const FIRST_READ_BYTES: usize = 1 << 20;

/// As long as `Retry-After` asks a client to wait.
const PAUSE_AFTER_OUTAGE: Duration = Duration::from_secs(1);

/// When each tenant's last reading found the database unavailable.
///
/// A reading keeps its worker while it waits. So those in line behind a failed one fail at once, or they
/// would hold up the tenant's requests that need no database.
#[derive(Default)]
pub struct Outages(Mutex<HashMap<Arc<str>, Instant>>);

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

impl CallersSnapshots {
    fn fetch(&self, cluster: &str, wants: &[Want], max_bytes: usize) -> Result<Option<Excerpt>> {
        let outages = || self.app.outages.0.locked();
        if outages().get(&self.tenant).is_some_and(|last| last.elapsed() < PAUSE_AFTER_OUTAGE) {
            return Err(problem::store_unavailable());
        }
        let fetch = self.app.store.excerpt(&self.tenant, cluster, wants, max_bytes);
        let fetched = block_in_place(|| self.runtime.block_on(fetch));
        if let Err(StoreError::Unavailable(_) | StoreError::Locked) = fetched {
            outages().insert(self.tenant.clone(), Instant::now());
        }
        Ok(fetched?)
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
        if !is_name(cluster.name) || !self.grants.includes_cluster(cluster.name) {
            return Err(no_snapshot(cluster));
        }
        let mut max_bytes = FIRST_READ_BYTES;
        loop {
            Excerpt::make_room(max_bytes);
            let excerpt =
                self.fetch(cluster.name, wants, max_bytes)?.ok_or_else(|| no_snapshot(cluster))?;
            match excerpt.bytes()? {
                bytes if bytes <= max_bytes => return Ok(excerpt.read(cluster.name)?),
                // The next push may be a little larger.
                bytes => max_bytes = bytes + bytes / 16,
            }
        }
    }
}
