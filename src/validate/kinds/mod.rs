//! The API server's rules, in a file for each family of kinds. Each lists its [`Type`]s.

use foldhash::HashMap;

use super::rule::Type;
use crate::budget::Table;
use crate::kube::schema::Shape;

const FAMILIES: &[&[Type]] = &[];

/// None for a type that has no rules of its own.
pub(super) fn rules_of(shape: Shape) -> Option<&'static Type> {
    static BY_NAME: Table<HashMap<&str, &Type>> = Table::new(|| {
        FAMILIES.iter().copied().flatten().map(|rules| (rules.name, rules)).collect()
    });
    BY_NAME.get(shape.type_name()).copied()
}
