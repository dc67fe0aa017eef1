//! The one way in for request bodies: received, decompressed, and then worked on.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{FromRequest, Request};
use axum::http::{HeaderMap, header};
use serde::de::DeserializeOwned;

use super::capacity::{self, Demand, Halt, Hold, Share, Turn};
use super::problem::{self, Reply};
use super::respond::Written;
use super::upload::{self, too_large};
use super::{App, form};
use crate::api::archive::{gunzip, is_gzip};
use crate::api::requests::read_push;
use crate::api::{Problem, Submission, envelope};
use crate::diagnostic::{Error, ErrorCode, Result};
use crate::snapshot::Push;
use crate::store::make_room_to_push;

/// A request's body as it was sent. Each attempt at the request's work starts from it.
#[derive(Clone)]
pub struct Payload {
    share: Arc<Share>,
    room: Arc<Hold>,
    content: Content,
    is_gzip: bool,
}

/// What a job reads its request from.
#[derive(Clone)]
pub struct Content {
    bytes: Bytes,
    /// If it is `multipart/form-data`.
    boundary: Option<String>,
    max_bytes: usize,
}

/// Counts a body's bytes as its gzipped parts are decompressed.
pub struct Inflation {
    bytes: usize,
    max_bytes: usize,
}

impl Inflation {
    pub fn add(&mut self, bytes: usize) -> Result<()> {
        self.bytes += bytes;
        if self.bytes > self.max_bytes { Err(too_large(self.max_bytes)) } else { Ok(()) }
    }

    /// For bytes that are about to be replaced by what they decompress to.
    pub fn forget(&mut self, bytes: usize) {
        self.bytes = self.bytes.saturating_sub(bytes);
    }
}

fn unreadable(message: &str) -> Error {
    Error::new(ErrorCode::UnreadableBody, message)
}

fn text_of(headers: &HeaderMap, name: header::HeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or("?").trim())
}

fn says_gzip(headers: &HeaderMap) -> Result<bool> {
    match text_of(headers, header::CONTENT_ENCODING).map(str::to_ascii_lowercase).as_deref() {
        None | Some("" | "identity") => Ok(false),
        Some("gzip" | "x-gzip") => Ok(true),
        Some(_) => Err(unreadable("the only Content-Encoding understood is gzip")),
    }
}

impl FromRequest<Arc<App>> for Payload {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &Arc<App>) -> Reply<Self> {
        let (parts, body) = request.into_parts();
        let share = parts.extensions.get::<Arc<Share>>().ok_or_else(problem::internal)?.clone();
        let says_gzip = match says_gzip(&parts.headers) {
            Ok(says_gzip) => says_gzip,
            Err(error) => {
                upload::discard(&parts.headers, body, &app.settings).await;
                return Err(error.into());
            }
        };
        let upload = upload::receive(&parts.headers, body, &share, &app.settings).await?;
        let boundary = text_of(&parts.headers, header::CONTENT_TYPE)
            .and_then(|content_type| multer::parse_boundary(content_type).ok());
        let max_bytes = app.settings.max_body_bytes;
        Ok(Self {
            share,
            room: upload.room.into(),
            is_gzip: says_gzip || is_gzip(&upload.bytes),
            content: Content { bytes: upload.bytes.into(), boundary, max_bytes },
        })
    }
}

impl Payload {
    /// For a route whose answer is all the work of an engine.
    pub async fn answer(
        self,
        job: impl Fn(Content) -> Reply<Written> + Clone + Send + 'static,
    ) -> Reply {
        self.answer_with(move |payload, turn| payload.work(turn, job.clone())).await
    }

    /// `attempt` may be made several times, and changes nothing until it is sure to be the last.
    pub async fn answer_with<Attempt: Future<Output = Result<Written, Halt>>>(
        self,
        attempt: impl Fn(Self, Turn) -> Attempt,
    ) -> Reply {
        let (share, room) = (self.share.clone(), self.room.clone());
        let demand = Demand::for_text(self.content.bytes.len());
        capacity::answer(&share, demand, Some(room), move |turn| attempt(self.clone(), turn)).await
    }

    pub async fn work<T: Send + 'static>(
        self,
        turn: Turn,
        job: impl FnOnce(Content) -> Reply<T> + Send + 'static,
    ) -> Result<T, Halt> {
        let Self { room, mut content, is_gzip, .. } = self;
        let inflate_and_work = move || {
            // The body stays in memory for as long as this runs, also if its client has left.
            let _room = room;
            if is_gzip {
                let mut inflation = Inflation { bytes: 0, max_bytes: content.max_bytes };
                content.bytes = gunzip(&content.bytes, &mut |bytes| inflation.add(bytes))?.into();
            }
            job(content)
        };
        turn.run(inflate_and_work).await
    }

    /// A snapshot is decompressed as it is read.
    pub async fn read_push(self, turn: Turn) -> Result<Push, Halt> {
        let is_gzip = self.is_gzip;
        let read = move |content: Content| {
            content.refuse_form()?;
            let push = read_push(&content.bytes, is_gzip, content.max_bytes)?;
            make_room_to_push(&push);
            Ok(push)
        };
        Self { is_gzip: false, ..self }.work(turn, read).await
    }
}

impl Content {
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn read<T: DeserializeOwned>(self) -> Result<T> {
        self.refuse_form()?;
        envelope::from_bytes(&self.bytes)
    }

    fn refuse_form(&self) -> Result<()> {
        if self.boundary.is_some() {
            return Err(unreadable(
                "this route takes JSON or YAML; only strategy, plan, validate and versions take multipart/form-data",
            ));
        }
        Ok(())
    }

    /// For a route that takes its sides as uploads too.
    pub fn submission(self) -> Result<Submission> {
        let Self { bytes, boundary, max_bytes } = self;
        let inflation = Inflation { bytes: bytes.len(), max_bytes };
        match boundary {
            Some(boundary) => form::read(bytes, boundary, inflation),
            None => Ok(Submission::Whole(bytes)),
        }
    }
}
