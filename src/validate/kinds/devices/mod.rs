//! Dynamic resource allocation: claims on devices, their classes, and the slices that offer them.

pub(super) mod claim;
pub(super) mod slice;

use crate::validate::syntax::*;

/// Of an attribute or a capacity.
const ATTRIBUTE: Syntax = Syntax {
    test: is_attribute,
    demand: "must be at most 32 letters, digits and `_` that start with no digit, after an optional domain and `/`",
};

fn is_driver(text: &str) -> bool {
    text.len() <= 63 && is_dns_subdomain(&text.to_lowercase())
}

fn is_attribute(text: &str) -> bool {
    let is_identifier = |name: &str| name.len() <= 32 && C_IDENTIFIER.accepts(name);
    match text.split_once('/') {
        None => is_identifier(text),
        // The server does not look at a name with several slashes.
        Some((_, name)) if name.contains('/') => true,
        Some((domain, name)) => is_driver(domain) && is_identifier(name),
    }
}
