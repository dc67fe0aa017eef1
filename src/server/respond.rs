//! Answers that have been written out, and the responses that carry them.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::response::Response;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::Serialize;

use super::problem;
use crate::budget;

/// A long answer is kept in pieces, since one buffer would double each time that it is full.
const PIECE_BYTES: usize = 1 << 20;

pub struct Written {
    head: Response<()>,
    full_pieces: Vec<Vec<u8>>,
    last_piece: Vec<u8>,
}

impl Written {
    pub fn json(value: &impl Serialize) -> Self {
        Self::json_as("application/json", value)
    }

    pub fn json_as(content_type: &'static str, value: &impl Serialize) -> Self {
        let mut written = Self::text(content_type, String::with_capacity(4 << 10));
        match serde_json::to_writer(&mut written, value) {
            Ok(()) => written,
            Err(_) => problem::internal().into(),
        }
    }

    pub fn text(content_type: &'static str, text: String) -> Self {
        let written =
            Self { head: Response::new(()), full_pieces: Vec::new(), last_piece: text.into() };
        written.with_header(header::CONTENT_TYPE, content_type)
    }

    pub fn with_status(mut self, status: StatusCode) -> Self {
        *self.head.status_mut() = status;
        self
    }

    pub fn with_header(mut self, name: HeaderName, value: &'static str) -> Self {
        self.head.headers_mut().insert(name, HeaderValue::from_static(value));
        self
    }

    /// For text that may hold anything. Its start is percent-encoded, since proxies limit headers.
    pub fn with_text_header(mut self, name: HeaderName, text: Option<String>) -> Self {
        const MAX_BYTES: usize = 500;
        const ENCODED: &AsciiSet = &CONTROLS.add(b'%');
        let encoded = text.map(|text| {
            utf8_percent_encode(&text[..text.floor_char_boundary(MAX_BYTES)], ENCODED).to_string()
        });
        self.head
            .headers_mut()
            .extend(encoded.and_then(|text| Some((name, HeaderValue::try_from(text).ok()?))));
        self
    }

    pub fn with_extension(mut self, extension: impl Clone + Send + Sync + 'static) -> Self {
        self.head.extensions_mut().insert(extension);
        self
    }

    pub fn len(&self) -> usize {
        self.full_pieces.iter().map(Vec::len).sum::<usize>() + self.last_piece.len()
    }

    /// `held` is dropped once the last byte has been sent, or the client has.
    pub fn into_response_holding<Held: Send + Sync + 'static>(self, held: Held) -> Response {
        let length = self.len();
        let Self { mut head, full_pieces, mut last_piece } = self;
        last_piece.shrink_to_fit();
        let held = Arc::new(held);
        let to_send = move |bytes| Bytes::from_owner(Piece { bytes, _held: held.clone() });
        if full_pieces.is_empty() {
            return head.map(|()| to_send(last_piece).into());
        }
        head.headers_mut().insert(header::CONTENT_LENGTH, length.into());
        let pieces = full_pieces.into_iter().chain([last_piece]).map(to_send);
        head.map(|()| {
            Body::from_stream(futures_util::stream::iter(pieces.map(Ok::<_, Infallible>)))
        })
    }

    #[cold]
    fn make_room_for(&mut self, bytes: usize) {
        if self.last_piece.len() + bytes <= PIECE_BYTES {
            budget::make_room_in(&self.last_piece, bytes);
            return;
        }
        let capacity = PIECE_BYTES.max(bytes);
        budget::make_room(capacity);
        let mut full = std::mem::replace(&mut self.last_piece, Vec::with_capacity(capacity));
        full.shrink_to_fit();
        self.full_pieces.push(full);
    }
}

impl io::Write for Written {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.len() > self.last_piece.capacity() - self.last_piece.len() {
            self.make_room_for(bytes.len());
        }
        self.last_piece.extend_from_slice(bytes);
        Ok(bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.write(bytes).map(drop)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Piece<Held> {
    bytes: Vec<u8>,
    _held: Arc<Held>,
}

impl<Held> AsRef<[u8]> for Piece<Held> {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// For the service's own pages, whose size no request decides.
pub fn typed(content_type: &'static str, body: impl Into<Body>) -> Response {
    let mut response = Response::new(body.into());
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}
