//! CustomResourceDefinitions, as objects. Nothing here judges a custom resource.

mod default;
mod empty;
mod list;
mod rules;
mod schema;
pub(super) mod version;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::admission::client::REVIEW_VERSIONS;
use super::api_service::require_name;
use crate::data::value::{Value, text};
use crate::diagnostic::RefusalCode;
use crate::validate::at::At;
use crate::validate::rule::Rule::*;
use crate::validate::rule::Type;
use crate::validate::syntax::*;

pub(super) const TYPES: &[Type] = &[
    Type::kind("apiextensions.v1.CustomResourceDefinition", DNS_SUBDOMAIN).and(|definition| {
        name_follows_spec(definition);
        approval(definition);
        version::keeps_stored(definition);
    }),
    Type::named("apiextensions.v1.CustomResourceDefinitionSpec").fields(&[
        ("group", &[Required, Is(DNS_SUBDOMAIN), Is(WITH_DOT)]),
        ("scope", &[Required, OneOf(&["Namespaced", "Cluster"])]),
        ("versions", &[Required, UniqueBy("name"), With(version::storage), With(empty::check)]),
        ("preserveUnknownFields", &[With(preserves_everything)]),
    ]),
    Type::named("apiextensions.v1.CustomResourceDefinitionNames")
        .fields(&[
            ("plural", &[Required, Is(DNS_LABEL_WITH_LETTER)]),
            ("singular", &[UnlessEmpty(&[Is(DNS_LABEL_WITH_LETTER)])]),
            ("kind", &[Required, Is(KIND)]),
            ("listKind", &[Is(KIND)]),
            ("shortNames", &[Each(&[Is(DNS_LABEL_WITH_LETTER)])]),
            ("categories", &[Each(&[Is(DNS_LABEL_WITH_LETTER)])]),
        ])
        .and(list_kind_differs),
    Type::named("apiextensions.v1.CustomResourceConversion").and(conversion),
];

pub(super) const KIND: Syntax = Syntax {
    test: |text| DNS_LABEL_WITH_LETTER.accepts(&text.to_lowercase()),
    demand: "must be at most 63 letters, digits and `-`, start with a letter, and end with a letter or digit",
};

const WITH_DOT: Syntax =
    Syntax { test: |text| text.contains('.'), demand: "must have a dot, such as `example.com`" };

const APPROVAL: &str = "api-approved.kubernetes.io";

fn name_follows_spec(definition: At) {
    let (plural, group) = (definition.path("spec.names.plural"), definition.path("spec.group"));
    let name = format!("{}.{}", plural.text(), group.text());
    require_name(definition, &name, "must be `spec.names.plural`, a dot and `spec.group`");
}

/// The groups of the Kubernetes project are reserved for the APIs that it has reviewed.
fn approval(definition: At) {
    let group = definition.path("spec.group").text();
    let is_under =
        |domain| group.strip_suffix(domain).is_some_and(|it| it.is_empty() || it.ends_with('.'));
    if !is_under("k8s.io") && !is_under("kubernetes.io") {
        return;
    }
    let approval = definition.path("metadata.annotations").field(APPROVAL);
    let is_link = approval.text().split_once("://").is_some_and(|(scheme, rest)| {
        let host = rest.split(['/', '?']).next().unwrap_or_default();
        let is_scheme =
            scheme.starts_with(char::is_alphabetic) && is_alphanumeric_or(scheme, "+-.");
        is_scheme && !host.is_empty() && !host.contains([' ', '#'])
    });
    if approval.is_empty() {
        let message = format!(
            "A group under k8s.io or kubernetes.io needs the annotation `{APPROVAL}`. Use a domain \
             of your own, or set it to the URL of the API's review."
        );
        approval.refuse(RefusalCode::Required, message);
    } else if !is_link && !approval.text().starts_with("unapproved") {
        approval.invalid("must be a URL, or a reason that starts with `unapproved`");
    }
}

/// Only a definition that was made through the first version of this API can still have it.
fn preserves_everything(flag: At) {
    let had_it =
        flag.old_object().is_some_and(|old| !old["spec"]["preserveUnknownFields"].is_null());
    if flag.is_true() && !had_it {
        flag.invalid("must be false: set `x-kubernetes-preserve-unknown-fields` in the schema");
    }
}

fn list_kind_differs(names: At) {
    if names.field("listKind").is(names.field("kind").text()) {
        names.field("listKind").invalid("must differ from `kind`");
    }
}

fn conversion(conversion: At) {
    let (strategy, webhook) = (conversion.field("strategy"), conversion.field("webhook"));
    strategy.check(&[Required, OneOf(&["None", "Webhook"])]);
    let client = webhook.field("clientConfig");
    client.set_exactly_when(strategy.is("Webhook"), "`strategy` is Webhook");
    if strategy.is("Webhook") {
        webhook.field("conversionReviewVersions").check(REVIEW_VERSIONS);
        client.field("caBundle").check(&[Since(31, &[With(bundle_stays_usable)])]);
    } else {
        webhook.field("conversionReviewVersions").forbid("unless `strategy` is Webhook");
    }
}

/// A placeholder passes on creation, but cannot replace a real bundle, or none.
fn bundle_stays_usable(bundle: At) {
    let is_placeholder = |bundle: &Value| {
        let pem = BASE64_STANDARD.decode(text(bundle)).unwrap_or_default();
        !pem.is_empty() && !String::from_utf8_lossy(&pem).contains("-----BEGIN CERTIFICATE-----")
    };
    let Some(old) = bundle.old_object() else { return };
    let old_bundle = old.at(&["spec", "conversion", "webhook", "clientConfig", "caBundle"]);
    if is_placeholder(bundle.value()) && !is_placeholder(old_bundle) {
        let demand = "must hold a certificate in PEM. Leave it out if a controller injects it";
        bundle.refuse_field(RefusalCode::Invalid, demand);
    }
}
