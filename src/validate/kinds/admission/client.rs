//! How the API server reaches a webhook, for admission and for a CRD's conversion alike.

use crate::diagnostic::RefusalCode;
use crate::validate::at::At;
use crate::validate::rule::Rule::{self, *};
use crate::validate::rule::Type;
use crate::validate::syntax::url::has_whole_escapes;
use crate::validate::syntax::*;

pub const TYPES: &[Type] = &[
    Type::named("admissionregistration.v1.WebhookClientConfig").and(client_config),
    Type::named("admissionregistration.v1.ServiceReference").fields(SERVICE),
    Type::named("apiextensions.v1.WebhookClientConfig").and(client_config),
    Type::named("apiextensions.v1.ServiceReference").fields(SERVICE),
];

pub const REVIEW_VERSIONS: &[Rule] =
    &[Required, Unique, Each(&[Is(DNS_LABEL_WITH_LETTER)]), With(has_known_version)];

const SERVICE: &[(&str, &[Rule])] = &[
    ("name", &[Required]),
    ("namespace", &[Required]),
    ("port", &[Between(1, 65535)]),
    ("path", &[UnlessEmpty(&[Is(SERVICE_PATH)])]),
];

const SERVICE_PATH: Syntax = Syntax {
    test: |text| {
        let Some(parts) = text.strip_prefix('/') else { return false };
        let inner = parts.strip_suffix('/').unwrap_or(parts);
        parts.is_empty() || inner.split('/').all(is_dns_subdomain)
    },
    demand: "must start with `/`, and each of its parts must be lower-case letters, digits, `-` and `.`, with a letter or digit at each end",
};

fn has_known_version(versions: At) {
    if !versions.items().any(|version| version.is("v1") || version.is("v1beta1")) {
        versions.invalid("must include v1 or v1beta1");
    }
}

fn client_config(config: At) {
    config.exactly_one_of(&["service", "url"]);
    let url = config.field("url");
    // The message leaves the value out, since it may hold a password.
    if let Some(demand) = url.value().as_str().and_then(unmet_by_url) {
        url.refuse_field(RefusalCode::Invalid, demand);
    }
}

/// As Go reads a URL. The `url` crate follows browsers, which mend much of what Go refuses.
fn unmet_by_url(url: &str) -> Option<&'static str> {
    let (url, fragment) = url.split_once('#').unwrap_or((url, ""));
    let (address, query) = url.split_once('?').unwrap_or((url, ""));
    let Some((_, rest)) = address.split_once("://").filter(|it| it.0.eq_ignore_ascii_case("https"))
    else {
        return Some("must start with `https://`");
    };
    let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
    if host.contains('@') {
        Some("cannot hold a user or a password")
    } else if !query.is_empty() || !fragment.is_empty() {
        Some("cannot have a query or a fragment")
    } else if !is_host_and_port(host) {
        Some("must have a host after `https://`, with at most a port's number after it")
    } else if path.contains(|c: char| c.is_ascii_control()) {
        Some("cannot hold a control character, such as a line break")
    } else if !has_whole_escapes(rest) {
        Some("must have two hexadecimal digits after each `%`")
    } else {
        None
    }
}

fn is_host_and_port(text: &str) -> bool {
    let port = if text.starts_with('[') {
        let Some((_, after)) = text.rsplit_once(']') else { return false };
        after
    } else {
        text.rfind(':').map_or("", |colon| &text[colon..])
    };
    let is_number = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_digit());
    let is_refused = |c: char| c.is_ascii_control() || " \\^`{|}".contains(c);
    !text.is_empty()
        && !text.contains(is_refused)
        && (port.is_empty() || port.strip_prefix(':').is_some_and(is_number))
}
