//! What the values of an enumeration mean, for the OpenAPI document, from their doc comments.

use serde::Serialize;
use strum::{EnumMessage, IntoEnumIterator};

/// A variant's doc comment, on one line.
pub(super) fn meaning_of(variant: &impl EnumMessage) -> String {
    variant.get_documentation().unwrap_or_default().trim().replace('\n', " ")
}

/// `summary`, and then a Markdown list of each value as JSON spells it, with its meaning. OpenAPI
/// has no place for the description of one value, so this goes in `#[schema(description = …)]`.
pub fn with_meanings<T: IntoEnumIterator + EnumMessage + Serialize>(summary: &str) -> String {
    let mut description = format!("{summary}\n");
    for variant in T::iter() {
        let value = serde_json::to_value(&variant).unwrap_or_default();
        let name = value.as_str().unwrap_or_default();
        description += &format!("\n- `{name}`: {}", meaning_of(&variant));
    }
    description
}
