//! The one way in for request bodies: bounded in size and time, decompressed, and then worked on.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{FromRequest, Request};
use axum::http::{HeaderMap, header};
use axum::response::IntoResponse;
use futures_util::FutureExt;
use http_body_util::BodyExt;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tokio::time::timeout;

use super::App;
use super::capacity::Reservation;
use super::problem::{Problem, Refusal, Reply};
use crate::api::archive::{gunzip, is_gzip, read_side};
use crate::api::envelope;
use crate::diagnostic::{Error, ErrorCode, Result};
use crate::fleet::FilesInput;

/// Up to here a hash or a merge takes less time than handing it to another thread would.
const INLINE_BYTES: usize = 32 << 10;
/// How much of a refused body is read, so that its sender gets to see the refusal.
const DRAIN_BYTES: usize = 1 << 30;
const DRAIN_TIME: Duration = Duration::from_secs(10);
/// How long room is kept for all that a body declares, so that quick uploads do not crowd each other
/// out halfway. A slower one then holds only what it has sent.
const HELD_ROOM_TIME: Duration = Duration::from_secs(2);
const PARTS: [&str; 4] = ["running", "desired", "live", "options"];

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
    type Rejection = Refusal;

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
            return Err(Problem::new(ErrorCode::RequestTimeout, detail).into());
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
        let bytes = body.collect().await.map_err(|_| Problem::internal())?.to_bytes();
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

    /// The request, and the sides that came as uploads: running, desired and live.
    pub fn read_with_uploads<T: DeserializeOwned>(
        &mut self,
    ) -> Result<(T, [Option<FilesInput>; 3])> {
        let Some(boundary) = self.boundary.take() else {
            return Ok((self.read()?, Default::default()));
        };
        let mut parts = split_parts(std::mem::take(&mut self.bytes), boundary)?;
        let options = parts[3].take().filter(|(_, bytes)| !bytes.trim_ascii().is_empty());
        let options =
            options.map_or(Ok(Value::Object(Map::new())), |(_, bytes)| envelope::to_value(&bytes));
        let options = options
            .map_err(|error| Error { detail: format!("options: {}", error.detail), ..error })?;
        let mut sides: [Option<FilesInput>; 3] = Default::default();
        for ((side, name), part) in sides.iter_mut().zip(PARTS).zip(parts) {
            let Some((label, bytes)) = part else { continue };
            if !options[name].is_null() {
                return Err(Error::new(
                    ErrorCode::InvalidRequest,
                    "this is both a part and a field of options",
                )
                .at_pointer(format!("/{name}")));
            }
            self.reservation.forget(if is_gzip(&bytes) { bytes.len() } else { 0 });
            *side = Some(read_side(name, label.as_deref(), &bytes, &mut |bytes| {
                self.reservation.take(bytes)
            })?);
        }
        Ok((envelope::from_value(options)?, sides))
    }
}

/// A part's file name and bytes.
type Part = (Option<String>, Bytes);

/// In the order of [`PARTS`].
fn split_parts(body: Vec<u8>, boundary: String) -> Result<[Option<Part>; 4]> {
    let broken = || unreadable("the multipart body is malformed or cut short");
    let whole = futures_util::stream::iter([Ok::<_, std::convert::Infallible>(body)]);
    let mut multipart = multer::Multipart::new(whole, boundary);
    let mut parts: [Option<_>; 4] = Default::default();
    // The body is all here, so nothing has to be waited for.
    while let Some(part) =
        multipart.next_field().now_or_never().and_then(Result::ok).ok_or_else(broken)?
    {
        let name = part.name().unwrap_or_default().to_owned();
        let Some(position) = PARTS.iter().position(|known| *known == name) else {
            let mut error = envelope::unknown_field(&name, PARTS.into_iter());
            error.detail += ". The request's other fields go in the part `options`";
            return Err(error.at_pointer(format!("/{}", envelope::escape(&name))));
        };
        let label = part.file_name().filter(|label| !label.is_empty()).map(String::from);
        let bytes = part.bytes().now_or_never().and_then(Result::ok).ok_or_else(broken)?;
        if parts[position].replace((label, bytes)).is_some() {
            return Err(Error::new(
                ErrorCode::InvalidRequest,
                "this part is here twice; send one archive",
            )
            .at_pointer(format!("/{name}")));
        }
    }
    Ok(parts)
}
