//! JSON bytes as Go's `encoding/json` writes them. Stored hashes depend on every byte.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use crate::budget::CountedBytes;

pub fn to_string(value: &impl Serialize) -> String {
    with_prefix("", value)
}

pub fn with_prefix(prefix: &str, value: &impl Serialize) -> String {
    let mut bytes = CountedBytes(Vec::with_capacity(64));
    bytes.0.extend_from_slice(prefix.as_bytes());
    let written = value.serialize(&mut Serializer::with_formatter(&mut bytes, Go));
    written.ok().and_then(|()| String::from_utf8(bytes.0).ok()).expect("JSON values serialise")
}

struct Go;

impl Formatter for Go {
    fn write_f64<W: ?Sized + Write>(&mut self, writer: &mut W, value: f64) -> io::Result<()> {
        match value.abs() {
            0.0 | 1e-6..1e21 => write!(writer, "{value}"),
            ..1e-6 => write!(writer, "{value:e}"),
            _ => writer.write_all(format!("{value:e}").replace('e', "e+").as_bytes()),
        }
    }

    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        // 0xE2 begins U+2028 and U+2029.
        if !text
            .bytes()
            .fold(false, |found, byte| found | matches!(byte, b'<' | b'>' | b'&' | 0xE2))
        {
            return out.write_all(text.as_bytes());
        }
        text.chars().try_for_each(|c| match c {
            '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => write!(out, "\\u{:04x}", u32::from(c)),
            _ => out.write_all(c.encode_utf8(&mut [0; 4]).as_bytes()),
        })
    }
}
