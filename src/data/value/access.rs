//! Reading values whose form nobody has checked.

use super::{Map, Value};

/// A string's text; empty for anything else.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A list's items; none for anything else.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The map at `key`, made anew if something else or nothing is there.
pub fn map_at<'a>(map: &'a mut Map, key: &str) -> &'a mut Map {
    if !map.get(key).is_some_and(Value::is_object) {
        map.insert(key.into(), Map::new().into());
    }
    map.get_mut(key).and_then(Value::as_object_mut).expect("a map was just put there")
}

pub fn or_null(value: Option<&Value>) -> &Value {
    value.unwrap_or(&Value::Null)
}

/// The keys of two maps in order, each with its value on both sides.
pub fn zip_fields<'a>(
    left: &'a Map,
    right: &'a Map,
) -> impl Iterator<Item = (&'a str, Option<&'a Value>, Option<&'a Value>)> {
    let (mut left, mut right) = (left.iter().peekable(), right.iter().peekable());
    std::iter::from_fn(move || {
        let order = match (left.peek(), right.peek()) {
            (Some((l, _)), Some((r, _))) => l.cmp(r),
            (l, r) => r.is_some().cmp(&l.is_some()),
        };
        let (l, r) = (left.next_if(|_| order.is_le()), right.next_if(|_| order.is_ge()));
        Some((l.or(r)?.0.as_str(), l.map(|(_, value)| value), r.map(|(_, value)| value)))
    })
}

/// How many values this one is made of. Long text counts for more.
pub fn size(value: &Value) -> usize {
    const BYTES_PER_VALUE: usize = 64;
    1 + match value {
        Value::Object(map) => {
            map.iter().map(|(key, value)| key.len() / BYTES_PER_VALUE + size(value)).sum()
        }
        Value::Array(list) => list.iter().map(size).sum(),
        other => text(other).len() / BYTES_PER_VALUE,
    }
}
