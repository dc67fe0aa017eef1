//! Whether trying again can cure what went wrong in the database.

use sqlx::error::DatabaseError;
use sqlx::postgres::PgDatabaseError;

/// Whether a statement would fail in the same way however often it is tried, until a person mends
/// the database or Driftgate. Anything in doubt counts as passing.
pub(super) fn is_lasting(error: &sqlx::Error) -> bool {
    use sqlx::Error::*;
    match error {
        Database(refusal) if is_from_postgres(&**refusal) => {
            is_lasting_in_postgres(&code_of(&**refusal))
        }
        Database(refusal) => code_of(&**refusal).parse().is_ok_and(is_lasting_in_sqlite),
        // The rows are not what this release wrote or expects.
        RowNotFound
        | ColumnNotFound(_)
        | ColumnIndexOutOfBounds { .. }
        | ColumnDecode { .. }
        | Decode(_)
        | Encode(_)
        | TypeNotFound { .. }
        | AnyDriverError(_) => true,
        _ => false,
    }
}

/// Whether a database that cannot be opened is worth waiting for. Here anything in doubt stops the
/// start, since someone is there to read why.
pub(super) fn is_outage(error: &sqlx::Error) -> bool {
    /// Connection faults, lack of resources, and a server that is starting or stopping.
    const POSTGRES_CLASSES: [&str; 3] = ["08", "53", "57"];
    const SQLITE_BUSY: &str = "5";
    match error {
        sqlx::Error::Io(_) | sqlx::Error::PoolTimedOut | sqlx::Error::Protocol(_) => true,
        sqlx::Error::Database(refusal) if is_from_postgres(&**refusal) => {
            POSTGRES_CLASSES.iter().any(|class| code_of(&**refusal).starts_with(class))
        }
        sqlx::Error::Database(refusal) => code_of(&**refusal) == SQLITE_BUSY,
        _ => false,
    }
}

fn is_from_postgres(refusal: &dyn DatabaseError) -> bool {
    refusal.try_downcast_ref::<PgDatabaseError>().is_some()
}

fn code_of(refusal: &dyn DatabaseError) -> String {
    refusal.code().unwrap_or_default().into_owned()
}

/// Not among them: a read-only server, which a failover ends, and an unsupported feature, which is
/// also how a cached plan fails once after a migration.
fn is_lasting_in_postgres(sqlstate: &str) -> bool {
    const LASTING_CLASSES: [&str; 10] = [
        "21", // Too many rows came back.
        "22", // A value is not valid.
        "23", // A constraint is violated.
        "28", // The password or role is refused.
        "3D", // There is no such database.
        "3F", // There is no such schema.
        "42", // A table, column or privilege is missing.
        "54", // A limit of Postgres is exceeded.
        "P0", // A trigger raised an error.
        "XX", // Data is corrupt.
    ];
    // A pooler can hand over a connection on which a statement's name is taken. Another may do.
    const DUPLICATE_STATEMENT: &str = "42P05";
    LASTING_CLASSES.iter().any(|class| sqlstate.starts_with(class))
        && sqlstate != DUPLICATE_STATEMENT
}

fn is_lasting_in_sqlite(extended_code: u32) -> bool {
    /// Also for a missing table or column.
    const ERROR: u32 = 1;
    const READ_ONLY: u32 = 8;
    const CORRUPT: u32 = 11;
    const TOO_BIG: u32 = 18;
    const CONSTRAINT: u32 = 19;
    const MISMATCH: u32 = 20;
    const NOT_A_DATABASE: u32 = 26;
    // The lowest byte is the primary code.
    matches!(
        extended_code & 0xff,
        ERROR | READ_ONLY | CORRUPT | TOO_BIG | CONSTRAINT | MISMATCH | NOT_A_DATABASE
    )
}
