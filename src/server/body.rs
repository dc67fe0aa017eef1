//! The one way in for request bodies: bounded in size and time, decompressed, and then worked on.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{FromRequest, Request};
use axum::http::{HeaderMap, header};
use axum::response::IntoResponse;
use http_body_util::BodyExt;
use serde::de::DeserializeOwned;
use tokio::time::timeout;

use super::capacity::Reservation;
use super::problem::{self, Reply};
use super::{App, form};
use crate::api::archive::{gunzip, is_gzip};
use crate::api::{Problem, Submission, envelope};
use crate::diagnostic::{Error, ErrorCode, Result};

/// Up to here a hash or a merge takes less time than handing it to another thread would.
const INLINE_BYTES: usize = 32 << 10;
/// How much of a refused body is read, so that its sender gets to see the refusal.
const DRAIN_BYTES: usize = 1 << 30;
const DRAIN_TIME: Duration = Duration::from_secs(10);
/// How long room is kept for all that a body declares, so that quick uploads do not crowd each other
/// out halfway. A slower one then holds only what it has sent.
const HELD_ROOM_TIME: Duration = Duration::from_secs(2);

/// A request's body, read whole.
pub struct Payload {
    app: Arc<App>,
    bytes: Vec<u8>,
    reservation: Reservation,
    is_gzip: bool,
    /// If it is `multipart/form-data`.
    boundary: Option<String>,
}

pub async fn drain(mut body: Body) {
    let discard_all = async {
        let mut read = 0;
        while read < DRAIN_BYTES
            && let Some(Ok(frame)) = body.frame().await
        {
            read += frame.data_ref().map_or(0, Bytes::len);
        }
    };
    timeout(DRAIN_TIME, discard_all).await.ok();
}

/// Reads a body that nobody wants, unless its sender is still waiting for leave to send it.
pub async fn discard(headers: &HeaderMap, body: Body) {
    if !headers.contains_key(header::EXPECT) {
        drain(body).await;
    }
}

fn unreadable(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::UnreadableBody, message)
}

async fn read_on(
    body: &mut Body,
    bytes: &mut Vec<u8>,
    reservation: &mut Reservation,
) -> Result<()> {
    while let Some(frame) = body.frame().await {
        let frame = frame.map_err(|_| unreadable("the body broke off"))?;
        let data = frame.data_ref().map_or(&[][..], |data| data);
        reservation.take(data.len())?;
        bytes.extend_from_slice(data);
    }
    Ok(())
}

impl FromRequest<Arc<App>> for Payload {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &Arc<App>) -> Reply<Self> {
        let (parts, mut body) = request.into_parts();
        let text = |name| parts.headers.get(name).map(|value| value.to_str().unwrap_or("?").trim());
        let mut reservation = app.capacity.reservation(app.settings.max_body_bytes);
        let declared = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
        let encoding = match text(header::CONTENT_ENCODING).map(str::to_ascii_lowercase).as_deref()
        {
            None | Some("" | "identity") => Ok(false),
            Some("gzip" | "x-gzip") => Ok(true),
            Some(_) => Err(unreadable("the only Content-Encoding understood is gzip")),
        };
        let says_gzip =
            match encoding.and_then(|says_gzip| reservation.expect(declared).map(|()| says_gzip)) {
                Ok(says_gzip) => says_gzip,
                Err(error) => {
                    discard(&parts.headers, body).await;
                    return Err(error.into());
                }
            };
        let mut bytes = Vec::with_capacity(declared);
        let patience = app.settings.client_timeout;
        let mut read =
            timeout(HELD_ROOM_TIME.min(patience), read_on(&mut body, &mut bytes, &mut reservation))
                .await;
        if read.is_err() {
            reservation.release_unused();
            read = timeout(
                patience.saturating_sub(HELD_ROOM_TIME),
                read_on(&mut body, &mut bytes, &mut reservation),
            )
            .await;
        }
        let Ok(outcome) = read else {
            let detail = format!(
                "the body did not arrive within {} seconds (--client-timeout)",
                patience.as_secs()
            );
            return Err(Problem::new(ErrorCode::RequestTimeout, detail));
        };
        if let Err(error) = outcome {
            drop((bytes, reservation));
            drain(body).await;
            return Err(error.into());
        }
        let boundary = text(header::CONTENT_TYPE)
            .and_then(|content_type| multer::parse_boundary(content_type).ok());
        Ok(Self {
            app: app.clone(),
            is_gzip: says_gzip || is_gzip(&bytes),
            bytes,
            reservation,
            boundary,
        })
    }
}

/// An answer that counts as in flight until it has been sent.
struct HeldAnswer(Bytes, #[expect(dead_code, reason = "only dropped")] Reservation);

impl AsRef<[u8]> for HeldAnswer {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cost {
    /// In step with the body.
    Linear,
    /// A small body can ask for much: an archive, or files that many targets share.
    Multiplied,
}

impl Payload {
    /// Runs `job` where its size calls for. It keeps the body's bytes in flight while it runs.
    pub async fn work<T: Send + 'static>(
        mut self,
        cost: Cost,
        job: impl FnOnce(&mut Self) -> Reply<T> + Send + 'static,
    ) -> Reply<(T, Reservation)> {
        let app = self.app.clone();
        let may_grow = self.is_gzip || self.boundary.is_some();
        let is_inline = cost == Cost::Linear && !may_grow && self.bytes.len() <= INLINE_BYTES;
        let is_small =
            self.reservation.is_small() && (!may_grow || self.bytes.len() <= INLINE_BYTES);
        let run = move || {
            if self.is_gzip {
                self.reservation.forget(self.bytes.len());
                self.bytes = gunzip(&self.bytes, &mut |bytes| self.reservation.take(bytes))?;
            }
            Ok((job(&mut self)?, self.reservation))
        };
        if is_inline { run() } else { app.capacity.work(is_small, run).await }
    }

    pub async fn answer(
        self,
        cost: Cost,
        job: impl FnOnce(&mut Self) -> Reply + Send + 'static,
    ) -> Reply {
        let (response, mut reservation) = self.work(cost, job).await?;
        let (parts, body) = response.into_parts();
        let bytes = body.collect().await.map_err(|_| problem::internal())?.to_bytes();
        reservation.hold(bytes.len());
        Ok((parts, Body::from(Bytes::from_owner(HeldAnswer(bytes, reservation)))).into_response())
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn read<T: DeserializeOwned>(&mut self) -> Result<T> {
        if self.boundary.is_some() {
            return Err(unreadable(
                "this route takes JSON or YAML; only strategy, versions and plan take multipart/form-data",
            ));
        }
        envelope::from_bytes(&std::mem::take(&mut self.bytes))
    }

    /// For a route that takes its sides as uploads too.
    pub fn submission(&mut self) -> Result<Submission> {
        let bytes = std::mem::take(&mut self.bytes);
        match self.boundary.take() {
            Some(boundary) => form::read(bytes, boundary, &mut self.reservation),
            None => Ok(Submission::Whole(bytes)),
        }
    }
}
