//! What the codes of errors, warnings and reasons have in common.

use strum::{EnumMessage, IntoEnumIterator};
use utoipa::openapi::{Object, ObjectBuilder, Type};

/// An enum of stable names that clients match on. A variant's doc comment is written for users:
/// the OpenAPI document and `docs/codes.md` are made from it.
pub trait Code: Copy + Into<&'static str> + IntoEnumIterator + EnumMessage {
    fn name(self) -> &'static str {
        self.into()
    }

    /// The doc comment, on one line.
    fn meaning(self) -> String {
        self.get_documentation().unwrap_or_default().trim().replace('\n', " ")
    }

    /// A string, not an enumeration: a client generated from a closed list would fail on a code
    /// that a later release adds.
    fn openapi_schema() -> Object {
        let mut description = String::from("Stable. Later releases may add codes.\n");
        for code in Self::iter() {
            description += &format!("\n- `{}`: {}", code.name(), code.meaning());
        }
        ObjectBuilder::new()
            .schema_type(Type::String)
            .description(Some(description))
            .examples(Self::iter().take(1).map(Self::name))
            .build()
    }
}
