//! Rules that several families of kinds share.

use serde::de::IgnoredAny;

use crate::validate::at::At;
use crate::validate::rule::Rule::{self, *};
use crate::validate::syntax::*;

pub const PORT: Rule = Between(1, 65535);
pub const PORT_OR_NAME: &[Rule] = &[PORT, Is(PORT_NAME)];
pub const PROTOCOL: &[Rule] = &[OneOf(&["TCP", "UDP", "SCTP"])];
pub const NOT_NEGATIVE: &[Rule] = &[AtLeast(0)];
pub const REQUIRED: &[Rule] = &[Required];
pub const PREEMPTION_POLICY: &[Rule] = &[OneOf(&["PreemptLowerPriority", "Never"])];
pub const TAINT_EFFECT: Rule = OneOf(&["NoSchedule", "PreferNoSchedule", "NoExecute"]);

/// A number of Pods, or a percentage of them.
pub const COUNT_OR_PERCENT: &[Rule] = &[AtLeast(0), Is(PERCENT)];
pub const COUNT_OR_SHARE: &[Rule] = &[AtLeast(0), Is(PERCENT), Is(AT_MOST_ALL)];

const PERCENT: Syntax = Syntax {
    test: |text| text.strip_suffix('%').is_some_and(is_digits),
    demand: "must be a number without quotes, or a percentage such as 25%",
};

const AT_MOST_ALL: Syntax = Syntax {
    test: |text| percent(text).is_none_or(|percent| percent <= 100),
    demand: "must be at most 100%",
};

fn percent(text: &str) -> Option<i64> {
    text.strip_suffix('%')?.parse().ok()
}

/// Whether a count or a percentage is zero.
pub fn is_none_at_all(count: At) -> bool {
    count.int().or_else(|| percent(count.text())) == Some(0)
}

pub const CSI_DRIVER: &[Rule] = &[
    Required,
    MaxBytes(63),
    Is(Syntax {
        test: |text| is_dns_subdomain(&text.to_lowercase()),
        demand: "must be letters, digits, `-` and `.`, with a letter or digit at each end and beside each dot",
    }),
];

/// The ports of a Service or of its Endpoints.
pub fn named_if_several(ports: At) {
    for port in ports.items().filter(|_| ports.len() > 1) {
        port.field("name").require("when there is more than one port");
    }
}

/// Of a list of networks.
pub fn one_of_each_family(networks: At) {
    let families = networks.items().filter_map(|it| Network::parse(it.text()));
    let (v4, v6): (Vec<_>, Vec<_>) = families.partition(|network| network.address.is_ipv4());
    if v4.len() > 1 || v6.len() > 1 {
        networks.invalid("can hold only one network of each family");
    }
}

/// For the annotations that stood in for a list before it had a field. Its items are not read.
pub const JSON_LIST: Syntax = Syntax {
    test: |text| text.is_empty() || serde_json::from_str::<Option<Vec<IgnoredAny>>>(text).is_ok(),
    demand: "must hold a JSON list",
};
