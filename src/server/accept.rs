//! The `Accept` header.

use axum::http::{HeaderMap, header};
use mediatype::names::{APPLICATION, JSON, MARKDOWN, Q, TEXT};
use mediatype::{MediaType, MediaTypeList, ReadParams};

/// Only a client that names Markdown gets it: to a wildcard, the answer is JSON.
pub fn prefers_markdown(headers: &HeaderMap) -> bool {
    let markdown = weight(headers, &MediaType::new(TEXT, MARKDOWN));
    markdown > 0.0 && markdown >= weight(headers, &MediaType::new(APPLICATION, JSON))
}

/// 0 if the header does not name this type. A malformed entry does not spoil the others.
fn weight(headers: &HeaderMap, wanted: &MediaType) -> f32 {
    let lists = headers.get_all(header::ACCEPT).iter().filter_map(|value| value.to_str().ok());
    let mut named = lists.flat_map(MediaTypeList::new).flatten();
    let Some(entry) = named.find(|entry| entry.essence() == *wanted) else { return 0.0 };
    entry.get_param(Q).and_then(|weight| weight.as_str().parse().ok()).unwrap_or(1.0)
}
