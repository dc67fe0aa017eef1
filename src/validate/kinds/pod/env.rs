//! Environment variables, and the Pod's own fields as they and volumes can show them.

use foldhash::HashSet;

use crate::diagnostic::WarningCode;
use crate::validate::at::{At, either};
use crate::validate::rule::Rule::{self, *};
use crate::validate::rule::Type;
use crate::validate::syntax::*;

const NAME: &[Rule] = &[Required, Before(32, &[Is(STRICT_NAME)]), Is(PRINTABLE_NAME)];
const KEY_SELECTOR: &[(&str, &[Rule])] =
    &[("key", &[Required, Is(CONFIG_KEY)]), ("name", &[Required, Is(DNS_SUBDOMAIN)])];
const WHOLE_SOURCE: &[(&str, &[Rule])] = &[("name", &[Required, Is(SOURCE_NAME)])];

pub const TYPES: &[Type] = &[
    Type::named("core.v1.EnvVar")
        .fields(&[("name", NAME)])
        .and(|variable| variable.at_most_one_of(&["value", "valueFrom"])),
    Type::named("core.v1.EnvVarSource").and(source),
    Type::named("core.v1.ConfigMapKeySelector").fields(KEY_SELECTOR),
    Type::named("core.v1.SecretKeySelector").fields(KEY_SELECTOR),
    Type::named("core.v1.EnvFromSource")
        .fields(&[("prefix", &[UnlessEmpty(NAME)])])
        .and(|source| source.exactly_one_of(&["configMapRef", "secretRef"])),
    Type::named("core.v1.ConfigMapEnvSource").fields(WHOLE_SOURCE),
    Type::named("core.v1.SecretEnvSource").fields(WHOLE_SOURCE),
    Type::named("core.v1.ObjectFieldSelector").fields(&[("apiVersion", &[OneOf(&["v1"])])]),
    Type::named("core.v1.ResourceFieldSelector").and(resource_field),
];

const STRICT_NAME: Syntax = Syntax {
    test: |text| is_file_name(text) && !text.starts_with(|c: char| c.is_ascii_digit()),
    demand: "must be letters, digits, `_`, `-` and `.` before Kubernetes 1.32, and cannot start with a digit",
};

const PRINTABLE_NAME: Syntax = Syntax {
    test: |text| text.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'='),
    demand: "must be printable ASCII without `=`",
};

/// The server checks this name as the start of one.
const SOURCE_NAME: Syntax =
    Syntax { test: |text| DNS_SUBDOMAIN.accepts_start(text), demand: DNS_SUBDOMAIN.demand };

pub(super) fn warn_of_repeats(variables: At) {
    let mut seen = HashSet::default();
    for name in variables.items().map(|variable| variable.field("name")) {
        if !seen.insert(name.text()) {
            name.warn(WarningCode::ServerWarning, "repeats an earlier variable's, and hides it");
        }
    }
}

fn source(source: At) {
    const FIELDS: &[&str] = &[
        "metadata.name",
        "metadata.namespace",
        "metadata.uid",
        "spec.nodeName",
        "spec.serviceAccountName",
        "status.hostIP",
        "status.hostIPs",
        "status.podIP",
        "status.podIPs",
    ];
    source.exactly_one_of(&["fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef"]);
    // `spec.host` is an old name for `spec.nodeName`.
    if !source.path("fieldRef.fieldPath").is("spec.host") {
        pod_field(source.field("fieldRef"), FIELDS);
    }
}

/// A `fieldRef` may name one of `allowed`, or one label or annotation.
pub(super) fn pod_field(reference: At, allowed: &[&str]) {
    let path = reference.field("fieldPath");
    if !reference.is_set() || !path.check(&[Required]) || allowed.contains(&path.text()) {
        return;
    }
    let is_valid = match path.text().strip_suffix("']").and_then(|it| it.split_once("['")) {
        Some(("metadata.labels", key)) => is_qualified_name(key),
        Some(("metadata.annotations", key)) => is_qualified_name(&key.to_lowercase()),
        _ => false,
    };
    if !is_valid {
        let entries = ["metadata.labels['KEY']", "metadata.annotations['KEY']"];
        let choices = allowed.iter().chain(&entries).map(|choice| choice.to_string());
        path.invalid(format!("must be {}", either(choices)));
    }
}

fn resource_field(selector: At) {
    const SIZES: &[&str] =
        &["1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"];
    let resource = selector.field("resource");
    let divisors = match resource.text().split_once('.') {
        Some(("limits" | "requests", "cpu")) => &["1", "1m"],
        Some(("limits" | "requests", "memory" | "ephemeral-storage")) => SIZES,
        Some(("limits" | "requests", name)) if name.starts_with("hugepages-") => SIZES,
        _ => {
            let demand = "must be `limits.` or `requests.` and then cpu, memory, ephemeral-storage or hugepages-SIZE";
            return resource.invalid(demand);
        }
    };
    let divisor = selector.field("divisor");
    if divisor.amount().is_some_and(|amount| amount != 0) {
        divisor.check(&[OneOf(divisors)]);
    }
}
