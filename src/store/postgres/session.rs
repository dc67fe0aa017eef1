//! What the store needs of a Postgres session, whatever the server's or the role's defaults are.

use sqlx::{Executor, PgConnection, Row};

/// The first keeps a replica that froze from holding a watch's lock for ever. The second is short
/// because the store waits for a lock by trying again, which leaves the connection to others in
/// between. The third ends a statement that the store has given up on.
macro_rules! limits {
    ($set:literal) => {
        concat!(
            concat!($set, " idle_in_transaction_session_timeout = '10s'; "),
            concat!($set, " lock_timeout = '100ms'; "),
            concat!($set, " statement_timeout = '3s'"),
        )
    };
}

/// At a stricter level, a statement that has waited for a row fails where it should read it again.
macro_rules! begin {
    () => {
        "BEGIN ISOLATION LEVEL READ COMMITTED"
    };
}

/// Only for a session of our own. Behind a pooler, other clients would inherit it.
pub const SET_UP: &str =
    concat!("SET default_transaction_isolation = 'read committed'; ", limits!("SET"));
pub const BEGIN: &str = begin!();
pub const BEGIN_WITH_LIMITS: &str = concat!(begin!(), "; ", limits!("SET LOCAL"));
/// A migration may take long, and may have to wait for another replica's.
pub const BEGIN_MIGRATION: &str = concat!(
    begin!(),
    "; SET LOCAL idle_in_transaction_session_timeout = '10s'; SET LOCAL lock_timeout = '3s'; \
     SET LOCAL statement_timeout = 0"
);

/// Whether this connection started the session that answers it.
///
/// Postgres says which settings came with the message that started the session. We send these four
/// in it. A pooler starts its sessions by itself, and passes a client's settings on with `SET`.
pub async fn is_our_own(connection: &mut PgConnection) -> sqlx::Result<bool> {
    // Without arguments this takes one round trip, so it is safe behind any pooler.
    let select = "SELECT count(*) = 4 FROM pg_catalog.pg_settings WHERE source = 'client' \
        AND name IN ('application_name', 'client_encoding', 'DateStyle', 'TimeZone')";
    connection.fetch_one(select).await?.try_get(0)
}
