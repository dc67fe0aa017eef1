//! What the codes of errors, warnings and reasons have in common.

use serde::Serialize;
use strum::{EnumMessage, IntoEnumIterator};
use utoipa::openapi::{Object, ObjectBuilder, Type};

use super::meanings::{meaning_of, with_meanings};

/// An enum of stable names that clients match on. A variant's doc comment is written for users:
/// the OpenAPI document and `docs/codes.md` are made from it.
pub trait Code: Copy + Into<&'static str> + IntoEnumIterator + EnumMessage + Serialize {
    fn name(self) -> &'static str {
        self.into()
    }

    /// The doc comment, on one line.
    fn meaning(self) -> String {
        meaning_of(&self)
    }

    /// A string, not an enumeration: a client generated from a closed list would fail on a code
    /// that a later release adds.
    fn openapi_schema() -> Object {
        let description = with_meanings::<Self>("Stable. Later releases may add codes.");
        ObjectBuilder::new()
            .schema_type(Type::String)
            .description(Some(description))
            .examples(Self::iter().take(1).map(Self::name))
            .build()
    }
}
