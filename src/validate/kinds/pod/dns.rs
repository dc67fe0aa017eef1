//! How a Pod resolves names.

use crate::validate::at::At;
use crate::validate::rule::Rule::*;
use crate::validate::syntax::*;

/// With the spaces between the domains.
const MAX_SEARCH_BYTES: usize = 2048;

const SEARCH_DOMAIN: Syntax =
    Syntax { test: |text| is_dns_subdomain(without_root(text)), demand: DNS_SUBDOMAIN.demand };

const RELAXED_SEARCH_DOMAIN: Syntax = Syntax {
    test: |text| {
        let domain = without_root(text);
        text == "." || (domain.len() <= 253 && domain.split('.').all(is_relaxed_part))
    },
    demand: "must be a domain of at most 253 lower-case letters, digits, `-`, `_` and `.`",
};

fn is_relaxed_part(part: &str) -> bool {
    is_dns_subdomain(&part.strip_prefix('_').unwrap_or(part).replace('_', "-"))
}

pub(super) fn check(spec: At) {
    let config = spec.field("dnsConfig");
    if spec.field("dnsPolicy").is("None") {
        config.field("nameservers").require("when `dnsPolicy` is None");
    }
    config.field("nameservers").check(&[MaxItems(3), Each(&[Is(IP)])]);
    let searches = config.field("searches");
    searches.check(&[
        MaxItems(32),
        Before(33, &[Each(&[Is(SEARCH_DOMAIN)])]),
        Since(33, &[Each(&[Is(RELAXED_SEARCH_DOMAIN)])]),
    ]);
    if searches.items().map(|domain| domain.len() + 1).sum::<usize>() > MAX_SEARCH_BYTES + 1 {
        searches.invalid(format!("must be at most {MAX_SEARCH_BYTES} bytes in all"));
    }
    for option in config.field("options").items() {
        option.field("name").check(&[Required]);
    }
}
