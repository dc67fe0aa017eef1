//! What is known of each kind beyond its schema, in a file for each family.
//!
//! A family lists its kinds as [`KnownKind`]s, and the defaults that depend on other fields as
//! [`Defaults`]. The generated table has all other defaults.

mod autoscaling;
mod cluster;
mod config;
mod devices;
mod extensions;
mod fields;
mod job;
mod network;
mod pod;
mod rbac;
mod service;
mod storage;
mod workloads;

use foldhash::HashMap;

pub use autoscaling::{ScaleTarget, convert_autoscaler};
pub use config::{
    SECRET_FIELDS, SOPS_FIELDS, config_keys, fold_string_data, has_config_key, has_sops_record,
    is_config, is_secret, is_sops_encrypted,
};
pub(super) use pod::drop_mounts_of_lost_volumes;
pub use pod::{
    APP_ARMOR_ANNOTATION, SERVICE_ACCOUNT, account_left_behind, aliases, template_spec_fields,
};
pub use workloads::count_template_change;

use super::filled_in::FilledIn;
use super::immutable::Edit;
use crate::budget::Table;
use crate::data::value::{Map, Value};
use crate::kube::Resource;
use crate::kube::schema::{KubernetesVersion, Shape};

const FAMILIES: &[Family] = &[
    autoscaling::FAMILY,
    cluster::FAMILY,
    config::FAMILY,
    devices::FAMILY,
    extensions::FAMILY,
    job::FAMILY,
    network::FAMILY,
    pod::FAMILY,
    rbac::FAMILY,
    service::FAMILY,
    storage::FAMILY,
    workloads::FAMILY,
];

/// What Kubernetes' controllers put into the metadata of more than one kind.
pub(super) const ON_EVERY_KIND: &[FilledIn] = &[
    FilledIn::once(r#"metadata.finalizers[="kubernetes.io/*"]"#),
    FilledIn::once(r#"metadata.finalizers[="service.kubernetes.io/*"]"#),
    FilledIn::once(r#"metadata.finalizers[="networking.k8s.io/*"]"#),
    FilledIn::once(r#"metadata.finalizers[="batch.kubernetes.io/*"]"#),
    // A deletion that waits for an object's dependents, or leaves them behind, adds one of these.
    FilledIn::once("metadata.finalizers[=foregroundDeletion]"),
    FilledIn::once("metadata.finalizers[=orphan]"),
    FilledIn::once(r#"metadata.annotations["deployment.kubernetes.io/*"]"#),
];

/// How the `key` starts of what admission adds to an `admitted_list`.
pub(super) const ADMITTED_KEY_PREFIX: &str = "node.kubernetes.io/";

struct Family {
    kinds: &'static [KnownKind],
    defaults: &'static [Defaults],
}

/// What Kubernetes does to one kind. Start from [`KnownKind::named`] and set what is particular.
pub struct KnownKind {
    group: &'static str,
    kind: &'static str,
    /// As the built-in table has it, such as `apps.v1.Deployment`.
    pub(super) type_name: &'static str,

    /// What Kubernetes puts on the object after it is sent.
    pub(super) filled_in: &'static [FilledIn],
    /// Whether `filled_in` applies to this object.
    pub(super) is_filled_into: fn(object: &Value) -> bool,
    /// A list in `spec` to which admission appends tolerations or taints.
    pub(super) admitted_list: Option<&'static str>,
    /// Puts back what admission added to the live object and would add again.
    pub(super) readmit: fn(merged: &mut Value, live: &Value),

    /// What the server changes in an update by looking at the object that it replaces. Both are as
    /// stored.
    pub(super) on_update: fn(new: &mut Value, old: &Value),
    /// No manager owns anything in its `spec`.
    pub has_unowned_spec: bool,

    /// Fields in which the server refuses every change. List items are left out of these paths.
    pub(super) immutable: &'static [&'static str],
    /// More of those, each with the last version of Kubernetes in which it is one.
    pub(super) immutable_until: &'static [(&'static str, KubernetesVersion)],
    /// Whether the server refuses a change for a reason that `immutable` cannot express.
    pub(super) refuses: fn(&Edit) -> bool,

    /// What is lost with this object, to end the sentence "Deleting this Kind …".
    pub data_loss: fn(object: &Value) -> Option<&'static str>,
    /// Whether Kubernetes deletes this object by itself once it has done its work.
    pub expires: fn(object: &Value) -> bool,
}

/// For a kind that has nothing particular.
static ORDINARY: KnownKind = KnownKind::named("", "", "");

impl KnownKind {
    const fn named(group: &'static str, kind: &'static str, type_name: &'static str) -> Self {
        Self {
            group,
            kind,
            type_name,
            filled_in: &[],
            is_filled_into: |_| true,
            admitted_list: None,
            readmit: |_, _| {},
            on_update: |_, _| {},
            has_unowned_spec: false,
            immutable: &[],
            immutable_until: &[],
            refuses: |_| false,
            data_loss: |_| None,
            expires: |_| false,
        }
    }

    pub(super) fn all() -> impl Iterator<Item = &'static Self> {
        FAMILIES.iter().flat_map(|family| family.kinds)
    }

    /// By the shape of a whole object, for what holds in one API version.
    pub fn of(shape: Shape) -> &'static Self {
        static BY_TYPE: Table<HashMap<&str, &KnownKind>> =
            Table::new(|| KnownKind::all().map(|known| (known.type_name, known)).collect());
        BY_TYPE.get(shape.type_name()).copied().unwrap_or(&ORDINARY)
    }

    /// By group and kind, for what holds in every API version, also one that has no schema.
    pub fn in_any_version(resource: &Resource) -> &'static Self {
        Self::all().find(|known| resource.is(known.group, known.kind)).unwrap_or(&ORDINARY)
    }
}

