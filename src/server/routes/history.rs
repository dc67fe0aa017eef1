//! The routes of the hash history.

use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::extract::{RawQuery, State};
use axum::http::{HeaderMap, StatusCode};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::Route;
use super::paging::{NamesQuery, Paging};
use crate::api::Problem;
use crate::api::requests::{EvaluationRequest, Reach};
use crate::diagnostic::{Error, ErrorCode, limits};
use crate::history::{Acknowledgement, Evaluation, WatchName};
use crate::server::App;
use crate::server::auth::{Access, Grants, Identity, Scope};
use crate::server::body::{Content, Payload};
use crate::server::capacity::{self, Demand, Share, Turn};
use crate::server::metrics::Findings;
use crate::server::problem::Reply;
use crate::server::query::{self, NoParameters, Parameter};
use crate::server::respond::Written;
use crate::store::{
    Author, ChangePage, FeedQuery, HistoryQuery, Repeat, RevisionPage, Submitted, WatchItem,
    WatchPage,
};

const MAX_WAIT_SECONDS: u16 = 300;
const MAX_KEY_BYTES: usize = 255;

pub fn routes() -> Vec<Route> {
    use ErrorCode::{CursorExpired, LeaseLost, WatchNotFound};
    let stored = |scope, handler| Route::new(Access::Scope(scope), handler).using_the_store();
    vec![
        stored(Scope::Write, routes!(evaluate)),
        stored(Scope::Write, routes!(acknowledge)).failing_with(&[WatchNotFound, LeaseLost]),
        stored(Scope::Read, routes!(list_watches)),
        stored(Scope::Read, routes!(list_history)).failing_with(&[WatchNotFound, CursorExpired]),
        stored(Scope::Read, routes!(list_changes)).failing_with(&[CursorExpired]),
        stored(Scope::Read, routes!(get_watch)).failing_with(&[WatchNotFound]),
        stored(Scope::Delete, routes!(delete_watch)).failing_with(&[WatchNotFound]),
    ]
}

