//! The routes of the hash history.

use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::extract::{RawQuery, State};
use axum::http::{HeaderMap, StatusCode};
use utoipa::IntoParams;

use crate::api::Problem;
use crate::api::requests::EvaluationRequest;
use crate::diagnostic::{ErrorCode, Result};
use crate::history::{Acknowledgement, Evaluation, WatchName};
use crate::server::App;
use crate::server::access::Identity;
use crate::server::body::{Cost, Payload};
use crate::server::extract::{Query, json, typed};
use crate::server::problem::Reply;
use crate::store::{Caller, ChangePage, FeedQuery, Repeat, RevisionPage, WatchItem, WatchPage};

const MAX_WAIT_SECONDS: u16 = 300;
const MAX_KEY_BYTES: usize = 255;

#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
#[expect(dead_code, reason = "it only describes the path")]
struct Named {
    /// The watch's name.
    #[param(example = "shop.eu-1", pattern = "^[A-Za-z0-9][A-Za-z0-9._:@-]{0,252}$")]
    name: String,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
struct Paging<'a> {
    /// The `next` of the page before.
    #[param(nullable = false)]
    cursor: Option<&'a str>,
    /// The most items on a page.
    #[param(required = false, minimum = 1, maximum = 1000, default = 100)]
    limit: u16,
}

impl<'a> Paging<'a> {
    fn of(query: &'a Query) -> Result<Self> {
        Ok(Self { cursor: query.text("cursor"), limit: query.number("limit", 1..=1000, 100)? })
    }
}

/// Have the watched fields changed since last time?
#[utoipa::path(post, path = "/v1/watches/{name}/evaluations", tag = "history", request_body = EvaluationRequest,
    params(
        Named,
        ("dryRun" = Option<bool>, Query, nullable = false, description = "Answer without storing."),
        ("Idempotency-Key" = Option<String>, Header, nullable = false, description = "For 24 hours, a repeat gets the first answer again."),
    ),
    responses((status = 200, description = "The hashes, and what they mean for the watch.", body = Evaluation)))]
pub async fn evaluate(
    State(app): State<Arc<App>>,
    Extension(identity): Extension<Identity>,
    name: Reply<WatchName>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
    payload: Payload,
) -> Reply {
    // Refused only now that the body has been read.
    let name = name?;
    let dry_run = Query::parse(query.as_deref(), &["dryRun"])?.flag("dryRun")?;
    let idempotency_key = headers.get("idempotency-key").filter(|key| !key.is_empty()).cloned();
    crate::diagnostic::limits::check(
        idempotency_key.as_ref().map_or(0, |key| key.len()),
        "bytes in an Idempotency-Key",
        MAX_KEY_BYTES,
    )?;
    let key = app.store.key()?.clone();
    let observe = move |payload: &mut Payload| {
        let repeat = idempotency_key.map(|given| Repeat {
            key_digest: key.hex(&[b"idempotency key\0", given.as_bytes()]),
            request_digest: key.hex(&[b"request\0", payload.bytes()]),
        });
        Ok((payload.read::<EvaluationRequest>()?.observe(&key)?, repeat))
    };
    let ((observation, repeat), _in_flight) = payload.work(Cost::Linear, observe).await?;
    let caller = Caller { tenant: &identity.tenant, actor: identity.token_name.as_deref() };
    let (answer, outcome) =
        app.store.evaluate(caller, &name, &observation, dry_run, repeat.as_ref()).await?;
    outcome.filter(|_| !dry_run).inspect(|outcome| app.metrics.outcome(*outcome));
    Ok(typed("application/json", answer))
}

/// Report how acting on a leased revision went
#[utoipa::path(post, path = "/v1/watches/{name}/acknowledgements", tag = "history", request_body = Acknowledgement, params(Named), responses(
    (status = 200, description = "The watch.", body = WatchItem),
    (status = 404, description = "There is no such watch."),
    (status = 409, description = "`LeaseLost`: another caller has taken the change over."),
))]
pub async fn acknowledge(
    State(app): State<Arc<App>>,
    Extension(identity): Extension<Identity>,
    name: Reply<WatchName>,
    payload: Payload,
) -> Reply {
    let (report, _) =
        payload.work(Cost::Linear, |payload| Ok(payload.read::<Acknowledgement>()?)).await?;
    Ok(json(&app.store.acknowledge(&identity.tenant, &name?, &report).await?))
}