/// The defaults of one type that depend on its other fields.
struct Defaults {
    type_name: &'static str,
    /// It sees the type after everything inside it has been normalised.
    fill: fn(&mut Map, Context),
}

/// Where the map is that [`Defaults`] are filled into.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub shape: Shape<'a>,
    /// It is the whole object, not a template inside another.
    pub is_root: bool,
}

pub(super) fn fill_defaults(map: &mut Map, context: Context) {
    static BY_TYPE: Table<HashMap<&str, &Defaults>> = Table::new(|| {
        let all = FAMILIES.iter().flat_map(|family| family.defaults);
        all.map(|defaults| (defaults.type_name, defaults)).collect()
    });
    if let Some(defaults) = BY_TYPE.get(context.shape.type_name()) {
        (defaults.fill)(map, context);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::kube::schema::Schemas;

    const TABLE: &str = include_str!("../../kube/schema/builtin.txt");

    /// A misspelt or repeated name would switch a rule off without a word.
    #[test]
    fn every_kind_and_immutable_field_is_in_the_table_once() {
        let schemas = Schemas::new(KubernetesVersion::LATEST.built_in());
        let mut seen = BTreeSet::new();
        for known in KnownKind::all() {
            let version = known.type_name.split('.').nth(1).unwrap();
            let api_version = format!("{}/{version}", known.group);
            let shape = schemas.kind(api_version.trim_start_matches('/'), known.kind).shape;
            assert_eq!(shape.type_name(), known.type_name);
            assert!(seen.insert(known.type_name), "{} is listed twice", known.type_name);
            let formerly = known.immutable_until.iter().map(|(path, _)| path);
            for path in known.immutable.iter().chain(formerly) {
                let field = path.split('.').try_fold(shape, |shape, name| {
                    shape.named_field(name).or(shape.item().named_field(name))
                });
                assert!(field.is_some(), "{} has no {path}", known.type_name);
            }
        }
    }

    #[test]
    fn every_type_with_defaults_is_in_the_table_once() {
        let types = TABLE.lines().filter_map(|line| line.strip_prefix("type ")?.split(' ').next());
        let mut unclaimed: BTreeSet<&str> = types.collect();
        for defaults in FAMILIES.iter().flat_map(|family| family.defaults) {
            assert!(unclaimed.remove(defaults.type_name), "{}", defaults.type_name);
        }
    }
}