#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
#[expect(dead_code, reason = "it only describes the path")]
struct Named {
    /// The watch's name, which you choose. Its first evaluation creates it.
    #[param(example = "shop.eu-1", pattern = "^[A-Za-z0-9][A-Za-z0-9._:@-]{0,252}$")]
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct EvaluationQuery {
    dry_run: Parameter,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RevisionsQuery {
    since: Parameter,
    until: Parameter,
    cursor: Parameter,
    limit: Parameter,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ChangesQuery {
    prefix: Parameter,
    cursor: Parameter,
    limit: Parameter,
    wait: Parameter,
}

/// Have the watched fields changed since last time?
///
/// Hashes the objects, and compares that with the watch's latest revision. Act if `reevaluate` is
/// true. With `leaseSeconds` you then get a `lease` to acknowledge, so that a change is offered again
/// if acting on it fails.
#[utoipa::path(post, path = "/v1/watches/{name}/evaluations", tag = "history", request_body = EvaluationRequest,
    params(
        Named,
        ("dryRun" = Option<bool>, Query, nullable = false, description = "Answer without storing."),
        ("Idempotency-Key" = Option<String>, Header, nullable = false, description = "For 24 hours, a repeat gets the first answer again."),
    ),
    responses((status = 200, description = "The hashes, and what they mean for the watch.", body = Evaluation)))]
async fn evaluate(
    State(app): State<Arc<App>>,
    Extension(identity): Extension<Identity>,
    name: Reply<WatchName>,
    query: RawQuery,
    headers: HeaderMap,
    reach: Reach,
    payload: Payload,
) -> Reply {
    // A bad name is refused only now that the body has been read, so that its sender sees why.
    let name = name?;
    let dry_run = query::read::<EvaluationQuery>(query)?.dry_run.flag("dryRun")?;
    let idempotency_key = headers.get("idempotency-key").filter(|key| !key.is_empty()).cloned();
    limits::check(
        idempotency_key.as_ref().map_or(0, |key| key.len()),
        "bytes in an Idempotency-Key",
        MAX_KEY_BYTES,
    )?;
    let key = app.store.key()?.clone();
    let observe = move |content: Content| {
        let repeat = idempotency_key.map(|given| Repeat {
            key_digest: key.hex(&[b"idempotency key\0", given.as_bytes()]),
            request_digest: key.hex(&[b"request\0", content.bytes()]),
        });
        Ok((content.read::<EvaluationRequest>()?.observe(&key, &reach), repeat))
    };
    let author = Author { tenant: &identity.tenant, actor: identity.actor.as_deref() };
    let (store, name, observe) = (&app.store, &name, &observe);
    let attempt = |payload: Payload, turn: Turn| async move {
        let (observation, repeat) = payload.work(turn.clone(), observe.clone()).await?;
        turn.rest()?;
        let (observation, repeat) = match (&observation, repeat.as_ref()) {
            (Ok(observation), repeat) => (observation, repeat),
            (Err(error), Some(repeat)) if !dry_run && may_be_of_later_snapshot(error) => {
                let earlier = store.earlier_answer(author.tenant, name, repeat, &turn).await?;
                return Ok(Written::text(
                    "application/json",
                    earlier.ok_or_else(|| error.clone())?,
                ));
            }
            (Err(error), _) => return Err(error.clone().into()),
        };
        let stored =
            store.evaluate(Submitted { author, name, observation, dry_run, repeat }, &turn).await?;
        let findings =
            Findings { outcome: stored.outcome.filter(|_| !dry_run), ..Findings::default() };
        Ok(Written::text("application/json", stored.json).with_extension(findings))
    };
    payload.answer_with(attempt).await
}

/// The snapshot may have changed since the first answer. None of these comes to a caller who may not use it.
fn may_be_of_later_snapshot(error: &Error) -> bool {
    use ErrorCode::{
        FieldNotFound, NothingToHash, ResourceNotFound, SnapshotTooOld, ValueWithheld,
    };
    matches!(
        error.code,
        FieldNotFound | NothingToHash | ResourceNotFound | SnapshotTooOld | ValueWithheld
    )
}

/// Report how acting on a leased revision went
///
/// First get a `lease` from an evaluation with `leaseSeconds`. A report may be repeated, and may come
/// after the lease has ended, until a later evaluation answers `reevaluate: true`.
#[utoipa::path(post, path = "/v1/watches/{name}/acknowledgements", tag = "history", request_body = Acknowledgement, params(Named), responses(
    (status = 200, description = "The watch.", body = WatchItem),
))]
async fn acknowledge(
    State(app): State<Arc<App>>,
    Extension(identity): Extension<Identity>,
    name: Reply<WatchName>,
    query: RawQuery,
    payload: Payload,
) -> Reply {
    query::read::<NoParameters>(query)?;
    let author = Author { tenant: &identity.tenant, actor: identity.actor.as_deref() };
    let (store, name) = (&app.store, &name?);
    let attempt = |payload: Payload, turn: Turn| async move {
        let report =
            payload.work(turn.clone(), |content| Ok(content.read::<Acknowledgement>()?)).await?;
        turn.rest()?;
        Ok(Written::json(&store.acknowledge(author, name, &report, &turn).await?))
    };
    payload.answer_with(attempt).await
}

/// List watches
#[utoipa::path(get, path = "/v1/watches", tag = "history",
    params(("prefix" = Option<String>, Query, nullable = false, description = "Only names that start with this."), Paging),
    responses((status = 200, description = "A page of watches.", body = WatchPage)))]
async fn list_watches(
    State(app): State<Arc<App>>,
    Extension(identity): Extension<Identity>,
    Extension(share): Extension<Arc<Share>>,
    query: RawQuery,
) -> Reply {
    let query: NamesQuery = query::read(query)?;
    let Paging { cursor, limit } = Paging::new(&query.cursor, &query.limit)?;
    let (store, tenant) = (&app.store, &identity.tenant);
    let prefix = query.prefix.text().unwrap_or_default();
    let attempt = |turn: Turn| async move {
        turn.rest()?;
        Ok(Written::json(&store.watches(tenant, prefix, cursor, limit).await?))
    };
    capacity::answer(&share, Demand::for_text(0), None, attempt).await
}

/// Get a watch
#[utoipa::path(get, path = "/v1/watches/{name}", tag = "history", params(Named), responses(
    (status = 200, description = "The watch.", body = WatchItem),
))]
async fn get_watch(
    State(app): State<Arc<App>>,
    Extension(identity): Extension<Identity>,
    name: WatchName,
    query: RawQuery,
) -> Reply {
    query::read::<NoParameters>(query)?;
    Ok(Written::json(&app.store.watch(&identity.tenant, &name).await?).into_response_holding(()))
}

