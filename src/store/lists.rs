//! Statements that take a list.
//!
//! The stores have no array type in common, so a list is sent as a JSON object, and each store has its own
//! words for reading one.

use serde::{Serialize, Serializer};

use super::Store;

pub(super) struct ListStatement {
    pub postgres: &'static str,
    pub sqlite: &'static str,
}

/// `entries("$n")` gives the object's rows of `key` and `value`. `among("key", "$n")` tests whether a
/// value is among those keys, in a way that lets Postgres look each one up in an index.
macro_rules! list_statement {
    ($($part:literal $(entries($entries:literal))? $(among($among:literal, $list:literal))?),+) => {
        ListStatement {
            postgres: concat!($(
                $part,
                $("json_each_text(CAST(", $entries, " AS json))",)?
                $("= ANY (ARRAY(SELECT ", $among, " FROM json_each_text(CAST(", $list, " AS json))))",)?
            )+),
            sqlite: concat!($(
                $part,
                $("json_each(", $entries, ")",)?
                $("IN (SELECT ", $among, " FROM json_each(", $list, "))",)?
            )+),
        }
    };
}
pub(super) use list_statement;

impl Store {
    pub(super) fn spelling(&self, statement: &ListStatement) -> &'static str {
        if self.is_postgres() { statement.postgres } else { statement.sqlite }
    }
}

/// A JSON object in which a key may repeat.
pub(super) fn as_entries(
    entries: impl IntoIterator<Item = (impl Serialize, impl Serialize)>,
) -> String {
    let mut json = Vec::new();
    let written = serde_json::Serializer::new(&mut json).collect_map(entries);
    written.ok().and_then(|()| String::from_utf8(json).ok()).expect("texts and numbers serialise")
}

pub(super) fn as_keys(keys: impl IntoIterator<Item = impl Serialize>) -> String {
    as_entries(keys.into_iter().map(|key| (key, ())))
}
