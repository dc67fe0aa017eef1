//! What every request passes through: its id, access, the rate limit, the log and the metrics.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::time::Instant;

use axum::body::Body;
use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::auth::{self, Access, Caller, Grants, Identity};
use super::capacity::{Hold, Share};
use super::metrics::method_name;
use super::problem::{self, Reply};
use super::routes::RouteTable;
use super::{App, upload};
use crate::diagnostic::{Code, ErrorCode};
use crate::store::random_hex;

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

pub struct Context {
    pub app: Arc<App>,
    pub routes: Arc<RouteTable>,
}

pub async fn handle(State(context): State<Arc<Context>>, request: Request, next: Next) -> Response {
    let (app, started) = (&context.app, Instant::now());
    let (mut parts, mut body) = request.into_parts();
    let (id, method) = (request_id(&parts.headers), parts.method.clone());
    let matched = parts.extensions.get::<MatchedPath>().cloned();
    let route = matched.as_ref().map(MatchedPath::as_str);
    let terms = context.routes.terms(&method, route);
    let access = match terms {
        Some(terms) => terms.access,
        None => context.routes.access_without_terms(route),
    };
    let takes_body = terms.is_some_and(|terms| terms.takes_body);

    let entry = let_in(app, &parts.headers, access).await;
    if entry.is_err() || !takes_body {
        let unwanted = std::mem::replace(&mut body, Body::empty());
        upload::discard(&parts.headers, unwanted, &app.settings).await;
    }
    let (identity, mut response) = match entry {
        Ok(None) => (None, next.run(Request::from_parts(parts, body)).await),
        Ok(Some(Admitted { caller: Caller { identity, grants }, share, place: _place })) => {
            parts.extensions.insert(identity.clone());
            parts.extensions.insert(grants);
            parts.extensions.insert(share);
            (Some(identity), next.run(Request::from_parts(parts, body)).await)
        }
        Err(refusal) => (None, refusal.into_response()),
    };

    let (status, elapsed) = (response.status(), started.elapsed());
    let route = route.unwrap_or("other");
    app.metrics.request(route, &method, status, elapsed);
    if let Some(findings) = response.extensions().get() {
        app.metrics.findings(findings);
    }
    // Probes and scrapes would drown the rest. Nothing of a request's own text is logged.
    if access != Access::Open || status.is_server_error() {
        tracing::info!(
            request_id = id.to_str().unwrap_or_default(),
            method = method_name(&method),
            route,
            status = status.as_u16(),
            code = response.extensions().get::<ErrorCode>().map(|code| code.name()),
            micros = u64::try_from(elapsed.as_micros()).unwrap_or(u64::MAX),
            tenant = identity.as_ref().map(|identity| &*identity.tenant),
            actor = identity.as_ref().and_then(|identity| identity.actor.as_deref()),
            "request"
        );
    }
    let headers = response.headers_mut();
    headers.insert(REQUEST_ID, id);
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

struct Admitted {
    caller: Caller,
    share: Arc<Share>,
    /// Among the tenant's requests.
    place: Hold,
}

/// Who is calling, if they may use this route now. None on a route that is open to anyone.
async fn let_in(app: &App, headers: &HeaderMap, access: Access) -> Reply<Option<Admitted>> {
    if access == Access::Open {
        return Ok(None);
    }
    let caller = match &app.tokens {
        Some(tokens) => {
            let caller = auth::authenticate(tokens, headers).await?;
            access.authorize(&caller.grants)?;
            caller
        }
        None => Caller { identity: Identity::anonymous(), grants: Grants::all() },
    };
    if let Some(rates) = &app.rates
        && rates.check_key(&caller.identity.tenant).is_err()
    {
        return Err(problem::rate_limited());
    }
    let share = app.capacity.share_of(&caller.identity.tenant);
    Ok(Some(Admitted { place: share.place_for_request()?, caller, share }))
}

/// The caller's own id if it is plain enough for a log, or else a new one.
fn request_id(headers: &HeaderMap) -> HeaderValue {
    static PROCESS: LazyLock<String> = LazyLock::new(|| random_hex(6));
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"._:-".contains(byte);
    if let Some(id) = headers.get(REQUEST_ID)
        && (1..=64).contains(&id.len())
        && id.as_bytes().iter().all(is_plain)
    {
        return id.clone();
    }
    let id = format!("{}-{:x}", *PROCESS, COUNT.fetch_add(1, Relaxed));
    HeaderValue::try_from(id).expect("hex digits are a header value")
}
