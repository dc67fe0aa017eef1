//! APIServices, which hand a group's version to another server.

use crate::validate::at::At;
use crate::validate::rule::Rule::*;
use crate::validate::rule::Type;
use crate::validate::syntax::*;

pub(super) const TYPES: &[Type] = &[
    Type::kind("apiregistration.v1.APIService", PATH_SEGMENT).and(name_follows_spec),
    Type::named("apiregistration.v1.APIServiceSpec")
        .fields(&[
            ("group", &[Is(DNS_SUBDOMAIN)]),
            ("version", &[Required, Is(DNS_LABEL_WITH_LETTER)]),
            ("groupPriorityMinimum", &[Between(1, 20_000)]),
            ("versionPriority", &[Between(1, 1000)]),
        ])
        .and(spec),
    Type::named("apiregistration.v1.ServiceReference").fields(&[
        ("name", &[Required]),
        ("namespace", &[Required]),
        ("port", &[Between(1, 65535)]),
    ]),
];

fn name_follows_spec(service: At) {
    let (version, group) = (service.path("spec.version"), service.path("spec.group"));
    let name = format!("{}.{}", version.text(), group.text());
    require_name(service, &name, "must be `spec.version`, a dot and `spec.group`");
}

/// For a kind whose name follows from its spec. The server holds `generateName` to it too.
pub(super) fn require_name(object: At, wanted: &str, demand: &str) {
    for name in [object.path("metadata.name"), object.path("metadata.generateName")] {
        if !name.is_empty() && !name.is(wanted) {
            name.invalid(demand);
        }
    }
}

fn spec(spec: At) {
    if !spec.field("version").is("v1") {
        spec.field("group").require("unless `version` is v1");
    }
    if !spec.has("service") {
        spec.field("caBundle").forbid("without `service`");
        spec.field("insecureSkipTLSVerify").forbid("without `service`");
    } else if spec.has("caBundle") {
        spec.field("insecureSkipTLSVerify").forbid("together with `caBundle`");
    }
}
