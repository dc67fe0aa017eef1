//! What hashing knows of the built-in kinds, which never changes.
//!
//! A hash depends on a list's key fields, on the defaults that a selector such as `[protocol=TCP]`
//! matches, and on which kinds have a namespace. Stored hashes must stay comparable, so hashing has
//! its own copy of those facts and never reads the table of any Kubernetes version.

use std::sync::LazyLock;

use crate::kube::schema::{BuiltIn, Schemas};

const TABLE: &str = include_str!("frozen.txt");

pub fn frozen_schemas() -> &'static Schemas {
    static BUILT_IN: LazyLock<BuiltIn> = LazyLock::new(|| BuiltIn::read(TABLE));
    static SCHEMAS: LazyLock<Schemas> = LazyLock::new(|| Schemas::new(&BUILT_IN));
    &SCHEMAS
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_table_is_the_one_that_stored_hashes_were_made_with() {
        assert_eq!(
            crate::hash::sha256_hex(super::TABLE),
            "a0479f27e2cc1b063bccfaf0c3348412bed55602afd956ea5a9d4ad1ca311140"
        );
    }
}
