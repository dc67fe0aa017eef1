//! The routes of the clusters' snapshots.
//!
//! A cluster that is out of a token's reach gets the same answer whether or not it exists.

use std::sync::Arc;

use axum::Extension;
use axum::extract::{RawQuery, State};
use axum::http::StatusCode;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::Route;
use super::paging::{NamesQuery, Paging};
use crate::api::Problem;
use crate::diagnostic::ErrorCode;
use crate::server::App;
use crate::server::auth::{Access, Grants, Identity, Scope};
use crate::server::body::Payload;
use crate::server::capacity::{self, Demand, Share, Turn};
use crate::server::problem::Reply;
use crate::server::query::{self, NoParameters};
use crate::server::respond::Written;
use crate::snapshot::{ClusterName, Envelope};
use crate::store::{ClusterItem, ClusterPage, ClusterQuery, StoreError};

pub fn routes() -> Vec<Route> {
    use ErrorCode::{ClusterNotFound, StaleSnapshot};
    let stored = |scope, handler| Route::new(Access::Scope(scope), handler).using_the_store();
    vec![
        stored(Scope::Push, routes!(push_snapshot)).failing_with(&[StaleSnapshot]),
        stored(Scope::Live, routes!(list_clusters)),
        stored(Scope::Live, routes!(get_cluster)).failing_with(&[ClusterNotFound]),
        stored(Scope::Delete, routes!(delete_cluster)).failing_with(&[ClusterNotFound]),
    ]
}

#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
#[expect(dead_code, reason = "it only describes the path")]
struct Named {
    /// The cluster's name, which you choose. A plan finds a snapshot by its target's name.
    #[param(example = "eu-1", pattern = "^[A-Za-z0-9][A-Za-z0-9._:@-]{0,252}$")]
    name: String,
}

fn require_cluster(grants: &Grants, name: &ClusterName) -> Reply<()> {
    if grants.includes_cluster(name.as_str()) {
        Ok(())
    } else {
        Err(StoreError::NoSuchCluster.into())
    }
}

/// Store what a cluster holds now
///
/// `driftgate snapshot --push` sends this. It replaces the cluster's earlier snapshot at once. The values
/// of Secrets are dropped before anything is stored.
#[utoipa::path(put, path = "/v1/clusters/{name}/snapshot", tag = "snapshots", request_body = Envelope, params(Named),
    responses((status = 200, description = "What is stored now.", body = ClusterItem)))]
async fn push_snapshot(
    State(app): State<Arc<App>>,
    Extension(identity): Extension<Identity>,
    Extension(grants): Extension<Grants>,
    name: Reply<ClusterName>,
    query: RawQuery,
    payload: Payload,
) -> Reply {
    query::read::<NoParameters>(query)?;
    let (store, tenant, name) = (&app.store, &identity.tenant, &name?);
    if !grants.includes_cluster(name.as_str()) {
        return Err(Problem::new(
            ErrorCode::Forbidden,
            "this cluster is not among the token's `clusters`",
        ));
    }
    let attempt = |payload: Payload, turn: Turn| async move {
        let push = payload.read_push(turn.clone()).await?;
        turn.rest()?;
        Ok(Written::json(&store.push(tenant, name, &push).await?))
    };
    payload.answer_with(attempt).await
}

/// List the clusters that have a snapshot
#[utoipa::path(get, path = "/v1/clusters", tag = "snapshots",
    params(("prefix" = Option<String>, Query, nullable = false, description = "Only names that start with this."), Paging),
    responses((status = 200, description = "A page of clusters.", body = ClusterPage)))]
async fn list_clusters(
    State(app): State<Arc<App>>,
    Extension(identity): Extension<Identity>,
    Extension(grants): Extension<Grants>,
    Extension(share): Extension<Arc<Share>>,
    query: RawQuery,
) -> Reply {
    let query: NamesQuery = query::read(query)?;
    let Paging { cursor, limit } = Paging::new(&query.cursor, &query.limit)?;
    let (store, prefix) = (&app.store, query.prefix.text().unwrap_or_default());
    let may_use = &|cluster: &str| grants.may_use(cluster);
    let query = &ClusterQuery { tenant: &identity.tenant, prefix, cursor, limit, may_use };
    let attempt = |turn: Turn| async move {
        turn.rest()?;
        Ok(Written::json(&store.clusters(query, &turn).await?))
    };
    capacity::answer(&share, Demand::for_text(0), None, attempt).await
}

/// Get a cluster's snapshot, without its objects
#[utoipa::path(get, path = "/v1/clusters/{name}", tag = "snapshots", params(Named),
    responses((status = 200, description = "What is stored.", body = ClusterItem)))]
async fn get_cluster(
    State(app): State<Arc<App>>,
    Extension(identity): Extension<Identity>,
    Extension(grants): Extension<Grants>,
    Extension(share): Extension<Arc<Share>>,
    name: ClusterName,
    query: RawQuery,
) -> Reply {
    query::read::<NoParameters>(query)?;
    require_cluster(&grants, &name)?;
    let (store, tenant, name) = (&app.store, &identity.tenant, &name);
    let attempt = |turn: Turn| async move {
        turn.rest()?;
        Ok(Written::json(&store.cluster(tenant, name).await?))
    };
    capacity::answer(&share, Demand::for_text(0), None, attempt).await
}

/// Delete a cluster's snapshot
#[utoipa::path(delete, path = "/v1/clusters/{name}", tag = "snapshots", params(Named),
    responses((status = 204, description = "It is gone, until the cluster pushes again.")))]
async fn delete_cluster(
    State(app): State<Arc<App>>,
    Extension(identity): Extension<Identity>,
    Extension(grants): Extension<Grants>,
    name: ClusterName,
    query: RawQuery,
) -> Reply<StatusCode> {
    query::read::<NoParameters>(query)?;
    require_cluster(&grants, &name)?;
    app.store.delete_cluster(&identity.tenant, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}
