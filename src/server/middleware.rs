//! What every request passes through: its id, access, the rate limit, the log and the metrics.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::time::Instant;

use axum::body::Body;
use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderName, HeaderValue, Method, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::access::{Identity, Needs, needs};
use super::problem::Reply;
use super::{App, body};
use crate::api::Problem;
use crate::diagnostic::{Code, ErrorCode};
use crate::store::random_hex;

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

/// The caller's own id if it is plain enough for a log, or else a new one.
fn request_id(request: &Request) -> HeaderValue {
    static PROCESS: LazyLock<String> = LazyLock::new(|| random_hex(6));
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let is_plain = |id: &&HeaderValue| {
        (1..=64).contains(&id.len())
            && id
                .as_bytes()
                .iter()
                .all(|byte| byte.is_ascii_alphanumeric() || b"._:-".contains(byte))
    };
    request.headers().get(REQUEST_ID).filter(is_plain).cloned().unwrap_or_else(|| {
        let id = format!("{}-{:x}", *PROCESS, COUNT.fetch_add(1, Relaxed));
        HeaderValue::try_from(id).expect("hex digits are a header value")
    })
}

fn check(app: &App, request: &Request, needs: &Needs) -> Reply<Identity> {
    let identity = match (&app.tokens, needs) {
        (_, Needs::Nothing) => return Ok(Identity::anonymous()),
        (Some(tokens), _) => tokens.identify(request.headers(), needs)?,
        (None, _) => Identity::anonymous(),
    };
    if app.rates.as_ref().is_some_and(|rates| rates.check_key(&identity.tenant).is_err()) {
        return Err(Problem::new(
            ErrorCode::RateLimited,
            "this tenant is over its rate of requests (--rate-limit)",
        )
        .into());
    }
    Ok(identity)
}

pub async fn handle(State(app): State<Arc<App>>, mut request: Request, next: Next) -> Response {
    let (started, id, method) = (Instant::now(), request_id(&request), request.method().clone());
    let matched = request.extensions().get::<MatchedPath>().cloned();
    let route = matched.as_ref().map(MatchedPath::as_str);
    let needs = needs(&method, route);
    let admitted = check(&app, &request, &needs);
    let identity = admitted.as_ref().ok().cloned();
    if admitted.is_err() || method != Method::POST || !matches!(needs, Needs::Scope(_)) {
        let unwanted = std::mem::replace(request.body_mut(), Body::empty());
        let headers = std::mem::take(request.headers_mut());
        body::discard(&headers, unwanted).await;
        *request.headers_mut() = headers;
    }
    let mut response = match admitted {
        Ok(identity) => {
            request.extensions_mut().insert(identity);
            next.run(request).await
        }
        Err(refusal) => refusal.into_response(),
    };

    let (status, elapsed) = (response.status(), started.elapsed());
    let route = route.unwrap_or("other");
    app.metrics.request(route, &method, status, elapsed);
    // Probes and scrapes would drown the rest. Nothing of a request's own text is logged.
    if !matches!(needs, Needs::Nothing) || status.is_server_error() {
        tracing::info!(
            request_id = id.to_str().unwrap_or_default(),
            method = super::metrics::method_name(&method),
            route,
            status = status.as_u16(),
            code = response.extensions().get::<ErrorCode>().map(|code| code.name()),
            micros = u64::try_from(elapsed.as_micros()).unwrap_or(u64::MAX),
            tenant = identity.as_ref().map(|identity| &*identity.tenant),
            actor = identity.as_ref().and_then(|identity| identity.token_name.as_deref()),
            "request"
        );
    }
    response.headers_mut().insert(REQUEST_ID, id);
    response
        .headers_mut()
        .insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}
