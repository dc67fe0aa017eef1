//! Ranges of the names of watches and clusters.

use super::{StoreResult, bad_cursor};
use crate::snapshot::could_begin_name;

/// The names with a prefix lie in this half-open range, since `~` sorts after all they may hold.
pub(super) fn name_range(prefix: &str) -> (String, String) {
    if could_begin_name(prefix) {
        (prefix.into(), format!("{prefix}~"))
    } else {
        Default::default()
    }
}

/// The same from a cursor on, which is the first name of its page.
pub(super) fn page_range(prefix: &str, cursor: Option<&str>) -> StoreResult<(String, String)> {
    let start = cursor.map(|cursor| {
        let name = hex::decode(cursor).ok().and_then(|name| String::from_utf8(name).ok());
        name.filter(|name| could_begin_name(name)).ok_or_else(bad_cursor)
    });
    let (from, to) = name_range(prefix);
    Ok((from.max(start.transpose()?.unwrap_or_default()), to))
}
