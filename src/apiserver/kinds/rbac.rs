//! Who may do what: roles, their bindings, service accounts and certificate requests.

use super::fields::{fill, get, keep_old_spec, maps_in};
use super::{Context, Defaults, Family, KnownKind};
use crate::apiserver::filled_in::FilledIn;
use crate::data::value::{Map, text};

const GROUP: &str = "rbac.authorization.k8s.io";

pub(super) const FAMILY: Family = Family {
    kinds: &[
        KnownKind {
            filled_in: &[FilledIn::returns("rules")],
            is_filled_into: |role| role["aggregationRule"].is_object(),
            ..KnownKind::named(GROUP, "ClusterRole", "rbac.v1.ClusterRole")
        },
        KnownKind {
            // Before 1.24, the token controller listed a Secret in every account.
            filled_in: &[FilledIn::once(r#"secrets[name="*-token-?????"]"#)],
            ..KnownKind::named("", "ServiceAccount", "core.v1.ServiceAccount")
        },
        KnownKind {
            immutable: &["roleRef"],
            ..KnownKind::named(GROUP, "ClusterRoleBinding", "rbac.v1.ClusterRoleBinding")
        },
        KnownKind {
            immutable: &["roleRef"],
            ..KnownKind::named(GROUP, "RoleBinding", "rbac.v1.RoleBinding")
        },
        KnownKind {
            filled_in: &[
                FilledIn::returns("spec.extra"),
                FilledIn::returns("spec.groups"),
                FilledIn::returns("spec.uid"),
                FilledIn::returns("spec.username"),
            ],
            // The server ignores every change to a request's spec.
            on_update: keep_old_spec,
            has_unowned_spec: true,
            ..KnownKind::named(
                "certificates.k8s.io",
                "CertificateSigningRequest",
                "certificates.v1.CertificateSigningRequest",
            )
        },
    ],
    defaults: &[
        Defaults { type_name: "core.v1.ServiceAccount", fill: service_account },
        Defaults { type_name: "rbac.v1.Subject", fill: subject },
    ],
};

/// Of a reference to a Secret, the server keeps only the name.
fn service_account(account: &mut Map, _: Context) {
    for secret in maps_in(account, "secrets") {
        secret.retain(|key, _| key == "name");
    }
}

fn subject(subject: &mut Map, _: Context) {
    if matches!(text(get(subject, "kind")), "User" | "Group") {
        fill(subject, "apiGroup", GROUP);
    }
}
