//! Receives a request's body, within its bounds in size and time, once there is room for it.

use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::{HeaderMap, header};
use http_body_util::BodyExt;
use tokio::time::{Instant, timeout};

use super::Settings;
use super::capacity::{Hold, SMALL_TRANSIT_BYTES, Share};
use crate::diagnostic::{Error, ErrorCode, Result};

/// How much of a refused body is read, so that its sender gets to see the refusal.
const DRAIN_BYTES: usize = 1 << 30;
/// How often an upload has to show that it will be done in time, to keep room for what is to come.
const PACE_INTERVAL: Duration = Duration::from_secs(2);

pub struct Upload {
    pub bytes: Vec<u8>,
    pub room: Hold,
    /// Spent on reading, which waiting for room is not.
    elapsed: Duration,
}

pub fn too_large(limit: usize) -> Error {
    let message = format!(
        "the body is over the limit of {limit} bytes, counted after decompression (--max-body-bytes)"
    );
    Error::new(ErrorCode::BodyTooLarge, message)
}

pub fn too_slow(patience: Duration) -> Error {
    let message =
        format!("the body did not arrive within {} seconds (--client-timeout)", patience.as_secs());
    Error::new(ErrorCode::RequestTimeout, message)
}

async fn drain(mut body: Body, settings: &Settings) {
    let discard_all = async {
        let mut read = 0;
        while read < DRAIN_BYTES
            && let Some(Ok(frame)) = body.frame().await
        {
            read += frame.data_ref().map_or(0, Bytes::len);
        }
    };
    timeout(settings.capacity.client_timeout, discard_all).await.ok();
}

/// Reads a body that nobody wants, unless its sender is still waiting for leave to send it.
pub async fn discard(headers: &HeaderMap, body: Body, settings: &Settings) {
    if !headers.contains_key(header::EXPECT) {
        drain(body, settings).await;
    }
}

pub async fn receive(
    headers: &HeaderMap,
    mut body: Body,
    share: &Share,
    settings: &Settings,
) -> Result<Upload> {
    let limit = settings.max_body_bytes;
    let declared = body.size_hint().exact().map(|bytes| bytes.try_into().unwrap_or(usize::MAX));
    let expected = declared.unwrap_or(SMALL_TRANSIT_BYTES.min(limit));
    let room =
        if expected > limit { Err(too_large(limit)) } else { share.room_for(expected).await };
    let upload = match room {
        Ok(room) => Upload { bytes: Vec::with_capacity(expected), room, elapsed: Duration::ZERO },
        Err(error) => {
            discard(headers, body, settings).await;
            return Err(error);
        }
    };
    let outcome = upload.read_all(&mut body, share, settings).await;
    if outcome.as_ref().is_err_and(|error| error.code != ErrorCode::RequestTimeout) {
        drain(body, settings).await;
    }
    outcome
}

impl Upload {
    /// A body of unknown length takes room as it comes, and so does one whose sender has fallen behind.
    async fn read_all(
        mut self,
        body: &mut Body,
        share: &Share,
        settings: &Settings,
    ) -> Result<Self> {
        let (limit, patience) = (settings.max_body_bytes, settings.capacity.client_timeout);
        while let Some(data) = self.next_piece(body, patience).await? {
            let length = self.bytes.len() + data.len();
            if length > limit {
                return Err(too_large(limit));
            }
            if length > self.room.amount() {
                share.enlarge(&mut self.room, length).await?;
            }
            self.bytes.extend_from_slice(&data);
        }
        self.release_unused_room();
        Ok(self)
    }

    /// None at the body's end.
    async fn next_piece(&mut self, body: &mut Body, patience: Duration) -> Result<Option<Bytes>> {
        while let Some(left) = patience.checked_sub(self.elapsed) {
            let started = Instant::now();
            let read = timeout(PACE_INTERVAL.min(left), body.frame()).await;
            self.elapsed += started.elapsed();
            if self.is_behind(patience) {
                self.release_unused_room();
            }
            match read {
                Ok(Some(Ok(frame))) => return Ok(Some(frame.into_data().unwrap_or_default())),
                Ok(Some(Err(_))) => {
                    return Err(Error::new(ErrorCode::UnreadableBody, "the body broke off"));
                }
                Ok(None) => return Ok(None),
                Err(_) => {}
            }
        }
        Err(too_slow(patience))
    }

    /// Whether, at its pace so far, the body will not fill its room in time.
    fn is_behind(&self, patience: Duration) -> bool {
        let due = self.room.amount() as f64 * self.elapsed.div_duration_f64(patience);
        self.elapsed >= PACE_INTERVAL && (self.bytes.len() as f64) < due
    }

    fn release_unused_room(&mut self) {
        self.bytes.shrink_to_fit();
        self.room.shrink_to(self.bytes.len());
    }
}
