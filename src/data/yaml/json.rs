//! JSON as Kubernetes reads it, under the same limits as YAML.

use serde::de::IgnoredAny;
use serde_json::Deserializer;

use super::{Document, ReadError, count_lines, syntax};
use crate::budget;
use crate::data::value::Value;
use crate::diagnostic::Result;
use crate::diagnostic::limits::{self, MAX_DEPTH, MAX_VALUES};

/// Concatenated objects. An error comes with how many were read before it.
pub(super) fn stream(text: &str) -> Result<Vec<Document>, (usize, ReadError)> {
    check_size(text).map_err(|error| (usize::MAX, ReadError::new(error, text, 0)))?;
    let mut values = Deserializer::from_str(text).into_iter::<Value>();
    let mut documents = Vec::new();
    let (mut line, mut counted_to) = (1, 0);
    loop {
        let start = text.len() - text[values.byte_offset()..].trim_start().len();
        line += count_lines(&text[counted_to..start]);
        counted_to = start;
        budget::make_room_in(&documents, 1);
        let number = documents.len() + 1;
        let fail = |error: ReadError| (number - 1, error.in_document(number));
        match values.next() {
            None => return Ok(documents),
            Some(Err(error)) => return Err(fail(read_error(&error))),
            Some(Ok(mut value)) => {
                settle(&mut value).map_err(|error| fail(ReadError::new(error, text, start)))?;
                documents.push(Document { value, number, line, repeat: None });
            }
        }
    }
}

/// Whether what follows the first JSON value is a marker or a comment, not more, broken, JSON.
pub(super) fn is_followed_by_yaml(text: &str) -> bool {
    let mut values = Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next();
    text[values.byte_offset()..].trim_start().starts_with(['-', '#', '.'])
}

pub fn read_error(error: &serde_json::Error) -> ReadError {
    let text = error.to_string();
    let cause = match text.split(" at line ").next().unwrap_or_default() {
        "recursion limit exceeded" => limits::exceeded("levels of nesting", MAX_DEPTH),
        message => syntax(format!("invalid JSON: {message}")),
    };
    ReadError::on_line(cause, error.line(), error.column())
}

/// Refuses too many values before any of them takes memory.
pub fn check_size(text: &str) -> Result<()> {
    if text.len() <= MAX_VALUES {
        return Ok(());
    }
    let (mut rest, mut values) = (text.as_bytes(), 0);
    while let [byte, tail @ ..] = rest {
        rest = tail;
        match byte {
            b',' | b'{' | b'[' => values += 1,
            b'"' => rest = after_string(rest),
            _ => {}
        }
    }
    limits::check(values, "values in one text", MAX_VALUES)
}

fn after_string(bytes: &[u8]) -> &[u8] {
    let is_escaped =
        |quote: usize| bytes[..quote].iter().rev().take_while(|&&b| b == b'\\').count() % 2 == 1;
    memchr::memchr_iter(b'"', bytes)
        .find(|&quote| !is_escaped(quote))
        .map_or(&[], |end| &bytes[end + 1..])
}

/// Gives each number its one form, so that `1.0` equals `1`, and checks the depth.
pub fn settle(value: &mut Value) -> Result<()> {
    fn walk(value: &mut Value, depth: usize) -> bool {
        match value {
            Value::Object(map) => depth < MAX_DEPTH && map.values_mut().all(|v| walk(v, depth + 1)),
            Value::Array(list) => depth < MAX_DEPTH && list.iter_mut().all(|v| walk(v, depth + 1)),
            Value::Number(number) if !number.is_i64() => {
                *value = number.as_f64().map_or(Value::Null, float);
                true
            }
            _ => true,
        }
    }
    if walk(value, 0) { Ok(()) } else { Err(limits::exceeded("levels of nesting", MAX_DEPTH)) }
}

/// Kubernetes writes a whole float without a point, and reads that back as an integer.
pub(super) fn float(number: f64) -> Value {
    let whole = (number.fract() == 0.0 && number.abs() < 1e19).then(|| number.to_string());
    whole.and_then(|digits| digits.parse::<i64>().ok()).map_or_else(|| number.into(), Value::from)
}
