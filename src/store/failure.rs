//! Whether trying again can cure what went wrong in the database.

use std::io::ErrorKind;

use sqlx::error::DatabaseError;
use sqlx::postgres::PgDatabaseError;

const LOCK_NOT_AVAILABLE: &str = "55P03";
const NO_PRIVILEGE: &str = "42501";
const NO_SCHEMA: &str = "3F000";
/// PgBouncer gives this code to all its errors, so only their words tell them apart.
const FROM_POOLER: &str = "08P01";

const NO_CONNECTION: &str =
    "no connection came in time; it is down or busy, or it or its pooler has no place for another";
const CHECK_LOGIN: &str = "check the user and the password, and that the pooler knows them";
/// What PgBouncer says when waiting will not help, and the remedy.
const POOLER_REFUSALS: [(&str, &str); 10] = [
    (
        "statement pooling",
        "Driftgate needs transactions, so set the pooler's pool_mode to transaction or session",
    ),
    (
        "unsupported startup parameter",
        "remove options from the URL and PGOPTIONS, and use ALTER ROLE … SET instead",
    ),
    ("authentication failed", CHECK_LOGIN),
    ("no such user", CHECK_LOGIN),
    ("login rejected", CHECK_LOGIN),
    ("not allowed to connect", CHECK_LOGIN),
    ("no such database", "check its name, and that the pooler lists it"),
    ("does not exist", "check the names of the database and the user"),
    ("ssl required", "set sslmode to require or stricter"),
    ("tls client certificate", "check sslcert and sslkey"),
];

/// What to log or print.
pub(super) fn cause(error: &sqlx::Error) -> String {
    match error.as_database_error() {
        _ if is_from_lock(error) => super::LOCKED.into(),
        _ if matches!(error, sqlx::Error::PoolTimedOut) => NO_CONNECTION.into(),
        // The error's own text ends with a line number in Postgres's source.
        Some(refusal) if is_from_postgres(refusal) => refusal.message().into(),
        _ => error.to_string(),
    }
}

pub(super) fn is_from_lock(error: &sqlx::Error) -> bool {
    error.as_database_error().is_some_and(|refusal| code_of(refusal) == LOCK_NOT_AVAILABLE)
}

/// What to do about a database that cannot be opened, where the cause does not say.
pub(super) fn remedy(error: &sqlx::Error) -> Option<&'static str> {
    match error {
        _ if is_from_tls(error) && error.to_string().contains("CaUsedAsEndEntity") => Some(
            "the server's own certificate is marked as a CA; give it one that is signed by a CA, or has CA:FALSE",
        ),
        _ if is_from_tls(error) => {
            Some("check sslmode and sslrootcert against the server's TLS settings and certificate")
        }
        sqlx::Error::Database(refusal) => match code_of(&**refusal).as_str() {
            NO_PRIVILEGE | NO_SCHEMA => Some(
                "run `driftgate migrate` as a role that may create tables, and grant this role what docs/postgres.md lists",
            ),
            _ => remedy_for_pooler(&**refusal),
        },
        _ => None,
    }
}

fn remedy_for_pooler(refusal: &dyn DatabaseError) -> Option<&'static str> {
    let message = refusal.message().to_lowercase();
    let known = POOLER_REFUSALS.iter().find(|(words, _)| message.contains(words));
    known.filter(|_| code_of(refusal) == FROM_POOLER).map(|(_, remedy)| *remedy)
}

/// A handshake that fails, as on a certificate that is not trusted, comes as invalid data.
fn is_from_tls(error: &sqlx::Error) -> bool {
    match error {
        sqlx::Error::Io(error) => error.kind() == ErrorKind::InvalidData,
        other => matches!(other, sqlx::Error::Tls(_)),
    }
}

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
    const PASSING_IN_POSTGRES: [&str; 7] = [
        "08",    // The connection failed.
        "25006", // The server is read-only, as during a failover.
        "25P03", // This replica paused for too long in a transaction.
        "40",    // A deadlock, or a conflict with a standby's recovery.
        "53",    // A resource is used up.
        LOCK_NOT_AVAILABLE,
        "57", // The server is starting or stopping.
    ];
    const SQLITE_BUSY: &str = "5";
    match error {
        _ if remedy(error).is_some() => false,
        sqlx::Error::Io(_) | sqlx::Error::PoolTimedOut | sqlx::Error::Protocol(_) => true,
        sqlx::Error::Database(refusal) if is_from_postgres(&**refusal) => {
            PASSING_IN_POSTGRES.iter().any(|start| code_of(&**refusal).starts_with(start))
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
    LASTING_CLASSES.iter().any(|class| sqlstate.starts_with(class))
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