/// List watches
#[utoipa::path(get, path = "/v1/watches", tag = "history",
    params(("prefix" = Option<String>, Query, nullable = false, description = "Only names that start with this."), Paging),
    responses((status = 200, description = "A page of watches.", body = WatchPage)))]
pub async fn list_watches(
    State(app): State<Arc<App>>,
    Extension(identity): Extension<Identity>,
    RawQuery(query): RawQuery,
) -> Reply {
    let query = Query::parse(query.as_deref(), &["prefix", "cursor", "limit"])?;
    let Paging { cursor, limit } = Paging::of(&query)?;
    Ok(json(
        &app.store
            .watches(&identity.tenant, query.text("prefix").unwrap_or_default(), cursor, limit)
            .await?,
    ))
}

/// Get a watch
#[utoipa::path(get, path = "/v1/watches/{name}", tag = "history", params(Named), responses(
    (status = 200, description = "The watch.", body = WatchItem),
    (status = 404, description = "There is no such watch."),
))]
pub async fn get_watch(
    State(app): State<Arc<App>>,
    Extension(identity): Extension<Identity>,
    name: WatchName,
) -> Reply {
    Ok(json(&app.store.watch(&identity.tenant, &name).await?))
}

/// Delete a watch and its history
#[utoipa::path(delete, path = "/v1/watches/{name}", tag = "history", params(Named), responses(
    (status = 204, description = "It is gone. If it comes back, its revisions go on counting."),
    (status = 404, description = "There is no such watch."),
))]
pub async fn delete_watch(
    State(app): State<Arc<App>>,
    Extension(identity): Extension<Identity>,
    name: WatchName,
    RawQuery(query): RawQuery,
) -> Reply<StatusCode> {
    // `?dryRun=true` must not delete.
    Query::parse(query.as_deref(), &[])?;
    app.store.delete(&identity.tenant, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List a watch's revisions
#[utoipa::path(get, path = "/v1/watches/{name}/history", tag = "history", params(Named, Paging), responses(
    (status = 200, description = "A page of revisions.", body = RevisionPage),
    (status = 404, description = "There is no such watch."),
    (status = 410, description = "`CursorExpired`: the cursor leads into pruned history."),
))]
pub async fn list_history(
    State(app): State<Arc<App>>,
    Extension(identity): Extension<Identity>,
    name: WatchName,
    RawQuery(query): RawQuery,
) -> Reply {
    let query = Query::parse(query.as_deref(), &["cursor", "limit"])?;
    let Paging { cursor, limit } = Paging::of(&query)?;
    Ok(json(&app.store.history(&identity.tenant, &name, cursor, limit).await?))
}

/// Follow every watch's revisions, each exactly once
#[utoipa::path(get, path = "/v1/changes", tag = "history",
    params(
        ("prefix" = Option<String>, Query, nullable = false, description = "Only watches whose names start with this."),
        Paging,
        ("wait" = Option<u16>, Query, nullable = false, maximum = 300, description = "Seconds to wait for a revision if there is none yet."),
    ),
    responses(
        (status = 200, description = "A page of revisions.", body = ChangePage),
        (status = 410, description = "`CursorExpired`: revisions after the cursor have been pruned."),
    ))]
pub async fn list_changes(
    State(app): State<Arc<App>>,
    Extension(identity): Extension<Identity>,
    RawQuery(query): RawQuery,
) -> Reply {
    let query = Query::parse(query.as_deref(), &["prefix", "cursor", "limit", "wait"])?;
    let Paging { cursor, limit } = Paging::of(&query)?;
    let wait = Duration::from_secs(query.number("wait", 0..=MAX_WAIT_SECONDS, 0)?.into());
    let crowded =
        |_| Problem::new(ErrorCode::Overloaded, "too many readers are waiting; try again shortly");
    let _place = (!wait.is_zero())
        .then(|| app.capacity.waiting_readers.try_acquire())
        .transpose()
        .map_err(crowded)?;
    let feed = FeedQuery {
        tenant: &identity.tenant,
        prefix: query.text("prefix").unwrap_or_default(),
        cursor,
        limit,
        wait,
    };
    Ok(json(&app.store.changes(feed, &app.stop).await?))
}
