//! The `Accept` header.

use axum::http::{HeaderMap, header};
use mediatype::names::{_STAR, APPLICATION, GIF, HTML, IMAGE, JSON, MARKDOWN, Q, TEXT};
use mediatype::{MediaType, MediaTypeList, Name, ReadParams};

/// What a plan can be written as.
#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Json,
    Markdown,
    Html,
    /// What `driftgate plan` prints, with its colours.
    Terminal,
}

impl Format {
    /// Only a client that names another format gets it: to a wildcard, the answer is JSON.
    pub fn accepted(headers: &HeaderMap) -> Self {
        let weight_of = |kind, subtype| weight(headers, &MediaType::new(kind, subtype));
        let (json, markdown) = (weight_of(APPLICATION, JSON), weight_of(TEXT, MARKDOWN));
        // Unless it is told otherwise, Java's HttpURLConnection asks for HTML, GIF and JPEG.
        let is_javas_default = weight_of(IMAGE, GIF) > 0.0;
        let (html, any) = (weight_of(TEXT, HTML), weight_of(_STAR, _STAR));
        if weight_of(TEXT, Name::new_unchecked("x-ansi")) > json.max(markdown).max(html) {
            Self::Terminal
        } else if html > json.max(markdown) && html >= any && !is_javas_default {
            Self::Html
        } else if markdown > 0.0 && markdown >= json {
            Self::Markdown
        } else {
            Self::Json
        }
    }
}

/// 0 if the header does not name this type. A malformed entry does not spoil the others.
fn weight(headers: &HeaderMap, wanted: &MediaType) -> f32 {
    let lists = headers.get_all(header::ACCEPT).iter().filter_map(|value| value.to_str().ok());
    let mut named = lists.flat_map(MediaTypeList::new).flatten();
    let Some(entry) = named.find(|entry| entry.essence() == *wanted) else { return 0.0 };
    entry.get_param(Q).and_then(|weight| weight.as_str().parse().ok()).unwrap_or(1.0)
}
