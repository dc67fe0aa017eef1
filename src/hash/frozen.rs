//! What hashing knows of the built-in kinds, which never changes.
//!
//! A hash depends on a list's key fields, on the defaults that a selector such as `[protocol=TCP]`
//! matches, and on which kinds have a namespace. Stored hashes must stay comparable, so hashing has
//! its own copy of those facts and never reads the table of any Kubernetes version.

use crate::budget::Table;
use crate::kube::schema::{BuiltIn, KubernetesVersion, Schemas};

const TABLE: &str = include_str!("frozen.txt");

pub fn frozen_schemas() -> &'static Schemas {
    static BUILT_IN: Table<BuiltIn> = Table::new(|| BuiltIn::read(TABLE, KubernetesVersion::V1_34));
    static SCHEMAS: Table<Schemas> = Table::new(|| Schemas::new(&BUILT_IN));
    &SCHEMAS
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;
    use crate::hash::sha256_hex;
    use crate::kube::Resource;
    use crate::kube::schema::Shape;

    /// What hashing can ask of each type's fields, by the type and the field.
    type Facts = BTreeMap<String, String>;

    fn collect(mut shape: Shape, field_names: &BTreeSet<&str>, facts: &mut Facts) {
        while shape.is_collection() {
            shape = shape.item();
        }
        for name in field_names {
            let Some(field) = shape.named_field(name) else { continue };
            let keys = field.keyer().map(|keyer| keyer.names);
            let (default, omits_zero) = (field.default_value(), field.storage().omits_zero);
            let fact = format!("{keys:?} {default:?} {omits_zero} {}", field.is_opaque());
            if facts.insert(format!("{}.{name}", shape.type_name()), fact).is_none() {
                collect(field, field_names, facts);
            }
        }
    }

    /// The reader is shared with the tables of Kubernetes versions, so this pins what it makes of the
    /// table, not only the table's text.
    #[test]
    fn hashing_knows_what_it_knew_when_the_stored_hashes_were_made() {
        let field_lines = TABLE.lines().filter_map(|line| line.strip_prefix(' '));
        let field_names = field_lines.filter_map(|line| line.split(' ').next()).collect();
        let mut facts = Facts::new();
        for line in TABLE.lines() {
            let ["kind", api_version, kind, ..] = line.split(' ').collect::<Vec<_>>()[..] else {
                continue;
            };
            let resource = Resource {
                api_version: api_version.into(),
                kind: kind.into(),
                namespace: None,
                name: "".into(),
            };
            let scope = frozen_schemas().is_namespaced(&resource).to_string();
            facts.insert(format!("{api_version} {kind}"), scope);
            collect(frozen_schemas().kind(api_version, kind).shape, &field_names, &mut facts);
        }
        assert!(facts["core.v1.Container.ports"].contains(r#"["containerPort", "protocol"]"#));
        assert_eq!(
            sha256_hex(serde_json::to_string(&facts).unwrap()),
            "2796476505004d7c46dd7b6834b50eb5d49ecf5d3968192de635979253dd8541"
        );
    }
}
