//! Bytes to text: UTF-8, or the UTF-16 that PowerShell's `>` writes.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::ReadError;
use crate::budget;
use crate::diagnostic::{Error, ErrorCode};

pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, ReadError> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or(match bytes {
        [1..=127, 0, ..] => (UTF_16LE, 0),
        [0, 1..=127, ..] => (UTF_16BE, 0),
        _ => (UTF_8, 0),
    });
    if encoding == UTF_8
        && let Some(text) =
            UTF_8.decode_without_bom_handling_and_without_replacement(&bytes[mark..])
    {
        return Ok(text);
    }
    // All else is copied, and each byte can become three.
    budget::make_room(3 * bytes.len());
    let (text, malformed) = encoding.decode_without_bom_handling(&bytes[mark..]);
    if malformed {
        if let Some(error) = ReadError::for_archive(ErrorCode::BadEncoding, bytes) {
            return Err(error);
        }
        let message = format!("the text is not valid {}; save it as UTF-8", encoding.name());
        let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
        return Err(ReadError::new(Error::new(ErrorCode::BadEncoding, message), &text, offset));
    }
    Ok(text)
}
