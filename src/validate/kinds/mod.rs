//! The API server's rules, in a file for each family of kinds. Each lists its [`Type`]s.

mod admission;
mod api_service;
mod autoscaling;
mod certificates;
mod cluster;
mod common;
mod config;
mod crd;
mod devices;
mod endpoints;
mod events;
mod flow_control;
mod ingress;
mod job;
mod network;
mod pod;
mod quota;
mod rbac;
mod resources;
mod service;
mod storage;
mod workloads;

use foldhash::HashMap;

pub(super) use workloads::READS_STATEFUL_TEMPLATES;

use super::rule::Type;
use crate::budget::Table;
use crate::kube::schema::Shape;

const FAMILIES: &[&[Type]] = &[
    admission::client::TYPES,
    admission::matching::TYPES,
    admission::policy::TYPES,
    admission::webhook::TYPES,
    api_service::TYPES,
    autoscaling::TYPES,
    certificates::TYPES,
    cluster::TYPES,
    config::TYPES,
    crd::TYPES,
    crd::version::TYPES,
    devices::claim::TYPES,
    devices::slice::TYPES,
    endpoints::TYPES,
    events::TYPES,
    flow_control::BETA_TYPES,
    flow_control::TYPES,
    ingress::TYPES,
    job::TYPES,
    network::TYPES,
    pod::TYPES,
    pod::container::TYPES,
    pod::env::TYPES,
    pod::scheduling::TYPES,
    pod::security::TYPES,
    pod::volumes::TYPES,
    quota::TYPES,
    rbac::TYPES,
    service::TYPES,
    storage::claim::TYPES,
    storage::classes::TYPES,
    storage::sources::TYPES,
    storage::volume::TYPES,
    workloads::TYPES,
];

/// None for a type that has no rules of its own.
pub(super) fn rules_of(shape: Shape) -> Option<&'static Type> {
    static BY_NAME: Table<HashMap<&str, &Type>> = Table::new(|| {
        FAMILIES.iter().copied().flatten().map(|rules| (rules.name, rules)).collect()
    });
    BY_NAME.get(shape.type_name()).copied()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    const TABLE: &str = include_str!("../../kube/schema/builtin.txt");

    /// A misspelt or repeated name would switch a rule off without a word.
    #[test]
    fn every_type_and_field_with_rules_is_in_the_table_once() {
        let mut known = BTreeSet::new();
        let mut type_name = "";
        for line in TABLE.lines() {
            match line.split(' ').collect::<Vec<_>>()[..] {
                ["type", name, ..] => type_name = name,
                ["", field, ..] => _ = known.insert((type_name, field)),
                _ => {}
            }
        }
        let mut seen = BTreeSet::new();
        for rules in FAMILIES.iter().copied().flatten() {
            assert!(seen.insert(rules.name), "{} is listed twice", rules.name);
            assert!(known.iter().any(|(name, _)| *name == rules.name), "{}", rules.name);
            for (field, _) in rules.fields {
                assert!(known.contains(&(rules.name, field)), "{} has no {field}", rules.name);
            }
        }
    }
}