/// Delete a watch and its history
#[utoipa::path(delete, path = "/v1/watches/{name}", tag = "history", params(Named), responses(
    (status = 204, description = "It is gone. If it comes back, its revisions go on counting."),
))]
async fn delete_watch(
    State(app): State<Arc<App>>,
    Extension(identity): Extension<Identity>,
    name: WatchName,
    query: RawQuery,
) -> Reply<StatusCode> {
    query::read::<NoParameters>(query)?;
    app.store.delete(&identity.tenant, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List a watch's revisions
#[utoipa::path(get, path = "/v1/watches/{name}/history", tag = "history", params(
    Named,
    ("since" = Option<String>, Query, nullable = false, format = DateTime, description = "Only revisions stored at this time or later."),
    ("until" = Option<String>, Query, nullable = false, format = DateTime, description = "Only revisions stored at this time or earlier."),
    Paging,
), responses(
    (status = 200, description = "A page of revisions.", body = RevisionPage),
))]
async fn list_history(
    State(app): State<Arc<App>>,
    Extension(identity): Extension<Identity>,
    Extension(grants): Extension<Grants>,
    Extension(share): Extension<Arc<Share>>,
    name: WatchName,
    query: RawQuery,
) -> Reply {
    let query: RevisionsQuery = query::read(query)?;
    let Paging { cursor, limit } = Paging::new(&query.cursor, &query.limit)?;
    let since = query.since.time("since")?.map_or(i64::MIN, |time| {
        // Revisions are timed in whole milliseconds.
        time.as_millisecond() + i64::from(time.subsec_nanosecond() % 1_000_000 > 0)
    });
    let until = query.until.time("until")?.map_or(i64::MAX, |time| time.as_millisecond());
    let (store, tenant, name) = (&app.store, &identity.tenant, &name);
    let may_use = &|cluster: &str| grants.may_use(cluster);
    let attempt = |turn: Turn| async move {
        turn.rest()?;
        let query = HistoryQuery { tenant, name, cursor, limit, period: since..=until, may_use };
        Ok(Written::json(&store.history(query, &turn).await?))
    };
    capacity::answer(&share, Demand::for_text(0), None, attempt).await
}

/// Follow every watch's revisions, each exactly once
///
/// Start without a `cursor`, and then send the `next` of each page.
#[utoipa::path(get, path = "/v1/changes", tag = "history",
    params(
        ("prefix" = Option<String>, Query, nullable = false, description = "Only watches whose names start with this."),
        Paging,
        ("wait" = Option<u16>, Query, nullable = false, maximum = 300, description = "Seconds to wait for a revision if there is none yet."),
    ),
    responses(
        (status = 200, description = "A page of revisions.", body = ChangePage),
    ))]
async fn list_changes(
    State(app): State<Arc<App>>,
    Extension(identity): Extension<Identity>,
    Extension(grants): Extension<Grants>,
    Extension(share): Extension<Arc<Share>>,
    query: RawQuery,
) -> Reply {
    let query: ChangesQuery = query::read(query)?;
    let Paging { cursor, limit } = Paging::new(&query.cursor, &query.limit)?;
    let wait = Duration::from_secs(query.wait.number("wait", 0..=MAX_WAIT_SECONDS, 0)?.into());
    let _place_among_waiting = if wait.is_zero() {
        None
    } else {
        let crowded = || {
            Problem::new(ErrorCode::Overloaded, "too many readers are waiting; try again shortly")
        };
        Some(share.place_for_feed_reader().ok_or_else(crowded)?)
    };
    let (app, tenant) = (&app, &*identity.tenant);
    let may_use = &|cluster: &str| grants.may_use(cluster);
    let prefix = query.prefix.text().unwrap_or_default();
    let attempt = |turn: Turn| async move {
        turn.rest()?;
        // A later attempt follows one that found revisions, and must not sit on its memory.
        let wait = if turn.is_inline() { wait } else { Duration::ZERO };
        let feed = FeedQuery { tenant, prefix, cursor, limit, wait, may_use };
        Ok(Written::json(&app.store.changes(feed, &app.stop, &turn).await?))
    };
    capacity::answer(&share, Demand::for_text(0), None, attempt).await
}
