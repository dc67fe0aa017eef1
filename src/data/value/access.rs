//! Reading values whose form nobody has checked.

use foldhash::HashSet;

use super::{Map, Value, compare};
use crate::budget;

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
            (Some((l, _)), Some((r, _))) => compare(l, r),
            (l, r) => r.is_some().cmp(&l.is_some()),
        };
        let (l, r) = (left.next_if(|_| order.is_le()), right.next_if(|_| order.is_ge()));
        Some((l.or(r)?.0.as_str(), l.map(|(_, value)| value), r.map(|(_, value)| value)))
    })
}

/// Whether one map stands in several places of the value, as a default can. The values inside it
/// then have one address for all those places.
pub fn has_map_twice(value: &Value) -> bool {
    fn search(value: &Value, seen: &mut HashSet<*const Value>) -> bool {
        let Some(map) = value.as_object() else {
            return items(value).iter().any(|item| search(item, seen));
        };
        budget::make_room(0);
        map.values().next().is_some_and(|first| !seen.insert(first))
            || map.values().any(|field| search(field, seen))
    }
    search(value, &mut HashSet::default())
}

/// Unlike a clone, it shares no map.
pub fn deep_copy(value: &Value) -> Value {
    match value {
        Value::Object(map) => {
            map.iter().map(|(key, field)| (key.clone(), deep_copy(field))).collect()
        }
        Value::Array(list) => {
            budget::make_room(size_of_val(list.as_slice()));
            list.iter().map(deep_copy).collect()
        }
        scalar => scalar.clone(),
    }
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
